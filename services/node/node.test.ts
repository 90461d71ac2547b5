// One node by itself: when it refuses to start, and to whom it gives its share of a key.
import { gcm } from "@noble/ciphers/aes.js";
import { managedNonce } from "@noble/ciphers/utils.js";
import { randomBytes } from "@noble/hashes/utils.js";
import { pino } from "pino";
import { bytesToBigInt, hexToBytes, numberToHex, zeroHash } from "viem";
import { generatePrivateKey } from "viem/accounts";
import { afterAll, expect, test } from "vitest";
import { SHARE_REQUEST_LIFE, shareRequestMessage } from "../../protocol/accounts/calls.ts";
import {
  keyShare,
  nodeOf,
  nodeSecret,
  ownerSecret,
  publicKeyOf,
  replyCipherKey,
} from "../../protocol/accounts/keys.ts";
import { parsePhrase } from "../../protocol/phrase.ts";
import { failureOf, startStack } from "../../tools/accounts.fixture.ts";
import { BUILT_KEYS } from "../../tools/build/circuits.ts";
import { readCircuit, readSolver } from "../../tools/keys-folder.ts";
import { createApi } from "../http.ts";
import { startNode } from "./node.ts";
import { createShareRoute } from "./shares.ts";

const stack = await startStack();
const { chain, coin, deployment, keys } = stack;
const [ann, bob, stranger] = [await stack.person(), await stack.person(), await stack.person()];
await stack.openAll([ann, bob], 1n);

const place = { chainId: deployment.chainId, contract: coin.address };
const PATH = `/accounts/${coin.address}/share`;
const log = pino({ enabled: false });
const options = {
  ...{ deployment, privateKey: keys[2], rpcUrls: [stack.url], confirmations: 0, dailyLoss: 0n, log },
  ...{ pollMs: 1000, behindProxy: true, lists: { deny: [], allow: [] } },
  circuit: await readCircuit(BUILT_KEYS.operators, "settle"),
  solver: await readSolver(BUILT_KEYS.operators, "settle"),
};
// The last node calls no peer.
const node = await startNode(options);
afterAll(() => node.stop());

const replySecret = randomBytes(32);
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
let serial = 0;

/** A new request of Ann's for node 2. `signed` changes only what is signed. */
async function requestOf(changes = {}, { by = ann, to = coin.nodes[2], where = place, ...signed } = {}) {
  const request = {
    owner: ann.address,
    replyKey: publicKeyOf(replySecret),
    expiry: inSeconds(300) + serial++,
    ...changes,
  };
  const message = shareRequestMessage(where, to.address, { ...request, ...signed });
  return { ...request, signature: await by.local.signTypedData(message) };
}

const post = (api, body, client = "192.0.2.1") =>
  api.request(PATH, {
    method: "POST",
    headers: { "content-type": "application/json", "x-forwarded-for": client },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });

async function ask(body, client) {
  const response = await post(node.api, await body, client);
  return { status: response.status, ...(await response.json()) };
}

test.each([
  [
    "off the local chain with no list",
    { deployment: { ...deployment, chainId: 1 } },
    "without a screening list",
  ],
  [
    "with a key that no contract names",
    { privateKey: generatePrivateKey() },
    "has no accounts with the node",
  ],
  [
    "if the deployment has another public key for it",
    {
      deployment: {
        ...deployment,
        accounts: [
          { ...coin, nodes: coin.nodes.map((each) => ({ ...each, publicKey: nodeOf(keys[0]).publicKey })) },
        ],
      },
    },
    "have another public key for this node",
  ],
  [
    "with other circuit keys than the contract's",
    {
      circuit: {
        verificationKey: {
          ...options.circuit.verificationKey,
          IC: options.circuit.verificationKey.IC.toReversed(),
        },
      },
    },
    "The settle key does not belong to the accounts",
  ],
])("a node does not start %s", async (_, changes, message) => {
  await expect(startNode({ ...options, ...changes })).rejects.toThrow(message);
});

test("a node without its peers is unhealthy, and says why", async () => {
  await expect.poll(async () => (await node.api.request("/health")).status, { timeout: 60_000 }).toBe(503);
  const response = await node.api.request("/health");
  expect((await response.json()).problems).toEqual({
    [`Settling ${coin.address}`]: "Node 0 has not connected.",
  });
});

test("an owner gets this node's share, encrypted to the key that they signed, and only once", async () => {
  const request = await requestOf();
  const answers = await Promise.all([ask(request), ask(request)]);
  const [{ share }, replayed] = answers.toSorted((a, b) => a.status - b.status);
  expect(replayed).toEqual({ status: 409, error: expect.stringContaining("answered already") });
  const { publicKey } = coin.nodes[2];
  const cipher = managedNonce(gcm)(replyCipherKey(replySecret, publicKey, place, ann.address));
  const expected = keyShare(
    ownerSecret(parsePhrase(ann.phrase).seed, place, ann.address),
    publicKey,
    place,
    ann.address,
  );
  expect(bytesToBigInt(cipher.decrypt(hexToBytes(share)))).toBe(expected);
  expect(share).not.toContain(expected.toString(16));
});

