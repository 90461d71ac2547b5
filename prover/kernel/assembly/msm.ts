// Pippenger's multi-scalar multiplication, with signed digits and no additions but batched affine ones.

import { IntegerArray, PackedArray } from "./arrays";
import { BatchAdder } from "./batch-adder";
import { ELEMENT_BYTES } from "./field";
import { Point } from "./point";

/** A scalar between zero bytes, so that a window may hang over either end. */
const PADDED_BYTES = 40;

/**
 * Takes the scalars in windows of `width` bits (at most 16), and handles those from `first` up to `end`.
 * For each of their bits, the lowest first, it writes the point that the sum holds with that bit's weight.
 */
export function msm<F, Pair>(
  out: usize,
  bases: usize,
  scalars: usize,
  length: i32,
  width: i32,
  first: i32,
  end: i32,
): void {
  const points = Point.array<F>(length);
  const padded = PackedArray.allocate<usize>(length, PADDED_BYTES);
  const count = readTerms<F>(points, padded, bases, scalars, length);

  // A digit's magnitude is its bucket's index. Bucket 0 is never filled.
  const perWindow = (1 << (width - 1)) + 1;
  const windows = end - first;
  const buckets = Point.array<F>(windows * perWindow);
  const adder = BatchAdder.create<F, Pair>();
  const sorted = Point.array<F>(count);
  const digits = IntegerArray.allocate(count);
  const bounds = IntegerArray.allocate(perWindow + 1);

  for (let window = 0; window < windows; window++) {
    for (let at = 0; at < count; at++) digits.set(at, digit(padded.at(at), (first + window) * width, width));
    sortByDigit<F>(sorted, bounds, perWindow, points, digits, count);
    adder.sumGroups(sorted, bounds, perWindow);
    for (let index = 0; index < perWindow; index++) {
      const bucket = buckets.at(window * perWindow + index);
      if (bounds.get(index) < bounds.get(index + 1)) bucket.copy(sorted.at(bounds.get(index)));
      else bucket.setInfinity();
    }
  }

  sumByBit<F, Pair>(adder, buckets, windows, width);
  for (let bit = 0; bit < windows * width; bit++) {
    buckets.at((bit / width) * perWindow + (1 << (bit % width))).write(out + bit * Point.bytes<F>());
  }
}

/** Leaves out zero scalars, and points at infinity, which are two fifths of a key's B query. Gives how many remain. */
function readTerms<F>(
  points: PackedArray<Point<F>>,
  padded: PackedArray<usize>,
  bases: usize,
  scalars: usize,
  length: i32,
): i32 {
  memory.fill(padded.start, 0, length * PADDED_BYTES);
  let count = 0;
  for (let at = 0; at < length; at++) {
    const scalar = scalars + at * ELEMENT_BYTES;
    if (!v128.any_true(v128.or(v128.load(scalar), v128.load(scalar, 16)))) continue;
    points.at(count).read(bases + at * Point.bytes<F>());
    if (!points.at(count).isInfinity()) memory.copy(padded.at(count++) + 1, scalar, ELEMENT_BYTES);
  }
  return count;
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
    point.copy(points.at(at));
    if (digits.get(at) < 0) point.y.neg(point.y);
  }
}

/**
 * Leaves at index 2^j the sum of the buckets whose index has bit j. Folding the upper half onto the lower
 * drops the top bit, and the half that stays behind is that bit's group. This takes two additions a bucket,
 * as the usual running sum does, but they are independent and so can be batched.
 */
function sumByBit<F, Pair>(
  adder: BatchAdder<F, Pair>,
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
