// A node's work on one contract: it seals batches, settles them with its peers, and takes its turn at sending.
// It keeps nothing that the chain could not tell it again.
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { type Address, encodeFunctionData, type Hex } from "viem";
import * as z from "zod/mini";
import { type Channel, startParty } from "../../mpc/party.ts";
import { type Prover, type Stage, settleTogether } from "../../mpc/settle.ts";
import { counted, type Traffic } from "../../mpc/traffic.ts";
import { accountsAbi } from "../../protocol/abi.ts";
import type { Action } from "../../protocol/accounts/action.ts";
import {
  encodeSettle,
  PAYOUT_GAS,
  type Settlement,
  settlementMessage,
} from "../../protocol/accounts/calls.ts";
import { keyShare, type Place } from "../../protocol/accounts/keys.ts";
import type { Task } from "../../protocol/accounts/settlement.ts";
import type { AccountsSnapshot, ActionBatch } from "../../protocol/accounts/state.ts";
import { hasBit, withBit } from "../../protocol/batch.ts";
import { toWei } from "../../protocol/coin.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { readMarket } from "../../sdk/chain/gas.ts";
import { least, most } from "../bids.ts";
import { type Confirmations, confirmedBlock } from "../confirmations.ts";
import type { Lists } from "../screening/lists.ts";
import type { Sender, Wallet } from "../sender.ts";
import { agree, type Offer, tellAll } from "./agreement.ts";
import type { Links } from "./links.ts";
import { dueBatch, screenBatch, turnsFor, waitingBatches } from "./schedule.ts";

export type SettlerOptions = {
  place: Place;
  contract: AccountsContract;
  /** This node's index among the contract's nodes, and its X25519 secret. */
  index: number;
  secret: Uint8Array;
  /** The contract as it was last checked. `refresh` catches up first. */
  latest(): AccountsSnapshot;
  refresh(): Promise<AccountsSnapshot>;
  links: Links;
  prover: Prover;
  lists: Lists;
  wallet: Wallet;
  sender: Sender;
  confirmations: Confirmations;
  pollMs: number;
  signal: AbortSignal;
  log: Logger;
};

/**
 * The time and traffic that one node took for one settlement. `processorMs` is of its whole process. The traffic that is
 * neither the outcome's nor the proof's is the witness's.
 */
export type Effort = Traffic &
  Record<`${Stage}Ms` | `${"outcome" | "proof"}${"Rounds" | "Bytes"}` | "processorMs" | "actions", number>;

export type Settler = {
  /** Seals the open batch once its oldest action has waited long enough. */
  seal(): Promise<void>;
  /** Meets the peers, and settles a batch with them if one is due. All three must keep calling it. */
  settle(): Promise<void>;
  /** Throws while this node passes its turns, because its last settlement could not be sent. */
  checkSending(): Promise<void>;
  lastEffort(): Effort | undefined;
};

/** How much longer each later node waits before it seals. */
const SEAL_TURN_SECONDS = 15;
/** A node that could not send leaves that to the others for this many polls. */
const REST_POLLS = 30;
/** After this many polls, a settlement that is still not mined no longer keeps the other nodes from sending their own. */
const STUCK_POLLS = 120;
/** About what one more action adds to a settlement. */
const ACTION_GAS = 25_000n;
/** The most gas that a transaction may ask for on every supported chain. */
const GAS_CAP = 15_000_000n;

const signatureSchema = z.custom<Hex>((text) => typeof text === "string" && /^0x[0-9a-f]{130}$/.test(text));

