import fc from "fast-check";
import { expect, test } from "vitest";
import { conclusions } from "./conclusions.ts";
import { planOf } from "./plan.ts";
import { summarise } from "./statistics.ts";
import { scaleOf, subjectOf, wholeSubjectOf } from "./titles.ts";

const around = (ms, runs = 7, step = 1) =>
  Array.from({ length: runs }, (_, at) => ms + step * (at - (runs - 1) / 2));
const hash = (name, proveMs) => ({
  name,
  system: "groth16",
  engine: "stock",
  depth: 1,
  verified: true,
  proveMs,
});
const said = (...rows) => conclusions({ suite: "hashes", rows }).join(" ");

test("a ranking claims a difference only where intervals are apart", () => {
  const [mimc, poseidon, poseidon2] = [
    hash("mimc", around(300)),
    hash("poseidon", around(102)),
    hash("poseidon2", around(100)),
  ];
  expect(said(mimc, poseidon, poseidon2)).toContain(
    "Poseidon2 shows no clear difference from Poseidon. It proves 3.0 times as fast as MiMC.",
  );
  expect(said(mimc, poseidon2)).toContain("Poseidon2 proves fastest here: 3.0 times as fast as MiMC.");
  expect(said(mimc, hash("poseidon", around(100, 5)))).toContain("too few runs to rank MiMC and Poseidon.");
  expect(said(hash("mimc", around(1030)), hash("poseidon", around(1000)))).toContain("1.03 times as fast");
  expect(said(mimc, poseidon, { ...poseidon2, verified: false })).toContain("leaves out 1 of the 3 rows");
});

test("a path that was proved for one level is ranked by its computed whole, and called so", () => {
  const row = (name, levels, ms) => ({ ...hash(name, around(ms)), depth: undefined, levels });
  const answer = conclusions({
    suite: "paths",
    rows: [row("sha256", 1, 100), row("poseidon2-2to1", 30, 300)],
  });
  expect(answer.join(" ")).toMatch(/10.0 times as fast as SHA-256 \(computed\).*overstates/);
});

test("an engine is within or over its budget only if its whole interval is", () => {
  const row = (engine, proveMs, gas) => ({ name: "mimc-permutation", engine, gas, verified: true, proveMs });
  const rows = [
    row("evm", [9], 20_000),
    row("compiled", around(0.5, 7, 0.01)),
    row("interpreted", around(0.7, 7, 0.01)),
    row("interpreted-host", around(0.59, 7, 0.01)),
    row("javascript", [0.1]),
  ];
  expect(conclusions({ suite: "engines", rows })).toEqual([
    "One MiMC permutation costs 20,000 gas, which the article's budget makes 0.6 ms. " +
      "Within that: Compiled wasm, 0.5 ms. Over it: Interpreted wasm, 0.7 ms. " +
      "Too close to tell: Interpreted, host arithmetic, 0.59 ms. Too few runs to tell: JavaScript BigInt, 0.1 ms.",
  ]);
});

/** Times near 300 ms, some steady and some noisy, so that intervals lie apart, touch and overlap. */
const samples = fc
  .record({
    centre: fc.integer({ min: 270, max: 330 }),
    noise: fc.constantFrom(0.001, 0.02, 0.3),
    steps: fc
      .constantFrom(1, 5, 6, 7, 7, 7, 7, 7, 15)
      .chain((runs) => fc.array(fc.integer({ min: -100, max: 100 }), { minLength: runs, maxLength: runs })),
  })
  .map(({ centre, noise, steps }) => steps.map((step) => centre + noise * step));

const rowsOf = (cells) =>
  fc.shuffledSubarray(cells, { minLength: 2, maxLength: Math.min(4, cells.length) }).chain((some) =>
    fc.tuple(
      ...some.map((cell) =>
        fc
          .record({ proveMs: samples, verifyMs: samples, proofBytes: fc.constantFrom(256, 768) })
          .map((row) => ({
            ...cell,
            ...row,
            proveMs: row.proveMs.map((ms) => ms / scaleOf(cell)),
            verified: true,
          })),
      ),
    ),
  );

/** An interval to a table's three digits. A missing one is apart from nothing. */
const shown = (times) => summarise(times)?.interval?.map((ms) => Number(ms.toPrecision(3))) ?? [0, Infinity];
const proving = (row) => shown(row.proveMs.map((ms) => ms * scaleOf(row)));
const isBelow = (a, b) => a[1] < b[0];

/** `checkRows` reports each claim that it finds, and whether it holds. Each of `claims` must come up. */
function checkAnswers(suite, cells, claims, checkRows) {
  const met = new Set();
  fc.assert(
    fc.property(rowsOf(cells), (rows) => {
      const answer = conclusions({ suite, rows }).join(" ");
      expect(answer).not.toMatch(/ 1\.0+ times|NaN|undefined|Infinity/);
      checkRows(rows, answer, (claim, holds) => {
        met.add(claim);
        expect(holds, `${claim}: ${answer}`).toBe(true);
      });
    }),
    { seed: 1, numRuns: 200 },
  );
  expect([...met].sort()).toEqual(claims);
}

test.for([
  ["hashes", {}, []],
  ["withdraw", { engines: ["fast"] }, []],
  ["paths", { paths: ["poseidon-2to1", "mimc-2to1", "sha256"] }, []],
  ["systems", { rounds: [63] }, ["smallest", "verifies"]],
])("no random %s result is answered with more than its table shows", ([suite, choices, further]) => {
  checkAnswers(
    suite,
    planOf(suite, choices).cells,
    ["faster", "fastest", ...further],
    (rows, answer, claim) => {
      const named = (row, before, after) =>
        answer
          .replaceAll(/ \(computed\)/g, "")
          .match(`${before}${wholeSubjectOf(row).replace(" (computed)", "")}${after}`);
      const first = rows.find((row) => named(row, ", ", " (proves|shows)"));
      for (const row of rows) {
        const beatsAll = (beats) => rows.every((other) => other === row || beats(other));
        if (named(row, "as fast as ", "(,|\\.| and)")) claim("faster", isBelow(proving(first), proving(row)));
        if (named(row, ", ", " proves fastest"))
          claim(
            "fastest",
            beatsAll((other) => isBelow(proving(row), proving(other))) && !answer.includes("no clear"),
          );
        if (named(row, "", " verifies fastest"))
          claim(
            "verifies",
            beatsAll((other) => isBelow(shown(row.verifyMs), shown(other.verifyMs))),
          );
        if (named(row, "", " has the smallest"))
          claim(
            "smallest",
            beatsAll((other) => row.proofBytes < other.proofBytes),
          );
      }
    },
  );
});

test("no random engine is put on a side of the budget that its interval crosses", () => {
  const cells = planOf("engines")
    .cells.filter(({ name }) => name === "mimc-permutation")
    .map((cell) => ({ ...cell, gas: cell.engine === "evm" ? 10_000_000 : undefined }));
  checkAnswers("engines", cells, ["over", "within"], (rows, answer, claim) => {
    const under = (heading, row) => answer.match(`${heading}: (.*?) ms\\.`)?.[1].includes(subjectOf(row));
    for (const row of rows) {
      if (under("Within that", row)) claim("within", proving(row)[1] < 300);
      if (under("Over it", row)) claim("over", proving(row)[0] > 300);
    }
  });
});
