/** A tree's shape and constraint counts, at `--O2`. A test holds them against the compiler. */
type PathSubject = {
  title: string;
  arity: number;
  /** Of a tree with 2^30 leaves. */
  levels: number;
  hashConstraints: number;
  /** A hash, and placing a node among its siblings. */
  levelConstraints: number;
  /** What a circuit has besides its levels. */
  fixedConstraints: number;
  /** Roughly, the entries that a level adds to the three R1CS matrices. */
  levelTerms: number;
};

type Counts = [hash: number, level: number, fixed: number, terms: number];

const INDEX_BITS = 30;

export const PATH_SUBJECTS = {
  "poseidon-2to1": subject("Poseidon 2:1", 2, [240, 242, 0, 3050]),
  "poseidon-4to1": subject("Poseidon 4:1", 4, [297, 302, 0, 7600]),
  "poseidon-8to1": subject("Poseidon 8:1", 8, [402, 412, 0, 10_700]),
  "poseidon2-2to1": subject("Poseidon2 2:1", 2, [240, 242, 0, 3050]),
  "rescue-prime": subject("Rescue-Prime", 2, [249, 251, 0, 1260]),
  "mimc-2to1": subject("MiMC", 2, [1320, 1322, 0, 5730]),
  pedersen: subject("Pedersen", 2, [1407, 1409, 0, 9600]),
  sha256: subject("SHA-256", 2, [29_976, 30_489, 256, 193_000]),
  blake2s: subject("Blake2s", 2, [20_960, 21_473, 256, 173_000]),
};

export type PathName = keyof typeof PATH_SUBJECTS;

export const PATHS = Object.keys(PATH_SUBJECTS) as PathName[];

export const PATH_SYSTEMS = ["groth16", "plonk", "bulletproofs"] as const;

export type PathSystem = (typeof PATH_SYSTEMS)[number];

/** The trees that every system proves, with a level's gates under Plonk at `--O1`. Groth16 alone proves the others. */
export const PLONK_LEVEL_GATES: Partial<Record<PathName, number>> = {
  "poseidon-2to1": 602,
  "poseidon-4to1": 1040,
  "poseidon-8to1": 2094,
};

export function isProvable(name: PathName, system: PathSystem): boolean {
  return system === "groth16" || name in PLONK_LEVEL_GATES;
}

function subject(title: string, arity: number, counts: Counts): PathSubject {
  const [hashConstraints, levelConstraints, fixedConstraints, levelTerms] = counts;
  const levels = INDEX_BITS / Math.log2(arity);
  return { title, arity, levels, hashConstraints, levelConstraints, fixedConstraints, levelTerms };
}
