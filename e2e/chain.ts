import { expect } from "@playwright/test";
import {
  createTestClient,
  http,
  parseEther,
  parseUnits,
  publicActions,
  walletActions,
  zeroAddress,
} from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { amountPoolAbi, poolAbi, testTokenAbi } from "../protocol/abi.ts";
import { AMOUNT_EVENTS } from "../protocol/any-amount/events.ts";
import { depositCommitment, deriveSpendKey, viewKeyOf } from "../protocol/any-amount/note.ts";
import { loadCircuit } from "../protocol/circuits.ts";
import { allPools, chainOf, deploymentSchema, isAmountPool } from "../protocol/deployment.ts";
import { FIXED_EVENTS } from "../protocol/fixed/events.ts";
import { createNote, encodeNote } from "../protocol/fixed/note.ts";
import { noteStatus, pathOf } from "../protocol/fixed/note-state.ts";
import { withdrawStatement } from "../protocol/fixed/statements.ts";
import { plainHashes } from "../protocol/hashes/hashes.ts";
import { hashNote } from "../protocol/hashes/pedersen.ts";
import { poseidon2Node } from "../protocol/hashes/poseidon2.ts";
import { decodePage } from "../protocol/pages.ts";
import { createPhrase, deriveNote, parsePhrase } from "../protocol/phrase.ts";
import { entryState } from "../protocol/snapshot.ts";
import { prove } from "../prover/groth16.ts";
import { followPool, poolSystem } from "../sdk/chain/pool.ts";
import { sequencerApi } from "../sdk/sequencer-api.ts";

export const unusedAddress = () => privateKeyToAddress(generatePrivateKey());

export const newPhrase = () => createPhrase().words.join(" ");

/** Connects to the any-amount pool of an asset. */
export const connectAnyAmount = (symbol, url = undefined) =>
  connect(url, (pools) => pools.find((pool) => isAmountPool(pool) && pool.symbol === symbol));

const FAUCET_DRAW = "1000";

