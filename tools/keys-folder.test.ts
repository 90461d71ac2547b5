import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { byCircuit, CIRCUIT_NAMES, CIRCUITS, DamagedKeyError } from "../protocol/circuits.ts";
import {
  readCircuit,
  readManifest,
  readManifestEntry,
  readSolver,
  readStored,
  writeCircuits,
} from "./keys-folder.ts";
import { PUBLIC_CIRCUITS } from "./paths.ts";

const served = await readManifestEntry(PUBLIC_CIRCUITS, "withdraw");
const circuit = {
  ...served,
  wasm: Buffer.from("program"),
  zkey: Buffer.from("first key"),
  verificationKey: await readFile(join(PUBLIC_CIRCUITS, served.verificationKey.path)),
};

let scratch: string;
let folder: string;
const write = async (files) =>
  writeCircuits({ served: join(scratch, "served"), operators: folder }, await byCircuit(() => files));

beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), "slotpool-keys-"));
  folder = join(scratch, "operators");
  await write(circuit);
});
afterEach(() => rm(scratch, { recursive: true }));

test("a new key replaces the old one under a new name, and other files stay", async () => {
  const before = await readManifestEntry(folder, "slot");
  await writeFile(join(folder, ".gitkeep"), "");
  await write({ ...circuit, zkey: Buffer.from("second key") });

  expect(String((await readCircuit(folder, "slot")).zkey)).toBe("second key");
  const files = await readdir(folder);
  expect(files).not.toContain(before.zkey.path);
  expect(files).toContain(".gitkeep");
});

test("a damaged file is noticed, and writing again repairs it", async () => {
  await writeFile(join(folder, (await readManifestEntry(folder, "slot")).zkey.path), "first");
  await expect(readCircuit(folder, "slot")).rejects.toThrow(DamagedKeyError);

  await write(circuit);
  expect(String((await readCircuit(folder, "slot")).zkey)).toBe("first key");
});

test("the served manifest lists the circuits that wallets prove, and no other", async () => {
  const manifest = JSON.parse(await readFile(join(scratch, "served/manifest.json"), "utf8"));
  expect(Object.keys(manifest)).toEqual([
    "development",
    ...CIRCUIT_NAMES.filter((name) => CIRCUITS[name].served),
  ]);
  expect(manifest).toHaveProperty("withdraw.zkey.sha256");
});

test("a circuit is added beside those that a folder holds, and a development key marks only its own folder", async () => {
  const folders = { served: join(scratch, "site"), operators: join(scratch, "sequencer") };
  await writeCircuits(folders, { withdraw: circuit, slot: circuit }, false);
  const before = await readManifest(folders.served);
  await writeCircuits(folders, { spend: circuit });

  expect(await readManifest(folders.served)).toEqual({
    ...before,
    development: true,
    spend: expect.anything(),
  });
  expect(await readManifest(folders.operators)).toEqual({ development: false, slot: before.slot });
});

test("the solver's program is checked and replaced like a key, and is never served", async () => {
  await write({ ...circuit, solver: Buffer.from("first program") });
  const { solver } = await readManifestEntry(folder, "settle");
  expect(String((await readStored(folder, "settle")).solver)).toBe("first program");
  expect(await readManifestEntry(join(scratch, "served"), "settle")).not.toHaveProperty("solver");
  expect((await readdir(join(scratch, "served"))).filter((path) => path.includes("solver"))).toEqual([]);

  await writeFile(join(folder, solver.path), "first");
  await expect(readSolver(folder, "settle")).rejects.toThrow(
    `The solver's program (${solver.path}) is damaged`,
  );

  await write({ ...circuit, solver: Buffer.from("second program") });
  expect(String(await readSolver(folder, "settle"))).toBe("second program");
  expect(await readdir(folder)).not.toContain(solver.path);
});

test("another circuit's folder is not mistaken for this one's", async () => {
  await expect(readCircuit(folder, "withdraw")).rejects.toThrow("not the manifest of the withdraw circuit");
});
