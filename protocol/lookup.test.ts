import fc from "fast-check";
import { numberToHex } from "viem";
import { expect, test } from "vitest";
import { pack, unpack } from "./batch.ts";
import { entriesFrom, entriesWith } from "./lookup.ts";
import { addEntry, applyQueueEvent, emptyState, findEntry } from "./state.ts";

// Many of these agree in their last four bytes, or in all, so they share a bucket.
const alike = (bits) =>
  fc.oneof(
    fc.bigInt(0n, 2n ** BigInt(bits) - 1n),
    fc.tuple(fc.bigInt(0n, 3n), fc.bigInt(0n, 2n)).map(([high, low]) => (high << BigInt(bits - 2)) | low),
  );
const address = alike(160).map((number) => numberToHex(number, { size: 20 }));
const entry = fc.record({ commitment: alike(256), depositor: address });
const withAmount = fc.record({ commitment: alike(256), depositor: address, amount: alike(93) });

test("packed entries unpack as they were", () => {
  fc.assert(
    fc.property(fc.oneof(fc.array(entry), fc.array(withAmount)), (entries) => {
      expect(unpack(pack(entries, 32))).toEqual(entries);
    }),
    { seed: 1 },
  );
});

test("a lookup finds exactly the entries that a search through all of them does, in order", () => {
  const batches = fc.array(fc.array(entry, { minLength: 1, maxLength: 4 }));
  fc.assert(
    fc.property(batches, entry, (all, stranger) => {
      const state = emptyState(4);
      const added = all.flatMap((entries, batch) => {
        const placed = entries.map((each, position) => ({ ...each, index: 4 * batch + position }));
        for (const each of placed) addEntry(state, each, each);
        if (batch < all.length - 1) applyQueueEvent(state, { kind: "Sealed", batch, count: entries.length });
        return placed;
      });
      const where = (isWanted) => added.filter(isWanted).map(({ index }) => index);
      for (const { commitment, depositor } of [...added, stranger]) {
        expect(entriesWith(state, commitment)).toEqual(where((each) => each.commitment === commitment));
        expect(entriesFrom(state, depositor)).toEqual(where((each) => each.depositor === depositor));
      }
      const indexes = Array.from({ length: 4 * all.length + 1 }, (_, index) => index);
      expect(indexes.filter((index) => findEntry(state, index))).toEqual(where(() => true));
    }),
    { seed: 1 },
  );
});
