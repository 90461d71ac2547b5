// Checks a deployment as a stranger would: each contract's code, terms and keys on the chain, and the key files on offer.
import { dirname, join } from "node:path";
import { BaseError, type Client, createClient, type Hex } from "viem";
import { readContract } from "viem/actions";
import { accountsAbi, amountPoolAbi, poolAbi } from "../../protocol/abi.ts";
import { type Circuit, type CircuitName, loadCircuit } from "../../protocol/circuits.ts";
import { coinOf } from "../../protocol/coin.ts";
import {
  type AccountsContract,
  allContracts,
  type Deployment,
  isAmountPool,
} from "../../protocol/deployment.ts";
import { toVerifyingKey, verifyingKeyHash } from "../../protocol/proof.ts";
import { rpcTransport } from "../../sdk/chain/failover.ts";
import { fetchFile } from "../../sdk/files.ts";
import { isUrl } from "../../sdk/http.ts";
import { fetchManifest, type KeySource, mirrorsOf } from "../../sdk/keys.ts";
import { buildContracts } from "../build/contracts.ts";
import { readCircuit } from "../keys-folder.ts";
import { circuitsOf, type Listed, nameOf } from "./contracts.ts";
import { checkCreation } from "./creation.ts";
import { readDeployment } from "./deployment-file.ts";
import { checkChain } from "./networks.ts";
import type { KeySet } from "./own-ceremony.ts";
import { readToken } from "./token.ts";

/** A check has passed if it has no `problem`. One that could not be made has failed. */
type Check = { subject: string; claim: string; problem?: string };

const ABI = [...poolAbi, ...amountPoolAbi, ...accountsAbi] as const;

const QUEUE_TERMS = ["commitFee", "maxWait", "turnLength", "commitDeadline"] as const;
const FIXED_TERMS = ["denomination", ...QUEUE_TERMS] as const;
const AMOUNT_TERMS = ["minDeposit", "maxDeposit", "listLife", ...QUEUE_TERMS] as const;
const ACCOUNTS_TERMS = ["actionFee", "maxWait", "commitDeadline"] as const;

/** `place` is the path or URL of a deployment.json. Without a `ceremony`, the checks of the keys fail. */
export async function verifyDeployment(
  place: string,
  { rpcUrl, ceremony }: { rpcUrl?: string; ceremony?: KeySet },
): Promise<Check[]> {
  const deployment = await readDeployment(place);
  const rpc = createClient({ transport: rpcTransport(rpcUrl ?? deployment.rpcUrl) });
  await checkChain(rpc, deployment);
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
  async function keys(): Promise<KeySet> {
    if (!ceremony) throw new Error("Not checked, since no ceremony was given.");
    return ceremony;
  }

  for (const contract of allContracts(deployment)) {
    const isAccounts = "nodes" in contract;
    const subject = `${isAccounts ? "The contract of accounts" : "Pool"} ${contract.address}`;
    const code = isAccounts ? "Slotpool's code" : `the code of version ${contract.version}`;
    await check(subject, `has ${code}`, () => checkCreation(rpc, contract));
    await check(subject, "has the asset, amounts and times that are listed", () =>
      checkTerms(rpc, deployment, contract),
    );
    if (isAccounts) await check(subject, "has the nodes that are listed", () => checkNodes(rpc, contract));
    await check(subject, "has the ceremony's keys", async () => checkKeys(rpc, contract, await keys()));
  }
  const sources: [string, (name: CircuitName) => Promise<Circuit>][] = [
    ["The site", (name) => readSiteKey(place, name)],
    ...mirrorsOf(deployment).map((source): (typeof sources)[number] => [
      `The mirror ${source.folder}`,
      (name) => download(source, name),
    ]),
  ];
  // Wallets prove a slot only for an any-amount pool, and an older site does not serve its key.
  const proved = circuitsOf(allContracts(deployment)).filter(
    (name) => name !== "slot" || deployment.amountPools?.length,
  );
  for (const [subject, read] of sources) {
    for (const name of proved) {
      await check(subject, `serves the ceremony's ${name} key`, async () => {
        const [served, expected] = [await read(name), keyOf(await keys(), name)];
        const isSame = (file: "wasm" | "zkey"): boolean => Buffer.compare(served[file], expected[file]) === 0;
        if (!isSame("wasm") || !isSame("zkey") || hashOf(served) !== hashOf(expected))
          throw new Error("It serves other files.");
      });
    }
  }
  return checks;
}

/** Throws unless the contract checks its proofs with these keys. */
export async function checkKeys(rpc: Client, contract: Listed, keys: KeySet): Promise<void> {
  const { address } = contract;
  for (const name of circuitsOf([contract])) {
    const held = await readContract(rpc, { address, abi: ABI, functionName: `${name}KeyHash` });
    if (held !== hashOf(keyOf(keys, name)))
      throw new Error(`The ${nameOf(contract)} has another ${name} key.`);
  }
}

function keyOf(keys: KeySet, name: CircuitName): Circuit {
  const files = keys[name];
  if (!files) throw new Error(`Not checked, since the ceremony has no ${name} key.`);
  return { ...files, verificationKey: JSON.parse(Buffer.from(files.verificationKey).toString()) };
}

const hashOf = ({ verificationKey }: Circuit): Hex => verifyingKeyHash(toVerifyingKey(verificationKey));

async function checkTerms(rpc: Client, deployment: Deployment, contract: Listed): Promise<void> {
  const target = { address: contract.address, abi: ABI };
  const real: Record<string, unknown> = contract.token
    ? {
        token: (await readContract(rpc, { ...target, functionName: "token" })).toLowerCase(),
        ...(await readToken(contract.token, deployment, rpc)),
      }
    : coinOf(deployment);
  const terms = "nodes" in contract ? ACCOUNTS_TERMS : isAmountPool(contract) ? AMOUNT_TERMS : FIXED_TERMS;
  for (const functionName of terms) real[functionName] = await readContract(rpc, { ...target, functionName });
  for (const [name, value] of Object.entries(real)) {
    const listed = contract[name as keyof Listed];
    if (String(value) !== String(listed)) throw new Error(`Its ${name} is ${value}, and not ${listed}.`);
  }
}

async function checkNodes(rpc: Client, { address, nodes }: AccountsContract): Promise<void> {
  const held = await readContract(rpc, { address, abi: accountsAbi, functionName: "nodes" });
  for (const [at, { account, publicKey }] of held.entries()) {
    if (account.toLowerCase() !== nodes[at]?.address || publicKey !== nodes[at].publicKey)
      throw new Error(`Its node ${at} is ${account.toLowerCase()}, with the public key ${publicKey}.`);
  }
}

function readSiteKey(place: string, name: CircuitName): Promise<Circuit> {
  return isUrl(place)
    ? download({ folder: new URL("circuits/", place) }, name)
    : readCircuit(join(dirname(place), "circuits"), name);
}

async function download(source: KeySource, name: CircuitName): Promise<Circuit> {
  const manifest = await fetchManifest(fetch, source, name);
  return loadCircuit(manifest[name], (path) => fetchFile(fetch, new URL(path, source.folder), "no-store"));
}
