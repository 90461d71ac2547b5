import { expect, test } from "vitest";
import { measure } from "./measure.ts";
import { planOf } from "./plan.ts";

/** A suite on a clock that only its stages move. `outcome` decides each run. */
async function run(seed, outcome = (_name, _run) => true) {
  let time = 0;
  const order = [];
  const prepare = async ({ name }) => ({
    async run(mark) {
      const run = order.filter((earlier) => earlier === name).length;
      order.push(name);
      time += 1000;
      for (const [stage, ms] of Object.entries({ witness: 1, prove: 10 + run, verify: 2 })) {
        mark(stage);
        time += ms;
      }
      return outcome(name, run);
    },
  });
  const plan = { ...planOf("hashes", { runs: 2 }), seed };
  return { order, rows: await measure(plan, { prepare, proveIncludesWitness: false }, { now: () => time }) };
}

test("each stage is timed apart, and the cold run is kept out of the samples", async () => {
  expect((await run(1)).rows[0]).toMatchObject({
    verified: true,
    coldMs: 10,
    witnessMs: [1, 1],
    proveMs: [11, 12],
    verifyMs: [2, 2],
  });
});

test("cells take turns in an order that rotates, and that the seed decides", async () => {
  const { order } = await run(1);
  expect(order.slice(5, 10)).toEqual([...order.slice(1, 5), order[0]]);
  expect((await run(1)).order).toEqual(order);
  expect((await run(2)).order).not.toEqual(order);
});

test("a wrong proof or a crash fails its own cell, which keeps its samples", async () => {
  const { rows } = await run(1, (name, run) => {
    if (name === "gmimc" && run === 2) throw new RangeError("Out of memory");
    return name !== "mimc";
  });
  expect(rows.slice(0, 3)).toMatchObject([
    { verified: false, failure: "A proof did not verify.", proveMs: [] },
    { verified: false, failure: "Out of memory", proveMs: [11] },
    { verified: true, proveMs: [11, 12] },
  ]);
});
