// The files that make a proof. Wherever they come from, they are used for a pool only once their verification
// key is seen to be the one that its contract holds.
import type { Client, Hex } from "viem";
import { readContract } from "viem/actions";
import { amountPoolAbi, poolAbi } from "../protocol/abi.ts";
import {
  CIRCUIT_NAMES,
  type Circuit,
  type CircuitName,
  digest,
  loadCircuit,
  type Manifest,
  manifestSchema,
} from "../protocol/circuits.ts";
import {
  type AccountsContract,
  allPools,
  type Deployment,
  isAmountPool,
  type Pool,
} from "../protocol/deployment.ts";
import { parseDocument } from "../protocol/json.ts";
import { toVerifyingKey, verifyingKeyHash } from "../protocol/proof.ts";
import { t } from "../protocol/text.ts";
import type { Context } from "./context.ts";
import { type ErrorCode, SlotpoolError, toSlotpoolError } from "./errors.ts";
import { FileError, fetchDocument, fetchFile } from "./files.ts";

/** Whoever made `development` keys could forge proofs. */
export type KeysStatus =
  | { state: "loading" }
  | { state: "loaded"; development: boolean }
  | { state: "failed"; code: ErrorCode; problem: string };

type Loaded = { circuit: Circuit; development: boolean };

export type Keys = {
  status(): KeysStatus;
  /** Fetches whatever is still missing, for every pool alike. It never rejects: `status` tells how it went. */
  load(): Promise<void>;
  /** The files that withdraw from the pool. Throws unless they are its own. */
  of(pool: Pool): Promise<Loaded>;
  /** The same files, unchecked, if they have arrived. It fetches nothing. */
  arrived(pool: Pool): Circuit | undefined;
  /** Those that commit its batches. Only a late commit takes them, which is public anyway, so they are fetched then. */
  slotOf(pool: Pool): Promise<Circuit>;
  /** Those with which an owner settles a withdrawal alone. They too are fetched only then. */
  settleOf(contract: AccountsContract): Promise<Circuit>;
};

/** A folder with key files. Its manifest.json must have the hash `manifestSha256`, if that is given. */
export type KeySource = { folder: URL; manifestSha256?: string };

export function mirrorsOf({ mirrors }: Deployment): KeySource[] {
  if (!mirrors) return [];
  const { urls, manifestSha256 } = mirrors;
  return urls.map((url) => ({ folder: new URL(url.replace(/\/?$/, "/")), manifestSha256 }));
}

/** The circuit that withdraws from a pool. */
const circuitOf = (pool: Pool): CircuitName => (isAmountPool(pool) ? "spend" : "withdraw");

/** Fetches a manifest that must list these circuits. */
export async function fetchManifest<Name extends CircuitName>(
  fetch: Context["fetch"],
  { folder, manifestSha256 }: KeySource,
  ...names: Name[]
): Promise<Manifest<Name>> {
  const url = new URL("manifest.json", folder);
  if (manifestSha256 === undefined) return fetchDocument(fetch, url, manifestSchema(...names));
  // The contract vouches only for the verification key, and a doctored proving key could make proofs that leak.
  const bytes = await fetchFile(fetch, url, "no-cache");
  if ((await digest(bytes)) !== manifestSha256)
    throw new FileError(t`manifest.json is not the one that the deployment names.`, {});
  return parseDocument("manifest.json", bytes, manifestSchema(...names));
}

/** One function of the accounts' ABI, so that a site's first page need not load it all. */
const settleKeyAbi = [
  {
    type: "function",
    name: "settleKeyHash",
    inputs: [],
    outputs: [{ type: "bytes32" }],
    stateMutability: "view",
  },
] as const;

