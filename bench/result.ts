import type { Cell } from "./cell.ts";
import type { Plan } from "./plan.ts";

export const RESULT_FORMAT = 1;

/** A cell's sizes, properties and hashes: all that is known of it besides times. */
export type Facts = {
  constraints?: number;
  /** Under Plonk and Fflonk. */
  gates?: number;
  /** The FFT domain has `2^power` points. */
  power?: number;
  keyBytes?: number;
  proofBytes?: number;
  downloadBytes?: number;
  /** In `paths`, for the whole path even where one level is proved: its hashes alone, and all of it. */
  hashConstraints?: number;
  pathConstraints?: number;
  /** In `systems`. The bits are each library's own estimate, or the curve's. */
  securityBits?: number;
  trustedSetup?: boolean;
  zeroKnowledge?: boolean;
  postQuantum?: boolean;
  /** In `engines`: the EVM's execution gas. */
  gas?: number;
  /** SHA-256 of the R1CS file or, where there is none, of the code that ran. Unlike a key's hash, it survives a rebuild. */
  circuitSha256?: string;
  wasmSha256?: string;
  /** Absent when the run made its own key. */
  keySha256?: string;
};

export const STAGES = ["download", "setup", "witness", "prove", "verify"] as const;
export type Stage = (typeof STAGES)[number];
export type MemoryStage = Exclude<Stage, "download">;

/** A cell with its measurements. Times are in milliseconds, and the lists hold the warm runs in order. */
export type Row = Cell &
  Facts & {
    /** There was a proof, and every one verified and had the right public signals. */
    verified: boolean;
    downloadMs?: number;
    setupMs?: number;
    /** The first run's counterpart of `proveMs`. */
    coldMs?: number;
    witnessMs: number[];
    /** Except in `hashes`, this includes the witness. In `engines`, it is the time of one operation. */
    proveMs: number[];
    verifyMs: number[];
    /** CLI only: the peak resident size of a fresh process that does one stage. */
    peakBytes?: Partial<Record<MemoryStage, number>>;
    /** With `--browser`, `peakBytes.prove` is the renderer's over 20 proofs, and this was its peak halfway. */
    halfwayPeakBytes?: number;
    /** CLI only: the gas of the Solidity verifier that snarkjs exports. */
    verifierGas?: { deploy: number; call: number };
    /** Why the cell was declined or stopped. Its samples until then are kept. */
    failure?: string;
    /** The stage that it failed in, if it was in one. */
    failedStage?: Stage;
  };

export const DEVICE_CLASSES = ["phone", "tablet", "computer"] as const;
export const BROWSERS = ["chromium", "firefox", "safari", "other", "node"] as const;

/** The device that measured. It is described coarsely, since it may be published. */
export type Device = {
  class: (typeof DEVICE_CLASSES)[number];
  browser: (typeof BROWSERS)[number];
  /** How many threads the prover ran on. */
  threads: number;
};

/** One run's measurements. `exportResult` adds what follows from them. */
export type Result = Omit<Plan, "cells" | "files"> & {
  format: typeof RESULT_FORMAT;
  /** The day alone, as YYYY-MM-DD. */
  day: string;
  device: Device;
  compiler: string;
  /** Reasons to doubt the times: the tab was hidden, or the device's speed changed during the run. */
  flags: { hidden: boolean; drifted: boolean };
  rows: Row[];
};
