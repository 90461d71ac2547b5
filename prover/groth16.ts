// Proving and verifying with Groth16: all that a wallet or a sequencer calls.
import { type Curve, groth16, type ProofJson, zKey } from "snarkjs";
import type { Circuit } from "../protocol/circuits.ts";
import { FIELD_PRIME, invert, randomElement } from "../protocol/field.ts";
import {
  checkContributed,
  type Proof,
  type Statement,
  type VerificationKeyJson,
  verificationKeySchema,
} from "../protocol/proof.ts";
import { loadBn254 } from "./bn254.ts";
import {
  defaultEngine,
  distrustKernel,
  type Engine,
  loadStockCurve,
  stopKernel,
  withKernel,
  withSnarkjsCurve,
} from "./engines.ts";
import { proveOnKernel } from "./kernel-prover.ts";
import { calculateWitness, OutOfMemoryError } from "./witness.ts";

export type Stage = "witness" | "prove" | "verify";

/** `engine` is the one that made the proof. */
export type Proved = { proof: Proof; engine: Engine };

/** A proof's points, as the curve's arithmetic takes them. */
type Points = Record<"a" | "b" | "c", Uint8Array>;

export class InvalidProofError extends Error {
  override name = "InvalidProofError";
  constructor() {
    super(
      "The new proof does not verify, so it was discarded. The circuit's key files may have been altered, or may not belong together.",
    );
  }
}

/** Starts what the first proof would otherwise wait for. Whatever fails here, that proof deals with. */
export async function warmUp(): Promise<void> {
  await (defaultEngine() === "fast" ? withKernel(loadBn254) : loadStockCurve()).catch(() => {});
}

/**
 * Proves a statement. Only the verification key is trusted: the proof is re-randomised, and then verified against
 * the statement's public signals, whatever the witness program computed. Proofs on the kernel run side by side. If
 * the kernel cannot start or its proof fails, the stock prover takes over. `onStage` is called as each stage begins.
 */
export async function prove(
  { wasm, zkey, verificationKey }: Circuit,
  { signals, publicSignals }: Statement,
  onStage?: (stage: Stage) => void,
  engine: Engine = defaultEngine(),
): Promise<Proved> {
  onStage?.("witness");
  // A first proof's threads start while it works out the witness.
  if (engine === "fast") withKernel(() => {}).catch(() => {});
  const witness = await calculateWitness(wasm, signals);

  async function finish(curve: Curve, made: ProofJson<string>): Promise<Proof> {
    onStage?.("verify");
    const proof = rerandomise(curve, made, verificationKey);
    if (!(await verifyOn(curve, verificationKey, publicSignals, proof))) throw new InvalidProofError();
    return proof;
  }

  async function proveFast(): Promise<Proved> {
    onStage?.("prove");
    const made = await withKernel((kernel) => proveOnKernel(kernel, zkey, witness));
    return { proof: await finish(await loadBn254(), made.proof), engine: "fast" };
  }

  async function proveStock(): Promise<Proved> {
    onStage?.("prove");
    const proof = await withSnarkjsCurve("stock", async (curve) =>
      finish(curve, (await groth16.prove(zkey, witness)).proof),
    ).catch((cause: unknown) => {
      throw cause instanceof RangeError ? new OutOfMemoryError({ cause }) : cause;
    });
    return { proof, engine: "stock" };
  }

  if (engine === "stock") return proveStock();
  return proveFast().catch(async () => {
    await stopKernel();
    const proved = await proveStock();
    distrustKernel();
    return proved;
  });
}

/** Whether the contracts would accept a proof. It never runs on the kernel, whose proofs it is there to check. */
export async function verify(
  key: VerificationKeyJson,
  publicSignals: readonly bigint[],
  proof: Proof,
): Promise<boolean> {
  return verifyOn(await loadBn254(), key, publicSignals, proof);
}

