// Measures private accounts. One process holds every key here, so it makes alone the proofs that nodes make together.
// The contract cannot tell the two apart.
import { randomBytes } from "node:crypto";
import { type Address, encodeFunctionData, erc20Abi, type Hex, parseEther, parseUnits } from "viem";
import { generatePrivateKey } from "viem/accounts";
import { accountsAbi as abi, testTokenAbi } from "../../protocol/abi.ts";
import {
  encodeSettle,
  encodeSettleOwn,
  type Settlement,
  settlementMessage,
} from "../../protocol/accounts/calls.ts";
import { hideBalance, randomSalt, sealAmount } from "../../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import { accountKey, nodeOf, type Place, publicKeyOf } from "../../protocol/accounts/keys.ts";
import { accountsFor, settleInClear, type Task } from "../../protocol/accounts/settlement.ts";
import type { AccountsState, ActionBatch } from "../../protocol/accounts/state.ts";
import type { Circuit } from "../../protocol/circuits.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { plainHashes } from "../../protocol/hashes/hashes.ts";
import { toVerifyingKey } from "../../protocol/proof.ts";
import { prove } from "../../prover/groth16.ts";
import { accountsSystem } from "../../sdk/chain/accounts.ts";
import { createFollower } from "../../sdk/chain/follower.ts";
import { buildCircuits, circuitFiles } from "../build/circuits.ts";
import { buildContracts } from "../build/contracts.ts";
import { deployAccounts, deployTestToken } from "../deploy/contracts.ts";
import { readCircuit } from "../keys-folder.ts";
import { type GasChain, type GasClient, withKey } from "./chain.ts";
import type { Asset } from "./pool.ts";
import { type Call, createSender, type Sender } from "./sender.ts";

/** The receipts of one batch. `queue` includes a token's approvals, and also the seal if `seal` is absent. */
type ActionsGas = { actions: number; queue: number; seal?: number; settle: number };

export type AccountsGas = {
  /** Each `open` brings a first deposit. */
  opens: ActionsGas;
  deposits: ActionsGas;
  /** No account takes part in two of these transfers. */
  transfers: ActionsGas;
  /** One `transferMany`, to as many accounts as fill a batch. */
  list: ActionsGas;
  loneTransfer: ActionsGas;
  withdrawals: ActionsGas;
  /** The gas of settling a withdrawal that was alone in its batch. */
  settleOwn: number;
};

type Party = Sender & { address: Address; client: GasClient };
type Owner = Party & { publicKey: Hex; key: bigint };

/** A deployed contract and its parties. `payer` is the chain's funded account. */
type Setup = { contract: AccountsContract; place: Place; payer: Sender; nodes: Party[]; owners: Owner[] };

const ACTION_FEE = parseEther("0.001");
const GAS_MONEY = parseEther("1");
/** `settleOwn` must wait for this many blocks. */
const COMMIT_DEADLINE = 30;

/** All that an action costs, with its share of its batch. */
export function gasPerAction({ actions, queue, seal = 0, settle }: ActionsGas): number {
  return Math.round((queue + seal + settle) / actions);
}

/** Measures each kind of action. It funds 35 new addresses and gets nothing back, so it is only for a chain of our own. */
export async function measureAccounts(chain: GasChain, asset: Asset): Promise<AccountsGas> {
  await Promise.all([buildContracts(), buildCircuits(["settle"])]);
  const circuit = await readCircuit(circuitFiles("settle"), "settle");
  const setup = await deployWithParties(chain, asset, circuit);
  const { contract, payer, owners } = setup;
  const { address: to, token } = contract;
  const { settle, settleOwn } = createSettling(setup, circuit);
  const amount = parseUnits("0.1", contract.decimals);

  const act = (owner: Owner, data: Hex, value = ACTION_FEE): Promise<number> =>
    owner.gasOf({ to, data, value });
  async function payIn(owner: Owner, data: Hex): Promise<number> {
    if (!token) return act(owner, data, ACTION_FEE + amount);
    const approval = encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [to, amount] });
    return (await owner.gasOf({ to: token, data: approval })) + (await act(owner, data));
  }
  function open(owner: Owner): Promise<number> {
    const args = [owner.publicKey, hideBalance(owner.key, 0n, 0n), amount] as const;
    return payIn(owner, encodeFunctionData({ abi, functionName: "open", args }));
  }
  const deposit = (owner: Owner): Promise<number> =>
    payIn(owner, encodeFunctionData({ abi, functionName: "deposit", args: [amount] }));
  const withdraw = (owner: Owner): Promise<number> =>
    act(owner, encodeFunctionData({ abi, functionName: "withdraw", args: [amount / 2n] }));
  function transferOf(
    { key }: Owner,
    { address }: Owner,
  ): { receiver: Address; sealedAmount: bigint; salt: bigint } {
    const salt = randomSalt();
    return { receiver: address, sealedAmount: sealAmount(key, salt, amount / 100n), salt };
  }
  function transfer(owner: Owner, at: number): Promise<number> {
    const { receiver, sealedAmount, salt } = transferOf(owner, receivers[at] as Owner);
    const args = [receiver, sealedAmount, salt] as const;
    return act(owner, encodeFunctionData({ abi, functionName: "transfer", args }));
  }
  async function seal(): Promise<number> {
    await payer.passTime(contract.maxWait);
    return payer.gasOf({ to, data: encodeFunctionData({ abi, functionName: "seal" }) });
  }

  /** Fills and settles a batch. Its seal counts as what the last action costs more than the one before. */
  async function fill(
    among: Owner[],
    queue: (owner: Owner, at: number) => Promise<number>,
  ): Promise<ActionsGas> {
    const used: number[] = [];
    for (const [at, owner] of among.entries()) used.push(await queue(owner, at));
    const [before, last] = used.slice(-2) as [number, number];
    const all = used.reduce((sum, gas) => sum + gas);
    return {
      actions: used.length,
      queue: all - (last - before),
      seal: last - before,
      settle: await settle(),
    };
  }

  const [senders, receivers] = [owners.slice(0, BATCH_ACTIONS), owners.slice(BATCH_ACTIONS)];
  const [first] = senders as [Owner];
  // A contract's first batch creates words that the later ones only overwrite.
  await fill(senders, open);
  const opens = await fill(receivers, open);
  const deposits = await fill(senders, deposit);
  const transfers = await fill(senders, transfer);
  const args = [receivers.map((receiver) => transferOf(first, receiver))] as const;
  const many = encodeFunctionData({ abi, functionName: "transferMany", args });
  const list = {
    actions: BATCH_ACTIONS,
    queue: await act(first, many, BigInt(BATCH_ACTIONS) * ACTION_FEE),
    settle: await settle(),
  };
  const loneTransfer = {
    actions: 1,
    queue: await transfer(first, 0),
    seal: await seal(),
    settle: await settle(),
  };
  const withdrawals = await fill(senders, withdraw);

  await withdraw(first);
  await seal();
  await payer.passTime(contract.commitDeadline);
  return { opens, deposits, transfers, list, loneTransfer, withdrawals, settleOwn: await settleOwn(first) };
}

