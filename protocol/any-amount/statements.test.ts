import { expect, test } from "vitest";
import { poseidon2Node as hash } from "../hashes/poseidon2.ts";
import { EMPTY_LEAF, emptyEra, eraRoot, pathRoot, rootWithSlot, setSlots, slotRoot } from "../tree.ts";
import { address, stateOf } from "./model.fixture.ts";
import { latestPath } from "./statements.ts";

const slotOf = (...leaves) => slotRoot(hash, [...leaves, ...Array(32 - leaves.length).fill(EMPTY_LEAF)]);
const deposit = { kind: "Deposited", commitment: 11n, depositor: address(1), amount: 5n };
const tag = 5n * 2n ** 160n + 1n;
const late = { kind: "CommittedLate", batch: 1, accepted: 0b10, root: 1n };

test("change has a path to its batch's own root only until a late commit puts it in the pool's tree", () => {
  const events = [
    { ...deposit, index: 0 },
    { kind: "Sealed", batch: 0, count: 1 },
    { kind: "Committed", batch: 0, accepted: 1, root: 1n },
    { ...deposit, index: 16 },
    { kind: "Withdrawn", nullifierHash: 1n, amount: 1n, change: 22n, index: 17 },
    { kind: "Sealed", batch: 1, count: 2 },
    { ...late, isAlone: true },
  ];
  const era = emptyEra();
  const expectPath = (index, entry, root) => {
    const path = latestPath({ state: stateOf(events), era }, hash, index);
    expect([path.root, pathRoot(hash, entry, index, path.siblings)]).toEqual([root, root]);
  };
  const changeSlot = slotOf(EMPTY_LEAF, EMPTY_LEAF, 22n, 0n);

  setSlots(hash, era, new Map([[0, slotOf(11n, tag)]]));
  expectPath(17, hash(22n, 0n), rootWithSlot(hash, emptyEra(), 1, changeSlot));

  events.push({ ...late, isAlone: false });
  setSlots(hash, era, new Map([[1, changeSlot]]));
  expectPath(17, hash(22n, 0n), eraRoot(era));
  expectPath(0, hash(11n, tag), eraRoot(era));
});
