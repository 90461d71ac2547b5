import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, test } from "vitest";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { poseidon2Node } from "../../protocol/hashes/poseidon2.ts";
import { compileAssembly } from "../../tools/build/kernel.ts";
import { decodeElements, encodeElements } from "../binary-file.ts";
import { loadBn254 } from "../bn254.ts";
import { loadHashes } from "./hashes.ts";
import { runJob } from "./job.js";

const curve = await loadBn254();
const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
await compileAssembly("field.fixture.ts", join(folder, "field.wasm"));
const { instance } = await WebAssembly.instantiate(await readFile(join(folder, "field.wasm")));
await rm(folder, { recursive: true });

/** Limbs of all zeros, all ones and the prime's own, top limbs that tie, and the ends of the field. */
function elementsBelow(prime) {
  const limbsOf = (at) => {
    const own = (prime >> BigInt(29 * at)) & (2n ** 29n - 1n);
    const edges = at < 8 ? [2n ** 29n - 1n] : [own / 2n, own / 2n + 1n, own - 1n];
    return fc.constantFrom(0n, 1n, own, ...edges);
  };
  const patterned = fc
    .tuple(...Array.from({ length: 9 }, (_, at) => limbsOf(at)))
    .map((limbs) => limbs.reduceRight((value, limb) => (value << 29n) | limb) % prime);
  return fc.oneof(
    patterned,
    fc.constantFrom(0n, 1n, prime - 1n, (prime + 1n) / 2n, prime >> 1n),
    fc.bigInt(0n, prime - 1n),
  );
}

describe.each([
  { name: "scalars", field: curve.Fr, base: curve.Fr, prime: FIELD_PRIME, parts: 1 },
  { name: "F1", field: curve.F1, base: curve.F1, prime: curve.q, parts: 1 },
  { name: "F2", field: curve.F2, base: curve.F1, prime: curve.q, parts: 2 },
  { name: "pairsOfScalars", field: curve.Fr, base: curve.Fr, prime: FIELD_PRIME, parts: 1 },
  { name: "pairsF1", field: curve.F1, base: curve.F1, prime: curve.q, parts: 1 },
  { name: "pairsF2", field: curve.F2, base: curve.F1, prime: curve.q, parts: 2 },
])("in $name", ({ name, field, base, prime, parts }) => {
  // The kernel's raw limbs stand for themselves over 2^261.
  const overR = base.inv(base.e(2n ** 261n % prime));
  const meaning = (raw) => new Uint8Array(raw.flatMap((part) => [...base.mul(base.e(part), overR)]));
  const elements = fc.array(elementsBelow(prime), { minLength: parts, maxLength: parts });

  const operations = ["add", "sub", "neg", "mul", "square", ...(name.startsWith("pairs") ? [] : ["inv"])];

  test.each(operations.map((operation, code) => [operation, code]))(
    "%s equals ffjavascript's, and stays below the prime",
    (operation, code) => {
      const property = fc.property(elements, elements, (a, b) => {
        fc.pre(operation !== "inv" || (a.some(Boolean) && b.some(Boolean)));
        const inputs = [encodeElements(a), encodeElements(b)];
        const raw = decodeElements(
          runJob(instance, { name, outputBytes: 64 * parts, inputs, numbers: [code] }),
        );
        return (
          raw.every((part) => part < prime) &&
          field.eq(meaning(raw.slice(0, parts)), field[operation](meaning(a), meaning(b))) &&
          field.eq(meaning(raw.slice(parts)), field[operation](meaning(b), meaning(a)))
        );
      });
      fc.assert(property, { seed: 1, numRuns: operation === "inv" ? 100 : 2000 });
    },
  );
});

test("any 32 bytes of ffjavascript's form are read as 32 times their value, below the prime", () => {
  const nearMultiples = fc
    .tuple(fc.bigInt(1n, 169n), fc.bigInt(-2n, 2n))
    .map(([primes, offset]) => (primes * curve.q) / 32n + offset);
  const values = fc.oneof(elementsBelow(curve.q), nearMultiples, fc.bigInt(0n, 2n ** 256n - 1n));
  const property = fc.property(values, (value) => {
    const job = { name: "read", outputBytes: 32, inputs: [encodeElements([value])], numbers: [] };
    return decodeElements(runJob(instance, job))[0] === (32n * value) % curve.q;
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("the kernel's Poseidon2 is the protocol's", async () => {
  const hash = (await loadHashes()).node;
  const elements = elementsBelow(FIELD_PRIME);
  fc.assert(
    fc.property(elements, elements, (a, b) => hash(a, b) === poseidon2Node(a, b)),
    { seed: 1 },
  );
});
