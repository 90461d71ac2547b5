// A pool on anvil with real sequencers, and clients of it whose requests a test can watch and disturb.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createWalletClient, custom, parseEther, stringify } from "viem";
import { generatePrivateKey, privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { foundry } from "viem/chains";
import { afterAll, afterEach, expect, vi } from "vitest";
import { poolAbi } from "../protocol/abi.ts";
import { plainHashes } from "../protocol/hashes/hashes.ts";
import { deriveNote, parsePhrase } from "../protocol/phrase.ts";
import { prove, verify } from "../prover/groth16.ts";
import { PUBLIC_CIRCUITS } from "../tools/paths.ts";
import { startTestStack } from "../tools/test-stack.ts";
import { createClient, createPhrase, memoryStore } from "./index.ts";

export const ETH = parseEther("1");
export const freshAddress = () => privateKeyToAddress(generatePrivateKey()).toLowerCase();
export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 25 });
export const isSend = ({ method }) => method === "eth_sendTransaction" || method === "eth_sendRawTransaction";
/** For a signer's `intercept`: its user declines every transaction, or each is lost on its way. */
export const decline = (call, forward) =>
  isSend(call) ? Promise.reject({ code: 4001, message: "No" }) : forward();
export const lose = (call, forward) => (isSend(call) ? Promise.reject(new Error("lost")) : forward());

const proofs = new Map();
/** A prover that proves each statement only once, and keeps its threads when a client stops. */
export const thriftyProver = {
  verify,
  async prove(circuit, statement) {
    const key = stringify(statement);
    if (!proofs.has(key)) proofs.set(key, prove(circuit, statement));
    return (await proofs.get(key)).proof;
  },
};

/** Sends a plan with all its warnings accepted. */
export const sendAll = (owner, plan, options = {}) => owner.send(plan, { accept: codesOf(plan), ...options });

/**
 * The sequencers refuse `denied`. The first of them is the indexer, and no sequencer runs in any further seats. With a
 * `listLife`, there is also an `amountPool`.
 */
export async function startStack({ sequencers = 1, seats = sequencers, ...times } = {}) {
  const stack = await startTestStack(seats, {
    maxWait: 1000,
    turnLength: 100,
    commitDeadline: 86_400,
    ...times,
  });
  const { client: chain, pool } = stack;
  const denied = `0x${"dd".repeat(20)}`;
  const denyList = join(stack.folder, "deny.txt");
  await writeFile(denyList, denied);
  const args = ["--deny-list", denyList, "--batch-wait", "1", "--rate-limit", "1000000", "--poll", "100"];
  const processes = stack.keys.slice(0, sequencers).map((_, seat) => stack.spawn(seat, args));
  const [apiUrl, ...otherRelayers] = await Promise.all(processes.map(({ url }) => url));
  const deployment = { ...stack.deployment, apiUrl, otherRelayers };
  const clients = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.stop())));
  afterAll(() => stack.close());

  /** `intercept(url, body, forward, signal)` sees every HTTP request but those for the keys. */
  async function connect({ intercept = (_, __, forward) => forward(), ...options } = {}) {
    async function through(url, init) {
      const { pathname, href } = new URL(url.url ?? url);
      if (pathname.startsWith("/circuits/"))
        return new Response(await readFile(join(PUBLIC_CIRCUITS, "..", pathname)));
      return intercept(href, init?.body && JSON.parse(init.body), () => fetch(url, init), init?.signal);
    }
    const client = await createClient({
      deployment,
      store: memoryStore(),
      pollMs: 50,
      fetch: through,
      ...options,
    });
    clients.push(client);
    return client;
  }

  /** A funded account. Anvil signs for it as a wallet would, unless it `isLocal`. `intercept` sees its requests. */
  async function signer({
    isLocal = false,
    address = undefined,
    intercept = (_, forward) => forward(),
  } = {}) {
    const account = isLocal ? privateKeyToAccount(generatePrivateKey()) : (address ?? freshAddress());
    await chain.setBalance({ address: account.address ?? account, value: 100n * ETH });
    const request = (call) => intercept(call, () => chain.request(call));
    const wallet = createWalletClient({ account, chain: foundry, transport: custom({ request }) });
    return Object.assign(wallet, { address: wallet.account.address.toLowerCase() });
  }

  async function pass(seconds) {
    await chain.increaseTime({ seconds });
    await chain.mine({ blocks: 1 });
  }

  /** Lets the open batch be sealed, and waits until every batch is committed. */
  async function commitAll({ address } = pool) {
    const queue = () => chain.readContract({ address, abi: poolAbi, functionName: "queue" });
    await pass(pool.maxWait);
    let seen;
    await vi.waitUntil(
      async () => {
        const [nextBatch, openBatch, openCount] = await queue();
        if (nextBatch === openBatch && openCount === 0n) return true;
        // The turn of an empty seat must pass.
        if (seats > sequencers && openBatch !== seen) await pass(pool.turnLength);
        seen = openBatch;
        return false;
      },
      { timeout: 60_000 },
    );
  }

  /** A new phrase with `count` spendable notes. */
  async function fundedPhrase(count) {
    const [client, depositor, phrase] = [await connect(), await signer(), createPhrase()];
    const owner = await client.open({ phrase });
    const plan = await owner.planDeposit({
      token: null,
      amount: BigInt(count) * ETH,
      from: depositor.address,
    });
    await sendAll(owner, plan, { signer: depositor });
    await commitAll();
    await client.stop();
    return { phrase, depositor };
  }

  const depositOne = async (owner, account) =>
    sendAll(owner, await owner.planDeposit({ token: null, amount: ETH, from: account.address }), {
      signer: account,
    });
  const noteOf = (phrase, depositor, counter) =>
    deriveNote(
      parsePhrase(phrase).seed,
      { chainId: deployment.chainId, pool: pool.address, depositor },
      counter,
    );
  /** Deposits a note with no client. */
  const depositNote = async (note, depositor) =>
    chain.waitForTransactionReceipt({
      hash: await stack.deposit({ depositor, commitment: plainHashes.commitments([note])[0] }),
    });
  const events = (eventName) =>
    chain.getContractEvents({ address: pool.address, abi: poolAbi, eventName, fromBlock: 0n });
  return {
    ...stack,
    chain,
    deployment,
    denied,
    denyList,
    processes,
    connect,
    signer,
    pass,
    commitAll,
    fundedPhrase,
    depositOne,
    noteOf,
    depositNote,
    events,
  };
}
