import { ELEMENT_BYTES, MAX_SIZE, sizeOf } from "./field";

/** The field of G2's coordinates: `real + imaginary i`, where i² = -1. Each part is an `Fq`, or an `FqPair`. */
@unmanaged
export class Fq2<F> {
  @inline
  get size(): i32 {
    return 2 * sizeOf<F>();
  }

  @inline
  get real(): F {
    return changetype<F>(this);
  }

  @inline
  get imaginary(): F {
    return changetype<F>(changetype<usize>(this) + sizeOf<F>());
  }

  join<Single>(first: Single, second: Single): void {
    this.real.join(first.real, second.real);
    this.imaginary.join(first.imaginary, second.imaginary);
  }

  split<Single>(first: Single, second: Single): void {
    this.real.split(first.real, second.real);
    this.imaginary.split(first.imaginary, second.imaginary);
  }

  @inline
  equals(a: Fq2<F>): bool {
    return this.real.equals(a.real) && this.imaginary.equals(a.imaginary);
  }

  read(bytes: usize): void {
    this.real.read(bytes);
    this.imaginary.read(bytes + ELEMENT_BYTES);
  }

  write(bytes: usize): void {
    this.real.write(bytes);
    this.imaginary.write(bytes + ELEMENT_BYTES);
  }

  @inline
  copy(a: Fq2<F>): void {
    this.real.copy(a.real);
    this.imaginary.copy(a.imaginary);
  }

  setZero(): void {
    this.real.setZero();
    this.imaginary.setZero();
  }

  setOne(): void {
    this.real.setOne();
    this.imaginary.setZero();
  }

  @inline
  isZero(): bool {
    return this.real.isZero() && this.imaginary.isZero();
  }

  @inline
  add(a: Fq2<F>, b: Fq2<F>): void {
    this.real.add(a.real, b.real);
    this.imaginary.add(a.imaginary, b.imaginary);
  }

  @inline
  sub(a: Fq2<F>, b: Fq2<F>): void {
    this.real.sub(a.real, b.real);
    this.imaginary.sub(a.imaginary, b.imaginary);
  }

  neg(a: Fq2<F>): void {
    this.real.neg(a.real);
    this.imaginary.neg(a.imaginary);
  }

  /** a b, in as many limb products as Karatsuba's three multiplications, without his five additions. */
  mul(a: Fq2<F>, b: Fq2<F>): void {
    const real = changetype<F>(memory.data(MAX_SIZE));
    real.neg(a.imaginary);
    real.mulTwice(a.real, b.real, real, b.imaginary);
    this.imaginary.mulTwice(a.real, b.imaginary, a.imaginary, b.real);
    this.real.copy(real);
  }

  square(a: Fq2<F>): void {
    const sum = changetype<F>(memory.data(MAX_SIZE));
    const difference = changetype<F>(memory.data(MAX_SIZE));
    sum.add(a.real, a.imaginary);
    difference.sub(a.real, a.imaginary);
    this.imaginary.mul(a.real, a.imaginary);
    this.imaginary.add(this.imaginary, this.imaginary);
    this.real.mul(sum, difference);
  }

  @inline
  writeNorm(norm: F): void {
    norm.mulTwice(this.real, this.real, this.imaginary, this.imaginary);
  }

  /** a/b, given the inverse of b's norm: a times b's conjugate, over that norm. */
  divide(a: Fq2<F>, b: Fq2<F>, inverseNorm: F): void {
    const imaginary = changetype<F>(memory.data(MAX_SIZE));
    imaginary.neg(a.real);
    imaginary.mulTwice(a.imaginary, b.real, imaginary, b.imaginary);
    this.real.mulTwice(a.real, b.real, a.imaginary, b.imaginary);
    this.real.mul(this.real, inverseNorm);
    this.imaginary.mul(imaginary, inverseNorm);
  }

  /** 1/a: the conjugate over the norm. */
  invert(a: Fq2<F>): void {
    const norm = changetype<F>(memory.data(MAX_SIZE));
    a.writeNorm(norm);
    norm.invert(norm);
    this.real.mul(a.real, norm);
    norm.neg(norm);
    this.imaginary.mul(a.imaginary, norm);
  }
}
