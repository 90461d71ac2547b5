// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

// The order of BN254's groups.
uint256 constant FIELD_PRIME = 21888242871839275222246405745257275088548364400416034343698204186575808495617;

// The curve's precompiles (EIP-196 and EIP-197).
uint160 constant EC_ADD = 0x06;
uint160 constant EC_MUL = 0x07;
uint160 constant EC_PAIRING = 0x08;

function hashToField(bytes memory data) pure returns (uint256) {
    return uint256(keccak256(data)) % FIELD_PRIME;
}

/// Each coordinate of `b` has its imaginary part first, as the pairing precompile takes it.
struct Proof {
    uint256[2] a;
    uint256[2][2] b;
    uint256[2] c;
}

/// Checks Groth16 proofs against a key in memory: the code of a `StoredKey`, without its leading STOP.
library Groth16 {
    uint256 internal constant G1_SIZE = 64;
    uint256 internal constant G2_SIZE = 128;
    uint256 internal constant PAIR_SIZE = 192;

    // Where each part of a key starts in memory, counted from the word that holds its length.
    uint256 internal constant ALPHA_AT = 32;
    uint256 internal constant MINUS_BETA_AT = 96;
    uint256 internal constant MINUS_GAMMA_AT = 224;
    uint256 internal constant MINUS_DELTA_AT = 352;
    uint256 internal constant INPUTS_AT = 480;

    /// Whether `storedKey` has the size of a key for `signalCount` public signals: a STOP, alpha, three points
    /// of G2, and the input points.
    function fits(address storedKey, uint256 signalCount) internal view returns (bool) {
        return storedKey.code.length == 1 + G1_SIZE + 3 * G2_SIZE + (signalCount + 1) * G1_SIZE;
    }

    function load(address storedKey) internal view returns (bytes memory key) {
        key = new bytes(storedKey.code.length - 1);
        assembly ("memory-safe") {
            extcodecopy(storedKey, add(key, 32), 1, mload(key))
        }
    }

    /// Whether e(a, b) e(alpha, -beta) e(x, -gamma) e(c, -delta) = 1, where x is the key's first input point
    /// plus each later one times its signal. `signals` holds one word for each.
    /// @dev The caller sees to it that the key fits, and that every signal is below `FIELD_PRIME`: the curve
    /// cannot tell s from s + p. The precompiles reject points that are malformed or outside their group.
    function verify(bytes memory key, Proof calldata proof, bytes memory signals)
        internal
        view
        returns (bool valid)
    {
        assembly ("memory-safe") {
            // The size matters because a call to a chain's missing precompile succeeds, and returns nothing.
            function run(precompile, input, inputSize, output, outputSize) -> ok {
                ok := staticcall(gas(), precompile, input, inputSize, output, outputSize)
                ok := and(ok, eq(returndatasize(), outputSize))
            }

            let proofPair := mload(0x40)
            let alphaPair := add(proofPair, PAIR_SIZE)
            let gammaPair := add(alphaPair, PAIR_SIZE)
            let deltaPair := add(gammaPair, PAIR_SIZE)
            valid := true

            // x builds up in its place. Each term is computed right behind it, where the addition reads it.
            let term := add(gammaPair, G1_SIZE)
            mcopy(gammaPair, add(key, INPUTS_AT), G1_SIZE)
            // A point is twice as long as a signal.
            for { let offset := mload(signals) } offset { offset := sub(offset, 32) } {
                mcopy(term, add(add(key, INPUTS_AT), mul(2, offset)), G1_SIZE)
                mstore(add(term, G1_SIZE), mload(add(signals, offset)))
                valid := and(valid, run(EC_MUL, term, add(G1_SIZE, 32), term, G1_SIZE))
                valid := and(valid, run(EC_ADD, gammaPair, mul(2, G1_SIZE), gammaPair, G1_SIZE))
            }

            calldatacopy(proofPair, proof, PAIR_SIZE)
            mcopy(alphaPair, add(key, ALPHA_AT), PAIR_SIZE)
            mcopy(add(gammaPair, G1_SIZE), add(key, MINUS_GAMMA_AT), G2_SIZE)
            calldatacopy(deltaPair, add(proof, PAIR_SIZE), G1_SIZE)
            mcopy(add(deltaPair, G1_SIZE), add(key, MINUS_DELTA_AT), G2_SIZE)

            valid := and(valid, run(EC_PAIRING, proofPair, mul(4, PAIR_SIZE), 0, 32))
            valid := and(valid, eq(mload(0), 1))
        }
    }
}
