// Settling a batch of actions on shares of their keys. It gives what `settleInClear` would, and opens only this: the
// check of each `open`, whether each transfer's amount is too large, the `paid` bits, the new states and the proof.
import type { Address } from "viem";
import type { Action } from "../protocol/accounts/action.ts";
import type { Settlement } from "../protocol/accounts/calls.ts";
import { AMOUNT_BITS, AMOUNT_BOUND, type HiddenBalance } from "../protocol/accounts/cipher.ts";
import {
  ACTION_VALUES,
  type Outcome,
  publicInputs,
  type Side,
  sidesIn,
  type Task,
  toBits,
} from "../protocol/accounts/settlement.ts";
import { hasBit, withBit } from "../protocol/batch.ts";
import type { Kernel } from "../prover/kernel/kernel.ts";
import type { ProvingKey } from "../prover/proving-key.ts";
import { FIELD, WORDS } from "./arithmetic.ts";
import { anyBit, bitOf, decompose, inject } from "./bits.ts";
import { proveTogether } from "./groth16.ts";
import { add, constant, map, open, type Party, pass, type Share, subtract } from "./party.ts";
import type { Program } from "./program.ts";
import { createSolver, type Solver, toShare, type Value } from "./solver.ts";

/** What a party proves the `settle` circuit with. */
export type Prover = { program: Program; key: ProvingKey; kernel: Kernel };

/** The stages of a settlement. "outcome" is all that it would take without a proof. */
export type Stage = "outcome" | "witness" | "proof";

/** This party's share of the key of each account in a task. */
type KeyShares = ReadonlyMap<Address, bigint>;

type Mask = { mask: Share; tag: Share };

/** An action that is not dropped. `word` has the bits of a transfer's amount. */
type Live = {
  position: number;
  action: Action;
  sender?: LiveSide;
  receiver?: LiveSide;
  amount: Share;
  word?: Share;
};
type LiveSide = Side & { old: Mask; next: Mask };

/** The place of the salt among an action's values. */
const SALT_AT = 9;

/** `onStage` is called as each stage begins. */
export async function settleTogether(
  party: Party,
  { program, key, kernel }: Prover,
  task: Task,
  keyShares: KeyShares,
  onStage?: (stage: Stage) => void,
): Promise<Settlement> {
  const { witness, ...result } = await solveTogether(party, program, task, keyShares, onStage);
  onStage?.("proof");
  return { ...result, proof: await proveTogether(party, kernel, key, witness) };
}

/** All of `settleTogether` but the proof. */
export async function solveTogether(
  party: Party,
  program: Program,
  task: Task,
  keyShares: KeyShares,
  onStage?: (stage: Stage) => void,
): Promise<Omit<Settlement, "proof"> & { witness: Value[] }> {
  onStage?.("outcome");
  const owners = [...task.accounts.keys()];
  const parts = owners.map((owner) => keyShares.get(owner) as bigint);
  const keys = new Map((await pass(party, FIELD, parts)).map((key, at) => [owners[at] as Address, key]));

  let { solver, live } = await permute(party, program, task, keys);
  const dropped = await findMalformed(party, live, task.dropped);
  if (dropped !== task.dropped) {
    // Dropping an action changes the inputs of its permutations, and the old nonces of later ones.
    const words = new Map(live.map(({ position, word }) => [position, word]));
    ({ solver, live } = await permute(party, program, { ...task, dropped }, keys));
    for (const each of live) each.word = words.get(each.position);
  }
  const { paid, rests } = await decidePaid(party, task, live);
  const outcome = { dropped, paid, states: await openStates(party, task, live, paid) };

  onStage?.("witness");
  const inputs = publicInputs(task, outcome);
  await solver.solve({ ...inputs, ...(await bitInputs(party, sidesIn(task).length, live, rests)) });
  return { outcome, alpha: inputs.alpha, beta: inputs.beta, witness: solver.witness() };
}

