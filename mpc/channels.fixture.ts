// Channels for three parties in one process.
import type { Channel, Peer } from "./party.ts";

/** Three channels that are joined in a ring. */
export function localChannels(): [Channel, Channel, Channel] {
  const pipes = Array.from({ length: 9 }, () => {
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    return { reader: readable.getReader(), writer: writable.getWriter() };
  });
  const peerOf = (index: number, peer: Peer): number => (index + (peer === "next" ? 1 : 2)) % 3;
  const channelOf = (index: number): Channel => ({
    send: (to, message) => void pipes[3 * index + peerOf(index, to)]?.writer.write(message),
    receive: async (from) =>
      (await pipes[3 * peerOf(index, from) + index]?.reader.read())?.value as Uint8Array,
  });
  return [channelOf(0), channelOf(1), channelOf(2)];
}
