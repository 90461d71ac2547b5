// The three files of a user's own circuit, told apart by what they hold.

/** As much of a browser's `File` as is needed, so that Node can give one too. */
export type GivenFile = {
  name: string;
  size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
};

export const ROLES = ["wasm", "zkey", "input"] as const;
export type Role = (typeof ROLES)[number];
export type OwnFiles = Record<Role, GivenFile>;

export const ROLE_TITLES: Record<Role, string> = {
  wasm: "witness program (.wasm)",
  zkey: "proving key (.zkey)",
  input: "input (.json)",
};

/** A file that cannot be benchmarked. `reason` continues a sentence that opens with the file's name. */
export class DeclinedFileError extends Error {
  override name = "DeclinedFileError";
  constructor(file: GivenFile, reason: string, options?: ErrorOptions) {
    // Control characters in a name would act on a terminal.
    super(`${file.name.replace(/\p{Cc}/gu, "\uFFFD")} ${reason}`, options);
  }
}

const OPENING_BYTES = 1024;

/** The files that lie beside the right ones in a circom project, by their first four bytes. */
const NEIGHBOURS = new Map([
  ["r1cs", "a constraint system (.r1cs). Give the .zkey that was set up from it."],
  ["ptau", "a powers-of-tau file (.ptau). Give the .zkey that was set up with it."],
  ["wtns", "a witness (.wtns). Give the input that it was computed from."],
]);

export async function readBytes(
  file: GivenFile,
  start = 0,
  end = file.size,
): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(await file.slice(start, Math.min(end, file.size)).arrayBuffer());
  } catch (cause) {
    throw new DeclinedFileError(file, "cannot be read. If it has changed or moved, give it again.", {
      cause,
    });
  }
}

/** Which of the three a file is, by its first bytes and whatever its name. Throws if it is none of them. */
export async function roleOf(file: GivenFile): Promise<Role> {
  if (file.size === 0) throw new DeclinedFileError(file, "is empty.");
  const opening = String.fromCharCode(...(await readBytes(file, 0, OPENING_BYTES)));
  const magic = opening.slice(0, 4);
  if (magic === "\0asm") return "wasm";
  if (magic === "zkey") return "zkey";
  if (NEIGHBOURS.has(magic)) throw new DeclinedFileError(file, `is ${NEIGHBOURS.get(magic)}`);
  // This passes over white space, a byte order mark, and the zeros of UTF-16.
  const first = /[!-~]/.exec(opening)?.[0];
  if (first === "{") return "input";
  throw new DeclinedFileError(
    file,
    first === "<"
      ? "is a web page, and no part of a circuit. Download the file itself."
      : "is not a witness program (.wasm), a proving key (.zkey) or an input (a JSON object of signals).",
  );
}

/** Gives each file its role. `problems` tell of those that have none, or one that is taken. */
export async function sortFiles(
  files: GivenFile[],
): Promise<{ sorted: Partial<OwnFiles>; problems: string[] }> {
  const sorted: Partial<OwnFiles> = {};
  const problems: string[] = [];
  for (const file of files) {
    try {
      const role = await roleOf(file);
      if (sorted[role]) throw new DeclinedFileError(file, `is a second ${ROLE_TITLES[role]}. Give only one.`);
      sorted[role] = file;
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  return { sorted, problems };
}

export function isComplete(files: Partial<OwnFiles>): files is OwnFiles {
  return ROLES.every((role) => files[role]);
}
