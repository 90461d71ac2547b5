import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { nodeOf } from "../../protocol/accounts/keys.ts";
import { byCircuit } from "../../protocol/circuits.ts";
import { product } from "../../prover/product.fixture.ts";
import { splitDeposit } from "../../sdk/deposit.ts";
import { startAnvil } from "../anvil.ts";
import { buildCircuits, POOL_CIRCUITS } from "../build/circuits.ts";
import { readManifest, readSolver, toStored, writeCircuits } from "../keys-folder.ts";
import { serveOnLoopback } from "../serve.ts";
import { addContracts, deploy } from "./deploy.ts";
import { readDeployment, saveDeployment } from "./deployment-file.ts";
import { mirrorsFor, pathsIn, writeSite } from "./static-site.ts";
import { verifyDeployment } from "./verify.ts";

const { url, client, stop } = await startAnvil(["--chain-id", "1"]);
const scratch = await mkdtemp(join(tmpdir(), "slotpool-"));
const [ptau, out] = [join(scratch, "ptau"), join(scratch, "out")];
await writeFile(ptau, "no powers of tau");
// As a ceremony for fixed pools leaves its folder.
for (const name of ["withdraw", "slot"]) await writeFile(join(scratch, `${name}.zkey`), "");
const servers = [];
const key = generatePrivateKey();
const readKey = async () => key;
afterAll(() =>
  Promise.all([stop(), ...servers.map((server) => server.close()), rm(scratch, { recursive: true })]),
);

const sequencer = [privateKeyToAddress(key)];
await client.setBalance({ address: sequencer[0], value: 10n ** 20n });
const apiUrl = ["https://api.example"];
const SETTINGS = {
  rpc: [url],
  pool: ["1:0"],
  sequencer,
  maxWait: 60,
  turnLength: 60,
  commitDeadline: 86_400,
  listLife: 3600,
};
const node = [0, 1, 2].map((at) => ({ ...nodeOf(generatePrivateKey()), url: `https://node-${at}.example` }));
const ACCOUNTS = { pool: undefined, sequencer: undefined, accounts: ["0.001"], node };

/** Another RPC for the same chain, but for the `answers` that it gives to some methods. */
async function rpcWith(answers = {}) {
  const server = await serveOnLoopback(
    new Hono().post("/*", async (c) => {
      const { id, method, params } = await c.req.json();
      return c.json({ id, ...(answers[method] ?? { result: await client.request({ method, params }) }) });
    }),
  );
  servers.push(server);
  return server.url;
}

const NO_LOGS = { eth_getLogs: { error: { code: -32005, message: "limit exceeded" } } };

const DEVELOPMENT = "Development keys deploy only to a local chain or a known testnet";

test.each([
  [{ network: "1" }, DEVELOPMENT],
  [{ network: "bnb" }, DEVELOPMENT],
  [{ network: "hedera" }, DEVELOPMENT],
  [{ network: "local", publicRpc: ["https://rpc.example"] }, DEVELOPMENT],
  [{ network: "local", publicRpc: [url, "https://rpc.example"] }, DEVELOPMENT],
  [{ network: "sepolia" }, "The RPC is on chain 1, and Sepolia is chain 11155111"],
  [{ network: "1", keys: scratch, ptau }, "not one of the published powers-of-tau files"],
  [{ network: "1", keys: scratch, ptau, pool: ["1,000:0"] }, "--pool 1,000 is ambiguous"],
  [{ network: "1", keys: scratch, ptau, pool: ["1..10:0"] }, "has no spend.zkey, which these pools need"],
  [{ network: "1", ...ACCOUNTS }, DEVELOPMENT],
  [{ network: "1", keys: scratch, ptau, ...ACCOUNTS }, "has no settle.zkey, which private accounts need"],
])("chain 1 gets no development keys, under any name (%o)", async (options, message) => {
  await expect(deploy({ ...SETTINGS, apiUrl, publicRpc: [url], out, ...options }, readKey)).rejects.toThrow(
    message,
  );
  expect([await client.getBlockNumber(), existsSync(out)]).toEqual([0n, false]);
});

test("a key that an earlier deployment left in the folder is not replaced", async () => {
  const earlier = join(scratch, "earlier");
  const files = await toStored({ ...product, zkey: Uint8Array.of(1), verificationKey: Uint8Array.of(2) });
  await writeCircuits(pathsIn(earlier).keys, await byCircuit(() => files));
  await client.request({ method: "anvil_setChainId", params: [97] });
  const options = {
    network: "bnb-testnet",
    ...SETTINGS,
    publicRpc: [url],
    apiUrl,
    out: earlier,
  };
  await expect(deploy(options, readKey)).rejects.toThrow("holds another key");
});

test.each([
  [{ eth_chainId: { error: { code: -32600, message: "invalid key" } } }, "does not answer: invalid key"],
  [{ eth_chainId: { result: "0x38" } }, "is on chain 56, and not on 97"],
  [{ eth_getBlockByNumber: { result: null } }, "lags or is a fork"],
  [NO_LOGS, "serves no logs (limit exceeded), and the first one must"],
])("a public RPC that visitors could not use is refused (%o)", async (answers, message) => {
  const options = { ...SETTINGS, network: "bnb-testnet", publicRpc: [await rpcWith(answers)], apiUrl, out };
  await expect(deploy(options, readKey)).rejects.toThrow(message);
});

