// Pippenger's multi-scalar multiplication, with signed digits and no additions but batched affine ones.

import { IntegerArray, PackedArray } from "./arrays";
import { BatchAdder } from "./batch-adder";
import { Fq, sizeOf } from "./field";
import { Point } from "./point";
import { HALF_BYTES } from "./split";

/** A half between a zero byte and copies of its sign, so that a window may hang over either end. */
const PADDED_BYTES = 21;

/** A cube root of unity, 18u³ + 18u² + 9u + 1. It multiplies a point of G1 by λ, as its square does one of G2. */
const CUBE_ROOT = memory.data<u32>([
  0x77fffffe, 0x57634731, 0xacdb5c4f, 0xd4f263f1, 0xa0d48bac, 0x59e26bce, 0x0, 0x0,
]);

/**
 * Takes the halves that `splitScalars` gives in windows of `width` bits (at most 16), and handles those from `first` up to `end`.
 * For each of their bits, the lowest first, it writes the point that the sum holds with that bit's weight.
 */
export function msm<F, FPair>(
  out: usize,
  bases: usize,
  halves: usize,
  length: i32,
  width: i32,
  first: i32,
  end: i32,
): void {
  const points = Point.array<F>(2 * length);
  const padded = PackedArray.allocate<usize>(2 * length, PADDED_BYTES);
  const count = readTerms<F>(points, padded, bases, halves, length);
  // Half of all digits are negative, so each point is negated once for all windows.
  const negatedY = PackedArray.allocate<F>(count, sizeOf<F>());
  for (let at = 0; at < count; at++) negatedY.at(at).neg(points.at(at).y);

  // A digit's magnitude is its bucket's index. Bucket 0 is never filled.
  const perWindow = (1 << (width - 1)) + 1;
  const windows = end - first;
  const buckets = Point.array<F>(windows * perWindow);
  const adder = BatchAdder.create<F, FPair>();
  const sorted = Point.array<F>(count);
  const digits = IntegerArray.allocate(count);
  const bounds = IntegerArray.allocate(perWindow + 1);

  for (let window = 0; window < windows; window++) {
    for (let at = 0; at < count; at++) digits.set(at, digit(padded.at(at), (first + window) * width, width));
    sortByDigit<F>(sorted, bounds, perWindow, points, negatedY, digits, count);
    adder.sumGroups(sorted, bounds, perWindow);
    for (let index = 0; index < perWindow; index++) {
      const bucket = buckets.at(window * perWindow + index);
      if (bounds.get(index) < bounds.get(index + 1)) bucket.copy(sorted.at(bounds.get(index)));
      else bucket.setInfinity();
    }
  }

  sumByBit<F, FPair>(adder, buckets, windows, width);
  for (let bit = 0; bit < windows * width; bit++) {
    buckets.at((bit / width) * perWindow + (1 << (bit % width))).write(out + bit * Point.bytes<F>());
  }
}

/** Gives each half its point, and counts them. It leaves out zeros, and infinity, which is two fifths of a key's B query. */
function readTerms<F>(
  points: PackedArray<Point<F>>,
  padded: PackedArray<usize>,
  bases: usize,
  halves: usize,
  length: i32,
): i32 {
  const parts = sizeOf<F>() / sizeOf<Fq>();
  const root = changetype<Fq>(memory.data(offsetof<Fq>()));
  root.readPlain(CUBE_ROOT);
  if (parts > 1) root.square(root);

  const point = changetype<Point<F>>(memory.data(4 * offsetof<Fq>()));
  let count = 0;
  for (let at = 0; at < length; at++) {
    const low = v128.load(halves + usize(2 * at) * HALF_BYTES);
    const high = v128.load(halves + usize(2 * at + 1) * HALF_BYTES);
    const base = bases + usize(at) * Point.bytes<F>();
    if (!v128.any_true(v128.or(low, high)) || Point.isInfinityAt<F>(base)) continue;
    point.read(base);
    points.at(count).copy(point);
    pad(padded.at(count++), low);
    if (!v128.any_true(high)) continue;
    for (let part = 0; part < parts; part++) {
      const x = changetype<Fq>(changetype<usize>(point) + part * sizeOf<Fq>());
      x.mul(x, root);
    }
    points.at(count).copy(point);
    pad(padded.at(count++), high);
  }
  return count;
}

function pad(padded: usize, half: v128): void {
  store<u8>(padded, 0);
  v128.store(padded + 1, half);
  store<i32>(padded + 1 + HALF_BYTES, i32x4.extract_lane(half, 3) >> 31);
}

/** Booth's recoding: the top bit counts as negative, and the next window makes up for it. No carry runs on. */
function digit(padded: usize, lowest: i32, width: i32): i32 {
  const bit = 8 + lowest - 1;
  const bits = i32(load<u32>(padded + (bit >> 3)) >> (bit & 7)) & ((2 << width) - 1);
  return ((bits + 1) >> 1) - ((bits >> width) << width);
}

/** A counting sort by magnitude, which drops zero digits and negates the points of negative ones. */
function sortByDigit<F>(
  sorted: PackedArray<Point<F>>,
  bounds: IntegerArray,
  groups: i32,
  points: PackedArray<Point<F>>,
  negatedY: PackedArray<F>,
  digits: IntegerArray,
  count: i32,
): void {
  bounds.clear(groups + 1);
  for (let at = 0; at < count; at++) {
    const group = abs(digits.get(at));
    if (group !== 0) bounds.set(group, bounds.get(group) + 1);
  }
  for (let group = 1; group <= groups; group++) bounds.set(group, bounds.get(group) + bounds.get(group - 1));
  // Each bound now marks its group's end, and filling the group backwards moves it to the start.
  for (let at = 0; at < count; at++) {
    const group = abs(digits.get(at));
    if (group === 0) continue;
    bounds.set(group, bounds.get(group) - 1);
    const point = sorted.at(bounds.get(group));
    point.x.copy(points.at(at).x);
    point.y.copy(select<F>(negatedY.at(at), points.at(at).y, digits.get(at) < 0));
  }
}

/**
 * Leaves at index 2^j the sum of the buckets whose index has bit j. Folding the upper half onto the lower
 * drops the top bit, and the half that stays behind is that bit's group. This takes two additions a bucket,
 * as the usual running sum does, but they are independent and so can be batched.
 */
function sumByBit<F, FPair>(
  adder: BatchAdder<F, FPair>,
  buckets: PackedArray<Point<F>>,
  windows: i32,
  width: i32,
): void {
  const perWindow = (1 << (width - 1)) + 1;
  for (let half = perWindow >> 1; half > 1; half >>= 1) {
    for (let base = 0; base < windows * perWindow; base += perWindow) {
      for (let index = base + 1; index < base + half; index++)
        adder.add(buckets.at(index), buckets.at(index + half));
    }
    adder.flush();
  }

  const groups = windows * (width + 1);
  const bounds = IntegerArray.allocate(groups + 1);
  for (let group = 0; group <= groups; group++) {
    bounds.set(group, (group / (width + 1)) * perWindow + ((1 << (group % (width + 1))) >> 1));
  }
  adder.sumGroups(buckets, bounds, groups);
}
