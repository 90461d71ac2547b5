// Prime fields in nine limbs of 29 bits, in Montgomery form with R = 2^261.
//
// Bounds: between operations every element is below p, and every limb below 2^29. A product of two limbs is
// then below 2^58, and a column of a multiplication adds at most 27 of them, which stays below 2^63. So
// wasm, which has no carry flag, needs no carry until a column is finished.
//
// Every method writes its result to `this`, which may be one of its arguments. Nothing is constant-time.

export const LIMBS = 9;
export const TOP = LIMBS - 1;
export const LIMB_BITS = 29;
export const MASK = (1 << LIMB_BITS) - 1;

export const ELEMENT_BYTES = 32;

/** The bytes of the largest element, an `Fq2` of pairs. Static memory can only be sized by a constant. */
export const MAX_SIZE = 144;

/** The bytes that an element of the field `F` takes in the kernel's memory. */
export function sizeOf<F>(): i32 {
  return changetype<F>(0).size;
}

// BN254's two primes, as types, so that each field's arithmetic is compiled with its own constants.
// `word` gives 64 bits at a time, the lowest first.

/** The prime of the curve's coordinates. */
@unmanaged
class BasePrime {
  @inline
  word(at: u64): u64 {
    if (at === 0) return 0x3c208c16d87cfd47;
    if (at === 1) return 0x97816a916871ca8d;
    if (at === 2) return 0xb85045b68181585d;
    return at === 3 ? 0x30644e72e131a029 : 0;
  }
}

/** The order of the curve's groups. */
@unmanaged
class ScalarPrime {
  @inline
  word(at: u64): u64 {
    if (at === 0) return 0x43e1f593f0000001;
    if (at === 1) return 0x2833e84879b97091;
    if (at === 2) return 0xb85045b68181585d;
    return at === 3 ? 0x30644e72e131a029 : 0;
  }
}

@unmanaged
export class Element<Prime> {
  // These only give the class its size.
  words0: u64;
  words1: u64;
  words2: u64;
  words3: u64;
  top: i32;

  @inline
  get size(): i32 {
    return offsetof<Element<Prime>>();
  }

  /** Reads 32 little-endian bytes as they are. Unless `mul` comes next, they must be below p. */
  unpack(bytes: usize): void {
    for (let i = 0; i < TOP; i++) {
      const bit = i * LIMB_BITS;
      // The last eight bytes would reach past the input.
      const byte = min(bit >> 3, ELEMENT_BYTES - 8);
      this.put(i, i32(load<u64>(bytes + byte) >> (bit - 8 * byte)) & MASK);
    }
    this.top = load<u32>(bytes, ELEMENT_BYTES - 4) >> 8;
  }

  pack(bytes: usize): void {
    let pending: u64 = 0;
    let count = 0;
    for (let i = 0, at = bytes; i < LIMBS; i++) {
      pending |= this.limb(i) << count;
      count += LIMB_BITS;
      if (count < 32) continue;
      store<u32>(at, u32(pending));
      at += 4;
      pending >>= 32;
      count -= 32;
    }
  }

  /** Reads ffjavascript's form, whose R is 2^256. Ours is 32 times that, less as many p as the top limb says. */
  read(bytes: usize): void {
    this.unpack(bytes);
    this.combine(this, 31, this, -((32 * this.top + 31) / i32(this.prime(TOP))));
  }

  write(bytes: usize): void {
    const converted = changetype<Element<Prime>>(memory.data(36));
    converted.mul(this, this.powerOfTwo(memory.data(36), 256));
    converted.pack(bytes);
  }

  readPlain(bytes: usize): void {
    this.unpack(bytes);
    this.mul(this, this.powerOfTwo(memory.data(36), 2 * 261));
  }

  writePlain(bytes: usize): void {
    const converted = changetype<Element<Prime>>(memory.data(36));
    converted.mul(this, this.powerOfTwo(memory.data(36), 0));
    converted.pack(bytes);
  }

