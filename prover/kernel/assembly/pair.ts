// Two elements of a field side by side, for SIMD to work on both at once. Limbs, bounds and methods are those of
// field.ts. A product of two limbs takes 64 bits, so a vector has room for two and no more.
import { Fq, Fr, LIMB_BITS, LIMBS, MASK, TOP } from "./field";

const PAIR_BYTES = 8 * LIMBS;

// V8 builds a vector constant anew at each use, which takes longer than to load it.
const ZERO = memory.data(PAIR_BYTES);
const MASKS = memory.data<i32>([MASK, MASK, MASK, MASK]);
const FQ_PRIME = memory.data(PAIR_BYTES + 16);
const FR_PRIME = memory.data(PAIR_BYTES + 16);
storePrime<Fq>();
storePrime<Fr>();

function storePrime<F>(): void {
  const prime = changetype<Pair<F>>(0).prime;
  for (let i = 0; i < LIMBS; i++) prime.put(i, i32x4.splat(i32(changetype<F>(0).prime(i))));
  v128.store(changetype<usize>(prime), i32x4.splat(i32(changetype<F>(0).negatedInverse())), PAIR_BYTES);
}

/** Two elements, whose limbs alternate in memory. In a vector they are the lowest two 32-bit lanes. */
@unmanaged
export class Pair<F> {
  @inline
  get size(): i32 {
    return PAIR_BYTES;
  }

  /** The field's prime, which its negated inverse follows in memory. The optimiser folds the choice. */
  @inline
  get prime(): Pair<F> {
    return changetype<Pair<F>>(
      changetype<F>(0).prime(0) === changetype<Fq>(0).prime(0) ? FQ_PRIME : FR_PRIME,
    );
  }

  join(first: F, second: F): void {
    for (let half = 0; half < 2; half++) {
      const to = changetype<usize>(this) + 32 * half;
      const a = v128.load(changetype<usize>(first) + 16 * half);
      const b = v128.load(changetype<usize>(second) + 16 * half);
      v128.store(to, v128.shuffle<u32>(a, b, 0, 4, 1, 5));
      v128.store(to + 16, v128.shuffle<u32>(a, b, 2, 6, 3, 7));
    }
    this.put(TOP, i32x4(first.top, second.top, 0, 0));
  }

  split(first: F, second: F): void {
    for (let half = 0; half < 2; half++) {
      const low = v128.load(changetype<usize>(this) + 32 * half);
      const high = v128.load(changetype<usize>(this) + 32 * half + 16);
      v128.store(changetype<usize>(first) + 16 * half, v128.shuffle<u32>(low, high, 0, 2, 4, 6));
      v128.store(changetype<usize>(second) + 16 * half, v128.shuffle<u32>(low, high, 1, 3, 5, 7));
    }
    first.top = i32x4.extract_lane(this.limb(TOP), 0);
    second.top = i32x4.extract_lane(this.limb(TOP), 1);
  }

  copy(a: Pair<F>): void {
    for (let i = 0; i < LIMBS; i++) this.put(i, a.limb(i));
  }

  add(a: Pair<F>, b: Pair<F>): void {
    const complement = changetype<Pair<F>>(memory.data(PAIR_BYTES));
    complement.sub(this.prime, b);
    this.sub(a, complement);
  }

  /** a - b, and p more if that is negative. The top limbs nearly always tell, and else a second pass does. */
  sub(a: Pair<F>, b: Pair<F>): void {
    const isLess = i32x4.lt_s(a.limb(TOP), b.limb(TOP));
    let carry = this.settle(0, difference<F>(0, a, b, isLess));
    carry = this.settle(1, i32x4.add(difference<F>(1, a, b, isLess), carry));
    carry = this.settle(2, i32x4.add(difference<F>(2, a, b, isLess), carry));
    carry = this.settle(3, i32x4.add(difference<F>(3, a, b, isLess), carry));
    carry = this.settle(4, i32x4.add(difference<F>(4, a, b, isLess), carry));
    carry = this.settle(5, i32x4.add(difference<F>(5, a, b, isLess), carry));
    carry = this.settle(6, i32x4.add(difference<F>(6, a, b, isLess), carry));
    carry = this.settle(7, i32x4.add(difference<F>(7, a, b, isLess), carry));
    const top = i32x4.add(difference<F>(TOP, a, b, isLess), carry);
    this.put(TOP, top);
    if (i32x4.bitmask(top) !== 0) this.sub(this, changetype<Pair<F>>(ZERO));
  }

  @inline
  neg(a: Pair<F>): void {
    this.sub(changetype<Pair<F>>(ZERO), a);
  }

  mul(a: Pair<F>, b: Pair<F>): void {
    this.montgomery(a, b, a, b, false);
  }

  @inline
  square(a: Pair<F>): void {
    this.mul(a, a);
  }

  /** An element is its own norm. */
  @inline
  writeNorm(norm: Pair<F>): void {
    if (norm !== this) norm.copy(this);
  }

