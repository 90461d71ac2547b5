// Between shared field elements and their shared bits (Mohassel and Rindal, ePrint 2018/403). Each function takes all
// its inputs through the same rounds.
import { FIELD_PRIME } from "../protocol/field.ts";
import { FIELD, multiply, WORDS } from "./arithmetic.ts";
import { add, constant, map, onlyPart, type Party, reshare, type Share, subtract } from "./party.ts";

const WORD_BITS = 256n;
const ALL_ONES = 2n ** WORD_BITS - 1n;
/** The distances that a carry travels in each round of a Kogge-Stone adder. */
const STRIDES = [1n, 2n, 4n, 8n, 16n, 32n, 64n, 128n];

const xor = (a: Share, b: Share): Share => add(WORDS, a, b);
const shiftUp = (word: Share, by: bigint): Share => map(word, (part) => (part << by) & ALL_ONES);
const zip = <A, B>(a: readonly A[], b: readonly B[]): [A, B][] => a.map((each, at) => [each, b[at] as B]);

/** Shared elements as shared words, in 20 rounds. */
export async function decompose(party: Party, elements: readonly Share[]): Promise<Share[]> {
  // Party 1 holds parts 0 and 1, and shares their sum. Part 2 is shared already, in either domain.
  const known = elements.map(([own, previous]) => (party.index === 1 ? FIELD.add(own, previous) : 0n));
  const last = elements.map((element) => onlyPart(party, WORDS, element, 2));
  const sums = await addWords(party, zip(await reshare(party, WORDS, known), last));

  // A sum is below twice the prime. Less the prime, its top bit says whether it is negative.
  const minusPrime = constant(party, WORDS, 2n ** WORD_BITS - FIELD_PRIME);
  const reduced = await addWords(
    party,
    sums.map((sum) => [sum, minusPrime]),
  );
  const selects = zip(sums, reduced).map(([sum, less]): [Share, Share] => [
    map(less, (part) => (part >> (WORD_BITS - 1n)) * ALL_ONES),
    xor(sum, less),
  ]);
  return zip(reduced, await multiply(party, WORDS, selects)).map(([less, undo]) => xor(less, undo));
}

/** The sums of words modulo 2^256, in 9 rounds. */
export async function addWords(party: Party, pairs: readonly [Share, Share][]): Promise<Share[]> {
  const plain = pairs.map(([a, b]) => xor(a, b));
  let [generated, propagated] = [await multiply(party, WORDS, pairs), plain];
  for (const stride of STRIDES) {
    const shifted = [...generated, ...propagated].map((word) => shiftUp(word, stride));
    const products = await multiply(party, WORDS, zip([...propagated, ...propagated], shifted));
    generated = zip(generated, products).map(([own, carried]) => xor(own, carried));
    propagated = products.slice(pairs.length);
  }
  return zip(plain, generated).map(([sum, carries]) => xor(sum, shiftUp(carries, 1n)));
}

/** For each word, a word that is 1 if it has any bit set, and 0 if not. It takes 8 rounds. */
export async function anyBit(party: Party, words: readonly Share[]): Promise<Share[]> {
  const flip = (word: Share, bits: bigint): Share => xor(word, constant(party, WORDS, bits));
  let unset = words.map((word) => flip(word, ALL_ONES));
  for (const stride of STRIDES) {
    const pairs = unset.map((word): [Share, Share] => [word, map(word, (part) => part >> stride)]);
    unset = await multiply(party, WORDS, pairs);
  }
  return unset.map((word) => flip(bitOf(word, 0), 1n));
}

/** One bit of a word, as a word. Each part is cut down to it too, so opening it shows nothing of the others. */
export function bitOf(word: Share, position: number): Share {
  return map(word, (part) => (part >> BigInt(position)) & 1n);
}

/** Shared bits, as `bitOf` gives them, as shared field elements. It takes 2 rounds. */
export async function inject(party: Party, bits: readonly Share[]): Promise<Share[]> {
  const known = bits.map(([own, previous]) => (party.index === 1 ? own ^ previous : 0n));
  const last = bits.map((bit) => onlyPart(party, FIELD, bit, 2));
  const pairs = zip(await reshare(party, FIELD, known), last);
  // a XOR b = a + b - 2ab
  return zip(pairs, await multiply(party, FIELD, pairs)).map(([[a, b], both]) =>
    subtract(FIELD, add(FIELD, a, b), add(FIELD, both, both)),
  );
}
