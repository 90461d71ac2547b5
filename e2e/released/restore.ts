// Turns the fixtures of this folder back into what commit 000390a left behind. README.md says how they differ.
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { PGlite } from "@electric-sql/pglite";
import { expect } from "@playwright/test";
import { encodeDeployData } from "viem";
import { digest } from "../../protocol/circuits.ts";
import { toVerifyingKey } from "../../protocol/proof.ts";
import { createGroth16Key } from "../../prover/development/keys.ts";
import { stopThreads } from "../../prover/engines.ts";
import { exportVerificationKey } from "../../prover/groth16.ts";
import { startAnvil } from "../../tools/anvil.ts";
import { readBuilt } from "../../tools/build/circom.fixture.ts";
import { readArtifact } from "../../tools/build/contracts.ts";

const RELEASED_URL = "http://127.0.0.1:4289";
const WITHDRAW_KEY_SECRETS = { tau: 1234567n, alpha: 2345678n, beta: 3456789n, delta: 4567890n };
const SLOT_KEY_ADDRESS = "0x6cfab24b87a7f0aa20e15efcba1ffbca54c4c463";
const POSTGRESQL_VERSION = "19";

export const fixture = (path) => join(import.meta.dirname, path);

/** A JSON fixture, as if the released stack had run at `url`. */
export async function readFixture(path, url = RELEASED_URL) {
  return JSON.parse((await readFile(fixture(path), "utf8")).replaceAll(RELEASED_URL, url));
}

const decompress = async (path) => brotliDecompressSync(await readFile(fixture(`${path}.br`)));

export async function restoreDataFolder(folder) {
  await cp(fixture("data"), folder, { recursive: true, filter: (path) => !path.endsWith(".br") });
  await restoreWithdrawKeys(join(folder, "withdraw-keys"));

  const chain = JSON.parse(await decompress("data/chain.json"));
  chain.accounts[SLOT_KEY_ADDRESS].code = await replaceSlotKeys(join(folder, "slot-keys"));
  await writeFile(join(folder, "chain.json"), JSON.stringify(chain));

  // The waiting job must be due even on a machine whose clock is behind the fixture's.
  const makeDue = "UPDATE public.jobs SET send_by = least(send_by, extract(epoch FROM now()));";
  await restoreDatabase(join(folder, "sequencer"), `${await decompress("sequencer.sql")}${makeDue}`);
  await restoreDatabase(join(folder, "results"), `${await decompress("results.sql")}`);
}

/** Makes the released proving key again. Whoever loads it holds it against the released manifest's hash. */
async function restoreWithdrawKeys(folder) {
  const { wasm, zkey } = (await readFixture("data/withdraw-keys/manifest.json")).withdraw;
  await writeFile(join(folder, wasm.path), await decompress(`data/withdraw-keys/${wasm.path}`));
  const key = await createGroth16Key(await decompress("withdraw.r1cs"), WITHDRAW_KEY_SECRETS);
  await stopThreads();
  await writeFile(join(folder, zkey.path), key);
}

/** Puts a new slot key under the released manifest, and returns the code that holds it on chain. */
async function replaceSlotKeys(folder) {
  const { r1cs, wasm } = await readBuilt("slot");
  const zkey = await createGroth16Key(r1cs);
  const verificationKey = await exportVerificationKey(zkey);
  await stopThreads();
  const files = { wasm, zkey, verificationKey: Buffer.from(JSON.stringify(verificationKey)) };
  const manifest = await readFixture("data/slot-keys/manifest.json");
  for (const [name, bytes] of Object.entries(files)) {
    await writeFile(join(folder, manifest.slot[name].path), bytes);
    manifest.slot[name].sha256 = await digest(bytes);
  }
  await writeFile(join(folder, "manifest.json"), JSON.stringify(manifest));

  const creation = { ...(await readArtifact("StoredKey")), args: [toVerifyingKey(verificationKey)] };
  const anvil = await startAnvil();
  return (await anvil.client.call({ data: encodeDeployData(creation) }).finally(anvil.stop)).data;
}

async function restoreDatabase(folder, sql) {
  await mkdir(folder);
  const database = await PGlite.create(join(folder, "pglite"));
  await database.exec(sql);
  await database.close();
  // A dump loads into any version, but the folders that users hold open only in the one that wrote them.
  const version = await readFile(join(folder, "pglite/PG_VERSION"), "utf8");
  expect(version.trim(), "PGlite's PostgreSQL must open released folders").toBe(POSTGRESQL_VERSION);
}
