pragma circom 2.2.0;

// BLAKE2s, from RFC 7693. A word is 32 bits, least significant first.

include "circomlib/circuits/bitify.circom";

// Unkeyed BLAKE2s-256 of two 256-bit children, which fill its one block. Each byte's bits run from the most
// significant. The caller must constrain `children` to bits; `out` is then bits too.
template Blake2sNode() {
    signal input children[512];
    signal output out[256];

    var IV[8] = [0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19];
    var SIGMA[10][16] = [
        [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
        [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
        [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
        [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
        [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
        [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
        [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
        [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
        [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
        [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0]
    ];

    // The parameter block says 32 bytes of digest and no key. The block is the last, and ends at byte 64.
    var initial[16];
    for (var word = 0; word < 16; word++) initial[word] = IV[word % 8];
    initial[0] ^= 0x01010020;
    initial[12] ^= 64;
    initial[14] ^= 0xFFFFFFFF;

    var message[16];
    var state[16][32];
    for (var word = 0; word < 16; word++) {
        for (var i = 0; i < 32; i++) {
            message[word] += children[blake2sPlace(word, i)] * 2 ** i;
            state[word][i] = (initial[word] >> i) & 1;
        }
    }

    // A round mixes the four columns of the 4 x 4 state, and then its four diagonals.
    component mixes[10][8];
    for (var round = 0; round < 10; round++) {
        for (var step = 0; step < 8; step++) {
            var words[4];
            for (var row = 0; row < 4; row++) words[row] = 4 * row + (step + row * (step \ 4)) % 4;
            mixes[round][step] = Blake2sMix();
            mixes[round][step].x <== message[SIGMA[round][2 * step]];
            mixes[round][step].y <== message[SIGMA[round][2 * step + 1]];
            for (var row = 0; row < 4; row++) mixes[round][step].in[row] <== state[words[row]];
            for (var row = 0; row < 4; row++) state[words[row]] = mixes[round][step].out[row];
        }
    }

    signal folded[8][32];
    for (var word = 0; word < 8; word++) {
        folded[word] <== XorAndRotate(0)(state[word], state[word + 8]);
        for (var i = 0; i < 32; i++) {
            var flip = (initial[word] >> i) & 1;
            out[blake2sPlace(word, i)] <== flip + (1 - 2 * flip) * folded[word][i];
        }
    }
}

// Where bit `i` of a little-endian word lies in a string of bytes.
function blake2sPlace(word, i) {
    return 32 * word + (i ^ 7);
}

// The RFC's function G on the words a, b, c and d, with the message's words `x` and `y` as numbers. 262 constraints.
template Blake2sMix() {
    signal input in[4][32];
    signal input x;
    signal input y;
    signal output out[4][32];

    signal a[32] <== AddWords(2)(in[0], in[1], x);
    signal d[32] <== XorAndRotate(16)(in[3], a);
    signal c[32] <== AddWords(1)(in[2], d, 0);
    signal b[32] <== XorAndRotate(12)(in[1], c);
    out[0] <== AddWords(2)(a, b, y);
    out[3] <== XorAndRotate(8)(d, out[0]);
    out[2] <== AddWords(1)(c, out[3], 0);
    out[1] <== XorAndRotate(7)(b, out[2]);
}

// Two words and a number, added modulo 2^32. Num2Bits constrains every bit of the sum, the carry's included.
template AddWords(carryBits) {
    signal input left[32];
    signal input right[32];
    signal input number;
    signal output out[32];

    var sum = number;
    for (var i = 0; i < 32; i++) sum += (left[i] + right[i]) * 2 ** i;
    signal bits[32 + carryBits] <== Num2Bits(32 + carryBits)(sum);
    for (var i = 0; i < 32; i++) out[i] <== bits[i];
}

// The exclusive or of two words, rotated right.
template XorAndRotate(places) {
    signal input left[32];
    signal input right[32];
    signal output out[32];

    for (var i = 0; i < 32; i++) {
        var from = (i + places) % 32;
        out[i] <== left[from] + right[from] - 2 * left[from] * right[from];
    }
}
