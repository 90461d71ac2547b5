declare module "snarkjs" {
  /** A file in memory. snarkjs sets `data` when it writes one. */
  export type MemoryFile = { type: "mem"; data?: Uint8Array };
  type Source = Uint8Array | MemoryFile;

  /** snarkjs keeps large buffers in pages. */
  export type Bytes = Uint8Array | { byteLength: number; slice(start: number, end: number): Uint8Array };

  /** Points are little-endian coordinates in Montgomery form: two if affine, three if Jacobian. */
  export type Group<Coordinate = bigint | [bigint, bigint]> = {
    F: { n8: number };
    zero: Uint8Array;
    one: Uint8Array;
    add(a: Uint8Array, b: Uint8Array): Uint8Array;
    neg(a: Uint8Array): Uint8Array;
    double(a: Uint8Array): Uint8Array;
    timesScalar(a: Uint8Array, scalar: bigint): Uint8Array;
    isZero(a: Uint8Array): boolean;
    /** Whether the point is on the curve, which in G2 is less than being in the group. */
    isValid(a: Uint8Array): boolean;
    toAffine(a: Uint8Array): Uint8Array;
    toJacobian(a: Uint8Array): Uint8Array;
    fromObject(coordinates: readonly (bigint | bigint[])[]): Uint8Array;
    toObject(a: Uint8Array): [Coordinate, Coordinate, Coordinate];
    /** The scalars are plain, and the result is Jacobian. */
    multiExpAffine(bases: Bytes, scalars: Bytes): Promise<Uint8Array>;
    batchToAffine(jacobianPoints: Uint8Array): Promise<Uint8Array>;
    /** Undocumented: the wasm behind these methods, the prefix of the group's functions, and room for two points. */
    tm: { u8: Uint8Array; instance: { exports: Record<string, unknown> } };
    prefix: string;
    pOp1: number;
    pOp2: number;
  };

  export type Curve = {
    /** The prime of the coordinates. */
    q: bigint;
    G1: Group<bigint>;
    G2: Group<[bigint, bigint]>;
    Fr: {
      one: Uint8Array;
      /** `w[n]` is a root of unity of order 2^n. */
      w: Uint8Array[];
      e(value: number): Uint8Array;
      add(a: Uint8Array, b: Uint8Array): Uint8Array;
      sub(a: Uint8Array, b: Uint8Array): Uint8Array;
      mul(a: Uint8Array, b: Uint8Array): Uint8Array;
      inv(element: Uint8Array): Uint8Array;
      /** Multiplies element i by `first` times `ratio` to the power i. */
      batchApplyKey(elements: Uint8Array, first: Uint8Array, ratio: Uint8Array): Promise<Uint8Array>;
      batchFromMontgomery(elements: Uint8Array): Promise<Uint8Array>;
      fft(elements: Bytes): Promise<Uint8Array>;
      ifft(elements: Bytes): Promise<Uint8Array>;
    };
    /** Whether the product of the pairings is one. The points alternate between G1 and G2. */
    pairingEq(...points: Uint8Array[]): Promise<boolean>;
    /** The manager of the curve's threads. */
    tm: { singleThread?: boolean };
    terminate(): Promise<void>;
  };

  type G1Json<T> = readonly [T, T, T];
  type G2Json<T> = readonly [[T, T], [T, T], [T, T]];
  export type ProofJson<T> = { pi_a: G1Json<T>; pi_b: G2Json<T>; pi_c: G1Json<T> };
  export type Groth16Proof = { proof: ProofJson<string>; publicSignals: string[] };

  export const curves: {
    getCurveFromName(name: "bn128", options: { singleThread: boolean }): Promise<Curve>;
  };

  export type Logger = Record<"debug" | "info" | "warn" | "error", (message: string) => void>;
  export type AnyProof = { proof: object; publicSignals: string[] };

  type UniversalSystem = {
    /** Plonk resolves to -1 if the powers of tau do not fit the circuit, and Fflonk rejects. */
    setup(r1cs: Source, ptau: Source, zkey: MemoryFile, logger?: Logger): Promise<unknown>;
    prove(zkey: Source, witness: Source): Promise<AnyProof>;
    verify(key: object, publicSignals: string[], proof: object, logger: Logger): Promise<boolean>;
    exportSolidityCallData(first: object, second: object): Promise<string>;
  };

  export const plonk: UniversalSystem;
  export const fflonk: UniversalSystem;

  export const wtns: {
    calculate(
      signals: object,
      wasm: Source,
      witness: MemoryFile,
      options: { memorySize: number },
    ): Promise<void>;
  };

  export const groth16: {
    prove(zkey: Source, witness: Source): Promise<Groth16Proof>;
    verify(key: object, publicSignals: readonly (bigint | string)[], proof: object): Promise<boolean>;
    exportSolidityCallData(proof: object, publicSignals: string[]): Promise<string>;
  };

  export const zKey: {
    /** Resolves to the circuit's hash, or to -1 if the powers of tau do not fit the circuit. */
    newZKey(r1cs: Source, ptau: Source, zkey: MemoryFile): Promise<Uint8Array | -1>;
    /** Resolves to the contribution's hash. */
    contribute(zkey: Source, next: MemoryFile, name: string, entropy: string): Promise<Uint8Array>;
    verifyFromR1cs(r1cs: Source, ptau: Source, zkey: Source, logger: Logger): Promise<boolean>;
    exportVerificationKey(zkey: Source): Promise<object>;
    exportSolidityVerifier(zkey: Source, templates: Record<string, string>): Promise<string>;
  };
}
