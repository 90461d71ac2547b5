// Accounts on anvil with no node running. A test settles in their place, with their three keys and a real proof.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { keccak_256 } from "@noble/hashes/sha3.js";
import { createWalletClient, custom, erc20Abi, toFunctionSelector } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";
import { afterAll, afterEach, expect } from "vitest";
import { accountsAbi as abi } from "../protocol/abi.ts";
import { encodeSettle, settlementMessage } from "../protocol/accounts/calls.ts";
import { randomSalt } from "../protocol/accounts/cipher.ts";
import { keyShare, nodeSecret } from "../protocol/accounts/keys.ts";
import { accountsFor, settleInClear } from "../protocol/accounts/settlement.ts";
import { mod } from "../protocol/field.ts";
import { prove } from "../prover/groth16.ts";
import { accountsSystem } from "../sdk/chain/accounts.ts";
import { createFollower } from "../sdk/chain/follower.ts";
import { createClient, createPhrase, memoryStore } from "../sdk/index.ts";
import { ETH, thriftyProver } from "../sdk/stack.fixture.ts";
import { screenBatch, waitingBatches } from "../services/node/schedule.ts";
import { startAccountsStack } from "./accounts-stack.ts";
import { BUILT_KEYS } from "./build/circuits.ts";
import { readCircuit } from "./keys-folder.ts";
import { PUBLIC_CIRCUITS } from "./paths.ts";

const forwardAll = (_, forward) => forward();

/** Gives the error of a promise that must fail. */
export const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable("It did not fail."),
    (error) => error,
  );