/** `folder` holds manifest.json. The deployment's mirrors are asked, in order, only if it fails. */
export function openKeys(context: Context, rpc: Client, folder: URL): Keys {
  const { deployment, store } = context;
  const pools = allPools(deployment);
  const wanted = [...new Set(pools.map(circuitOf))];
  const statuses = new Map<CircuitName, KeysStatus>();
  const circuits = new Map<CircuitName, Circuit>();

  /** If every place fails, the first one's failure is reported. */
  async function readFromAnywhere(name: CircuitName): Promise<Loaded> {
    const failures: unknown[] = [];
    for (const source of [{ folder }, ...mirrorsOf(deployment)]) {
      try {
        return await readFiles(source, name);
      } catch (error) {
        failures.push(error);
      }
    }
    throw failures[0];
  }

  async function readFiles(source: KeySource, name: CircuitName): Promise<Loaded> {
    const { [name]: entry, development } = await fetchManifest(context.fetch, source, name);
    const files = [entry.wasm, entry.zkey, entry.verificationKey];
    const keyOf = (path: string): string => `keys/${files.find((file) => file.path === path)?.sha256}`;

    async function download(): Promise<Circuit> {
      const fetched = new Map<string, Uint8Array>();
      const circuit = await loadCircuit(entry, async (path) => {
        // A browser's own cache could hold a damaged copy, and ours makes it needless.
        const bytes = await fetchFile(context.fetch, new URL(path, source.folder), "no-store");
        fetched.set(path, bytes);
        return bytes;
      });
      for (const [path, bytes] of fetched) store.set(keyOf(path), bytes).catch(() => {});
      return circuit;
    }

    // A file that is missing from the cache fails its hash, as a damaged one does.
    const cached = loadCircuit(entry, async (path) => (await store.get(keyOf(path))) ?? new Uint8Array());
    return { development, circuit: await cached.catch(download) };
  }

  async function load(name: CircuitName): Promise<Loaded> {
    try {
      const loaded = await readFromAnywhere(name);
      circuits.set(name, loaded.circuit);
      statuses.set(name, { state: "loaded", development: loaded.development });
      return loaded;
    } catch (cause) {
      const error = toSlotpoolError(cause, "keys");
      statuses.set(name, { state: "failed", code: error.code, problem: error.message });
      throw error;
    } finally {
      context.changed();
    }
  }

  const loaders = new Map(CIRCUIT_NAMES.map((name) => [name, untilItWorks(() => load(name))]));
  const files = (name: CircuitName): Promise<Loaded> => (loaders.get(name) as () => Promise<Loaded>)();
  const hashes = pools.map((pool) =>
    untilItWorks(() =>
      isAmountPool(pool)
        ? readContract(rpc, { address: pool.address, abi: amountPoolAbi, functionName: "spendKeyHash" })
        : readContract(rpc, { address: pool.address, abi: poolAbi, functionName: "withdrawKeyHash" }),
    ),
  );
  const askEveryPool = (): Promise<PromiseSettledResult<Hex>[]> =>
    Promise.allSettled(hashes.map((hash) => hash()));

  async function filesFor(name: CircuitName, hash: Promise<Hex>): Promise<Circuit> {
    const [[answer], { circuit }] = await Promise.all([Promise.allSettled([hash]), files(name)]);
    checkKey(circuit, answer);
    return circuit;
  }

  return {
    status() {
      const all = wanted.map((name): KeysStatus => statuses.get(name) ?? { state: "loading" });
      const firstThat = (state: KeysStatus["state"]): KeysStatus | undefined =>
        all.find((each) => each.state === state);
      // A deployment of accounts alone has no keys to fetch ahead.
      return firstThat("failed") ?? firstThat("loading") ?? all[0] ?? { state: "loading" };
    },
    async load() {
      const asked = askEveryPool();
      // One after the other, so that on a slow connection the smaller key does not wait for the larger.
      for (const name of wanted) await files(name).catch(() => {});
      await asked;
    },
    async of(pool) {
      const [loaded, answers] = await Promise.all([files(circuitOf(pool)), askEveryPool()]);
      checkKey(loaded.circuit, answers[pools.findIndex(({ address }) => address === pool.address)]);
      return loaded;
    },
    arrived: (pool) => circuits.get(circuitOf(pool)),
    slotOf: ({ address }) =>
      filesFor("slot", readContract(rpc, { address, abi: poolAbi, functionName: "slotKeyHash" })),
    settleOf: ({ address }) =>
      filesFor("settle", readContract(rpc, { address, abi: settleKeyAbi, functionName: "settleKeyHash" })),
  };
}

/** `answer` is the hash of the key that the pool holds. */
function checkKey({ verificationKey }: Circuit, answer: PromiseSettledResult<Hex> | undefined): void {
  if (answer?.status !== "fulfilled")
    throw new SlotpoolError("unreadable", t`The pool's contract does not answer.`, { cause: answer?.reason });
  if (answer.value !== verifyingKeyHash(toVerifyingKey(verificationKey)))
    throw new SlotpoolError(
      "keys",
      t`These key files do not belong to the pool, so they could not withdraw from it.`,
    );
}

/** Keeps the result of the first call that succeeds. */
export function untilItWorks<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}
