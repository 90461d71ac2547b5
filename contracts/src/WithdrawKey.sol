// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Groth16} from "./Groth16.sol";
import {IQueue} from "./IQueue.sol";

uint256 constant WITHDRAW_SIGNALS = 3;

/// A copy of the withdraw key in the pool's own code, which spares each withdrawal the 2,600 gas of reading
/// another account. Solidity has no immutable arrays, so each of the key's 22 words has a name.
abstract contract WithdrawKey {
    uint256 private immutable word0;
    uint256 private immutable word1;
    uint256 private immutable word2;
    uint256 private immutable word3;
    uint256 private immutable word4;
    uint256 private immutable word5;
    uint256 private immutable word6;
    uint256 private immutable word7;
    uint256 private immutable word8;
    uint256 private immutable word9;
    uint256 private immutable word10;
    uint256 private immutable word11;
    uint256 private immutable word12;
    uint256 private immutable word13;
    uint256 private immutable word14;
    uint256 private immutable word15;
    uint256 private immutable word16;
    uint256 private immutable word17;
    uint256 private immutable word18;
    uint256 private immutable word19;
    uint256 private immutable word20;
    uint256 private immutable word21;

    constructor(address storedKey) {
        if (!Groth16.fits(storedKey, WITHDRAW_SIGNALS)) revert IQueue.WrongKeySize();
        uint256[22] memory words = abi.decode(Groth16.load(storedKey), (uint256[22]));
        (word0, word1, word2, word3) = (words[0], words[1], words[2], words[3]);
        (word4, word5, word6, word7) = (words[4], words[5], words[6], words[7]);
        (word8, word9, word10, word11) = (words[8], words[9], words[10], words[11]);
        (word12, word13, word14, word15) = (words[12], words[13], words[14], words[15]);
        (word16, word17, word18, word19) = (words[16], words[17], words[18], words[19]);
        (word20, word21) = (words[20], words[21]);
    }

    /// What `Groth16.load` gives for the stored key.
    function _withdrawKey() internal view returns (bytes memory key) {
        // In memory, a byte string is its length and then its words.
        // forgefmt: disable-next-item
        uint256[23] memory words = [
            22 * 32,
            word0, word1, word2, word3, word4, word5, word6, word7, word8, word9, word10,
            word11, word12, word13, word14, word15, word16, word17, word18, word19, word20, word21
        ];
        assembly ("memory-safe") {
            key := words
        }
    }
}
