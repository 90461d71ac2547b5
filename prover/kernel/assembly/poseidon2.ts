// The tree's node hash, as protocol/hashes/poseidon2.ts defines it. Values come and go in plain form.
import { PackedArray } from "./arrays";
import { ELEMENT_BYTES, Fr, MAX_SIZE, sizeOf } from "./field";
import { FrPair } from "./pair";

const CONSTANT_COUNT = 80;
const CONSTANTS = memory.data(CONSTANT_COUNT * offsetof<Fr>());
const SLOT_LEAVES = 32;

export function setPoseidon2Constants(bytes: usize): void {
  for (let at = 0; at < CONSTANT_COUNT; at++)
    changetype<Fr>(CONSTANTS + at * offsetof<Fr>()).readPlain(bytes + at * ELEMENT_BYTES);
}

/** Replaces the first of two elements by their hash. */
export function poseidon2(pair: usize): void {
  const left = changetype<Fr>(memory.data(offsetof<Fr>()));
  const right = changetype<Fr>(memory.data(offsetof<Fr>()));
  left.readPlain(pair);
  right.readPlain(pair + ELEMENT_BYTES);
  hash<Fr>(left, right, CONSTANTS);
  left.writePlain(pair);
}

/** The roots of `count` slots, whose leaves lie end to end. It hashes two slots at once, and an odd one with itself. */
export function slotRoots(out: usize, constantBytes: usize, leaves: usize, count: i32): void {
  const constants = PackedArray.allocate<FrPair>(CONSTANT_COUNT, sizeOf<FrPair>());
  for (let at = 0; at < CONSTANT_COUNT; at++)
    readPair(constants.at(at), constantBytes + at * ELEMENT_BYTES, 0);

  const nodes = PackedArray.allocate<FrPair>(SLOT_LEAVES, sizeOf<FrPair>());
  for (let slot = 0; slot < count; slot += 2) {
    const toOther = slot + 1 < count ? ELEMENT_BYTES : 0;
    for (let at = 0; at < SLOT_LEAVES; at++)
      readPair(nodes.at(at), leaves + (slot * SLOT_LEAVES + at) * ELEMENT_BYTES, toOther * SLOT_LEAVES);
    for (let width = 1; width < SLOT_LEAVES; width *= 2)
      for (let at = 0; at < SLOT_LEAVES; at += 2 * width)
        hash<FrPair>(nodes.at(at), nodes.at(at + width), constants.start);
    writePair(nodes.at(0), out + slot * ELEMENT_BYTES, toOther);
  }
}

const FIRST = changetype<Fr>(memory.data(offsetof<Fr>()));
const SECOND = changetype<Fr>(memory.data(offsetof<Fr>()));

function readPair(pair: FrPair, bytes: usize, toSecond: i32): void {
  FIRST.readPlain(bytes);
  SECOND.readPlain(bytes + toSecond);
  pair.join(FIRST, SECOND);
}

function writePair(pair: FrPair, bytes: usize, toSecond: i32): void {
  pair.split(FIRST, SECOND);
  FIRST.writePlain(bytes);
  SECOND.writePlain(bytes + toSecond);
}

/** Replaces `a` by the hash of `a` and `b`, and spoils `b`. `F` is an element or a pair, as each of the constants is. */
function hash<F>(a: F, b: F, constants: usize): void {
  const c = changetype<F>(memory.data(MAX_SIZE));
  c.copy(changetype<F>(memory.data(MAX_SIZE)));
  mix<F>(a, b, c, true);

  for (let round = 0, used = 0; round < 64; round++) {
    const isFull = round < 4 || round >= 60;
    sbox<F>(a, constants, used++);
    if (isFull) {
      sbox<F>(b, constants, used++);
      sbox<F>(c, constants, used++);
    }
    mix<F>(a, b, c, isFull);
  }
}

function sbox<F>(element: F, constants: usize, at: i32): void {
  const fourth = changetype<F>(memory.data(MAX_SIZE));
  element.add(element, changetype<F>(constants + at * sizeOf<F>()));
  fourth.square(element);
  fourth.square(fourth);
  element.mul(element, fourth);
}

function mix<F>(a: F, b: F, c: F, isExternal: bool): void {
  const sum = changetype<F>(memory.data(MAX_SIZE));
  sum.add(a, b);
  sum.add(sum, c);
  if (!isExternal) c.add(c, c);
  a.add(a, sum);
  b.add(b, sum);
  c.add(c, sum);
}