/** Solves all the circuit's permutations, side by side. They need only the keys, the nonces and the salts. */
async function permute(
  party: Party,
  program: Program,
  task: Task,
  keys: ReadonlyMap<Address, Share>,
): Promise<{ solver: Solver; live: Live[] }> {
  const sides = sidesIn(task);
  const solver = createSolver(party, program);
  const salts = sides.flatMap(([sender], position) => {
    const action = task.actions[position];
    const salt = sender && action?.kind === "transfer" ? action.salt : 0n;
    return Array.from({ length: ACTION_VALUES }, (_, at) => (at === SALT_AT ? salt : undefined));
  });
  await solver.solve({
    keys: sides.flat().map((side) => (side ? (keys.get(side.owner) as Share) : 0n)),
    oldNonces: sides.flat().map((side) => side?.oldNonce ?? 0n),
    values: [...salts, task.batchSalt],
  });

  const read = (name: string): ((at: number) => Mask) => {
    const shares = solver.read(name).map((value) => toShare(party, value));
    return (at) => ({ mask: shares[2 * at] as Share, tag: shares[2 * at + 1] as Share });
  };
  const [old, next, pad] = [read("oldMasks"), read("newMasks"), read("pads")];
  const live = task.actions.flatMap((action, position): Live[] => {
    if (hasBit(task.dropped, position)) return [];
    const [sender, receiver] = (sides[position] ?? []).map(
      (side, at) => side && { ...side, old: old(2 * position + at), next: next(2 * position + at) },
    );
    const value = constant(party, FIELD, action.value);
    const amount = action.kind === "transfer" ? subtract(FIELD, value, pad(position).mask) : value;
    return [{ position, action, sender, receiver, amount }];
  });
  return { solver, live };
}

/** Adds to `dropped` each `open` of a state that is not its key's, and each transfer of too much. It sets `word`. */
async function findMalformed(party: Party, live: readonly Live[], dropped: number): Promise<number> {
  const opens = live.flatMap(({ position, action, receiver }) =>
    action.kind === "open" && receiver ? [{ position, ...action.first, old: receiver.old }] : [],
  );
  const masks = await open(
    party,
    FIELD,
    opens.flatMap(({ old }) => [old.mask, old.tag]),
  );

  const transfers = live.filter(({ action }) => action.kind === "transfer");
  const words = await decompose(
    party,
    transfers.map(({ amount }) => amount),
  );
  for (const [at, transfer] of transfers.entries()) transfer.word = words[at];
  const highBits = words.map((word) => map(word, (part) => part >> BigInt(AMOUNT_BITS)));
  const isTooLarge = await open(party, WORDS, await anyBit(party, highBits));

  return [
    ...opens.filter(({ cipher, tag }, at) => masks[2 * at] !== cipher || masks[2 * at + 1] !== tag),
    ...transfers.filter((_, at) => isTooLarge[at] === 1n),
  ].reduce((bits, { position }) => withBit(bits, position), dropped);
}

/** Each action's two balances before and after it, if those in `paid` are paid. */
function runBalances(
  party: Party,
  { accounts }: Task,
  live: readonly Live[],
  paid: number,
): Map<LiveSide, { before: Share; after: Share }> {
  const latest = new Map<Address, Share>();
  const balances = new Map<LiveSide, { before: Share; after: Share }>();
  for (const { position, sender, receiver, amount } of live) {
    for (const side of [sender, receiver].filter((each) => each !== undefined)) {
      const cipher = constant(party, FIELD, accounts.get(side.owner)?.hidden.cipher as bigint);
      const before = latest.get(side.owner) ?? subtract(FIELD, cipher, side.old.mask);
      const after = hasBit(paid, position)
        ? (side === sender ? subtract : add)(FIELD, before, amount)
        : before;
      latest.set(side.owner, after);
      balances.set(side, { before, after });
    }
  }
  return balances;
}

/**
 * Opens whether each sender's balance covers its amount, and gives the bits of each `balance - amount + 2^100`.
 * All are decomposed at once, on the guess that every action is paid. A bit is opened only when the guess has held for
 * all earlier actions on its accounts. Where it fails, the rest are decomposed again.
 */