  /** a/b, given the inverse of b's norm. */
  @inline
  divide(a: Pair<F>, _b: Pair<F>, inverseNorm: Pair<F>): void {
    this.mul(a, inverseNorm);
  }

  mulTwice(a: Pair<F>, b: Pair<F>, c: Pair<F>, d: Pair<F>): void {
    this.montgomery(a, b, c, d, true);
  }

  @inline
  limb(i: i32): v128 {
    return v128.load64_zero(changetype<usize>(this) + 8 * i);
  }

  @inline
  put(i: i32, limb: v128): void {
    v128.store64_lane(changetype<usize>(this) + 8 * i, limb, 0);
  }

  @inline
  private montgomery(a: Pair<F>, b: Pair<F>, c: Pair<F>, d: Pair<F>, twice: bool): void {
    let t0 = i64x2.splat(0);
    let t1 = t0;
    let t2 = t0;
    let t3 = t0;
    let t4 = t0;
    let t5 = t0;
    let t6 = t0;
    let t7 = t0;
    for (let row = 0; row < LIMBS; row++) {
      const x = a.limb(row);
      const y = twice ? c.limb(row) : x;
      const lowest = i64x2.add(t0, this.column(0, x, b, y, d, twice));
      const m = lowBits(i32x4.mul(lowest, v128.load(changetype<usize>(this.prime), PAIR_BYTES)));
      const carry = i64x2.shr_u(addProduct(lowest, m, this.prime.limb(0)), LIMB_BITS);
      t0 = i64x2.add(
        addProduct(i64x2.add(t1, this.column(1, x, b, y, d, twice)), m, this.prime.limb(1)),
        carry,
      );
      t1 = addProduct(i64x2.add(t2, this.column(2, x, b, y, d, twice)), m, this.prime.limb(2));
      t2 = addProduct(i64x2.add(t3, this.column(3, x, b, y, d, twice)), m, this.prime.limb(3));
      t3 = addProduct(i64x2.add(t4, this.column(4, x, b, y, d, twice)), m, this.prime.limb(4));
      t4 = addProduct(i64x2.add(t5, this.column(5, x, b, y, d, twice)), m, this.prime.limb(5));
      t5 = addProduct(i64x2.add(t6, this.column(6, x, b, y, d, twice)), m, this.prime.limb(6));
      t6 = addProduct(i64x2.add(t7, this.column(7, x, b, y, d, twice)), m, this.prime.limb(7));
      t7 = addProduct(this.column(8, x, b, y, d, twice), m, this.prime.limb(8));
    }
    let carry = this.settleWide(0, t0);
    carry = this.settleWide(1, i64x2.add(t1, carry));
    carry = this.settleWide(2, i64x2.add(t2, carry));
    carry = this.settleWide(3, i64x2.add(t3, carry));
    carry = this.settleWide(4, i64x2.add(t4, carry));
    carry = this.settleWide(5, i64x2.add(t5, carry));
    carry = this.settleWide(6, i64x2.add(t6, carry));
    const top = lowBits(this.settleWide(7, i64x2.add(t7, carry)));
    this.put(TOP, top);
    // If only one of the two is as large as p, `sub` gives the other its p back.
    if (i32x4.bitmask(i32x4.ge_s(top, this.prime.limb(TOP))) & 0b11) this.sub(this, this.prime);
  }

  @inline
  private column(i: i32, x: v128, b: Pair<F>, y: v128, d: Pair<F>, twice: bool): v128 {
    const product = i64x2.extmul_low_i32x4_u(x, b.limb(i));
    return twice ? addProduct(product, y, d.limb(i)) : product;
  }

  /** Stores the low bits of two 32-bit columns as limb `i`, and gives their carries. */
  @inline
  private settle(i: i32, columns: v128): v128 {
    this.put(i, v128.and(columns, v128.load(MASKS)));
    return i32x4.shr_s(columns, LIMB_BITS);
  }

  /** The same for 64-bit columns. */
  @inline
  private settleWide(i: i32, columns: v128): v128 {
    this.put(i, lowBits(columns));
    return i64x2.shr_u(columns, LIMB_BITS);
  }
}

function difference<F>(i: i32, a: Pair<F>, b: Pair<F>, isLess: v128): v128 {
  return i32x4.add(i32x4.sub(a.limb(i), b.limb(i)), v128.and(a.prime.limb(i), isLess));
}

function addProduct(columns: v128, x: v128, y: v128): v128 {
  return i64x2.add(columns, i64x2.extmul_low_i32x4_u(x, y));
}

/** The low bits of two 64-bit columns, as a limb. */
function lowBits(columns: v128): v128 {
  return v128.and(v128.shuffle<u32>(columns, columns, 0, 2, 0, 2), v128.load(MASKS));
}

export type FqPair = Pair<Fq>;
export type FrPair = Pair<Fr>;
