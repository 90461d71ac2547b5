import { concatBytes } from "@noble/hashes/utils.js";

/** The files `NAME.wasm` beside this one, which `bench/crates/build.sh` makes. */
export const MODULES = ["stark", "bulletproofs", "interpreter", "mimc", "mimc-host", "verifier"] as const;

export type ModuleName = (typeof MODULES)[number];
export type ReadModule = (name: ModuleName) => Promise<Uint8Array>;

/** Sends the concatenated request to an export and returns its reply, as `bench/crates/abi` lays down. */
export type Call = (entry: Entry, ...request: Uint8Array[]) => Uint8Array;

type Entry = "host" | "load" | "run" | "prove" | "verify" | "load_path" | "prove_path" | "verify_path";
type Exports = Record<Entry, () => number> & { memory: WebAssembly.Memory; buffer(length: number): number };

/** `restart` gives a new instance with nothing loaded. It is synchronous, for a caller that met a trap. */
export async function instantiate(wasm: Uint8Array): Promise<{ call: Call; restart(): void }> {
  const imports = {
    crypto: {
      fill(address: number, length: number): void {
        crypto.getRandomValues(view(address, length));
      },
    },
  };
  const { module, instance } = await WebAssembly.instantiate(new Uint8Array(wasm), imports);
  let exports = instance.exports as Exports;

  // Wasm's integers arrive signed. No view is kept, since growing the memory would detach it.
  function view(address: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(exports.memory.buffer, address >>> 0, length);
  }

  return {
    call(entry, ...parts) {
      const request = concatBytes(...parts);
      view(exports.buffer(request.length), request.length).set(request);
      const length = exports[entry]();
      return view(exports.buffer(length), length).slice();
    },
    restart() {
      exports = new WebAssembly.Instance(module, imports).exports as Exports;
    },
  };
}

export function isYes(reply: Uint8Array): boolean {
  return reply[0] === 1;
}

/** Wasm would silently wrap or round any other number. */
export function checkInteger(name: string, value: number, min: number, max: number): void {
  if (!Number.isInteger(value) || value < min || value > max)
    throw new RangeError(`${name} must be a whole number from ${min} to ${max}, not ${value}.`);
}
