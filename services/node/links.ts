// A node's connections to its two peers, for one contract. Each is TLS 1.3 with a pre-shared key and ECDHE, inside an
// upgraded HTTP connection. So a node needs one URL and no certificate, and a proxy in front of it reads nothing.
import { once } from "node:events";
import { request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect, createServer, type TLSSocket } from "node:tls";
import { type Channel, type Peer, PeerError } from "../../mpc/party.ts";
import { channelKey, type Place } from "../../protocol/accounts/keys.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";

export type Links = {
  /** Takes a connection that says it is from the node of this index. Only its handshake proves that. */
  accept(from: number, socket: Duplex): void;
  /** Gives the channel to both peers, or throws if one is not connected. */
  connect(): Promise<Channel>;
  /** Ends the connections that the channel uses. It must follow any failure, or old messages would be taken for new. */
  drop(): void;
  stop(): void;
};

type Link = { send(message: Uint8Array): void; receive(): Promise<Uint8Array>; socket: TLSSocket };

const PROTOCOL = "slotpool-peer";
/** A pre-shared key works only with a suite on SHA-256. */
const TLS_OPTIONS = { minVersion: "TLSv1.3", ciphers: "TLS_CHACHA20_POLY1305_SHA256" } as const;
const HANDSHAKE_MS = 10_000;
const SILENCE_MS = 60_000;

const LENGTH_BYTES = 4;
/** The longest message, a full batch's range checks, has 103 kB. */
export const MAX_MESSAGE_BYTES = 2 ** 18;
/** A peer can be only a few rounds ahead. */
const MAX_UNREAD = 16;

/** Where a node asks another for a connection. */
export const peerPath = (contract: string, from: number): string => `/peers/${contract}/${from}`;

/** Of two nodes, the one with the lower index connects. */
export function createLinks(
  place: Place,
  nodes: AccountsContract["nodes"],
  index: number,
  secret: Uint8Array,
): Links {
  const peers = { next: (index + 1) % 3, previous: (index + 2) % 3 };
  const nameOf = (peer: number): string => `Node ${peer}`;
  const keys = nodes.map(({ publicKey }) => Buffer.from(channelKey(secret, publicKey, place)));
  /** By peer: its newest connection, and the one in use. */
  const [newest, used] = [new Map<number, Link>(), new Map<number, Link>()];

  function drop(): void {
    for (const { socket } of used.values()) socket.destroy();
    used.clear();
  }

  function keep(peer: number, socket: TLSSocket): Link {
    const link = frame(socket, nameOf(peer));
    newest.set(peer, link);
    // Otherwise this node could wait on its other peer, which in turn waits for the one that is gone.
    socket.on("close", () => used.get(peer) === link && drop());
    return link;
  }

  const servers = keys.slice(0, index).map((key, peer) =>
    createServer({ ...TLS_OPTIONS, handshakeTimeout: HANDSHAKE_MS, pskCallback: () => key }, (socket) => {
      // A peer connects again only when it has given its earlier connection up.
      newest.get(peer)?.socket.destroy();
      keep(peer, socket);
    }).on("tlsClientError", (_, socket) => socket.destroy()),
  );

  async function linkTo(peer: number): Promise<Link> {
    const kept = newest.get(peer);
    if (kept && !kept.socket.destroyed) return kept;
    if (peer < index) throw new PeerError(`${nameOf(peer)} has not connected.`);
    const socket = await dial(
      `${nodes[peer]?.url}${peerPath(place.contract, index)}`,
      keys[peer] as Buffer,
    ).catch((cause: unknown) => {
      throw new PeerError(`${nameOf(peer)} cannot be reached, or has another key.`, { cause });
    });
    return keep(peer, socket);
  }

  return {
    accept(from, socket) {
      const server = servers[from];
      if (!server) return void socket.destroy();
      socket.write(`HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: ${PROTOCOL}\r\n\r\n`);
      server.emit("connection", socket);
    },
    async connect() {
      const found = await Promise.allSettled([peers.next, peers.previous].map(linkTo));
      const [next, previous] = found.map((each) => {
        if (each.status === "rejected") throw each.reason;
        return each.value;
      }) as [Link, Link];
      used.set(peers.next, next).set(peers.previous, previous);
      const links: Record<Peer, Link> = { next, previous };
      return { send: (to, message) => links[to].send(message), receive: (from) => links[from].receive() };
    },
    drop,
    stop() {
      for (const { socket } of newest.values()) socket.destroy();
    },
  };
}

async function dial(url: string, psk: Buffer): Promise<TLSSocket> {
  const signal = AbortSignal.timeout(HANDSHAKE_MS);
  const headers = { connection: "upgrade", upgrade: PROTOCOL };
  const request = (url.startsWith("https:") ? requestHttps : requestHttp)(url, {
    headers,
    agent: false,
  }).end();
  request.on("response", ({ statusCode }) =>
    request.destroy(new Error(`It answered with status ${statusCode}.`)),
  );
  const [, plain] = (await once(request, "upgrade", { signal }).catch((error: unknown) => {
    request.on("error", () => {}).destroy();
    throw error;
  })) as [unknown, Socket];

  const socket = connect({
    ...TLS_OPTIONS,
    socket: plain.setNoDelay(),
    rejectUnauthorized: true,
    pskCallback: () => ({ psk, identity: PROTOCOL }),
    // This is asked only of a server that has ignored the key, and offers some certificate instead.
    checkServerIdentity: () => new Error("The peer did not use the pre-shared key."),
  });
  await once(socket, "secureConnect", { signal }).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

/** Carries each message behind its length. */
function frame(socket: TLSSocket, name: string): Link {
  const unread: Uint8Array[] = [];
  let length: number | undefined;
  let failure: PeerError | undefined;
  let wake = (): void => {};

  function fail(problem: string): void {
    failure ??= new PeerError(`${name} ${problem}.`);
    socket.destroy();
    wake();
  }

  function readMessages(): void {
    for (;;) {
      length ??= (socket.read(LENGTH_BYTES) as Buffer | null)?.readUIntBE(0, LENGTH_BYTES);
      if (length === undefined) return;
      if (length === 0 || length > MAX_MESSAGE_BYTES) throw new RangeError();
      const message: Buffer | null = socket.read(length);
      if (!message) return;
      if (message.length < length || unread.push(message) > MAX_UNREAD) throw new RangeError();
      length = undefined;
      wake();
    }
  }

  socket.setNoDelay();
  socket.on("readable", () => {
    try {
      readMessages();
    } catch {
      unread.length = 0;
      fail("sent a message that is too long or cut off, or too many");
    }
  });
  for (const event of ["end", "close", "error"]) socket.on(event, () => fail("has disconnected"));

  return {
    socket,
    send(message) {
      const head = Buffer.alloc(LENGTH_BYTES);
      head.writeUIntBE(message.length, 0, LENGTH_BYTES);
      socket.write(Buffer.concat([head, message]));
    },
    async receive() {
      if (unread.length === 0 && !failure) {
        const timer = setTimeout(fail, SILENCE_MS, "does not answer");
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        clearTimeout(timer);
      }
      return unread.shift() ?? Promise.reject(failure);
    },
  };
}
