import { IntegerArray, PackedArray } from "./arrays";
import { Fq, MAX_SIZE, sizeOf } from "./field";
import { FqPair } from "./pair";
import { Point } from "./point";

/** The most additions in a batch: enough to make the inversion 3% of a batch, and few enough to stay in the cache. */
const CAPACITY = 2048;

/**
 * Adds affine points in batches. An addition divides by one field element, and Montgomery's trick shares one
 * inversion among all of them, which leaves six multiplications each, where Jacobian points take eleven.
 * In G2 the trick works on the denominators' norms, which lie in the cheaper field Fq.
 * The additions go two at a time, through `FPair`: the field `F` side by side with itself.
 */
@unmanaged
export class BatchAdder<F, FPair> {
  static create<F, FPair>(): BatchAdder<F, FPair> {
    const adder = changetype<BatchAdder<F, FPair>>(heap.alloc(offsetof<BatchAdder<F, FPair>>()));
    adder.count = 0;
    adder.targets = IntegerArray.allocate(CAPACITY);
    adder.addends = IntegerArray.allocate(CAPACITY);
    adder.denominators = PackedArray.allocate<FPair>(CAPACITY / 2, sizeOf<FPair>());
    adder.norms =
      sizeOf<F>() === sizeOf<Fq>()
        ? changetype<PackedArray<FqPair>>(adder.denominators)
        : PackedArray.allocate<FqPair>(CAPACITY / 2, sizeOf<FqPair>());
    adder.products = PackedArray.allocate<FqPair>(CAPACITY / 2 + 1, sizeOf<FqPair>());
    const one = changetype<Fq>(memory.data(MAX_SIZE));
    one.setOne();
    adder.products.at(0).join(one, one);
    return adder;
  }

  count: i32;
  targets: IntegerArray;
  addends: IntegerArray;
  denominators: PackedArray<FPair>;
  /** In G1 these are the denominators themselves. */
  norms: PackedArray<FqPair>;
  /** For each denominator, the product of the norms of those before it. */
  products: PackedArray<FqPair>;

  /** Adds `addend` to `target` by the next `flush`. Until then, no other addition may touch `target`. */
  add(target: Point<F>, addend: Point<F>): void {
    if (addend.isInfinity()) return;
    if (target.isInfinity()) target.copy(addend);
    else if (!target.x.equals(addend.x)) {
      this.targets.set(this.count, changetype<i32>(target));
      this.addends.set(this.count, changetype<i32>(addend));
      if (++this.count === CAPACITY) this.flush();
    } else if (target.y.equals(addend.y)) target.double();
    else target.setInfinity();
  }

  flush(): void {
    if (this.count === 0) return;
    const pairs = (this.count + 1) / 2;
    const target = changetype<Point<FPair>>(memory.data(2 * MAX_SIZE));
    const addend = changetype<Point<FPair>>(memory.data(2 * MAX_SIZE));
    for (let pair = 0; pair < pairs; pair++) {
      target.x.join(this.point(this.targets, pair, 0).x, this.point(this.targets, pair, 1).x);
      addend.x.join(this.point(this.addends, pair, 0).x, this.point(this.addends, pair, 1).x);
      const denominator = this.denominators.at(pair);
      denominator.sub(addend.x, target.x);
      denominator.writeNorm(this.norms.at(pair));
      this.products.at(pair + 1).mul(this.products.at(pair), this.norms.at(pair));
    }

    const inverse = this.invert(this.products.at(pairs));
    const inverseNorm = changetype<FqPair>(memory.data(MAX_SIZE));
    const slope = changetype<FPair>(memory.data(MAX_SIZE));
    for (let pair = pairs - 1; pair >= 0; pair--) {
      const first = this.point(this.targets, pair, 0);
      const second = this.point(this.targets, pair, 1);
      target.join(first, second);
      addend.join(this.point(this.addends, pair, 0), this.point(this.addends, pair, 1));
      slope.sub(addend.y, target.y);
      inverseNorm.mul(this.products.at(pair), inverse);
      inverse.mul(inverse, this.norms.at(pair));
      slope.divide(slope, this.denominators.at(pair), inverseNorm);
      target.addAlong(slope, addend.x);
      target.split(first, second);
    }
    this.count = 0;
  }

  /** One lane's point in a pair of additions. An odd addition at the end is paired with itself. */
  @inline
  private point(points: IntegerArray, pair: i32, lane: i32): Point<F> {
    return changetype<Point<F>>(points.get(min(2 * pair + lane, this.count - 1)));
  }

  /** Inverts both of a pair in place, by the same trick once more: 1/a = b/ab. */
  private invert(pair: FqPair): FqPair {
    const a = changetype<Fq>(memory.data(MAX_SIZE));
    const b = changetype<Fq>(memory.data(MAX_SIZE));
    const both = changetype<Fq>(memory.data(MAX_SIZE));
    pair.split(a, b);
    both.mul(a, b);
    both.invert(both);
    a.mul(a, both);
    b.mul(b, both);
    pair.join(b, a);
    return pair;
  }

  /** Leaves the sum of each group in its first place. Group `g` runs from `bounds[g]` to `bounds[g + 1]`. */
  sumGroups(points: PackedArray<Point<F>>, bounds: IntegerArray, groups: i32): void {
    // Pair by pair, as a tree, so that even one huge group fills batches.
    for (let stride = 1, busy = true; busy; stride *= 2) {
      busy = false;
      for (let group = 0; group < groups; group++) {
        const end = bounds.get(group + 1);
        for (let at = bounds.get(group); at + stride < end; at += 2 * stride) {
          this.add(points.at(at), points.at(at + stride));
          busy = true;
        }
      }
      this.flush();
    }
  }
}
