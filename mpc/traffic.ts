// A count of what goes through a channel.
import type { Channel } from "./party.ts";

export type Traffic = { rounds: number; bytes: number };

/** Adds to `traffic` each wait for a message, and the bytes that are sent. */
export function counted(channel: Channel, traffic: Traffic): Channel {
  return {
    send(to, message) {
      traffic.bytes += message.length;
      channel.send(to, message);
    },
    receive(from) {
      traffic.rounds++;
      return channel.receive(from);
    },
  };
}
