import { expect, test } from "vitest";
import { artifactId, cellId, cellSchema } from "../cell.ts";
import { conclusions } from "../conclusions.ts";
import { planOf } from "../plan.ts";
import { PATH_SYSTEMS } from "./path-subjects.ts";

const { cells } = planOf("paths", { pathSystems: PATH_SYSTEMS });

test("the standard run is Groth16's alone, under the ids of stored results", () => {
  const usual = planOf("paths").cells;
  expect(usual.every(({ system }) => system === "groth16")).toBe(true);
  expect(cellId(usual[0]).trim()).toBe("poseidon-2to1 groth16 fast 2  30");
  expect(artifactId(usual[0])).toBe("poseidon-2to1-30-groth16");
});

test("Plonk and Bulletproofs prove the whole path of each Poseidon tree, and no other", () => {
  expect(cells.filter(({ system }) => system !== "groth16").map(artifactId)).toEqual(
    ["plonk", "bulletproofs"].flatMap((system) =>
      ["2to1-30", "4to1-15", "8to1-10"].map((tree) => `poseidon-${tree}-${system}`),
    ),
  );
  expect(cells.map((cell) => cellSchema.parse(cell))).toEqual(cells);
});

test.each([
  ["groth16", { opt: 1 }],
  ["groth16", { engine: "wasm" }],
  ["plonk", { opt: 2 }],
  ["plonk", { name: "sha256" }],
  ["plonk", { levels: 1 }],
  ["bulletproofs", { engine: "fast" }],
])("a path under %s with %o is no cell", (system, change) => {
  const cell = cells.find((cell) => cell.system === system);
  expect(cellSchema.safeParse({ ...cell, ...change }).success).toBe(false);
});

test("the answer compares trees under one system, and systems on one tree", () => {
  const times = [100, 200, 3000, 9000];
  const rows = planOf("paths", {
    paths: ["poseidon-2to1", "poseidon-4to1"],
    pathSystems: ["groth16", "plonk"],
  }).cells.map((cell, at) => ({ ...cell, verified: true, proveMs: Array(7).fill(times[at]) }));
  expect(conclusions({ suite: "paths", rows })).toEqual([
    expect.stringMatching(
      /under Groth16 .*Poseidon 2:1 proves fastest here: 2.0 times as fast as Poseidon 4:1.$/,
    ),
    expect.stringMatching(
      /under Plonk .*Poseidon 2:1 proves fastest here: 3.0 times as fast as Poseidon 4:1.$/,
    ),
    expect.stringMatching(/^Among proof systems for Poseidon 2:1, Groth16 .* 30.0 times as fast as Plonk/),
    expect.stringMatching(/^Among proof systems for Poseidon 4:1, Groth16 .* 45.0 times as fast as Plonk/),
  ]);
});