const NOT_SIGNED = [403, "not signed for this node"];

test.each([
  ["that has expired", () => requestOf({ expiry: inSeconds(-1) }), 403, "has expired"],
  [
    "that would last too long",
    () => requestOf({ expiry: inSeconds(3 * SHARE_REQUEST_LIFE) }),
    403,
    "too long",
  ],
  ["signed for another node", () => requestOf({}, { to: coin.nodes[0] }), ...NOT_SIGNED],
  ["signed for another chain", () => requestOf({}, { where: { ...place, chainId: 1 } }), ...NOT_SIGNED],
  [
    "signed for another contract",
    () => requestOf({}, { where: { ...place, contract: bob.address } }),
    ...NOT_SIGNED,
  ],
  ["signed by another owner", () => requestOf({}, { by: bob }), ...NOT_SIGNED],
  [
    "whose reply key was swapped",
    () => requestOf({}, { replyKey: publicKeyOf(randomBytes(32)) }),
    ...NOT_SIGNED,
  ],
  ["whose life was extended", () => requestOf({}, { expiry: inSeconds(-1) }), ...NOT_SIGNED],
  [
    "with a signature of one byte",
    async () => ({ ...(await requestOf()), signature: "0x00" }),
    ...NOT_SIGNED,
  ],
  [
    "for an address with no account",
    () => requestOf({ owner: stranger.address }, { by: stranger }),
    404,
    "no account",
  ],
  ["with a reply key of small order", () => requestOf({ replyKey: zeroHash }), 400, "small order"],
  ["with no signature", async () => ({ ...(await requestOf()), signature: undefined }), 400, "malformed"],
  ["that is not JSON", () => "{", 400, "not JSON"],
  [
    "that is too large",
    async () => ({ ...(await requestOf()), signature: `0x${"00".repeat(4096)}` }),
    413,
    "too large",
  ],
])("a request %s gets no share", async (_, make, status, text) => {
  expect(await ask(make())).toEqual({ status, error: expect.stringContaining(text) });
});

test("an RPC cannot vouch for a signature, by calling its signer a smart account", async () => {
  // This code answers every call with the word by which ERC-1271 accepts a signature.
  await chain.setCode({ address: bob.address, bytecode: `0x7f${"1626ba7e".padEnd(64, "0")}5f5260205ff3` });
  expect((await ask(requestOf({ owner: bob.address }, { by: stranger }))).status).toBe(403);
  expect((await ask(requestOf({ owner: bob.address }, { by: bob }))).status).toBe(200);
});

test("one client cannot flood the route", async () => {
  for (let count = 0; count < 30; count++) expect((await ask("{", "192.0.2.2")).status).toBe(400);
  expect((await ask(requestOf(), "192.0.2.2")).status).toBe(429);
  expect((await ask(requestOf(), "192.0.2.3")).status).toBe(200);
});

test("a client recovers a key with the wallet alone, and takes no false share", async () => {
  const snapshot = await stack.read();
  const apiOf = (index, secret = nodeSecret(keys[index]), latest = () => snapshot) =>
    createApi(log, 1000).post(PATH, createShareRoute({ place, contract: coin, index, secret, latest }));
  const apis = [apiOf(0), apiOf(1), node.api];
  async function intercept({ url, body }, forward) {
    const index = coin.nodes.findIndex((each) => url === `${each.url}${PATH}`);
    return index < 0 ? forward() : post(apis[index], body, "192.0.2.4");
  }
  const me = await stack.device(ann, { intercept });
  const recover = (who) =>
    me.client.recoverAccountKey({
      address: who.address,
      token: null,
      signer: stack.signerOf(who, { isLocal: true }),
    });
  expect(await recover(ann)).toBe(await me.exportKey());
  await expect(recover(stranger)).rejects.toMatchObject({ code: "no-account" });

  const misread = {
    state: { accounts: new Map([[ann.address, { publicKey: numberToHex(9, { size: 32 }) }]]) },
  };
  for (const [api, message] of [
    [undefined, "Node 2 of 3 does not answer. Recovering a key takes all three."],
    [apiOf(1, randomBytes(32)), "The answer at the address of node 2 of 3 is not from that node."],
    [apiOf(1, undefined, () => misread), "The nodes' shares do not add up to the account's key."],
  ]) {
    apis[1] = api;
    const error = await failureOf(recover(ann));
    expect([error.code, error.message]).toEqual(["node", message]);
  }
});
