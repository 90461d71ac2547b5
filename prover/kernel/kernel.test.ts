import { concatBytes } from "@noble/hashes/utils.js";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { FIELD_PRIME, invert, mod } from "../../protocol/field.ts";
import { decodeElements, encodeElements, uint32s } from "../binary-file.ts";
import { loadBn254 } from "../bn254.ts";
import { runJob } from "./job.js";
import { startKernel } from "./kernel.ts";
import { loadKernel } from "./load.ts";

const stock = await loadBn254();
const kernel = await startKernel();
afterAll(() => kernel.stop());

const anyScalar = fc.bigInt(0n, FIELD_PRIME - 1n);
/** The cube root of unity by which the kernel splits a scalar. */
const LAMBDA = 0xb3c4d79d41a917585bfc41088d8daaa78b17ea66b99c90ddn;
const EDGES = [
  0n,
  1n,
  2n,
  2n ** 127n,
  LAMBDA,
  FIELD_PRIME - LAMBDA,
  FIELD_PRIME - 1n,
  FIELD_PRIME,
  2n ** 256n - 1n,
];
const scalars = fc.oneof(fc.constantFrom(...EDGES), anyScalar);

test("a scalar's two halves add up to it", async () => {
  const instance = await WebAssembly.instantiate((await loadKernel()).module);
  const all = [...EDGES, ...fc.sample(fc.bigInt(0n, 2n ** 256n - 1n), { seed: 1, numRuns: 20_000 })];
  const job = {
    name: "splitScalars",
    outputBytes: 32 * all.length,
    inputs: [encodeElements(all)],
    numbers: [all.length],
  };
  const join = (halves) => mod(BigInt.asIntN(128, halves) + LAMBDA * BigInt.asIntN(128, halves >> 128n));
  expect(decodeElements(runJob(instance, job)).map(join)).toEqual(all.map((scalar) => mod(scalar)));
});

describe.each(["G1", "G2"])("an MSM in %s equals ffjavascript's", (name) => {
  const group = stock[name];
  const multiple = (factor) => group.toAffine(group.timesScalar(group.g, factor));
  const few = [1n, 2n, 3n, FIELD_PRIME - 1n, FIELD_PRIME - 2n].map(multiple).concat([group.zeroAffine]);

  async function agrees(terms) {
    const input = [
      concatBytes(...terms.map(([point]) => point)),
      encodeElements(terms.map(([, scalar]) => scalar)),
    ];
    expect(await kernel.msm(name, ...input)).toEqual(group.toAffine(await group.multiExpAffine(...input)));
  }

  test("on equal, opposite and infinite points, with the scalars at the edges", async () => {
    const terms = fc.array(fc.tuple(fc.constantFrom(...few), scalars), { maxLength: 17 });
    const alike = fc.tuple(terms, scalars).map(([some, scalar]) => some.map(([point]) => [point, scalar]));
    await fc.assert(fc.asyncProperty(fc.oneof(terms, alike), agrees), { seed: 1, numRuns: 60 });
  });

  test.each([0, 1, 3, 333])("at length %i", async (length) => {
    const drawn = fc.sample(fc.noBias(anyScalar), { seed: length, numRuns: length + 1 }).slice(1);
    await agrees(drawn.map((scalar, at) => [multiple(BigInt(at + 5)), scalar]));
  });

  test.each([
    ["all 0", [0n, 0n, 0n]],
    ["0 between others", [0n, 5n, 0n, 0n, 7n, 0n]],
    ["0 but for one byte", Array.from({ length: 32 }, (_, at) => 1n << BigInt(8 * at))],
  ])("with scalars that are %s", async (_, some) => {
    await agrees(some.map((scalar, at) => [multiple(BigInt(at + 5)), scalar]));
  });

  test("when one bucket takes more than a batch holds", async () => {
    await agrees(Array.from({ length: 4501 }, (_, at) => [few[at % 3], 1n]));
  });
});

test.each([0, 1, 2, 5, 11])("FFTs of 2^%i values equal ffjavascript's", async (bits) => {
  const values = fc.oneof(fc.constantFrom(0n, 1n, FIELD_PRIME - 1n), anyScalar);
  const input = encodeElements(fc.sample(values, { seed: bits, numRuns: 2 ** bits }));
  for (const transform of ["fft", "ifft"]) {
    expect(Buffer.from(await kernel[transform](input))).toEqual(
      Buffer.from(await stock.Fr[transform](input)),
    );
  }
});

