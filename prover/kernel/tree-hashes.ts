// The hashes that following a pool takes, in wasm: Poseidon2 in the kernel, and Keccak in hash-wasm. They are apart from
// the notes' hash, whose curve a site's first page does not need.
import { createKeccak } from "hash-wasm";
import type { TreeHashes } from "../../protocol/hashes/hashes.ts";
import { poseidon2Constants } from "../../protocol/hashes/poseidon2.ts";
import { ELEMENT_BYTES, encodeElements, readElement, writeElement } from "../binary-file.ts";
import { loadKernel } from "./load.ts";
import { threadedSlotRoots } from "./slot-roots.ts";

export type Exports = {
  memory: WebAssembly.Memory;
  allocate(size: number): number;
  setPoseidon2Constants(constants: number): void;
  poseidon2(pair: number): void;
  setUpPedersen(input: number, length: number): void;
  pedersen(messages: number, length: number, count: number): void;
};

export async function loadTreeHashes(): Promise<TreeHashes> {
  const [kernel, keccak] = await Promise.all([instantiateKernel(), createKeccak(256)]);
  const { opening, partial, closing } = poseidon2Constants();
  const constants = [...opening.flat(), ...partial, ...closing.flat()];
  const node = setUpPoseidon2(kernel, constants);
  return {
    node,
    slotRoots: threadedSlotRoots(node, encodeElements(constants)),
    keccak: (bytes) => keccak.init().update(bytes).digest("binary"),
  };
}

/** Each hash takes an instance of its own, since growing the memory would detach another's view of it. */
export async function instantiateKernel(): Promise<Exports> {
  return (await WebAssembly.instantiate((await loadKernel()).module)).exports as Exports;
}

function setUpPoseidon2(kernel: Exports, constants: readonly bigint[]): TreeHashes["node"] {
  const pointer = copyIn(kernel, constants);
  kernel.setPoseidon2Constants(pointer);

  const pair = new DataView(kernel.memory.buffer, pointer);
  return (left, right) => {
    writeElement(pair, 0, left);
    writeElement(pair, ELEMENT_BYTES, right);
    kernel.poseidon2(pointer);
    return readElement(pair, 0);
  };
}

export function copyIn({ allocate, memory }: Exports, elements: readonly bigint[]): number {
  const bytes = encodeElements(elements);
  const pointer = allocate(bytes.length);
  new Uint8Array(memory.buffer).set(bytes, pointer);
  return pointer;
}