/** One pool of a running stack, as a test drives it from Node. */
export async function connect(url = process.env.SLOTPOOL_URL, choose = (pools) => pools[0]) {
  const deployment = deploymentSchema.parse(await (await fetch(`${url}/deployment.json`)).json());
  const pool = choose(allPools(deployment));
  const client = createTestClient({
    mode: "anvil",
    chain: chainOf(deployment),
    transport: http(),
    pollingInterval: 50,
    cacheTime: 0,
  })
    .extend(publicActions)
    .extend(walletActions);
  const api = sequencerApi(deployment.apiUrl);
  const follower = followPool(poolSystem(pool, plainHashes), pool, {
    rpc: client,
    indexers: [(number) => api.page(pool.address, number)],
    maxLagBlocks: deployment.maxLagBlocks,
  });
  const contract = { address: pool.address, abi: isAmountPool(pool) ? amountPoolAbi : poolAbi };

  /** A new address with money, which anvil signs for. */
  async function fundedAccount() {
    const address = unusedAddress();
    await client.setBalance({ address, value: parseEther("1000") });
    await client.impersonateAccount({ address });
    return address;
  }

  /** A new private key, whose address has 10 ETH. */
  async function fundedKey() {
    const key = generatePrivateKey();
    const address = privateKeyToAddress(key);
    await client.setBalance({ address, value: parseEther("10") });
    return { key, address };
  }

  async function send(account, functionName, args, extra = {}) {
    const hash = await client.writeContract({ ...contract, account, functionName, args, ...extra });
    const receipt = await client.waitForTransactionReceipt({ hash });
    expect(receipt.status).toBe("success");
    return receipt;
  }

  /** The phrase's note number `counter` among those that `from` pays for. */
  function noteOf(phrase, counter, from = deployment.demo.account) {
    const place = { chainId: deployment.chainId, pool: pool.address, depositor: from.toLowerCase() };
    return newNote(deriveNote(parsePhrase(phrase).seed, place, counter));
  }

  async function newNote(note = createNote(deployment.chainId, pool.address)) {
    return { note, text: encodeNote(note), ...hashNote(note) };
  }

  const units = (text) => parseUnits(text, pool.decimals);

  const tokenContract = { address: allPools(deployment).find(({ token }) => token).token, abi: testTokenAbi };
  const drawTokens = (account) => send(account, "faucet", [], tokenContract);

  async function sendDeposit(from, amount, args) {
    const price = amount + pool.commitFee;
    if (!pool.token) return send(from, "deposit", args, { value: price, gas: 80_000n });
    for (let drawn = 0n; drawn < price; drawn += units(FAUCET_DRAW)) await drawTokens(from);
    await send(from, "approve", [pool.address, price], tokenContract);
    return send(from, "deposit", args, { gas: 200_000n });
  }

  async function deposit({ from = deployment.demo.account, note = undefined } = {}) {
    const made = note ?? (await newNote());
    await sendDeposit(from, pool.denomination, [made.commitment]);
    return made;
  }

  /** Deposits into an any-amount pool for a phrase, and gives the keys that the phrase has there. */
  async function depositAmount(phrase, amount, from = deployment.demo.account) {
    const spendKey = deriveSpendKey(parsePhrase(phrase).seed, {
      chainId: deployment.chainId,
      pool: pool.address,
    });
    const viewKey = viewKeyOf(poseidon2Node, spendKey);
    await sendDeposit(from, units(amount), [
      depositCommitment(poseidon2Node, viewKey, from),
      from,
      units(amount),
    ]);
    return { spendKey, viewKey };
  }

  async function skipTime(seconds) {
    await client.increaseTime({ seconds });
    await client.mine({ blocks: 1 });
  }

  async function read(query) {
    await follower.refresh();
    return query(follower.latest().snapshot);
  }

  /** Skips the wait for the open batch's seal, and waits until the sequencer has committed it. */
  async function commitAll() {
    await skipTime(pool.maxWait);
    const head = await client.getBlockNumber();
    // The indexer may not have seen the last deposit yet, and an expired batch is never committed.
    function isSettled(snapshot) {
      const last = snapshot.state.batches.length - 1;
      const { state } = entryState(snapshot, snapshot.state.batchSize * last);
      return snapshot.clock.block >= head && state !== "queued";
    }
    await expect.poll(() => read(isSettled), { intervals: [200] }).toBe(true);
  }

  /** Proves a withdrawal with the keys that the stack serves. */
  async function proveWithdrawal(made, terms) {
    const folder = `${url}/circuits/`;
    const { withdraw } = await (await fetch(`${folder}manifest.json`)).json();
    const circuit = await loadCircuit(
      withdraw,
      async (path) => new Uint8Array(await (await fetch(folder + path)).arrayBuffer()),
    );
    const path = await read((snapshot) => pathOf(snapshot, poseidon2Node, noteStatus(snapshot, made).index));
    const { recipient, relayer, fee, refund } = { relayer: zeroAddress, fee: 0n, refund: 0n, ...terms };
    const statement = withdrawStatement(made.note, made.nullifierHash, path, {
      recipient,
      relayer,
      fee,
      refund,
    });
    const { proof } = await prove(circuit, statement);
    return { proof, root: path.root, nullifierHash: made.nullifierHash, recipient, fee, refund };
  }

  /** Proves a withdrawal to an unused address on the terms of the relayer's first quote that matches. */
  async function submission(made, { speed = "now", withRefund = false, recipient = unusedAddress() } = {}) {
    const { quotes } = await api.quotes(pool.address);
    const quote = quotes.find((each) => each.speed === speed && each.refund > 0n === withRefund);
    return { quote, withdrawal: await proveWithdrawal(made, { ...quote, recipient }) };
  }

  const tokenBalance = (address) =>
    client.readContract({ ...tokenContract, functionName: "balanceOf", args: [address] });
  const status = (note) => read((snapshot) => noteStatus(snapshot, note));
  const firstPage = async (of = pool) =>
    decodePage((isAmountPool(of) ? AMOUNT_EVENTS : FIXED_EVENTS).pages, await api.page(of.address, 0));
  const balance = (address) => client.getBalance({ address });

  return {
    deployment,
    pool,
    client,
    contract,
    api,
    fundedAccount,
    fundedKey,
    send,
    drawTokens,
    newNote,
    noteOf,
    deposit,
    depositAmount,
    units,
    skipTime,
    read,
    commitAll,
    proveWithdrawal,
    submission,
    tokenBalance,
    status,
    firstPage,
    balance,
  };
}
