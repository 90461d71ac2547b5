// A fault run on private accounts in ETH: three nodes in processes of their own, through kills, reorgs, misbehaving RPCs,
// listings, garbage and an outage.
import { type Address, encodeFunctionData, type Hex } from "viem";
import { accountsAbi as abi } from "../../../protocol/abi.ts";
import type { Action } from "../../../protocol/accounts/action.ts";
import { encodeReclaimAction, encodeSettleOwn } from "../../../protocol/accounts/calls.ts";
import { randomSalt } from "../../../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../../../protocol/accounts/events.ts";
import { accountsFor, settleInClear } from "../../../protocol/accounts/settlement.ts";
import {
  type AccountsState,
  type ActionBatch,
  applyAccountsEvent,
  emptyAccountsState,
  placeOfAction,
  reclaimableBits,
} from "../../../protocol/accounts/state.ts";
import { hasBit } from "../../../protocol/batch.ts";
import { plainHashes } from "../../../protocol/hashes/hashes.ts";
import { stopThreads } from "../../../prover/engines.ts";
import { prove } from "../../../prover/groth16.ts";
import { callAs, createOwner, type Owner, placeOf } from "../../accounts-owners.ts";
import { type AccountsStack, startAccountsStack } from "../../accounts-stack.ts";
import { circuitFiles } from "../../build/circuits.ts";
import { readCircuit } from "../../keys-folder.ts";
import { withProgress } from "../../progress.ts";
import { createDenyList } from "../deny-list.ts";
import { createSeededRandom } from "../random.ts";
import { type Audit, auditAccounts, type Listing } from "./audit.ts";
import { readLedger, readLogs } from "./ledger.ts";
import { planActions, planOutage } from "./plan.ts";
import { type FaultCounts, startWorld, type World } from "./world.ts";

type AccountFaultReport = FaultCounts &
  Audit &
  Record<"seed" | "listings" | "settlementsSeen" | "reverted", number>;

/** These are so long that a batch expires only when the run moves the chain's clock. */
const TIMES = { maxWait: 86_400, commitDeadline: 10_000 * 86_400 };
const ACTIONS_PER_OWNER = 10;
const [FEWEST_OWNERS, MOST_OWNERS] = [12, 100];
const FAULTS_PER_LISTING = 8;
/** A payee that takes coin only in its own transactions, as a reclaim needs. In any other it uses up all its gas. */
const PAYEE_CODE = "0x323014600757fe5b00";

/** The seed fixes the actions and the faults. When each fault strikes depends on the machine. */
export async function runAccountFaults(options: {
  actions: number;
  seed: number;
}): Promise<AccountFaultReport> {
  const { actions: count, seed } = options;
  const random = createSeededRandom(`${seed} accounts`);
  const stack = await startAccountsStack(TIMES);
  let started: World | undefined;
  try {
    const size = Math.min(Math.max(count / ACTIONS_PER_OWNER, FEWEST_OWNERS), MOST_OWNERS);
    const owners = await Promise.all(
      Array.from({ length: size + 2 }, () => createOwner(stack, random.hex())),
    );
    const [payee, listed, ...others] = owners as [Owner, Owner, ...Owner[]];
    const outage = planOutage(count);
    const steps = planActions(count, { owners: others, payee, listed }, outage, random);
    const denyList = await createDenyList(stack.denyList, new Set([listed.address]));
    const listings = new Map<Address, Listing>([[listed.address, { mayFrom: 0, mustFrom: 0 }]]);
    await stack.client.setCode({ address: payee.address, bytecode: PAYEE_CODE });
    await stack.client.setAutomine(false);
    const world = await startWorld(stack, steps, seed);
    started = world;

    // The plan counts on every sound `open`, so only those who were the first to open are listed.
    const unlisted = others.slice(0, BATCH_ACTIONS / 4);
    await withProgress("Settling under faults", () =>
      world.runUnderFaults(outage.first, async (faults) => {
        const owner = faults % FAULTS_PER_LISTING === 0 ? unlisted.pop() : undefined;
        if (!owner) return;
        await denyList.set(owner.address, true);
        const { nextBatch, unsealed } = world.progress();
        listings.set(owner.address, { mayFrom: nextBatch, mustFrom: unsealed });
      }),
    );
    await withProgress("Letting batches expire with a node dead", () => world.runOutage(outage.end));
    await withProgress("Settling beside frozen accounts", () => world.runCalmly(outage.end + 1));
    await withProgress("Cancelling, and settling alone", () => thawAll(stack, owners, outage.end));
    await withProgress("Settling the rest", () => world.runCalmly(Math.ceil(count / BATCH_ACTIONS)));

    return await withProgress("Reclaiming and auditing", async () => {
      await reclaimAll(stack);
      const addresses = owners.map(({ address }) => address);
      const ledger = await readLedger(stack, addresses, world.calls);
      const { settlementsSeen, reverted } = ledger;
      const audit = auditAccounts(ledger, { count, owners, payee: payee.address, listings, outage });
      return { seed, ...world.counts(), listings: listings.size, settlementsSeen, reverted, ...audit };
    });
  } finally {
    await Promise.all([stack.close(), stopThreads()]);
    await started?.close();
  }
}

/** The contract as an owner's client sees it. The audit does not use this. */
async function readState(stack: AccountsStack): Promise<AccountsState> {
  const state = emptyAccountsState();
  for (const log of await readLogs(stack)) applyAccountsEvent(plainHashes.keccak, state, log);
  return state;
}

async function call(stack: AccountsStack, owner: Address, data: Hex): Promise<void> {
  await callAs(stack, owner, data);
  await stack.client.mine({ blocks: 1 });
}

/** Ends each withdrawal in the batches before `end`. Their owners settle alone and cancel by turns. */
async function thawAll(stack: AccountsStack, owners: readonly Owner[], end: number): Promise<void> {
  const [state, circuit] = [await readState(stack), await readCircuit(circuitFiles("settle"), "settle")];
  let turn = 0;
  for (const { address: owner, key } of owners) {
    const { batch, position } = placeOfAction(
      state.accounts.get(owner)?.withdrawal ?? Number.POSITIVE_INFINITY,
    );
    if (batch >= end) continue;
    if (turn++ % 2 === 1) {
      await call(stack, owner, encodeFunctionData({ abi, functionName: "cancel" }));
      continue;
    }
    const { actions } = state.batches[batch] as ActionBatch;
    const own = [actions[position] as Action];
    const task = {
      ...{ ...placeOf(stack), batch, caller: owner, actions: own },
      ...{ dropped: 0, batchSalt: randomSalt(), accounts: accountsFor(state, own, 0) },
    };
    const { outcome, statement } = settleInClear(task, () => key);
    const [{ proof }, beta] = [await prove(circuit, statement), statement.signals.beta as bigint];
    await call(stack, owner, encodeSettleOwn(task, { outcome, proof, beta }, actions, position));
  }
}

async function reclaimAll(stack: AccountsStack): Promise<void> {
  for (const [number, batch] of (await readState(stack)).batches.entries()) {
    for (const [position, { owner }] of batch.actions.entries())
      if (hasBit(reclaimableBits(batch), position))
        await call(stack, owner, encodeReclaimAction(number, batch.actions, position));
  }
}
