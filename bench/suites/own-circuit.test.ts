import { afterAll, expect, test } from "vitest";
import { readSection } from "../../prover/binary-file.ts";
import { createGroth16Key } from "../../prover/development/keys.ts";
import { createPtau } from "../../prover/development/ptau.ts";
import { stopThreads } from "../../prover/engines.ts";
import { product } from "../../prover/product.fixture.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { sortFiles } from "../own/files.ts";
import { readInput } from "../own/input.ts";
import { openOwnCircuit, planOwnCircuit } from "../own/plan.ts";
import { runPlan } from "../run.ts";
import { submissionSchema, toSubmission } from "../submissions.ts";

afterAll(() => stopThreads());

const zkey = await createGroth16Key(product.r1cs);
const GOOD = { wasm: product.wasm, zkey, input: '{"product": 15, "factors": [3, 5]}' };

async function run(changes = {}, { spareBytes = 4e9, ...choices } = {}) {
  const given = Object.entries({ ...GOOD, ...changes }).map(([name, content]) => new File([content], name));
  const { sorted, problems } = await sortFiles(given);
  if (problems.length > 0) throw new Error(problems.join());
  const plan = planOwnCircuit(await openOwnCircuit(sorted, spareBytes), { runs: 1, ...choices });
  return runPlan(plan, { spareBytes, now: () => performance.now() }, { class: "computer", browser: "node" });
}

/** The key, with one 32-bit word of a section changed. */
function keyWith(section, offset, value) {
  const changed = zkey.slice();
  readSection(changed, section).setUint32(offset, value, true);
  return changed;
}

test("a Groth16 key proves on both engines, with its true sizes, and cannot be submitted", async () => {
  const result = await run();
  const row = { name: "own", verified: true, constraints: 1, power: 2, keyBytes: zkey.length };
  expect(result.rows).toMatchObject([
    { ...row, engine: "stock" },
    { ...row, engine: "fast" },
  ]);
  expect(result).not.toHaveProperty("files");
  const submission = toSubmission({ ...result, suite: "hashes" });
  expect(submissionSchema.safeParse(submission).error?.message).toContain("own circuit");
});

test.each(["plonk", "fflonk"])("a %s key proves, with its true sizes", async (system) => {
  const { measure, setUp } = PROOF_SYSTEMS[system];
  const { gates, power } = await measure(product.r1cs);
  const zkey = await setUp(product.r1cs, await createPtau(power, system));
  const { rows } = await run({ zkey }, { engines: ["fast"], runs: 0 });
  expect(rows).toMatchObject([{ system, verified: true, gates, power }]);
});

test.each([
  ["is a web page", { zkey: "\n<!doctype html>" }],
  ["is a constraint system", { zkey: product.r1cs }],
  ["is empty", { zkey: "" }],
  ["is a second proving key", { wasm: zkey }],
  ["is cut off. Copy", { zkey: zkey.subarray(0, -1) }],
  ["the curve BLS12-381", { zkey: keyWith(2, 0, 48) }],
  ["section 5 does not fit", { zkey: keyWith(2, 72, 2 ** 30) }],
  ["section 9 does not fit", { zkey: keyWith(2, 80, 2 ** 27) }],
  ["counts in its header are impossible", { zkey: keyWith(2, 80, 3) }],
  ["a term names a constraint or a wire", { zkey: keyWith(4, 12, 4) }],
  ["not valid WebAssembly", { wasm: product.wasm.subarray(0, 2000) }],
  ["not a witness program from circom", { wasm: product.wasm.subarray(0, 8) }],
  ["is not valid JSON", { input: '{"product": 15,}' }],
  ["gives 1 of the circuit's 3 input values", { input: '{"product": 15}' }],
  ['"extra", which is not an input', { input: '{"product": 15, "factors": [3, 5], "extra": 1}' }],
  ['"factors" the wrong number of values: 1, where the circuit takes 2', { input: '{"factors": 3}' }],
  ['"product" a value that is not a whole number', { input: '{"product": ""}' }],
  ["may have been rounded", { input: '{"product": 2.1888e+76}' }],
  ["fails a constraint of the circuit, in template Product", { input: '{"product": 1, "factors": [3, 5]}' }],
])("declined before any proof: %s", async (reason, changes) => {
  await expect(run(changes)).rejects.toThrow(reason);
});

test("a circuit is declined by its files' sizes, and by its key's header, if the device is too small", async () => {
  await expect(run({}, { spareBytes: 1000 })).rejects.toThrow("wasm is too large for this device");
  await expect(run({}, { spareBytes: 1e8 })).rejects.toThrow("Declined: Your circuit under Groth16");
});

test("an input keeps every digit, however it was saved", async () => {
  const text = '{"a": 9007199254740993,\r\n"b": [["0xff", " 7"], [true, 2.0]], "c": [{"x1": "1"}]}';
  const little = (text) => Buffer.from(text, "utf16le");
  const marked = `\uFEFF${text}`;
  for (const saved of [text, marked, little(text), little(marked), little(marked).swap16()]) {
    const { sorted } = await sortFiles([new File([saved], "input")]);
    expect(await readInput(sorted.input)).toEqual({
      a: [2n ** 53n + 1n],
      b: [255n, 7n, 1n, 2n],
      "c[0].x1": [1n],
    });
  }
});
