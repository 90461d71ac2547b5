import { createHash } from "node:crypto";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { addBeacon } from "../../prover/beacon.fixture.ts";
import { createGroth16Key } from "../../prover/development/keys.ts";
import { createPtau } from "../../prover/development/ptau.ts";
import { stopThreads } from "../../prover/engines.ts";
import { exportVerificationKey, prove, verify } from "../../prover/groth16.ts";
import { product, productStatement } from "../../prover/product.fixture.ts";
import { compileText } from "../build/circom.fixture.ts";
import { buildCircuits, circuitFiles } from "../build/circuits.ts";
import { readManifestEntry } from "../keys-folder.ts";
import { ROOT } from "../paths.ts";
import { contributeTo, startCeremony, verifyCeremony } from "./ceremony.ts";
import { contributeToOwnCeremony, filesOf, PUBLISHED_PTAU } from "./own-ceremony.ts";

const scratch = await mkdtemp(join(tmpdir(), "slotpool-"));
const [folder, ptau] = [join(scratch, "keys"), join(scratch, "small.ptau")];
await writeFile(ptau, await createPtau(3, "full"));
const trusted = [
  createHash("blake2b512")
    .update(await readFile(ptau))
    .digest("hex"),
];
const ceremony = { folder, ptau, trusted, circuits: { product: product.r1cs } };
afterAll(() => Promise.all([stopThreads(), rm(scratch, { recursive: true })]));

async function copyWith(name, zkey) {
  await cp(folder, join(scratch, name), { recursive: true });
  await writeFile(join(scratch, name, "product.zkey"), zkey);
  return { ...ceremony, folder: join(scratch, name) };
}

test("a key needs three secret contributions, lists each one's hash, and then proves", async () => {
  await startCeremony(ceremony);
  const made = [];
  for (const name of ["first", "second: #2"])
    made.push({ name, hash: (await contributeTo(folder, ["product"], name)).product });
  await expect(verifyCeremony(ceremony)).rejects.toThrow("has 2 of the 3 contributions");
  await expect(startCeremony(ceremony)).rejects.toThrow("already holds keys");

  const path = join(folder, "product.zkey");
  await writeFile(path, await addBeacon(await readFile(path)));
  await expect(verifyCeremony(ceremony)).rejects.toThrow("has 2 of the 3 contributions");

  made.push({ name: "third", hash: (await contributeTo(folder, ["product"], "third")).product });
  const { zkey, contributions } = (await verifyCeremony(ceremony)).product;
  expect(contributions).toEqual(made);
  const circuit = { ...product, zkey, verificationKey: await exportVerificationKey(zkey) };
  const { proof } = await prove(circuit, productStatement);
  expect(await verify(circuit.verificationKey, [15n], proof)).toBe(true);
});

test("unpublished powers of tau, another circuit's key and a development key are each refused", async () => {
  await expect(verifyCeremony({ ...ceremony, trusted: Object.values(PUBLISHED_PTAU) })).rejects.toThrow(
    "not one of the published",
  );
  const { r1cs } = await compileText(`
    template Square() { signal input square; signal input root; square === root * root; }
    component main {public [square]} = Square();`);
  await expect(verifyCeremony({ ...ceremony, circuits: { product: r1cs } })).rejects.toThrow(
    "snarkjs does not verify it",
  );
  await expect(
    verifyCeremony(await copyWith("development", await createGroth16Key(product.r1cs))),
  ).rejects.toThrow("snarkjs does not verify it");
});

test("a contribution goes to each key that a folder has, so one without a spend key still serves", async () => {
  const released = join(scratch, "released");
  await startCeremony({
    ...ceremony,
    folder: released,
    circuits: { withdraw: product.r1cs, slot: product.r1cs },
  });
  expect(Object.keys(await contributeToOwnCeremony(released, "first"))).toEqual(["withdraw", "slot"]);
  await expect(contributeToOwnCeremony(scratch, "first")).rejects.toThrow("is not a ceremony's folder");
});

test("a settle key can have a ceremony of its own, and does not make up for a pool's missing key", async () => {
  const alone = join(scratch, "alone");
  await startCeremony({ ...ceremony, folder: alone, circuits: { settle: product.r1cs } });
  expect(Object.keys(await contributeToOwnCeremony(alone, "first"))).toEqual(["settle"]);
  await cp(join(alone, "settle.zkey"), join(alone, "slot.zkey"));
  await expect(contributeToOwnCeremony(alone, "second")).rejects.toThrow("other key is missing");
});

test("a ceremony's settle key comes with the solver's program, which a node needs", async () => {
  const { settle } = await buildCircuits(["settle"]);
  expect(Buffer.compare((await filesOf("settle", settle.zkey)).solver, settle.solver)).toBe(0);
});

test.each(["withdraw", "slot"])(
  "a released ceremony's %s key is for the constraints of today",
  async (name) => {
    const released = await readManifestEntry(join(ROOT, `e2e/released/data/${name}-keys`), name);
    expect((await readManifestEntry(circuitFiles(name), name)).r1csSha256).toBe(released.r1csSha256);
  },
);

test("the published hashes are those of snarkjs's README", async () => {
  const lines = (await readFile("node_modules/snarkjs/README.md", "utf8")).split("\n");
  for (const [name, hash] of Object.entries(PUBLISHED_PTAU))
    expect(lines.find((line) => line.includes(hash))).toContain(name);
});
