// This sequencer's seat in a pool, and its turn among the other seats. A seat is a position in the pool's list of sequencers.
import type { Address, Client } from "viem";
import { readContract } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import type { Pool } from "../../protocol/deployment.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";

export type Seats = {
  count: number;
  /** Returns `undefined` once the seat's owner has replaced this sequencer's key. */
  own(snapshot: Snapshot): number | undefined;
  /**
   * Anyone may seal a batch or commit its change late, and all but the first would pay for it in vain. So a seat leaves
   * that for this many seconds to those whose turn comes before its own.
   */
  delayOf(batch: number, seat: number): number;
};

const SHORT_TURN_SECONDS = 60;

/** Throws unless `account` has a seat now. */
export async function readSeats(
  rpc: Client,
  { address, turnLength }: Pool,
  account: Address,
): Promise<Seats> {
  const sequencers = await readContract(rpc, { address, abi: poolAbi, functionName: "sequencers" });
  const keys = sequencers.map((sequencer) => sequencer.toLowerCase());
  if (!keys.includes(account)) throw new Error(`${account} is not a sequencer of pool ${address}.`);
  return {
    count: keys.length,
    own({ state }) {
      const seat = keys.findIndex((key, at) => (state.replacements[at] ?? key) === account);
      return seat < 0 ? undefined : seat;
    },
    delayOf: (batch, seat) => turnOf(batch, seat, keys.length) * Math.min(turnLength, SHORT_TURN_SECONDS),
  };
}

/** How many seats may commit this batch before `seat` may. */
export function turnOf(batch: number, seat: number, seats: number): number {
  return (seat + seats - (batch % seats)) % seats;
}