async function decidePaid(
  party: Party,
  task: Task,
  live: readonly Live[],
): Promise<{ paid: number; rests: Map<number, Share> }> {
  let paid = live.reduce((bits, { position }) => withBit(bits, position), 0);
  const rests = new Map<number, Share>();
  const bound = constant(party, FIELD, AMOUNT_BOUND);
  const waves = wavesOf(live);
  for (let isGuessed = false, wave = waves.shift(); wave; wave = waves.shift()) {
    if (!isGuessed) {
      const [undecided, balances] = [[wave, ...waves].flat(), runBalances(party, task, live, paid)];
      const sums = undecided.map(({ sender, amount }) =>
        add(FIELD, subtract(FIELD, balances.get(sender as LiveSide)?.before as Share, amount), bound),
      );
      for (const [at, word] of (await decompose(party, sums)).entries())
        rests.set(undecided[at]?.position as number, word);
    }
    const tops = wave.map(({ position }) => bitOf(rests.get(position) as Share, AMOUNT_BITS));
    const areCovered = await open(party, WORDS, tops);
    for (const [at, { position }] of wave.entries()) if (areCovered[at] === 0n) paid &= ~(1 << position);
    isGuessed = !areCovered.includes(0n);
  }
  return { paid, rests };
}

/** The actions with a sender, in groups. Each comes in a later group than all before it that touch its sender's account. */
function wavesOf(live: readonly Live[]): Live[][] {
  const waves: Live[][] = [];
  const decidedBy = new Map<Address, number>();
  for (const each of live) {
    if (!each.sender) continue;
    const wave = decidedBy.get(each.sender.owner) ?? 0;
    waves[wave] = [...(waves[wave] ?? []), each];
    for (const { owner } of [each.sender, each.receiver ?? each.sender])
      decidedBy.set(owner, Math.max(decidedBy.get(owner) ?? 0, wave + 1));
  }
  return waves;
}

async function openStates(
  party: Party,
  task: Task,
  live: readonly Live[],
  paid: number,
): Promise<Outcome["states"]> {
  const balances = [...runBalances(party, task, live, paid)];
  const shares = balances.flatMap(([{ next }, { after }]) => [add(FIELD, after, next.mask), next.tag]);
  const opened = await open(party, FIELD, shares);
  const states = new Map<LiveSide | undefined, HiddenBalance>(
    balances.map(([side], at) => {
      const [cipher, tag] = opened.slice(2 * at) as [bigint, bigint];
      return [side, { cipher, tag, nonce: side.newNonce }];
    }),
  );
  return sidesIn(task).map((_, position) => {
    const { sender, receiver } = live.find((each) => each.position === position) ?? {};
    return [states.get(sender), states.get(receiver)];
  });
}

/** The inputs of the circuit's range checks, for `size` actions. Those of a public amount or a missing sender are public. */
async function bitInputs(
  party: Party,
  size: number,
  live: readonly Live[],
  rests: ReadonlyMap<number, Share>,
): Promise<Record<"amountBits" | "restBits", Value[]>> {
  const bitsOf = (word: Value, count: number): Value[] =>
    typeof word === "bigint"
      ? toBits(word, count)
      : Array.from({ length: count }, (_, at) => bitOf(word, at));
  const actions = Array.from({ length: size }, (_, at) => live.find(({ position }) => position === at));
  const amounts = actions.flatMap((each) => bitsOf(each?.word ?? each?.action.value ?? 0n, AMOUNT_BITS));
  const bits = [...amounts, ...actions.flatMap((_, at) => bitsOf(rests.get(at) ?? 0n, AMOUNT_BITS + 1))];

  const injected = (
    await inject(
      party,
      bits.filter((bit) => typeof bit !== "bigint"),
    )
  ).values();
  const values = bits.map((bit) => (typeof bit === "bigint" ? bit : (injected.next().value as Share)));
  return { amountBits: values.slice(0, amounts.length), restBits: values.slice(amounts.length) };
}
