import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../protocol/circuits.ts";
import { PUBLIC_CIRCUITS } from "../tools/paths.ts";
import { openKeys } from "./keys.ts";
import { memoryStore } from "./store.ts";

const whole = {};
for (const name of await readdir(PUBLIC_CIRCUITS)) whole[name] = await readFile(join(PUBLIC_CIRCUITS, name));
const manifest = JSON.parse(whole["manifest.json"]);
const { zkey } = manifest.withdraw;

const damaged = { ...whole, [zkey.path]: Buffer.from("<html>") };
/** Another proving key under a manifest that vouches for it, beside the right verification key. */
const doctored = {
  ...damaged,
  "manifest.json": JSON.stringify(manifest).replace(zkey.sha256, await digest(damaged[zkey.path])),
};

/** Loads the keys from a site and its mirrors, each given as its files. Gives the status, and who was asked. */
async function load(...hosts) {
  const asked = new Set();
  const urls = hosts.map((_, at) => `https://${at}.host.invalid/keys`);
  async function fetch({ hostname, pathname }) {
    const at = Number.parseInt(hostname, 10);
    asked.add(at);
    const file = hosts[at][pathname.replace("/keys/", "")];
    return new Response(file, { status: file ? 200 : 404 });
  }
  const mirrors = { urls: urls.slice(1), manifestSha256: await digest(whole["manifest.json"]) };
  const context = {
    deployment: { pools: [{ denomination: 1n }], mirrors },
    store: memoryStore(),
    fetch,
    changed() {},
  };
  const keys = openKeys(context, undefined, new URL(`${urls[0]}/`));
  await keys.load();
  return { ...keys.status(), asked: [...asked] };
}

test("no mirror is asked while the site has the keys", async () => {
  expect(await load(whole, whole)).toMatchObject({ state: "loaded", asked: [0] });
});

test("mirrors are tried in order until one has every file whole", async () => {
  expect(await load(damaged, {}, damaged, whole, whole)).toMatchObject({
    state: "loaded",
    asked: [0, 1, 2, 3],
  });
});

test("a mirror cannot vouch for its own files, and the site's failure is the one reported", async () => {
  expect(await load(damaged, doctored)).toMatchObject({
    state: "failed",
    code: "damaged-keys",
    asked: [0, 1],
  });
});