/** The verification key inside a proving key. Throws if anyone could forge proofs for it. */
export async function exportVerificationKey(zkey: Uint8Array): Promise<VerificationKeyJson> {
  const key = verificationKeySchema.parse(
    await withSnarkjsCurve("plain", () => zKey.exportVerificationKey(zkey)),
  );
  checkContributed(key);
  return key;
}

/** Groth16's equation: e(A, B) = e(alpha, beta) · e(the public signals' point, gamma) · e(C, delta). */
async function verifyOn(
  curve: Curve,
  key: VerificationKeyJson,
  publicSignals: readonly bigint[],
  { a, b, c }: Proof,
): Promise<boolean> {
  const { G1, G2, q } = curve;
  if (publicSignals.length + 1 !== key.IC.length) return false;
  // The arithmetic would reduce a number that the EVM rejects.
  if (!allBelow(FIELD_PRIME, publicSignals) || !allBelow(q, [...a, ...b.flat(), ...c])) return false;
  const points = {
    a: G1.fromObject(a),
    b: G2.fromObject(b.map(([imaginary, real]) => [real, imaginary])),
    c: G1.fromObject(c),
  };
  if (!areInGroups(curve, points)) return false;

  const weights = [1n, ...publicSignals];
  const inputs = key.IC.map((point, at) => G1.timesScalar(inG1(curve, point), weights[at] as bigint));
  const pairs = [
    [G1.neg(points.a), points.b],
    [inG1(curve, key.vk_alpha_1), inG2(curve, key.vk_beta_2)],
    [inputs.reduce((sum, point) => G1.add(sum, point)), inG2(curve, key.vk_gamma_2)],
    [points.c, inG2(curve, key.vk_delta_2)],
  ];
  return curve.pairingEq(...pairs.flat());
}

/**
 * Turns a valid proof into a uniformly random one of the same statement (ePrint 2020/811), so that an altered
 * proving key cannot carry the witness out in it: A' = A/r, B' = r·B + r·s·delta, C' = C + s·A.
 */
function rerandomise(curve: Curve, proof: ProofJson<string>, key: VerificationKeyJson): Proof {
  const { G1, G2 } = curve;
  const [a, b, c] = [inG1(curve, proof.pi_a), inG2(curve, proof.pi_b), inG1(curve, proof.pi_c)];
  // The randomness would not hide a part of B that lies outside its group.
  if (!areInGroups(curve, { a, b, c })) throw new InvalidProofError();

  const [r, s, delta] = [randomElement(), randomElement(), inG2(curve, key.vk_delta_2)];
  return toProof(curve, {
    a: G1.timesScalar(a, invert(r)),
    b: G2.timesScalar(G2.add(b, G2.timesScalar(delta, s)), r),
    c: G1.add(c, G1.timesScalar(a, s)),
  });
}

export function toProof({ G1, G2 }: Curve, { a, b, c }: Points): Proof {
  const [ax, ay] = G1.toObject(G1.toAffine(a));
  const [bx, by] = G2.toObject(G2.toAffine(b));
  const [cx, cy] = G1.toObject(G1.toAffine(c));
  return {
    a: [ax, ay],
    b: [
      [bx[1], bx[0]],
      [by[1], by[0]],
    ],
    c: [cx, cy],
  };
}

/** Whether each point is in its group. G2's curve has points outside the group, and G1's has none. */
function areInGroups({ G1, G2 }: Curve, { a, b, c }: Points): boolean {
  return G1.isValid(a) && G1.isValid(c) && G2.isValid(b) && G2.isZero(G2.timesScalar(b, FIELD_PRIME));
}

function allBelow(prime: bigint, values: readonly bigint[]): boolean {
  return values.every((value) => value >= 0n && value < prime);
}

function inG1({ G1 }: Curve, point: readonly string[]): Uint8Array {
  return G1.fromObject(point.map(BigInt));
}

function inG2({ G2 }: Curve, point: readonly string[][]): Uint8Array {
  return G2.fromObject(point.map((pair) => pair.map(BigInt)));
}