  @inline
  copy(a: Element<Prime>): void {
    this.words0 = a.words0;
    this.words1 = a.words1;
    this.words2 = a.words2;
    this.words3 = a.words3;
    this.top = a.top;
  }

  @inline
  setZero(): void {
    this.copy(changetype<Element<Prime>>(memory.data(36)));
  }

  setOne(): void {
    this.copy(this.powerOfTwo(memory.data(36), 261));
  }

  @inline
  isZero(): bool {
    return this.words0 === 0 && (this.words1 | this.words2 | this.words3 | this.top) === 0;
  }

  @inline
  equals(a: Element<Prime>): bool {
    return (
      this.words0 === a.words0 &&
      memory.compare(changetype<usize>(this), changetype<usize>(a), this.size) === 0
    );
  }

  /** a + b. The top limbs nearly always tell whether the sum reaches p, which saves a second pass. */
  add(a: Element<Prime>, b: Element<Prime>): void {
    this.combine(a, 1, b, -i32(a.top + b.top + 1 >= i32(this.prime(TOP))));
  }

  sub(a: Element<Prime>, b: Element<Prime>): void {
    this.combine(a, -1, b, i32(a.top < b.top));
  }

  @inline
  neg(a: Element<Prime>): void {
    this.sub(changetype<Element<Prime>>(memory.data(36)), a);
  }

  mul(a: Element<Prime>, b: Element<Prime>): void {
    this.montgomery(a, b, a, b, false);
  }

  @inline
  square(a: Element<Prime>): void {
    this.mul(a, a);
  }

  /** a b + c d, for three quarters of the work of two products. */
  mulTwice(a: Element<Prime>, b: Element<Prime>, c: Element<Prime>, d: Element<Prime>): void {
    this.montgomery(a, b, c, d, true);
  }

  /** a^(p - 2). It costs some 380 multiplications, so callers share one among many elements. */
  invert(a: Element<Prime>): void {
    const base = changetype<Element<Prime>>(memory.data(36));
    base.copy(a);
    this.setOne();
    for (let bit = 253; bit >= 0; bit--) {
      const word = changetype<Prime>(0).word(bit >> 6) - (bit < 64 ? 2 : 0);
      this.square(this);
      if ((word >> (bit & 63)) & 1) this.mul(this, base);
    }
  }

  /** The Montgomery product. Adds one row of the product at a time, and with it the multiple of p that clears the lowest column. */
  @inline
  private montgomery(
    a: Element<Prime>,
    b: Element<Prime>,
    c: Element<Prime>,
    d: Element<Prime>,
    twice: bool,
  ): void {
    let t0: u64 = 0;
    let t1: u64 = 0;
    let t2: u64 = 0;
    let t3: u64 = 0;
    let t4: u64 = 0;
    let t5: u64 = 0;
    let t6: u64 = 0;
    let t7: u64 = 0;
    for (let row = 0; row < LIMBS; row++) {
      const x = a.limb(row);
      const y = twice ? c.limb(row) : 0;
      const lowest = t0 + this.column(0, x, b, y, d, twice);
      const m = (lowest * this.negatedInverse()) & MASK;
      const carry = (lowest + m * this.prime(0)) >> LIMB_BITS;
      t0 = t1 + this.column(1, x, b, y, d, twice) + m * this.prime(1) + carry;
      t1 = t2 + this.column(2, x, b, y, d, twice) + m * this.prime(2);
      t2 = t3 + this.column(3, x, b, y, d, twice) + m * this.prime(3);
      t3 = t4 + this.column(4, x, b, y, d, twice) + m * this.prime(4);
      t4 = t5 + this.column(5, x, b, y, d, twice) + m * this.prime(5);
      t5 = t6 + this.column(6, x, b, y, d, twice) + m * this.prime(6);
      t6 = t7 + this.column(7, x, b, y, d, twice) + m * this.prime(7);
      t7 = this.column(8, x, b, y, d, twice) + m * this.prime(8);
    }
    let carry = this.settle(0, t0);
    carry = this.settle(1, t1 + carry);
    carry = this.settle(2, t2 + carry);
    carry = this.settle(3, t3 + carry);
    carry = this.settle(4, t4 + carry);
    carry = this.settle(5, t5 + carry);
    carry = this.settle(6, t6 + carry);
    this.top = i32(this.settle(7, t7 + carry));
    // R is 169 times p, so the result is seldom as large as p, and never twice that.
    if (this.top >= i32(this.prime(TOP))) this.addPrimes(-1);
  }

