import { type Curve, curves } from "snarkjs";

export type { Curve, Group } from "snarkjs";

let building: Promise<Curve> | undefined;

/**
 * The curve BN254, in snarkjs's own arithmetic on the calling thread. It starts no threads and is in no global, so
 * any number of callers may use it at once.
 */
export function loadBn254(): Promise<Curve> {
  building ??= curves.getCurveFromName("bn128", { singleThread: true }).catch((error: unknown) => {
    building = undefined;
    throw error;
  });
  return building;
}
