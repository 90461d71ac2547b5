#!/usr/bin/env node
// Runs the Firefox that SLOTPOOL_FIREFOX names, behind a relay of its WebDriver BiDi socket. Playwright opens no page
// without first emulating a colour scheme, and Firefox ESR lacks that command. All else passes through unchanged.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { WebSocket, WebSocketServer } from "ws";

const LACKING = "emulation.setMediaFeaturesOverride";
const LISTENING = "WebDriver BiDi listening on ";

const firefox = spawn(process.env.SLOTPOOL_FIREFOX, process.argv.slice(2), {
  stdio: ["ignore", "inherit", "pipe"],
});
firefox.on("exit", (code) => process.exit(code ?? 1));

for await (const line of createInterface(firefox.stderr))
  console.error(line.startsWith(LISTENING) ? LISTENING + (await relay(line.slice(LISTENING.length))) : line);

/** Gives the address that stands in for Firefox's own. */
async function relay(url) {
  const browser = new WebSocket(`${url}/session`);
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await Promise.all([once(browser, "open"), once(server, "listening")]);
  server.once("connection", (playwright) => {
    browser.on("message", (data) => playwright.send(String(data)));
    playwright.on("message", (data) => {
      const { id, method } = JSON.parse(data);
      if (method === LACKING) playwright.send(JSON.stringify({ type: "success", id, result: {} }));
      else browser.send(String(data));
    });
  });
  return `ws://127.0.0.1:${server.address().port}`;
}
