// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IQueue} from "../../src/IQueue.sol";
import {QueueHarness} from "./QueueHarness.sol";
import {vm} from "./Vm.sol";

/// A handler plays everyone who uses one contract, and the fuzzer picks its moves, allowed or not. It keeps its own
/// books, and fails as soon as the contract allows what they forbid, or forbids what they allow.
abstract contract QueueHandler is QueueHarness {
    mapping(uint256 batch => bool) internal committed;
    bytes32 internal history = EMPTY_HISTORY;

    function seal() external {
        uint256 previous = openBatch == 0 ? START : sealedAt[openBatch - 1];
        if (_count(openBatch) != 0 && block.timestamp >= previous + MAX_WAIT) _seal();
        else _attempt(RELAYER, abi.encodeCall(IQueue.seal, ()), false);
    }

    /// The oldest batch that is neither committed nor expired.
    function _dueBatch() internal view returns (uint256 batch) {
        while (committed[batch] || _hasExpired(batch)) ++batch;
    }

    function _hasExpired(uint256 batch) internal view returns (bool) {
        return batch < openBatch && !committed[batch] && block.timestamp > sealedAt[batch] + DEADLINE;
    }

    function _attempt(address caller, bytes memory data, bool allowed) internal returns (bool succeeded) {
        vm.prank(caller);
        (succeeded,) = address(_queue()).call(data);
        vm.assertEq(succeeded, allowed);
    }
}