/** Deploys the accounts, and funds three nodes and enough owners for a batch of transfers among distinct ones. */
async function deployWithParties(chain: GasChain, asset: Asset, circuit: Circuit): Promise<Setup> {
  const { client } = chain;
  const token = asset === "token" ? await deployTestToken(client) : null;
  const nodeKeys = Array.from({ length: 3 }, generatePrivateKey);
  const plan = {
    ...(token ? { symbol: "TUSD", decimals: 6 } : client.chain.nativeCurrency),
    token,
    actionFee: ACTION_FEE,
    maxWait: 1,
    commitDeadline: COMMIT_DEADLINE,
    nodes: nodeKeys.map((key) => ({ ...nodeOf(key), url: "" })) as AccountsContract["nodes"],
  };
  const key = toVerifyingKey(circuit.verificationKey);
  const [contract] = (await deployAccounts(client, key, [plan])) as [AccountsContract];
  const place = { chainId: client.chain.id, contract: contract.address };

  async function partyOf(privateKey: Hex): Promise<Party> {
    const own = withKey(chain, privateKey);
    const address = own.client.account.address.toLowerCase() as Address;
    return { ...(await createSender(own, abi)), address, client: own.client };
  }
  async function createOwner(): Promise<Owner> {
    const [party, secret] = [await partyOf(generatePrivateKey()), randomBytes(32)];
    return {
      ...party,
      publicKey: publicKeyOf(secret),
      key: accountKey(secret, plan.nodes, place, party.address),
    };
  }
  const nodes = await Promise.all(nodeKeys.map(partyOf));
  const owners = await Promise.all(Array.from({ length: 2 * BATCH_ACTIONS }, createOwner));

  const payer = await createSender(chain, abi);
  await payer.send([...nodes, ...owners].map(({ address }) => ({ to: address, value: GAS_MONEY })));
  if (token) {
    const give = ({ address }: Owner): Call => ({
      to: token,
      data: encodeFunctionData({ abi: erc20Abi, functionName: "transfer", args: [address, 10n ** 6n] }),
    });
    await payer.gasOf({ to: token, data: encodeFunctionData({ abi: testTokenAbi, functionName: "faucet" }) });
    await payer.send(owners.map(give));
  }
  return { contract, place, payer, nodes, owners };
}

/** Each function settles the batch that was sealed last, and returns the gas of that. */
function createSettling(
  { contract, place, nodes, owners }: Setup,
  circuit: Circuit,
): { settle(): Promise<number>; settleOwn(owner: Owner): Promise<number> } {
  const [caller, ...signers] = nodes as [Party, Party, Party];
  const follower = createFollower(accountsSystem(contract, plainHashes.keccak), { rpc: caller.client });
  const keyOf = (owner: Address): bigint => owners.find(({ address }) => address === owner)?.key as bigint;

  async function proveLast({ address }: Party): Promise<[Task, Settlement]> {
    await follower.refresh();
    const state = follower.latest()?.state as AccountsState;
    const batch = state.openBatch - 1;
    const { actions } = state.batches[batch] as ActionBatch;
    const accounts = accountsFor(state, actions, 0);
    const task = { ...place, batch, actions, accounts, caller: address, dropped: 0, batchSalt: randomSalt() };
    const { outcome, statement } = settleInClear(task, keyOf);
    // An action that was dropped or uncovered would make its batch look cheap.
    if (outcome.paid !== 2 ** actions.length - 1)
      throw new Error("An action that was to be measured moved no money.");
    const [alpha, beta] = statement.publicSignals as [bigint, bigint, bigint];
    return [task, { outcome, alpha, beta, proof: (await prove(circuit, statement)).proof }];
  }

  return {
    async settle() {
      const [task, settlement] = await proveLast(caller);
      const message = settlementMessage(task, settlement.alpha);
      const signatures = await Promise.all(signers.map(({ client }) => client.signTypedData(message)));
      return caller.gasOf({
        to: place.contract,
        data: encodeSettle(task, settlement, signatures as [Hex, Hex]),
      });
    },
    async settleOwn(owner) {
      const [task, settlement] = await proveLast(owner);
      return owner.gasOf({ to: place.contract, data: encodeSettleOwn(task, settlement, task.actions, 0) });
    },
  };
}