export async function startStack({ maxWait = 100, commitDeadline = 10_000, hasToken = false } = {}) {
  const stack = await startAccountsStack({ maxWait, commitDeadline, hasToken });
  const { client: chain, deployment } = stack;
  const [coin] = deployment.accounts;
  const clients = [];
  let saved;
  const stopClients = () => Promise.all(clients.splice(0).map((client) => client.stop()));
  afterEach(async () => {
    await stopClients();
    if (!saved) return;
    await chain.setAutomine(true);
    await chain.revert({ id: saved });
    saved = await chain.snapshot();
  });
  afterAll(() => stack.close());

  /** Starts a client. `intercept({ url, body }, forward)` sees every HTTP request. */
  async function connect({ intercept = forwardAll, ...options } = {}) {
    function through(given, init) {
      const url = new URL(given.url ?? given);
      const forward = async () =>
        url.pathname.startsWith("/circuits/")
          ? new Response(await readFile(join(PUBLIC_CIRCUITS, "..", url.pathname)))
          : fetch(given, init);
      return intercept({ url: url.href, body: init?.body && JSON.parse(init.body) }, forward);
    }
    const defaults = { deployment, store: memoryStore(), pollMs: 100, prover: thriftyProver, sequencers: [] };
    clients.push(await createClient({ ...defaults, fetch: through, ...options }));
    return clients.at(-1);
  }

  /** An address with coins and tokens, and its phrase. */
  async function person() {
    const local = privateKeyToAccount(generatePrivateKey());
    const address = local.address.toLowerCase();
    await chain.setBalance({ address, value: 100n * ETH });
    for (const { token } of deployment.accounts)
      if (token) await transact({ account: address, to: token, data: toFunctionSelector("faucet()") });
    return { address, local, phrase: createPhrase() };
  }

  /** A person's wallet. Anvil signs for it, unless it `isLocal`. `intercept` sees its requests. */
  function signerOf({ address, local }, { isLocal = false, intercept = forwardAll } = {}) {
    const request = (call) => intercept(call, () => chain.request(call));
    return createWalletClient({
      account: isLocal ? local : address,
      chain: foundry,
      transport: custom({ request }),
    });
  }

  /** A person's account in a client of its own. Its `view` is up to date, and `queue` does not wait for the nodes. */
  async function device(who, { contract = coin, ...options } = {}) {
    const client = await connect(options);
    const account = await client.openAccount({ ...who, token: contract.token });
    const signer = signerOf(who);
    return {
      ...{ ...account, client, signer },
      view: () => client.refresh().then(account.view),
      queue: async (plan, more) => account.send(await plan, { signer, until: "queued", ...more }),
    };
  }

  async function transact(transaction) {
    const { status } = await chain.waitForTransactionReceipt({
      hash: await chain.sendTransaction(transaction),
    });
    expect(status).toBe("success");
  }

  const refreshClients = () => Promise.all(clients.map((client) => client.refresh()));

  async function pass(seconds) {
    await chain.increaseTime({ seconds });
    await chain.mine({ blocks: 1 });
    await refreshClients();
  }

  async function read(contract = coin) {
    const follower = createFollower(accountsSystem(contract, keccak_256), { rpc: chain });
    await follower.refresh();
    return follower.latest().snapshot;
  }

  async function seal({ address, nodes } = coin) {
    await chain.increaseTime({ seconds: maxWait });
    await transact({ account: nodes[0].address, to: address, data: toFunctionSelector("seal()") });
  }

  /** Seals what is queued, and settles the oldest batch that waits, as nodes would with these people on their deny list. */
  async function settle({ contract = coin, denied = [] } = {}) {
    const [, , openCount] = await chain.readContract({
      address: contract.address,
      abi,
      functionName: "queue",
    });
    if (openCount > 0n) await seal(contract);
    const snapshot = await read(contract);
    const [[batch], { state }] = [waitingBatches(snapshot), snapshot];
    const { actions } = state.batches[batch];
    const addresses = new Set(denied.map(({ address }) => address));
    const dropped = screenBatch(state, batch, [{ kind: "deny", addresses }]);
    const task = {
      ...{ chainId: deployment.chainId, contract: contract.address, caller: contract.nodes[0].address },
      ...{ batch, actions, dropped, batchSalt: randomSalt(), accounts: accountsFor(state, actions, dropped) },
    };
    const shareOf = (owner, key) =>
      keyShare(nodeSecret(key), task.accounts.get(owner).publicKey, task, owner);
    const keys = new Map(
      [...task.accounts.keys()].map((owner) => [
        owner,
        mod(stack.keys.reduce((sum, key) => sum + shareOf(owner, key), 0n)),
      ]),
    );
    const { outcome, statement } = settleInClear(task, (owner) => keys.get(owner));
    const { proof } = await prove(await readCircuit(BUILT_KEYS.operators, "settle"), statement);
    const [alpha, beta] = statement.publicSignals;
    const signatures = await Promise.all(
      stack.keys
        .slice(1)
        .map((key) => privateKeyToAccount(key).signTypedData(settlementMessage(task, alpha))),
    );
    const data = encodeSettle(task, { outcome, alpha, beta, proof }, signatures);
    await transact({ account: task.caller, to: contract.address, data, gas: 5_000_000n });
    await refreshClients();
  }

  /** Opens an account with `amount` for each of these people, in one batch. */
  async function openAll(people, amount, contract = coin) {
    for (const who of people) {
      const account = await device(who, { contract });
      await account.queue(account.planOpen({ amount }));
      await stopClients();
    }
    await settle({ contract });
  }

  return {
    ...stack,
    chain,
    coin,
    connect,
    person,
    signerOf,
    device,
    transact,
    pass,
    read,
    seal,
    settle,
    openAll,
    /** From now on, each test starts from the chain as it is now. */
    async save() {
      saved = await chain.snapshot();
    },
    async expire(contract = coin) {
      await seal(contract);
      await pass(commitDeadline + 1);
    },
    /** How many actions have been queued. */
    countActions: async (contract) =>
      (await read(contract)).state.batches.flatMap(({ actions }) => actions).length,
    holdingOf: ({ address }, { token } = coin) =>
      token
        ? chain.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [address] })
        : chain.getBalance({ address }),
  };
}
