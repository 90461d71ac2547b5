// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {EC_MUL, FIELD_PRIME, Proof} from "../../src/Groth16.sol";
import {VerifyingKey} from "../../src/StoredKey.sol";

// The prime of the field that BN254's coordinates are in.
uint256 constant BASE_PRIME = 21888242871839275222246405745257275088696311157297823662689037894645226208583;

/// Groth16 keys whose secrets are known, and so proofs of any signals that pass the real pairing check.
/// A test thereby plays the circuit: it says what was proved, and sees what the pool makes of it.
library Trapdoor {
    // Gamma is 1. The EVM cannot multiply in G2, so the secrets there are those of the points listed below.
    uint256 private constant BETA = 2;
    uint256 private constant DELTA = 3;
    uint256 private constant ALPHA = 5;

    function key(uint256 signalCount) internal view returns (VerifyingKey memory) {
        uint256[2][] memory inputs = new uint256[2][](signalCount + 1);
        for (uint256 i; i < inputs.length; ++i) {
            inputs[i] = g1Times(_inputSecret(signalCount, i));
        }
        return VerifyingKey({
            alpha: g1Times(ALPHA), beta: g2Times2(), gamma: g2Times1(), delta: g2Times3(), inputs: inputs
        });
    }

    /// Proves `signals`. It takes b = 1 and any c, and solves a b = alpha beta + x gamma + c delta for a.
    function prove(uint256[] memory signals) internal view returns (Proof memory) {
        uint256 x = _inputSecret(signals.length, 0);
        for (uint256 i; i < signals.length; ++i) {
            x = addmod(x, mulmod(signals[i], _inputSecret(signals.length, i + 1), FIELD_PRIME), FIELD_PRIME);
        }
        uint256 c = uint256(keccak256(abi.encode(signals))) % FIELD_PRIME;
        return Proof({a: g1Times(ALPHA * BETA + x + c * DELTA), b: g2Times1(), c: g1Times(c)});
    }

    function g1Times(uint256 scalar) internal view returns (uint256[2] memory) {
        (bool ok, bytes memory point) = address(EC_MUL).staticcall(abi.encode(1, 2, scalar));
        require(ok);
        return abi.decode(point, (uint256[2]));
    }

    function g2Times1() internal pure returns (uint256[2][2] memory) {
        return [
            [
                0x198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2,
                0x1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed
            ],
            [
                0x090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b,
                0x12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa
            ]
        ];
    }

    function g2Times2() internal pure returns (uint256[2][2] memory) {
        return [
            [
                0x203e205db4f19b37b60121b83a7333706db86431c6d835849957ed8c3928ad79,
                0x27dc7234fd11d3e8c36c59277c3e6f149d5cd3cfa9a62aee49f8130962b4b3b9
            ],
            [
                0x195e8aa5b7827463722b8c153931579d3505566b4edf48d498e185f0509de152,
                0x04bb53b8977e5f92a0bc372742c4830944a59b4fe6b1c0466e2a6dad122b5d2e
            ]
        ];
    }

    function g2Times3() internal pure returns (uint256[2][2] memory) {
        return [
            [
                0x1014772f57bb9742735191cd5dcfe4ebbc04156b6878a0a7c9824f32ffb66e85,
                0x06064e784db10e9051e52826e192715e8d7e478cb09a5e0012defa0694fbc7f5
            ],
            [
                0x021e2335f3354bb7922ffcc2f38d3323dd9453ac49b55441452aeaca147711b2,
                0x058e1d5681b5b9e0074b0f9c8d2c68a069b920d74521e79765036d57666c5597
            ]
        ];
    }

    function _inputSecret(uint256 signalCount, uint256 index) private pure returns (uint256) {
        return uint256(keccak256(abi.encode(signalCount, index)));
    }
}
