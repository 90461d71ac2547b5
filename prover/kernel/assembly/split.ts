// The split of a scalar k into halves with k = low + λ high, by Gallant, Lambert and Vanstone (CRYPTO 2001). Multiplying a
// point by λ only multiplies its x by a cube root of unity, so an MSM gets twice the points and half the windows.
//
// With u the curve's parameter, the vectors (SHORT, -LONG) and (SUM, SHORT) both stand for zero. Taking whole multiples of
// them from (k, 0) leaves less than one of each, so each half is below 2^127 in size, and is worked out modulo 2^128.
import { ELEMENT_BYTES } from "./field";

export const HALF_BYTES = 16;

// Numbers are 32-bit words, the lowest first.
/** 2u + 1. */
const SHORT = memory.data<u32>([0x94d213e3, 0x89d32568, 0, 0]);
/** 6u² + 2u. */
const LONG = memory.data<u32>([0x7d4f1128, 0x8211bbeb, 0xeeb859fc, 0x6f4d8248]);
const SUM = memory.data<u32>([0x1221250b, 0x0be4e154, 0xeeb859fd, 0x6f4d8248]);

/** `SHORT` and `LONG` over the groups' order, with nine words after the point. */
const SHORT_SHARE = memory.data<u32>([0x6eb9c714, 0xc7e0b3d7, 0xd91d232e, 0x2]);
const LONG_SHARE = memory.data<u32>([0xa5e38cfb, 0x391eb18d, 0x7a7bd9d4, 0xa773d2cf, 0x4ccef014, 0x2]);
const POINT = 9;
const WORDS = POINT + 4;

/** Writes each scalar's two halves, as signed numbers. A scalar below 2^126 is its own low half. */
export function splitScalars(out: usize, scalars: usize, count: i32): void {
  const first = memory.data(4 * WORDS);
  const second = memory.data(4 * WORDS);
  for (let at = 0; at < count; at++) {
    const scalar = scalars + usize(at) * ELEMENT_BYTES;
    memory.fill(first, 0, 4 * WORDS);
    memory.fill(second, 0, 4 * WORDS);
    addProduct(first, WORDS, scalar, 8, SHORT_SHARE, 4, 1);
    addProduct(second, WORDS, scalar, 8, LONG_SHARE, 6, 1);

    const low = out + usize(at) * ELEMENT_BYTES;
    const high = low + HALF_BYTES;
    v128.store(low, v128.load(scalar));
    v128.store(high, i32x4.splat(0));
    addProduct(low, 4, first + 4 * POINT, 4, SHORT, 2, -1);
    addProduct(low, 4, second + 4 * POINT, 4, SUM, 4, -1);
    addProduct(high, 4, first + 4 * POINT, 4, LONG, 4, 1);
    addProduct(high, 4, second + 4 * POINT, 4, SHORT, 2, -1);
  }
}

/** Adds `sign` a b to the lowest `words` of `sum`, a column at a time. A product's two words are added up apart. */
function addProduct(sum: usize, words: i32, a: usize, aWords: i32, b: usize, bWords: i32, sign: i64): void {
  let carry: i64 = 0;
  for (let column = 0; column < words; column++) {
    let lower: i64 = 0;
    let upper: i64 = 0;
    for (let i = max(0, column - bWords + 1); i <= min(column, aWords - 1); i++) {
      const product = u64(load<u32>(a + 4 * i)) * load<u32>(b + 4 * (column - i));
      lower += u32(product);
      upper += product >> 32;
    }
    const total = i64(load<u32>(sum + 4 * column)) + sign * lower + carry;
    store<u32>(sum + 4 * column, u32(total));
    carry = (total >> 32) + sign * upper;
  }
}