  @inline
  private column(i: i32, x: u64, b: Element<Prime>, y: u64, d: Element<Prime>, twice: bool): u64 {
    return twice ? x * b.limb(i) + y * d.limb(i) : x * b.limb(i);
  }

  /** a + sign b + primes p, and p more if that is negative. */
  @inline
  private combine(a: Element<Prime>, sign: i64, b: Element<Prime>, primes: i64): void {
    let carry = this.settle(0, this.term(0, a, sign, b, primes));
    carry = this.settle(1, this.term(1, a, sign, b, primes) + carry);
    carry = this.settle(2, this.term(2, a, sign, b, primes) + carry);
    carry = this.settle(3, this.term(3, a, sign, b, primes) + carry);
    carry = this.settle(4, this.term(4, a, sign, b, primes) + carry);
    carry = this.settle(5, this.term(5, a, sign, b, primes) + carry);
    carry = this.settle(6, this.term(6, a, sign, b, primes) + carry);
    carry = this.settle(7, this.term(7, a, sign, b, primes) + carry);
    this.top = i32(this.term(TOP, a, sign, b, primes) + carry);
    if (this.top < 0) this.addPrimes(1);
  }

  @inline
  private term(i: i32, a: Element<Prime>, sign: i64, b: Element<Prime>, primes: i64): i64 {
    return a.limb(i) + sign * b.limb(i) + primes * this.prime(i);
  }

  /** The rare path of both: adds `primes` times p, and p more if that is negative. */
  private addPrimes(primes: i64): void {
    let carry: i64 = 0;
    for (let i = 0; i < TOP; i++) carry = this.settle(i, this.limb(i) + primes * this.prime(i) + carry);
    this.top += i32(primes * this.prime(TOP) + carry);
    if (this.top < 0) this.addPrimes(1);
  }

  /** Stores a column's low bits as limb `i`, and gives its carry. */
  @inline
  private settle(i: i32, column: i64): i64 {
    this.put(i, i32(column) & MASK);
    return column >> LIMB_BITS;
  }

  /** 2^exponent mod p, computed on first use into the zeroed memory at `cache`. */
  private powerOfTwo(cache: usize, exponent: i32): Element<Prime> {
    const power = changetype<Element<Prime>>(cache);
    if (power.isZero()) {
      power.put(0, 1);
      for (let i = 0; i < exponent; i++) power.add(power, power);
    }
    return power;
  }

  @inline
  private limb(i: i32): u64 {
    return load<u32>(changetype<usize>(this) + 4 * i);
  }

  @inline
  private put(i: i32, limb: i32): void {
    store<i32>(changetype<usize>(this) + 4 * i, limb);
  }

  /** A limb of p. The optimiser folds this, and the next, into a constant. */
  @inline
  prime(i: u64): u64 {
    const bit = i * LIMB_BITS;
    const low = changetype<Prime>(0).word(bit >> 6) >> (bit & 63);
    const high = (changetype<Prime>(0).word((bit >> 6) + 1) << 1) << (63 - (bit & 63));
    return (low | high) & MASK;
  }

  /** -1/p mod 2^29, by Newton's method: p is its own inverse to three bits, and each step doubles them. */
  @inline
  negatedInverse(): u64 {
    const p = this.prime(0);
    const to6 = p * (2 - p * p);
    const to12 = to6 * (2 - p * to6);
    const to24 = to12 * (2 - p * to12);
    return (to24 * (p * to24 - 2)) & MASK;
  }
}

export type Fq = Element<BasePrime>;
export type Fr = Element<ScalarPrime>;
