// Links on real sockets. A hand-made peer speaks the protocol itself, so that it can break it.
import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import tls from "node:tls";
import { generatePrivateKey } from "viem/accounts";
import { afterEach, expect, test, vi } from "vitest";
import { PeerError } from "../../mpc/party.ts";
import { channelKey, nodeOf, nodeSecret } from "../../protocol/accounts/keys.ts";
import { listen } from "../http.ts";
import { createLinks, MAX_MESSAGE_BYTES, peerPath } from "./links.ts";

const place = { chainId: 31337, contract: `0x${"ac".repeat(20)}` };
const keys = Array.from({ length: 3 }, generatePrivateKey);
const secrets = keys.map(nodeSecret);
const keyBetween = (a, b, where = place) => channelKey(secrets[a], nodeOf(keys[b]).publicKey, where);
const SWITCHED = "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: slotpool-peer\r\n\r\n";
const ciphers = "TLS_CHACHA20_POLY1305_SHA256";

const cleanups = [];
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  for (const cleanup of cleanups.splice(0)) cleanup();
});

function closedLater(socket) {
  cleanups.push(() => socket.destroy());
  return socket.on("error", () => {});
}

function urlOf(server) {
  cleanups.push(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Three nodes' links, each behind a server. A test may replace one of the servers' `upgrades`. */
async function startRing() {
  const nodes = keys.map(nodeOf);
  const links = secrets.map((secret, index) => createLinks(place, nodes, index, secret));
  const upgrades = links.map(({ accept }) => accept);
  for (const [index, node] of nodes.entries()) {
    const server = await listen(() => {}, 0);
    server.on("upgrade", ({ url }, socket) => upgrades[index](Number(url.at(-1)), closedLater(socket)));
    node.url = urlOf(server);
    cleanups.push(links[index].stop);
  }
  return { nodes, links, upgrades };
}

/** Calls `connect` again and again, as a node's loop does. */
const channelOf = (links) => vi.waitFor(links.connect, { timeout: 30_000, interval: 5 });

async function expectRingToWork(channels) {
  for (const [index, channel] of channels.entries()) {
    channel.send("next", Uint8Array.of(index, 1));
    channel.send("previous", Uint8Array.of(index, 2));
  }
  for (const [index, channel] of channels.entries()) {
    expect([...(await channel.receive("previous"))]).toEqual([(index + 2) % 3, 1]);
    expect([...(await channel.receive("next"))]).toEqual([(index + 1) % 3, 2]);
  }
}

/** A hand-made peer's connection to a node, before any handshake. */
async function upgradeTo({ url }, from) {
  const headers = { connection: "upgrade", upgrade: "slotpool-peer" };
  const asking = request(`${url}${peerPath(place.contract, from)}`, { headers, agent: false }).end();
  return closedLater((await once(asking, "upgrade"))[1]);
}

async function dial(node, from, psk, options = {}) {
  const pskCallback = () => ({ psk, identity: "slotpool-peer" });
  const socket = tls.connect({ socket: await upgradeTo(node, from), ciphers, pskCallback, ...options });
  await once(closedLater(socket), "secureConnect");
  return socket.resume();
}

/** Node 2's channel, whose previous peer is `socket`. */
async function facingHandMadePeer() {
  const { nodes, links } = await startRing();
  const [, socket] = await Promise.all([0, 1].map((from) => dial(nodes[2], from, keyBetween(from, 2))));
  return { socket, channel: await channelOf(links[2]), node: nodes[2], links: links[2] };
}

const lengthOf = (count) => Buffer.from(count.toString(16).padStart(8, "0"), "hex");
const framed = (message) => Buffer.concat([lengthOf(message.length), message]);
const closeOf = (socket) => new Promise((resolve) => socket.resume().once("close", resolve));

test("three nodes pass whole messages in order, up to the longest", async () => {
  const channels = await Promise.all((await startRing()).links.map(channelOf));
  await expectRingToWork(channels);
  const messages = [1, MAX_MESSAGE_BYTES, 4, 16_384, MAX_MESSAGE_BYTES - 1].map((size) => randomBytes(size));
  for (const message of messages) channels[0].send("next", message);
  for (const message of messages) expect(message.equals(await channels[1].receive("previous"))).toBe(true);
});

test("a proxy sees TLS 1.3 with the pre-shared key and a new key exchange each time, and no message", async () => {
  const { nodes, links } = await startRing();
  const [answers, port] = [[], Number(new URL(nodes[1].url).port)];
  const proxy = createServer((client) => {
    const chunks = [];
    answers.push(chunks);
    const server = closedLater(connect(port, "127.0.0.1")).on("data", (chunk) => chunks.push(chunk));
    closedLater(client).pipe(server).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  nodes[1].url = urlOf(proxy);

  const message = randomBytes(32);
  for (const _ of [1, 2]) {
    const channels = await Promise.all(links.map(channelOf));
    channels[1].send("previous", message);
    expect(message.equals(await channels[0].receive("next"))).toBe(true);
    for (const { drop } of links) drop();
  }

  const [PRE_SHARED_KEY, VERSION, KEY_SHARE] = [41, 43, 51];
  const keyShares = answers.map((chunks) => {
    const bytes = Buffer.concat(chunks);
    expect(bytes.includes(message)).toBe(false);
    // RFC 8446, section 4.1.3: two headers, a version, 32 random bytes, a session's id, a suite, and the extensions.
    const record = bytes.subarray(bytes.indexOf("\r\n\r\n") + 4);
    const hello = record.subarray(9, 5 + record.readUInt16BE(3));
    const extensions = new Map();
    for (let at = 35 + hello[34] + 5; at < hello.length; at += 4 + hello.readUInt16BE(at + 2))
      extensions.set(
        hello.readUInt16BE(at),
        hello.toString("hex", at + 4, at + 4 + hello.readUInt16BE(at + 2)),
      );
    expect(extensions.get(VERSION)).toBe("0304");
    expect(extensions.has(PRE_SHARED_KEY)).toBe(true);
    expect(extensions.get(KEY_SHARE).length).toBeGreaterThan(64);
    return extensions.get(KEY_SHARE);
  });
  expect(new Set(keyShares).size).toBe(2);
});

test("strangers are refused, and their failed handshakes leave the live links alone", async () => {
  const { nodes, links } = await startRing();
  const channels = await Promise.all(links.map(channelOf));
  const strangers = {
    "a random key": () => dial(nodes[2], 0, randomBytes(32)),
    "the third node's key": () => dial(nodes[2], 0, keyBetween(1, 2)),
    "another contract's key": () =>
      dial(nodes[2], 0, keyBetween(0, 2, { ...place, contract: nodes[0].address })),
    "another chain's key": () => dial(nodes[2], 0, keyBetween(0, 2, { ...place, chainId: 1 })),
    "no key": () => dial(nodes[2], 0, undefined, { pskCallback: undefined, rejectUnauthorized: false }),
    "TLS 1.2": () => dial(nodes[2], 0, keyBetween(0, 2), { maxVersion: "TLSv1.2", ciphers: "PSK" }),
    "a node that must wait to be called": () => dial(nodes[1], 2, keyBetween(1, 2)),
    "the node's own index": () => dial(nodes[1], 1, keyBetween(1, 1)),
  };
  for (const [name, connecting] of Object.entries(strangers))
    await expect(connecting(), name).rejects.toThrow();
  const babbler = await upgradeTo(nodes[2], 0);
  babbler.write("This is no handshake.");
  await closeOf(babbler);
  await upgradeTo(nodes[2], 0);

  await expectRingToWork(channels);
  await expectRingToWork(await Promise.all(links.map(({ connect }) => connect())));
});

test("a node does not talk to a server that has another key", async () => {
  const { nodes, links, upgrades } = await startRing();
  upgrades[1] = createLinks(place, nodes, 1, randomBytes(32)).accept;
  await expect(links[0].connect()).rejects.toThrow("Node 1 cannot be reached, or has another key.");
});

/** A self-signed certificate for localhost, in the form of RFC 5280. */
function makeCertificate() {
  const der = (tag, ...parts) => {
    const body = Buffer.concat(parts);
    return Buffer.from([tag, ...(body.length < 128 ? [] : [0x81]), body.length, ...body]);
  };
  const sequence = (...parts) => der(0x30, ...parts);
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const algorithm = sequence(der(6, Buffer.of(43, 101, 112)));
  const name = sequence(der(0x31, sequence(der(6, Buffer.of(85, 4, 3)), der(12, Buffer.from("localhost")))));
  const validity = sequence(der(23, Buffer.from("200101000000Z")), der(24, Buffer.from("99991231235959Z")));
  const subjectKey = publicKey.export({ type: "spki", format: "der" });
  const signed = sequence(der(2, Buffer.of(1)), algorithm, name, validity, name, subjectKey);
  const whole = sequence(signed, algorithm, der(3, Buffer.of(0), sign(null, signed, privateKey)));
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${whole.toString("base64")}\n-----END CERTIFICATE-----\n`,
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
}

test("a server that offers a certificate in place of the key is refused, even a trusted one", async () => {
  const { links, upgrades } = await startRing();
  const certificate = makeCertificate();
  const server = tls.createServer({ ...certificate, ciphers }, closedLater);
  upgrades[1] = (_, socket) => socket.write(SWITCHED, () => server.emit("connection", socket));
  await expect(links[0].connect()).rejects.toMatchObject({ cause: { code: "DEPTH_ZERO_SELF_SIGNED_CERT" } });

  const { createSecureContext } = tls;
  vi.spyOn(tls, "createSecureContext").mockImplementation((options) =>
    createSecureContext({ ...options, ca: certificate.cert }),
  );
  await expect(links[0].connect()).rejects.toMatchObject({
    cause: { message: "The peer did not use the pre-shared key." },
  });
});

test("a server that does not switch protocols is named with its status", async () => {
  const { nodes, links } = await startRing();
  nodes[1].url = urlOf(await listen((_, response) => response.writeHead(502).end(), 0));
  await expect(links[0].connect()).rejects.toMatchObject({
    cause: { message: "It answered with status 502." },
  });
});

test.each([
  ["the length of an oversized message", (socket) => socket.write(lengthOf(MAX_MESSAGE_BYTES + 1))],
  ["an empty message", (socket) => socket.write(lengthOf(0))],
  ["a length that is cut off", (socket) => socket.end(Buffer.of(0, 0))],
  ["a message that is cut off", (socket) => socket.end(framed(randomBytes(100)).subarray(0, 50))],
  ["a flood", (socket) => socket.write(Buffer.concat(Array(17).fill(framed(Buffer.of(1)))))],
])("%s ends the link at once, and nothing of it is passed on", async (_, misbehave) => {
  const { socket, channel } = await facingHandMadePeer();
  misbehave(socket);
  await closeOf(socket);
  const failure = await channel.receive("previous").catch((error) => error);
  expect(failure).toBeInstanceOf(PeerError);
  expect(failure.message).toBe("Node 1 sent a message that is too long or cut off, or too many.");
});

test("what a peer sent before it left is still read", async () => {
  const { socket, channel } = await facingHandMadePeer();
  await closeOf(socket.end(framed(Buffer.of(7))));
  expect([...(await channel.receive("previous"))]).toEqual([7]);
  await expect(channel.receive("previous")).rejects.toThrow("Node 1 has disconnected.");
});

test("a node that waits for one peer is released when the other leaves", async () => {
  const { socket, channel } = await facingHandMadePeer();
  const receiving = channel.receive("next");
  socket.destroy();
  await expect(receiving).rejects.toThrow("has disconnected.");
});

test("a silent peer is given up", async () => {
  const { channel } = await facingHandMadePeer();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const receiving = channel.receive("previous");
  vi.runOnlyPendingTimers();
  await expect(receiving).rejects.toThrow("Node 1 does not answer.");
});

test("a peer that connects again replaces its link, and giving up the old one spares the new", async () => {
  const { socket, channel, node, links } = await facingHandMadePeer();
  const [failure, closed] = [channel.receive("previous").catch((error) => error), closeOf(socket)];
  const again = await dial(node, 1, keyBetween(1, 2));
  expect((await failure).message).toBe("Node 1 has disconnected.");
  await closed;

  links.drop();
  await dial(node, 0, keyBetween(0, 2));
  again.write(framed(Buffer.of(8)));
  expect([...(await (await channelOf(links)).receive("previous"))]).toEqual([8]);
});

test("after a failure, no message of the old attempt is taken for a new one", async () => {
  const { links } = await startRing();
  const old = await Promise.all(links.map(channelOf));
  old[0].send("next", Uint8Array.of(9));
  links[2].drop();
  for (const [index, peer] of ["previous", "next"].entries()) {
    await expect(old[index].receive(peer)).rejects.toThrow("Node 2 has disconnected.");
    links[index].drop();
  }
  await expectRingToWork(await Promise.all(links.map(channelOf)));
});
