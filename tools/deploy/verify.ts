// Checks a deployment as a stranger would: each pool's code, terms and keys on the chain, and the key files on offer.
import { dirname, join } from "node:path";
import { BaseError, type Client, createClient, type Hex } from "viem";
import { getChainId, readContract } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import {
  byCircuit,
  CIRCUIT_NAMES,
  type Circuit,
  type CircuitName,
  loadCircuit,
} from "../../protocol/circuits.ts";
import { coinOf } from "../../protocol/coin.ts";
import type { Deployment, Pool } from "../../protocol/deployment.ts";
import { toVerifyingKey, verifyingKeyHash } from "../../protocol/proof.ts";
import { rpcTransport } from "../../sdk/chain/failover.ts";
import { fetchFile } from "../../sdk/files.ts";
import { fetchManifest, type KeySource, mirrorsOf } from "../../sdk/keys.ts";
import { buildContracts } from "../build/contracts.ts";
import { readCircuit, type StoredCircuit } from "../keys-folder.ts";
import { checkCreation } from "./creation.ts";
import { readToken } from "./pool-plan.ts";
import { readDeployment } from "./read-deployment.ts";

/** A check has passed if it has no `problem`. One that could not be made has failed. */
export type Check = { subject: string; claim: string; problem?: string };

type Keys = Record<CircuitName, Circuit>;

const TERMS = ["denomination", "commitFee", "maxWait", "turnLength", "commitDeadline"] as const;

/** `place` is the path or URL of a deployment.json. Without a `ceremony`, the checks of the keys fail. */
export async function verifyDeployment(
  place: string,
  { rpcUrl, ceremony }: { rpcUrl?: string; ceremony?: Record<CircuitName, StoredCircuit> },
): Promise<Check[]> {
  const deployment = await readDeployment(place);
  const rpc = createClient({ transport: rpcTransport(rpcUrl ?? deployment.rpcUrl) });
  const chainId = await getChainId(rpc);
  if (chainId !== deployment.chainId)
    throw new Error(`The RPC is on chain ${chainId}, and the deployment on chain ${deployment.chainId}.`);
  await buildContracts();

  const checks: Check[] = [];
  async function check(subject: string, claim: string, work: () => Promise<unknown>): Promise<void> {
    const problem = await work().then(
      () => undefined,
      // viem's full message would quote the RPC's URL.
      (error: Error) => (error instanceof BaseError ? error.shortMessage : error.message),
    );
    checks.push({ subject, claim, problem });
  }
  async function keys(): Promise<Keys> {
    if (!ceremony) throw new Error("Not checked, since no ceremony was given.");
    return byCircuit((name) => ({
      ...ceremony[name],
      verificationKey: JSON.parse(Buffer.from(ceremony[name].verificationKey).toString()),
    }));
  }

  for (const pool of deployment.pools) {
    const subject = `Pool ${pool.address}`;
    await check(subject, `has the code of version ${pool.version}`, () => checkCreation(rpc, pool));
    await check(subject, "has the asset, amounts and times that are listed", () =>
      checkTerms(rpc, deployment, pool),
    );
    await check(subject, "has the ceremony's keys", async () => checkKeys(rpc, pool, await keys()));
  }
  const sources: [string, () => Promise<Circuit>][] = [
    ["The site", () => readSiteKeys(place)],
    ...mirrorsOf(deployment).map((source): [string, () => Promise<Circuit>] => [
      `The mirror ${source.folder}`,
      () => download(source),
    ]),
  ];
  for (const [subject, read] of sources) {
    await check(subject, "serves the ceremony's withdraw key", async () => {
      const [served, { withdraw }] = [await read(), await keys()];
      const isSame = (file: "wasm" | "zkey"): boolean => Buffer.compare(served[file], withdraw[file]) === 0;
      if (!isSame("wasm") || !isSame("zkey") || hashOf(served) !== hashOf(withdraw))
        throw new Error("It serves other files.");
    });
  }
  return checks;
}

/** Throws unless the pool checks its proofs with these keys. */
export async function checkKeys(rpc: Client, { address }: Pool, keys: Keys): Promise<void> {
  for (const name of CIRCUIT_NAMES) {
    const held = await readContract(rpc, { address, abi: poolAbi, functionName: `${name}KeyHash` });
    if (held !== hashOf(keys[name])) throw new Error(`The pool ${address} has another ${name} key.`);
  }
}

const hashOf = ({ verificationKey }: Circuit): Hex => verifyingKeyHash(toVerifyingKey(verificationKey));

async function checkTerms(rpc: Client, deployment: Deployment, pool: Pool): Promise<void> {
  const contract = { address: pool.address, abi: poolAbi };
  const real: Record<string, unknown> = pool.token
    ? {
        token: (await readContract(rpc, { ...contract, functionName: "token" })).toLowerCase(),
        ...(await readToken(pool.token, deployment, rpc)),
      }
    : coinOf(deployment);
  for (const functionName of TERMS)
    real[functionName] = await readContract(rpc, { ...contract, functionName });
  for (const [name, value] of Object.entries(real)) {
    const listed = pool[name as keyof Pool];
    if (String(value) !== String(listed)) throw new Error(`Its ${name} is ${value}, and not ${listed}.`);
  }
}

function readSiteKeys(place: string): Promise<Circuit> {
  return /^https?:\/\//i.test(place)
    ? download({ folder: new URL("circuits/", place) })
    : readCircuit(join(dirname(place), "circuits"), "withdraw");
}

async function download(source: KeySource): Promise<Circuit> {
  const { withdraw } = await fetchManifest(fetch, source, "withdraw");
  return loadCircuit(withdraw, (path) => fetchFile(fetch, new URL(path, source.folder), "no-store"));
}