test.each([0, 3])("an FFT of %i values is refused, as ffjavascript refuses it", async (length) => {
  for (const each of [kernel, stock.Fr])
    await expect(each.fft(new Uint8Array(32 * length))).rejects.toThrow();
});

/** A·B - C at the odd roots of twice the domain's order, by Lagrange's formula and with no FFT. */
function plainQuotient(terms, size, [left, right]) {
  const shift = stock.Fr.toObject(stock.Fr.w[Math.log2(size) + 1]);
  const rows = Array.from({ length: size }, (_, row) => row);
  const rootAt = (power) => mod(shift ** BigInt(power));
  const [a, b] = [left, right].map((wires, side) =>
    rows.map((row) =>
      terms
        .filter(([matrix, constraint]) => matrix === side && constraint === row)
        .reduce((sum, [, , wire, coefficient]) => sum + coefficient * wires[wire], 0n),
    ),
  );
  return rows.map((at) => {
    // An odd root to the power of `size` is -1.
    const weights = rows.map(
      (row) => -2n * rootAt(2 * row) * invert(BigInt(size) * (rootAt(2 * at + 1) - rootAt(2 * row))),
    );
    const evaluate = (values) => values.reduce((sum, value, row) => sum + value * weights[row], 0n);
    return mod(evaluate(a) * evaluate(b) - evaluate(rows.map((row) => a[row] * b[row])));
  });
}

test.each([1, 2, 8])(
  "a quotient on a domain of %i is the sum of each pair's by Lagrange's formula",
  (domainSize) => {
    const element = fc.oneof(fc.constantFrom(0n, 1n, FIELD_PRIME - 1n), anyScalar);
    const wires = fc.tuple(element, element, element);
    const term = fc.tuple(fc.nat(1), fc.nat(domainSize - 1), fc.nat(2), element);
    const somePairs = fc.array(fc.tuple(wires, wires), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(fc.array(term, { maxLength: 40, size: "max" }), somePairs, (terms, pairs) => {
        // A key holds each coefficient times 2^512.
        const encoded = terms.flatMap((each) => [
          uint32s(...each.slice(0, 3)),
          encodeElements([mod(each[3] << 512n)]),
        ]);
        const key = { terms: concatBytes(...encoded), domainSize };
        const expected = pairs
          .map((pair) => plainQuotient(terms, domainSize, pair))
          .reduce((sums, values) => sums.map((sum, at) => mod(sum + values[at])));
        expect(
          decodeElements(
            kernel.quotient(
              key,
              pairs.map((pair) => pair.map(encodeElements)),
            ),
          ),
        ).toEqual(expected);
      }),
      { seed: domainSize, numRuns: 8 },
    );
  },
);

const { G1 } = stock;
const generator = G1.toAffine(G1.g);
const multipleOn = (each, scalar) => each.msm("G1", generator, encodeElements([scalar]));
const expected = (scalar) => G1.toAffine(G1.timesScalar(generator, scalar));

test.each([
  [64, 0],
  [64, 64],
  [32, 16],
])("an MSM of %i bytes of points and %i of scalars is refused", async (points, scalars) => {
  const sum = kernel.msm("G1", new Uint8Array(points), new Uint8Array(scalars));
  await expect(sum).rejects.toThrow("whole points, and one 32-byte scalar for each");
});

test("many MSMs at once each get their own answer, even from one buffer that is reused", async () => {
  const drawn = fc.sample(anyScalar, { seed: 1, numRuns: 40 });
  const buffer = new Uint8Array(32);
  const sums = drawn.map((scalar) => {
    buffer.set(encodeElements([scalar]));
    return kernel.msm("G1", generator, buffer);
  });
  expect(await Promise.all(sums)).toEqual(drawn.map(expected));
});

test("stopping a kernel rejects its MSMs, and leaves another kernel's alone", async () => {
  const other = await startKernel();
  const sums = Promise.allSettled([multipleOn(other, 5n), multipleOn(kernel, 5n)]);
  await other.stop();
  expect(await sums).toMatchObject([{ status: "rejected" }, { value: expected(5n) }]);
  await expect(multipleOn(other, 5n)).rejects.toThrow("threads stopped");
});
