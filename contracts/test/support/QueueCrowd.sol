// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {ICommits} from "../../src/ICommits.sol";
import {Batch, IQueue} from "../../src/IQueue.sol";
import {QueueHarness} from "./QueueHarness.sol";
import {vm} from "./Vm.sol";

/// Everyone who uses one pool. The fuzzer picks their moves, allowed or not. The crowd keeps its own books,
/// and fails as soon as the pool allows what they forbid, or forbids what they allow. These are the moves
/// that both kinds of pool have.
abstract contract QueueCrowd is QueueHarness {
    enum Fate {
        Unsettled,
        Leaf,
        Refunded
    }

    mapping(uint256 batch => Fate[32]) internal fates;
    mapping(uint256 batch => bool) internal committed;
    /// Whether a batch became all leaves while it was in the ring.
    mapping(uint256 batch => bool) private isDoneInRing;
    bytes32 internal history = EMPTY_HISTORY;

    /// Lands just before, on or just after the end of a turn, a wait or a deadline.
    function wait(uint256 span, uint256 offset) external {
        _wait([TURN_LENGTH, TURN_LENGTH, MAX_WAIT, MAX_WAIT, DEADLINE][span % 5] + offset % 3 - 1);
    }

    function seal() external {
        uint256 previous = openBatch == 0 ? START : sealedAt[openBatch - 1];
        if (_count(openBatch) != 0 && block.timestamp >= previous + MAX_WAIT) _seal();
        else _attempt(RELAYER, abi.encodeCall(IQueue.seal, ()), false);
    }

    /// Six keys go round the three seats. Others than the owner try too.
    function replaceSequencer(uint256 seat, uint256 caller, uint256 choice) external {
        seat %= SEQUENCERS;
        address key = _key(choice);
        address sender = [_owner(seat), _owner(seat), _owner(seat + 1), _sequencer(seat)][caller % 4];
        bool allowed = sender == _owner(seat) && !_hasSeat(key);
        if (!_attempt(sender, abi.encodeCall(ICommits.replaceSequencer, (seat, key)), allowed)) return;
        keys[seat] = key;
        history = _afterReplacement(history, seat, key);
    }

    function checkHistory() external view {
        vm.assertEq(_queue().historyHash(), history);
        vm.assertEq(abi.encodePacked(_queue().sequencers()), abi.encodePacked(keys));
    }

    function _mayCommit(uint256 batch, uint256 turn) internal view returns (bool) {
        return
            batch < openBatch && batch == _dueBatch()
                && block.timestamp >= sealedAt[batch] + turn * TURN_LENGTH;
    }

    function _bookCommit(uint256 batch, uint32 accepted) internal {
        committed[batch] = true;
        rootOf[batch] = _queue().root();
        isDoneInRing[batch] = accepted == _first(_count(batch)) && openBatch - batch <= RING_SIZE;
        history = _afterCommit(history, batch, accepted);
        _bookLeaves(batch, accepted);
    }

    function _bookLeaves(uint256 batch, uint32 accepted) internal {
        for (uint256 position; position < _count(batch); ++position) {
            if (_has(accepted, position)) fates[batch][position] = Fate.Leaf;
        }
    }

    function _mayReclaim(uint256 batch, uint256 position) internal view returns (bool) {
        bool isDecided = committed[batch] || _hasExpired(batch);
        return isDecided && position < _count(batch) && fates[batch][position] == Fate.Unsettled;
    }

    /// Checks what the pool says of a sealed batch whose entries have this digest.
    function _checkRecord(uint256 batch, uint256 digest) internal view {
        Batch memory expected =
            Batch({digest: digest, count: _count(batch), sealedAt: sealedAt[batch], settled: 0});
        bool isAllLeaves = committed[batch];
        for (uint256 position; position < expected.count; ++position) {
            Fate fate = fates[batch][position];
            if (fate != Fate.Unsettled) expected.settled |= _bit(position);
            if (fate != Fate.Leaf) isAllLeaves = false;
        }
        bool isOverwritten = isDoneInRing[batch] && openBatch - batch > RING_SIZE;
        _assertSame(_batch(batch), isOverwritten ? _noRecord(type(uint32).max) : expected);
        if (isAllLeaves) _assertSame(_acceptedBatch(rootOf[batch]), expected);
    }

    function _key(uint256 choice) internal pure returns (address) {
        // forge-lint: disable-next-line(unsafe-typecast)
        return address(uint160(0x5E0000 + choice % 6));
    }

    function _hasSeat(address key) internal view returns (bool) {
        return key == keys[0] || key == keys[1] || key == keys[2];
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
