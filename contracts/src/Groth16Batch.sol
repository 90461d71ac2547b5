// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Hashes} from "@openzeppelin/contracts/utils/cryptography/Hashes.sol";
import {EC_ADD, EC_MUL, EC_PAIRING, FIELD_PRIME, Groth16, Proof} from "./Groth16.sol";
import {IQueue} from "./IQueue.sol";

/// Checks k proofs under one key with k + 3 pairings instead of 4k.
///
/// Raise each proof's equation (see `Groth16.verify`) to a weight w, and multiply them all. The pairings with
/// the key's points merge, which leaves
///
///     e(w1 a1, b1) ... e(wk ak, bk) e(sum(w) alpha, -beta) e(sum(w x), -gamma) e(sum(w c), -delta) = 1.
///
/// With a false proof among them, this holds for one value of its weight in p. So the weights are drawn from a
/// hash of the calldata, and the caller must take from there every proof and all that decides its signals. It also
/// sees to it that the key fits, and that every signal is below `FIELD_PRIME`, since the sums reduce them.
library Groth16Batch {
    struct Sum {
        /// The input of the pairing precompile, of which `size` bytes are filled.
        bytes pairs;
        uint256 size;
        /// The multiple of each of the key's input points in sum(w x): sum(w), then sum(w s) for each signal s.
        uint256[] scalars;
        /// The coordinates of sum(w c). The precompiles take (0, 0) for the group's zero.
        uint256 cx;
        uint256 cy;
        bytes32 seed;
    }

    /// An empty sum. The caller adds no more than `capacity` proofs to it, each with `signalCount` signals.
    function start(uint256 capacity, uint256 signalCount) internal pure returns (Sum memory sum) {
        sum.scalars = new uint256[](signalCount + 1);
        sum.seed = keccak256(msg.data);
        sum.pairs = new bytes((capacity + 3) * Groth16.PAIR_SIZE);
    }

    /// `signals` holds one word for each. Reverts if `a` or `c` is off the curve. The pairing precompile checks `b`.
    function add(Sum memory sum, Proof calldata proof, bytes memory signals) internal view {
        uint256 weight = _weight(sum);
        uint256[] memory scalars = sum.scalars;
        scalars[0] = addmod(scalars[0], weight, FIELD_PRIME);
        assembly ("memory-safe") {
            for { let offset := mload(signals) } offset { offset := sub(offset, 32) } {
                let scalar := add(add(scalars, 32), offset)
                let term := mulmod(weight, mload(add(signals, offset)), FIELD_PRIME)
                mstore(scalar, addmod(mload(scalar), term, FIELD_PRIME))
            }
        }

        (uint256 x, uint256 y) = _mul(proof.c[0], proof.c[1], weight);
        (sum.cx, sum.cy) = _add(sum.cx, sum.cy, x, y);

        (x, y) = _mul(proof.a[0], proof.a[1], weight);
        uint256 place = _beginPair(sum, x, y);
        uint256[2][2] calldata b = proof.b;
        assembly ("memory-safe") {
            calldatacopy(place, b, 128)
        }
    }

    /// Reverts unless every proof in the sum is valid. It uses the sum up.
    function verify(Sum memory sum, bytes memory key) internal view {
        (uint256 x, uint256 y) = _mulKeyPoint(key, Groth16.ALPHA_AT, sum.scalars[0]);
        _pairWithKey(sum, x, y, key, Groth16.MINUS_BETA_AT);

        (x, y) = (0, 0);
        for (uint256 i; i < sum.scalars.length; ++i) {
            (uint256 termX, uint256 termY) =
                _mulKeyPoint(key, Groth16.INPUTS_AT + i * Groth16.G1_SIZE, sum.scalars[i]);
            (x, y) = _add(x, y, termX, termY);
        }
        _pairWithKey(sum, x, y, key, Groth16.MINUS_GAMMA_AT);
        _pairWithKey(sum, sum.cx, sum.cy, key, Groth16.MINUS_DELTA_AT);

        (bytes memory pairs, uint256 size) = (sum.pairs, sum.size);
        bool ok;
        assembly ("memory-safe") {
            ok := staticcall(gas(), EC_PAIRING, add(pairs, 32), size, 0, 32)
            ok := and(ok, and(eq(returndatasize(), 32), eq(mload(0), 1)))
        }
        if (!ok) revert IQueue.InvalidProof();
    }

    /// The next proof's weight, from 1 to p - 1: a weight of 0 would leave it unchecked. `size` differs for each proof.
    function _weight(Sum memory sum) private pure returns (uint256) {
        unchecked {
            return uint256(Hashes.efficientKeccak256(sum.seed, bytes32(sum.size))) % (FIELD_PRIME - 1) + 1;
        }
    }

    /// Appends a pair whose first point is (x, y), and returns the place in memory of its second: 128 bytes.
    function _beginPair(Sum memory sum, uint256 x, uint256 y) private pure returns (uint256 place) {
        (bytes memory pairs, uint256 size) = (sum.pairs, sum.size);
        sum.size = size + Groth16.PAIR_SIZE;
        assembly ("memory-safe") {
            let pair := add(add(pairs, 32), size)
            mstore(pair, x)
            mstore(add(pair, 32), y)
            place := add(pair, 64)
        }
    }

    function _pairWithKey(Sum memory sum, uint256 x, uint256 y, bytes memory key, uint256 offset)
        private
        pure
    {
        uint256 place = _beginPair(sum, x, y);
        assembly ("memory-safe") {
            mcopy(place, add(key, offset), 128)
        }
    }

    function _mulKeyPoint(bytes memory key, uint256 offset, uint256 scalar)
        private
        view
        returns (uint256 x, uint256 y)
    {
        assembly ("memory-safe") {
            x := mload(add(key, offset))
            y := mload(add(add(key, offset), 32))
        }
        return _mul(x, y, scalar);
    }

    /// Multiplies a point. The answer's size matters, because a call to a missing precompile succeeds and returns nothing.
    function _mul(uint256 x, uint256 y, uint256 scalar) private view returns (uint256 outX, uint256 outY) {
        bool ok;
        assembly ("memory-safe") {
            let input := mload(0x40)
            mstore(input, x)
            mstore(add(input, 32), y)
            mstore(add(input, 64), scalar)
            ok := staticcall(gas(), EC_MUL, input, 96, 0, 64)
            ok := and(ok, eq(returndatasize(), 64))
            outX := mload(0)
            outY := mload(32)
        }
        if (!ok) revert IQueue.InvalidProof();
    }

    function _add(uint256 x1, uint256 y1, uint256 x2, uint256 y2)
        private
        view
        returns (uint256 outX, uint256 outY)
    {
        bool ok;
        assembly ("memory-safe") {
            let input := mload(0x40)
            mstore(input, x1)
            mstore(add(input, 32), y1)
            mstore(add(input, 64), x2)
            mstore(add(input, 96), y2)
            ok := staticcall(gas(), EC_ADD, input, 128, 0, 64)
            ok := and(ok, eq(returndatasize(), 64))
            outX := mload(0)
            outY := mload(32)
        }
        if (!ok) revert IQueue.InvalidProof();
    }
}
