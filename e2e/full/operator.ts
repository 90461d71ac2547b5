// What the tests that act as an operator share: ports, wallets on geth, and the files of ops/.
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { execa } from "execa";
import getPort from "get-port";
import { createWalletClient, http, publicActions } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { sepolia } from "viem/chains";
import { ROOT } from "../../tools/paths.ts";

export const freePort = () => getPort({ host: "127.0.0.1" });

/** A key's wallet on a local geth that has Sepolia's chain id. */
export const walletOn = (geth, key) =>
  createWalletClient({
    account: privateKeyToAccount(key),
    chain: sepolia,
    transport: http(geth.url),
    pollingInterval: 250,
  }).extend(publicActions);

/** Runs the `caddy` that is on the path with a file of ops/, on loopback only, and waits until it serves `url`. */
export async function startCaddy(file, url, scratch, env) {
  const example = await readFile(join(ROOT, "ops", file), "utf8");
  const folder = await mkdtemp(join(scratch, "caddy-"));
  const config = join(folder, file);
  await writeFile(config, example.replace(/^\{$/m, "{\n\tadmin off\n\tdefault_bind 127.0.0.1"));
  const caddy = execa("caddy", ["run", "--config", config], {
    env: { ...env, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder },
    reject: false,
  });
  const isUp = () => fetch(url).then(Boolean, () => false);
  const ended = await Promise.race([caddy, expect.poll(isUp).toBe(true)]);
  if (ended) throw new Error(`caddy did not start: ${ended.stderr || ended.shortMessage}`);
  return {
    stop() {
      caddy.kill();
      return caddy;
    },
  };
}

/** The alert rules for this kind of service, and those for both kinds, name only metrics that it has. */
export async function checkAlertMetrics(service, url) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  const groups = (await readFile(join(ROOT, "ops/alerts.yml"), "utf8")).split("- name: ");
  for (const group of ["slotpool", `slotpool-${service}`]) {
    for (const name of groups.find((text) => text.startsWith(`${group}\n`)).match(/slotpool_\w+/g))
      expect(metrics).toContain(`# TYPE ${name} `);
  }
}
