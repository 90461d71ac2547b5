import { defineConfig } from "vitest/config";

/** Slow tests of measuring tools, and more runs of slow properties. `npm run test:full` runs them, with `--mode long`. */
const LONG = [
  "bench/circuits/hashes/blake2s.test.ts",
  "bench/circuits/hashes/nodes.test.ts",
  "bench/suites/path-circuits.test.ts",
  "bench/wasm/path.test.ts",
  "mpc/random-batches.test.ts",
  "sdk/prove-ahead.test.ts",
  "services/node/three-nodes.test.ts",
  "tools/gas/measure.test.ts",
  "tools/idle-calls.test.ts",
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "long" ? LONG : ["**/*.test.ts"],
    exclude: ["node_modules", ".build", "bench/crates", ...(mode === "long" ? [] : LONG)],
    // Loading viem and snarkjs anew for each file would take longer than most of the tests.
    isolate: false,
    maxWorkers: 2,
    // Time limits only catch hangs: real proofs on two busy cores are slow.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
}));
