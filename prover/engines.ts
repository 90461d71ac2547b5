// The two engines that a process shares among its proofs, and their threads, which start on first use.
import pLimit from "p-limit";
import { type Bytes, type Curve, curves, type Group } from "snarkjs";
import { decodeElements } from "./binary-file.ts";
import { loadBn254 } from "./bn254.ts";
import { KERNEL_THREADS, type Kernel, startKernel } from "./kernel/kernel.ts";
import { CORES } from "./kernel/threads.ts";

/** `stock` is snarkjs as it comes. `fast` has its MSMs and FFTs on our kernel. */
export type Engine = "stock" | "fast";

const STOCK_THREAD_LIMIT = 64;

/** A kernel, and the work that is using it. */
let shared: { kernel: Promise<Kernel>; users: Set<Promise<unknown>> } | undefined;
let stockCurve: Curve | undefined;
let preferred: Engine = "fast";

const snarkjsGlobal = globalThis as { curve_bn128?: Curve | null };
const inTurn = pLimit(1);

export function defaultEngine(): Engine {
  return preferred;
}

/** Makes stock the default, until `stopThreads`. */
export function distrustKernel(): void {
  preferred = "stock";
}

export function threadCount(engine: Engine): number {
  return engine === "fast" ? KERNEL_THREADS : Math.min(CORES, STOCK_THREAD_LIMIT);
}

/** Runs `work` on the shared kernel, side by side with any other. */
export function withKernel<T>(work: (kernel: Kernel) => Promise<T> | T): Promise<T> {
  shared ??= { kernel: startKernel(), users: new Set() };
  const current = shared;
  const result = current.kernel.then(work, (error: unknown) => {
    // The next call tries again.
    if (shared === current) shared = undefined;
    throw error;
  });
  current.users.add(result);
  return result.finally(() => current.users.delete(result));
}

/**
 * Runs a call into snarkjs on an engine's curve, or on `loadBn254`'s, which is `plain`, or with quick MSMs of a few points
 * `small`. snarkjs takes its curve from a global, so these calls take turns, and `work` must not nest. A Groth16 proof on the
 * kernel takes a turn only for its last few milliseconds.
 */
export function withSnarkjsCurve<T>(
  name: Engine | "plain" | "small",
  work: (curve: Curve) => Promise<T> | T,
): Promise<T> {
  const run = (curve: Curve): Promise<T> => withGlobalCurve(curve, () => work(curve));
  return inTurn(async () => {
    if (name === "plain") return run(await loadBn254());
    if (name === "small") return run(smallCurve(await loadBn254()));
    if (name === "fast") return withKernel(async (kernel) => run(curveOn(kernel, await loadBn254())));
    await withGlobalCurve(null, async () => {
      stockCurve ??= await curves.getCurveFromName("bn128", { singleThread: false });
    });
    return run(stockCurve as Curve);
  });
}

/** Puts back what was in the global before, since a program's own copy of snarkjs keeps its curve there too. */
async function withGlobalCurve<T>(curve: Curve | null, work: () => Promise<T> | T): Promise<T> {
  const theirs = snarkjsGlobal.curve_bn128;
  snarkjsGlobal.curve_bn128 = curve;
  try {
    return await work();
  } finally {
    if ([curve, stockCurve].includes(snarkjsGlobal.curve_bn128)) snarkjsGlobal.curve_bn128 = theirs;
  }
}

/** The stock curve, for arithmetic that does not go through snarkjs. */
export function loadStockCurve(): Promise<Curve> {
  return withSnarkjsCurve("stock", (curve) => curve);
}

/** Stops the shared kernel once the work on it has ended. Later work starts another. */
export async function stopKernel(): Promise<void> {
  if (!shared) return;
  const { kernel, users } = shared;
  shared = undefined;
  await Promise.allSettled(users);
  // One that failed to start has no threads, and its users have the error.
  await kernel.then(
    ({ stop }) => stop(),
    () => {},
  );
}

/** Stops both engines' threads, once the work on them has ended. Those of `stock` would keep Node alive. */
export async function stopThreads(): Promise<void> {
  await inTurn(async () => {
    // snarkjs's browser build, which the SDK bundles, starts no threads in Node, and would throw on ending them.
    if (stockCurve && !stockCurve.tm.singleThread) await withGlobalCurve(null, () => stockCurve?.terminate());
    stockCurve = undefined;
    preferred = "fast";
  });
  await stopKernel();
}

/**
 * A curve for snarkjs's Plonk and Fflonk provers, whose MSMs and FFTs run on the kernel. These four methods are
 * undocumented, so snarkjs's version is pinned, and a test checks that it still calls them.
 */
function curveOn(kernel: Kernel, curve: Curve): Curve {
  const withMsm = <C>(group: Group<C>, name: "G1" | "G2"): Group<C> =>
    override(group, {
      multiExpAffine: async (points, scalars) =>
        group.toJacobian(await kernel.msm(name, flatten(points), flatten(scalars))),
    });
  return override(curve, {
    G1: withMsm(curve.G1, "G1"),
    G2: withMsm(curve.G2, "G2"),
    Fr: override(curve.Fr, {
      fft: (values) => kernel.fft(flatten(values)),
      ifft: (values) => kernel.ifft(flatten(values)),
    }),
  });
}

/** A curve whose MSMs take one point at a time. snarkjs's own go through every bit, however few the points. */
function smallCurve(curve: Curve): Curve {
  const withMsm = <C>(group: Group<C>, pointBytes = 2 * group.F.n8): Group<C> =>
    override(group, {
      multiExpAffine: async (points, scalars) =>
        decodeElements(flatten(scalars)).reduce((sum, scalar, at) => {
          const point = points.slice(at * pointBytes, (at + 1) * pointBytes);
          return group.isZero(point) ? sum : group.add(sum, group.timesScalar(point, scalar));
        }, group.zero),
    });
  return override(curve, { G1: withMsm(curve.G1), G2: withMsm(curve.G2) });
}

function override<T extends object>(base: T, changes: Partial<T>): T {
  return Object.assign(Object.create(base), changes);
}

/** Joins the pages in which snarkjs passes a large buffer. */
function flatten(bytes: Bytes): Uint8Array {
  return bytes instanceof Uint8Array ? bytes : bytes.slice(0, bytes.byteLength);
}
