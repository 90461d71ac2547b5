// The two batches that the vectors describe, built from their numbers alone.
import { addressOf, keyOf, taskOf } from "./task.fixture.ts";
import vectors from "./vectors.json";

export const { address: owner } = vectors;
export const place = { chainId: vectors.chainId, contract: vectors.contract };

const hiddenOf = ({ cipher, tag, nonce }) => ({
  cipher: BigInt(cipher),
  tag: BigInt(tag),
  nonce: BigInt(nonce),
});
export const [opened, settled] = [vectors.opened, vectors.settled].map(hiddenOf);
export const publicSignals = ["alpha", "beta", "gamma"].map((name) => BigInt(vectors.settled[name]));

export const vectorKeyOf = (address) => (address === owner ? BigInt(vectors.key) : keyOf(address));

const { publicKey, transfer } = vectors;

/** Batch 0, which opens the account. */
export const openTask = taskOf(
  [],
  [{ kind: "open", owner, value: BigInt(vectors.settled.balance), publicKey, first: opened }],
  { ...place, caller: vectors.settled.caller, batchSalt: BigInt(vectors.settled.batchSalt) },
);

/** Batch 1, in which it makes the vectors' transfer to an empty account. */
export const transferTask = taskOf(
  [0n],
  [
    {
      kind: "transfer",
      owner,
      receiver: addressOf(0),
      salt: BigInt(transfer.salt),
      value: BigInt(transfer.sealedAmount),
    },
  ],
  { ...place, batch: 1 },
);
transferTask.accounts.set(owner, { publicKey, hidden: settled });

/** The sender's balance and the receiver's after that. */
export const balancesAfter = [
  BigInt(vectors.settled.balance) - BigInt(transfer.amount),
  BigInt(transfer.amount),
];
