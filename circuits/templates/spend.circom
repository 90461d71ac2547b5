pragma circom 2.2.0;

include "circomlib/circuits/bitify.circom";
include "circomlib/circuits/comparators.circom";
include "merkle.circom";

function amountBits() { return 93; }
function addressBits() { return 160; }

// Proves that `amount` may leave some note under `root`, without showing which:
//
// 1. The prover holds the spend key of a note of `held` from `origin`, which is entry `index` under `root`.
// 2. `nullifierHash` is that of this entry.
// 3. `change` is the note of what is left, with the same key and origin. It may be 0 if nothing is left.
// 4. `exitTo` is the origin. Or else it is 0, and the origin is not on the list whose root is `listRoot`.
//
// The proof holds for this `context` alone.
template Spend(depth, listDepth) {
    // Public signals take the order in which they are declared here.
    signal input root;
    signal input nullifierHash;
    signal input change;
    signal input listRoot;
    signal input amount;
    signal input exitTo;
    signal input context;

    signal input spendKey;
    signal input salt;
    signal input origin;
    signal input held;
    signal input isChange;
    signal input index;
    signal input siblings[depth];

    signal input low;
    signal input high;
    signal input gapIndex;
    signal input gapSiblings[listDepth];

    // 1. With both parts bounded, a tag splits into them in one way only.
    _ <== Num2Bits(addressBits())(origin);
    _ <== Num2Bits(amountBits())(held);
    signal viewKey <== Node()(spendKey, 0);
    signal note <== AmountNote()(viewKey, salt, held, origin);

    // A deposit's leaves are its note's two halves, and those of change are the note and 0.
    isChange * (isChange - 1) === 0;
    signal asChange <== Node()(note, 0);
    signal entry <== note + isChange * (asChange - note);
    // Num2Bits also bounds `index` to the tree.
    signal pathRoot <== PathRoot(depth)(entry, Num2Bits(depth)(index), siblings);
    root === pathRoot;

    // 2. The offset is above every address, so no nullifier hash is a deposit's commitment.
    signal ownNullifierHash <== Node()(viewKey, 2 ** addressBits() + index);
    nullifierHash === ownNullifierHash;

    // 3. Neither part can be negative, which in a field would be a huge number.
    signal rest <== held - amount;
    _ <== Num2Bits(amountBits())(amount);
    _ <== Num2Bits(amountBits())(rest);
    signal restNote <== AmountNote()(viewKey, nullifierHash, rest, origin);
    change * (change - restNote) === 0;
    signal hasNoChange <== IsZero()(change);
    hasNoChange * rest === 0;

    // 4. The list's leaves are the gaps between its addresses. An exit may use any gap, under any root.
    exitTo * (exitTo - origin) === 0;
    signal isPrivate <== IsZero()(exitTo);
    _ <== Num2Bits(addressBits())(origin - low - 1);
    _ <== Num2Bits(addressBits())(high - origin - 1);
    signal gapRoot <== PathRoot(listDepth)(Node()(low, high), Num2Bits(listDepth)(gapIndex), gapSiblings);
    isPrivate * (listRoot - gapRoot) === 0;

    // snarkjs binds even an unused public signal to the proof, but not every prover does.
    signal contextSquare <== context * context;
}

// Node(commitment, tag), which fixes a note's key, amount and origin.
template AmountNote() {
    signal input viewKey;
    signal input salt;
    signal input held;
    signal input origin;
    signal output note <== Node()(Node()(viewKey, salt), held * 2 ** addressBits() + origin);
}
