pragma circom 2.2.0;

include "circomlib/circuits/poseidon.circom";
include "hashes/poseidon2.circom";

function amountBitCount() { return 100; }
function actionValues() { return 11; }

// Proves that a batch of `size` actions takes hidden balances from their old states to their new ones.
//
// `values` holds those of each action, and then the batch's salt. The contract has them too, and the three public
// signals show that both have the same (ePrint 2025/1500): `alpha` is the contract's hash of them, `beta` is ours,
// and `gamma` is their polynomial at `alpha + beta`.
//
// No signal is a hint: given the inputs, each follows from one constraint. The nodes' witness solver relies on that.
template Settle(size) {
    var count = size * actionValues() + 1;

    // Public signals take the order in which they are declared here.
    signal input alpha;
    signal input beta;
    signal input gamma;

    signal input values[count];
    signal input flags[size][4];
    // Of each action's sender, and then of its receiver.
    signal input keys[size][2];
    signal input oldNonces[size][2];
    signal input amountBits[size][amountBitCount()];
    signal input restBits[size][amountBitCount() + 1];

    // The first two outputs of each permutation. The nodes work out the other inputs from them.
    signal oldMasks[size][2][2];
    signal newMasks[size][2][2];
    signal pads[size][2];

    for (var i = 0; i < size; i++) {
        var own[actionValues()];
        for (var j = 0; j < actionValues(); j++) {
            own[j] = values[i * actionValues() + j];
        }
        for (var side = 0; side < 2; side++) {
            oldMasks[i][side] <== Keyed(1)(keys[i][side], oldNonces[i][side]);
            newMasks[i][side] <== Keyed(1)(keys[i][side], values[count - 1] * 2 ** 8 + 2 * i + side + 1);
        }
        pads[i] <== Keyed(2)(keys[i][0], own[9]);
        Action()(own, flags[i], oldMasks[i], newMasks[i], pads[i][0], amountBits[i], restBits[i]);
    }

    signal ownBeta <== ChainHash(count)(values);
    beta === ownBeta;

    signal sums[count];
    sums[count - 1] <== values[count - 1];
    for (var i = count - 2; i >= 0; i--) {
        sums[i] <== sums[i + 1] * (alpha + beta) + values[i];
    }
    gamma === sums[0];
}

// Proves one action. `values` has the sender's old cipher and tag and its new ones, the same four of the receiver,
// the amount or sealed amount, the salt, and the flags. A side's masks are a balance's mask and its tag.
//
// 1. Each side's old tag is that of its key and old nonce, which gives its balance. For an `open` that is 0.
// 2. The amount, unsealed if there are two sides, fits in 100 bits.
// 3. A sender pays if its balance covers the amount. A receiver alone is always paid.
// 4. The new states hold the balances after that, under the same keys.
//
// The contract sees to it that a missing side's values are 0, and that all balances together stay below 2^100.
template Action() {
    signal input values[actionValues()];
    signal input flags[4];
    signal input oldMasks[2][2];
    signal input newMasks[2][2];
    signal input pad;
    signal input amountBits[amountBitCount()];
    signal input restBits[amountBitCount() + 1];

    // The flags have a value to themselves. If they shared one, a prover could choose how it splits.
    signal packed <== FromBits(4)(flags);
    values[10] === packed;
    var has[2] = [flags[0], flags[1]];
    var isOpen = flags[2];
    var paid = flags[3];

    // 1.
    signal balances[2];
    for (var side = 0; side < 2; side++) {
        has[side] * (values[4 * side + 1] - oldMasks[side][1]) === 0;
        balances[side] <== values[4 * side] - oldMasks[side][0];
    }
    isOpen * balances[1] === 0;

    // 2.
    signal isTransfer <== has[0] * has[1];
    signal amount <== FromBits(amountBitCount())(amountBits);
    isTransfer * pad === values[8] - amount;

    // 3. Both are below 2^100, so the top bit of the rest tells which is larger.
    signal rest <== FromBits(amountBitCount() + 1)(restBits);
    has[0] * (balances[0] - amount + 2 ** amountBitCount()) === rest;
    paid === restBits[amountBitCount()] + has[1] - isTransfer;

    // 4.
    signal moved <== paid * amount;
    for (var side = 0; side < 2; side++) {
        has[side] * (balances[side] + (2 * side - 1) * moved + newMasks[side][0]) === values[4 * side + 2];
        has[side] * newMasks[side][1] === values[4 * side + 3];
    }
}

// Two outputs of Poseidon2 on (key, nonce, purpose). The third stays hidden: with these it would give the key.
template Keyed(purpose) {
    signal input key;
    signal input nonce;
    signal output out[2];

    signal state[3] <== Poseidon2Permutation()([key, nonce, purpose]);
    out <== [state[0], state[1]];
}

// The number with these bits, the lowest first. Each must be 0 or 1.
template FromBits(count) {
    signal input bits[count];
    signal output out;

    var sum = 0;
    for (var i = 0; i < count; i++) {
        bits[i] * (bits[i] - 1) === 0;
        sum += bits[i] * 2 ** i;
    }
    out <== sum;
}

// Starts from 0, and hashes that with the next 15 values until none is left. The last block is padded with zeros.
template ChainHash(count) {
    signal input values[count];
    signal output out;

    var blocks = (count + 14) \ 15;
    signal hashes[blocks + 1];
    hashes[0] <== 0;
    for (var block = 0; block < blocks; block++) {
        var inputs[16];
        inputs[0] = hashes[block];
        for (var i = 0; i < 15; i++) {
            inputs[1 + i] = 0;
            if (15 * block + i < count) {
                inputs[1 + i] = values[15 * block + i];
            }
        }
        hashes[block + 1] <== Poseidon(16)(inputs);
    }
    out <== hashes[blocks];
}
