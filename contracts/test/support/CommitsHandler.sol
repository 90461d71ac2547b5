// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {ICommits} from "../../src/ICommits.sol";
import {Batch} from "../../src/IQueue.sol";
import {CommitsHarness} from "./CommitsHarness.sol";
import {QueueHandler} from "./QueueHandler.sol";
import {vm} from "./Vm.sol";

/// The moves that the handlers of both kinds of pool have.
abstract contract CommitsHandler is CommitsHarness, QueueHandler {
    enum Fate {
        Unsettled,
        Leaf,
        Refunded
    }

    mapping(uint256 batch => Fate[32]) internal fates;
    /// Whether a batch became all leaves while it was in the ring.
    mapping(uint256 batch => bool) private isDoneInRing;

    /// Lands just before, on or just after the end of a turn, a wait or a deadline.
    function wait(uint256 span, uint256 offset) external {
        _wait([TURN_LENGTH, TURN_LENGTH, MAX_WAIT, MAX_WAIT, DEADLINE][span % 5] + offset % 3 - 1);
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
        vm.assertEq(_commits().historyHash(), history);
        vm.assertEq(abi.encodePacked(_commits().sequencers()), abi.encodePacked(keys));
    }

    function _mayCommit(uint256 batch, uint256 turn) internal view returns (bool) {
        return
            batch < openBatch && batch == _dueBatch()
                && block.timestamp >= sealedAt[batch] + turn * TURN_LENGTH;
    }

    function _bookCommit(uint256 batch, uint32 accepted) internal {
        committed[batch] = true;
        rootOf[batch] = _commits().root();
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
}