test.each([
  [{ pool: undefined }, "There is nothing to deploy"],
  [{ sequencer: undefined }, "A pool needs at least one --sequencer"],
  [{ apiUrl: undefined }, "first pool needs a sequencer's --api-url"],
  [{ ...ACCOUNTS, sequencer }, "Sequencers only serve pools"],
  [{ accounts: ["0"], node, sequencer: [node[1].address] }, "would be both a node and a sequencer"],
])("options that do not fit together are refused (%#)", async (options, message) => {
  const places = { network: "bnb-testnet", publicRpc: [url], apiUrl, out };
  await expect(deploy({ ...SETTINGS, ...places, ...options }, readKey)).rejects.toThrow(message);
});

test("a dry run sends and writes nothing", async () => {
  await deploy({ ...SETTINGS, network: "bnb-testnet", publicRpc: [url], apiUrl, out, dryRun: true }, readKey);
  expect([await client.getBlockNumber(), existsSync(out)]).toEqual([0n, false]);
});

describe("a deployment", () => {
  const { site, explorer, deployment: path } = pathsIn(out);
  const circuits = join(site, "circuits");
  let [publicRpc, mirror, ceremony, first] = [];
  beforeAll(async () => {
    publicRpc = [await rpcWith(), `${await rpcWith()}/v1`, await rpcWith(NO_LOGS)];
    servers.push(await serveOnLoopback(new Hono().use(serveStatic({ root: circuits }))));
    mirror = servers.at(-1).url;
    const places = { publicRpc, apiUrl, mirror: [mirror], out };
    const about = {
      operatorName: "Acme",
      operatorUrl: "https://acme.example",
      sourceUrl: "https://git.example",
    };
    await deploy({ ...SETTINGS, ...places, ...about, network: "bnb-testnet" }, readKey);
    [ceremony, first] = [await buildCircuits(POOL_CIRCUITS), await readDeployment(path)];
  }, 240_000);
  const failures = async (options) =>
    (await verifyDeployment(path, options)).flatMap(({ problem }) => problem ?? []);

  test("lists every further public RPC and mirror, and the site's policy lets them be reached", async () => {
    expect(first).toMatchObject({
      rpcUrl: publicRpc[0],
      otherRpcUrls: publicRpc.slice(1),
      mirrors: { urls: [mirror] },
    });
    const headers = await readFile(join(site, "_headers"), "utf8");
    for (const shared of ["/deployment.json", "/circuits/*"])
      expect(headers).toContain(`\n${shared}\n  Access-Control-Allow-Origin: *\n`);
    const origins = [...publicRpc, "https://api.example", mirror].map((each) => new URL(each).origin);
    for (const file of ["_headers", "index.html", "../headers.caddy"])
      expect(await readFile(join(site, file), "utf8")).toContain(`connect-src 'self' ${origins.join(" ")};`);
  });

  test("names its operator and its source, and refuses half an operator", async () => {
    expect(first.operator).toEqual({ name: "Acme", url: "https://acme.example" });
    expect(first.sourceUrl).toBe("https://git.example");
    await expect(writeSite(out, { operatorName: "Other", benchmark: false })).rejects.toThrow("needs both");
  });

  test("passes against its own keys, and against no others", async () => {
    expect(await failures({ ceremony })).toEqual([]);
    expect(await failures({})).toEqual(Array(3).fill("Not checked, since no ceremony was given."));
    expect(await failures({ ceremony: { ...ceremony, slot: ceremony.withdraw } })).toEqual([
      expect.stringContaining("has another slot key"),
    ]);
    const withdraw = { ...ceremony.withdraw, zkey: ceremony.slot.zkey };
    expect(await failures({ ceremony: { ...ceremony, withdraw } })).toEqual(
      Array(2).fill("It serves other files."),
    );
  });

  test("fails its check if it lists other terms than a pool has", async () => {
    await saveDeployment(path, { ...first, pools: [{ ...first.pools[0], commitFee: 5n }] });
    expect(await failures({ ceremony })).toEqual(["Its commitFee is 0, and not 5."]);
    await saveDeployment(path, { ...first, pools: [{ ...first.pools[0], symbol: "DAI" }] });
    expect(await failures({ ceremony })).toEqual([`Its symbol is ${first.pools[0].symbol}, and not DAI.`]);
    await saveDeployment(path, first);
  });

  test("passes with no spend key and no served slot key, as the release wrote it", async () => {
    const { slot, ...released } = await readManifest(circuits);
    expect(Object.keys(released)).toEqual(["development", "withdraw"]);
    await rm(join(circuits, slot.zkey.path));
    await writeFile(join(circuits, "manifest.json"), JSON.stringify(released));
    first = { ...first, mirrors: await mirrorsFor(out, [mirror]) };
    await saveDeployment(path, first);
    expect(await failures({ ceremony: { ...ceremony, spend: undefined } })).toEqual([]);
  });

  test("keeps its pools when more are added, and a new pool takes over the deposits of its size", async () => {
    await addContracts({ ...SETTINGS, out, pool: ["10:0", "1:0.001"] }, readKey);
    const { pools, ...rest } = await readDeployment(path);
    expect({ ...rest, pools: [pools[1]] }).toEqual(first);
    expect(splitDeposit({ pools }, null, 11n * 10n ** 18n)).toEqual([pools[2], pools[0]]);
    expect(await failures({ ceremony })).toEqual([]);
  });

  test("gets no development key for its first any-amount pool or accounts on a main network", async () => {
    const before = await readDeployment(path);
    const rpc = [await rpcWith({ eth_chainId: { result: "0x38" } })];
    await saveDeployment(path, { ...before, chainId: 56 });
    await expect(addContracts({ ...SETTINGS, rpc, out, pool: ["1..10:0"] }, readKey)).rejects.toThrow(
      "Run the ceremony for spend,",
    );
    await expect(addContracts({ ...SETTINGS, rpc, out, ...ACCOUNTS }, readKey)).rejects.toThrow(
      "Run the ceremony for settle,",
    );
    await saveDeployment(path, before);
  });

  test("gains an any-amount pool, whose terms, keys and served files are checked too", async () => {
    const { pools } = await readDeployment(path);
    await addContracts({ ...SETTINGS, out, pool: ["0.01..10:0.001"] }, readKey);
    const deployment = await readDeployment(path);
    const [pool] = deployment.amountPools;
    expect(deployment).toMatchObject({ pools, amountPools: [{ minDeposit: 10n ** 16n, listLife: 3600 }] });
    const details = JSON.parse(await readFile(join(explorer, pool.address, "details.json"), "utf8"));
    expect(details.contract).toMatch(/:NativeAmountPool$/);

    const checks = await verifyDeployment(path, { ceremony });
    expect(checks.filter(({ problem }) => problem)).toEqual([]);
    expect(checks.filter(({ claim }) => /^serves .* (spend|slot) key/.test(claim))).toHaveLength(4);
    await saveDeployment(path, { ...deployment, amountPools: [{ ...pool, listLife: 60 }] });
    expect(await failures({ ceremony: { ...ceremony, spend: ceremony.withdraw } })).toEqual([
      "Its listLife is 3600, and not 60.",
      expect.stringContaining("has another spend key"),
      ...Array(2).fill("It serves other files."),
    ]);
    await saveDeployment(path, deployment);
  });

  test("gains accounts, with the nodes' keys and URLs, and their nodes, terms and key are checked too", async () => {
    const seated = [{ ...node[0], address: sequencer[0].toLowerCase() }, ...node.slice(1)];
    await expect(addContracts({ ...SETTINGS, out, ...ACCOUNTS, node: seated }, readKey)).rejects.toThrow(
      "both a node and a sequencer",
    );
    const { mirrors, ...before } = await readDeployment(path);
    await addContracts({ ...SETTINGS, out, ...ACCOUNTS }, readKey);
    const deployment = await readDeployment(path);
    expect(deployment).toMatchObject({
      ...before,
      accounts: [{ token: null, actionFee: 10n ** 15n, nodes: node }],
    });
    const [accounts] = deployment.accounts;
    const details = JSON.parse(await readFile(join(explorer, accounts.address, "details.json"), "utf8"));
    expect(details.contract).toMatch(/:NativeAccounts$/);
    expect(await readFile(join(site, "index.html"), "utf8")).toContain(node.map(({ url }) => url).join(" "));

    const { settle } = await buildCircuits(["settle"]);
    expect(Buffer.compare(await readSolver(pathsIn(out).keys.operators, "settle"), settle.solver)).toBe(0);
    expect(await failures({ ceremony: { ...ceremony, settle } })).toEqual([]);
    const nodes = [node[0], { ...node[1], publicKey: node[0].publicKey }, node[2]];
    await saveDeployment(path, { ...deployment, accounts: [{ ...accounts, actionFee: 1n, nodes }] });
    expect(await failures({ ceremony: { ...ceremony, settle: ceremony.withdraw } })).toEqual([
      "Its actionFee is 1000000000000000, and not 1.",
      `Its node 1 is ${node[1].address}, with the public key ${node[1].publicKey}.`,
      expect.stringContaining("has another settle key"),
      ...Array(2).fill("It serves other files."),
    ]);
    await saveDeployment(path, deployment);
    await expect(addContracts({ ...SETTINGS, out, sequencer: [node[2].address] }, readKey)).rejects.toThrow(
      "both a node and a sequencer",
    );
  });

  test("gets no pool with other keys than its old ones have", async () => {
    await writeCircuits(pathsIn(out).keys, { ...ceremony, slot: ceremony.withdraw });
    await expect(addContracts({ ...SETTINGS, out }, readKey)).rejects.toThrow("has another slot key");
  });
});
