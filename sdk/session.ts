import type { Ahead } from "./ahead.ts";
import type { HashingContext } from "./context.ts";
import type { Keyring } from "./keyring.ts";
import type { Keys } from "./keys.ts";
import type { Pools } from "./pools.ts";
import type { Sequencers } from "./sequencers.ts";

/** A running client with one owner's notes: all that the owner's methods work with. */
export type Session = HashingContext & {
  pools: Pools;
  sequencers: Sequencers;
  keys: Keys;
  keyring: Keyring;
  ahead: Ahead;
};