export function createSettler(options: SettlerOptions): Settler {
  const { place, contract, index, secret, latest, refresh, links, wallet, sender, pollMs, signal, log } =
    options;
  const target = { to: contract.address, errors: accountsAbi };
  let firstSeen: { batch: number; at: number } | undefined;
  let sendingSince: number | undefined;
  let failure: { error: unknown; at: number } | undefined;
  let effort: Effort | undefined;

  function canDeriveShare(action: Action): boolean {
    try {
      if (action.kind === "open") keyShare(secret, action.publicKey, place, action.owner);
      return true;
    } catch {
      return false;
    }
  }

  async function makeOffer(): Promise<Offer | undefined> {
    const isSending = sendingSince !== undefined && Date.now() < sendingSince + STUCK_POLLS * pollMs;
    if (isSending || waitingBatches(latest()).length === 0) return undefined;
    const snapshot = await refresh();
    const batch = dueBatch(snapshot);
    if (batch === undefined) return undefined;
    const { actions, sealedIn } = snapshot.state.batches[batch] as ActionBatch;
    if ((sealedIn as number) > (await confirmedBlock(wallet, options.confirmations, snapshot.clock.block)))
      return undefined;
    const dropped = actions.reduce(
      (bits, action, position) => (canDeriveShare(action) ? bits : withBit(bits, position)),
      screenBatch(snapshot.state, batch, await options.lists.current()),
    );
    return {
      snapshot,
      batch,
      dropped,
      canSend: sendingSince === undefined && Date.now() > (failure?.at ?? 0) + REST_POLLS * pollMs,
    };
  }

  async function compute(channel: Channel, task: Task): Promise<Settlement> {
    log.info({ contract: contract.address, batch: task.batch }, "Proving a settlement");
    const [traffic, usage] = [{ rounds: 0, bytes: 0 }, process.cpuUsage()];
    const mark = (): Traffic & { ms: number } => ({ ...traffic, ms: Math.round(performance.now()) });
    const begun = mark();
    const starts = { outcome: begun, witness: begun, proof: begun };
    const shares = new Map<Address, bigint>();
    for (const [owner, { publicKey }] of task.accounts)
      shares.set(owner, keyShare(secret, publicKey, place, owner));
    const party = await startParty(index, counted(channel, traffic));
    const settlement = await settleTogether(party, options.prover, task, shares, (stage) => {
      starts[stage] = mark();
    });
    const { user, system } = process.cpuUsage(usage);
    const { witness, proof } = starts;
    effort = {
      ...traffic,
      actions: task.actions.length,
      processorMs: Math.round((user + system) / 1000),
      outcomeMs: witness.ms - begun.ms,
      witnessMs: proof.ms - witness.ms,
      proofMs: mark().ms - proof.ms,
      outcomeRounds: witness.rounds,
      proofRounds: traffic.rounds - proof.rounds,
      outcomeBytes: witness.bytes,
      proofBytes: traffic.bytes - proof.bytes,
    };
    const { dropped, paid } = settlement.outcome;
    log.info(
      { contract: contract.address, batch: task.batch, dropped, paid, ...effort },
      "Proved a settlement",
    );
    return settlement;
  }

  /** What the best run of the batches behind this one would gain. A small batch at a loss must not hold them up. */
  async function gainAfter(batch: number, gas: bigint): Promise<bigint> {
    const [snapshot, { price }] = [latest(), await readMarket(wallet)];
    const perAction = toWei(place.chainId, contract.actionFee) - ACTION_GAS * price;
    let [sum, best] = [0n, 0n];
    for (const later of waitingBatches(snapshot).filter((each) => each > batch)) {
      sum += BigInt(snapshot.state.batches[later]?.actions.length ?? 0) * perAction - gas * price;
      best = most(best, sum);
    }
    return best;
  }

  async function send(task: Task, settlement: Settlement, signatures: [Hex, Hex]): Promise<void> {
    const { batch, actions } = task;
    const isWanted = async (): Promise<boolean> => waitingBatches(latest()).includes(batch);
    // It may have been proved ahead of batches that are left to expire.
    while ((await isWanted()) && waitingBatches(latest())[0] !== batch)
      await setTimeout(pollMs, undefined, { signal });
    if (!(await isWanted())) return;

    const { paid } = settlement.outcome;
    const call = { ...target, data: encodeSettle(task, settlement, signatures) };
    const gas = await sender.simulate(call);
    const payouts = actions.filter(
      ({ kind }, at) => kind === "withdrawal" && hasBit(paid, at) && contract.token,
    );
    const { mined } = await sender.submit({
      ...call,
      gas,
      isWanted,
      income: toWei(place.chainId, BigInt(actions.length) * contract.actionFee),
      gainAfter: await gainAfter(batch, gas),
      // A payee may use up its allowance in the block, although it did not in the simulation.
      spareGas: most(least(BigInt(payouts.length) * PAYOUT_GAS, GAS_CAP - (3n * gas) / 2n), 0n),
    });
    const outcome = await mined;
    if (outcome.status === "reverted") throw new Error(`The settlement of batch ${batch} reverted.`);
    await refresh();
  }

  async function meet(channel: Channel, offer: Offer | undefined): Promise<void> {
    const task = await agree(channel, index, place.chainId, offer);
    if (!task) return;
    const settlement = await compute(channel, task);
    const own = (await wallet.account.signTypedData?.(settlementMessage(task, settlement.alpha))) as Hex;
    const signatures = await tellAll(channel, index, signatureSchema, own);
    if (task.caller !== sender.address) return;

    sendingSince = Date.now();
    void send(task, settlement, [signatures[(index + 1) % 3], signatures[(index + 2) % 3]] as [Hex, Hex])
      .catch((error: unknown) => {
        failure = { error, at: Date.now() };
      })
      .finally(() => {
        sendingSince = undefined;
      });
  }

  return {
    async seal() {
      const { state, clock } = latest();
      const batch = state.openBatch;
      if (!state.batches[batch]) return;
      if (firstSeen?.batch !== batch) firstSeen = { batch, at: clock.now };
      const delay = contract.maxWait + turnsFor(batch).indexOf(index) * SEAL_TURN_SECONDS;
      if (clock.now < Math.max(firstSeen.at, clock.lastSealedAt) + delay) return;

      const call = { ...target, data: encodeFunctionData({ abi: accountsAbi, functionName: "seal" }) };
      const isWanted = async (): Promise<boolean> => latest().state.openBatch === batch;
      await (await sender.submit({ ...call, gas: await sender.simulate(call), isWanted })).mined;
      await refresh();
    },

    async settle() {
      const channel = await links.connect();
      // A node that cannot read the chain or its lists still meets the others, with nothing to offer.
      const [offered] = await Promise.allSettled([makeOffer()]);
      await meet(channel, offered.status === "fulfilled" ? offered.value : undefined).catch(
        (error: unknown) => {
          links.drop();
          throw error;
        },
      );
      if (offered.status === "rejected") throw offered.reason;
    },

    async checkSending() {
      // It is reported for twice as long as the node rests, so that a fault which comes back at each turn shows throughout.
      if (failure && Date.now() < failure.at + 2 * REST_POLLS * pollMs) throw failure.error;
    },
    lastEffort: () => effort,
  };
}
