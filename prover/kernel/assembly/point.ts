import { PackedArray } from "./arrays";
import { ELEMENT_BYTES, Fq, MAX_SIZE, sizeOf } from "./field";

/** An affine point over the field `F`. Both groups have odd order, so y = 0 is free to stand for infinity. */
@unmanaged
export class Point<F> {
  static array<F>(count: i32): PackedArray<Point<F>> {
    return PackedArray.allocate<Point<F>>(count, 2 * sizeOf<F>());
  }

  /** The bytes of a point in ffjavascript's form. */
  static bytes<F>(): i32 {
    return 2 * ELEMENT_BYTES * (sizeOf<F>() / sizeOf<Fq>());
  }

  /** Whether a point in that form is infinity. */
  static isInfinityAt<F>(bytes: usize): bool {
    let bits = i32x4.splat(0);
    for (let at = Point.bytes<F>() / 2; at < Point.bytes<F>(); at += 16)
      bits = v128.or(bits, v128.load(bytes + at));
    return !v128.any_true(bits);
  }

  @inline
  get x(): F {
    return changetype<F>(this);
  }

  @inline
  get y(): F {
    return changetype<F>(changetype<usize>(this) + sizeOf<F>());
  }

  read(bytes: usize): void {
    this.x.read(bytes);
    this.y.read(bytes + Point.bytes<F>() / 2);
  }

  write(bytes: usize): void {
    this.x.write(bytes);
    this.y.write(bytes + Point.bytes<F>() / 2);
  }

  join<Single>(first: Single, second: Single): void {
    this.x.join(first.x, second.x);
    this.y.join(first.y, second.y);
  }

  split<Single>(first: Single, second: Single): void {
    this.x.split(first.x, second.x);
    this.y.split(first.y, second.y);
  }

  copy(point: Point<F>): void {
    this.x.copy(point.x);
    this.y.copy(point.y);
  }

  /** Doubles the point with an inversion of its own, which is slow, but equal points hardly ever meet in an MSM. */
  double(): void {
    const slope = changetype<F>(memory.data(MAX_SIZE));
    const scratch = changetype<F>(memory.data(MAX_SIZE));
    scratch.square(this.x);
    slope.add(scratch, scratch);
    slope.add(slope, scratch);
    scratch.add(this.y, this.y);
    scratch.invert(scratch);
    slope.mul(slope, scratch);
    this.addAlong(slope, this.x);
  }

  /** Adds the point at `otherX` on the line through this one: x3 = slope² - x1 - x2, y3 = slope (x1 - x3) - y1. */
  addAlong(slope: F, otherX: F): void {
    const x3 = changetype<F>(memory.data(MAX_SIZE));
    x3.square(slope);
    x3.sub(x3, this.x);
    x3.sub(x3, otherX);
    this.x.sub(this.x, x3);
    this.x.mul(this.x, slope);
    this.y.sub(this.x, this.y);
    this.x.copy(x3);
  }

  setInfinity(): void {
    this.x.setZero();
    this.y.setZero();
  }

  @inline
  isInfinity(): bool {
    return this.y.isZero();
  }
}
