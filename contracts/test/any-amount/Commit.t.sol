// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AmountEntry, IAmountPool} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {IQueue} from "../../src/IQueue.sol";
import {AmountHarness, Commit} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract CommitTests is AmountHarness {
    /// It has five entries, of which the second and the fourth are change.
    uint256 private constant BATCH = 1;
    uint32 private constant CHANGE = 0x0a;
    uint32 private constant ALL = 0x1f;

    function setUp() public {
        _deployWithANote();
        _sealedBatch(5, CHANGE);
    }

    function test_aCommitMovesTheRootAndEarnsAFeePerDepositAndChange(
        uint256 count,
        uint32 change,
        uint32 accepted
    ) public {
        _send(_honestCommit(BATCH, ALL));
        count = _between(count, 1, 16);
        change &= _first(count);
        accepted = accepted & _first(count) | change | 1;
        Commit memory commit = _honestCommit(_sealedBatch(count, change), accepted);
        bytes32 history = pool.historyHash();

        vm.expectEmit();
        emit ICommits.Committed(commit.batch, accepted, commit.newRoot);
        _send(commit);

        vm.assertEq(pool.root(), commit.newRoot);
        vm.assertTrue(pool.isKnownRoot(commit.newRoot));
        vm.assertEq(_batch(commit.batch).settled, accepted);
        vm.assertEq(_balance(commit.caller), _countBits(accepted) * COMMIT_FEE);
        vm.assertEq(pool.historyHash(), _afterCommit(history, commit.batch, accepted));
    }

    /// Property A3.
    function test_noChangeCanBeRefused(uint32 accepted) public {
        _expectRefused(_honestCommit(BATCH, accepted & ALL & ~_bit(1)), IAmountPool.ChangeRefused.selector);
        _expectRefused(_honestCommit(BATCH, accepted & ALL & ~_bit(3)), IAmountPool.ChangeRefused.selector);
        _expectRefused(_honestCommit(BATCH, 0), IAmountPool.ChangeRefused.selector);
        _send(_honestCommit(BATCH, CHANGE));
    }

    /// Properties 3 and A3. The last two would pass a deposit off as change, and change as a deposit to refuse.
    function test_aSequencerCannotChangeAnEntrysCommitmentAmountOriginOrKind() public {
        for (uint256 part; part < 5; ++part) {
            Commit memory commit = _honestCommit(BATCH, ALL);
            if (part == 0) commit.entries[1].commitment = 7;
            if (part == 1) commit.entries[0].tag = _tag(_depositor(BATCH, 0), 2 * AMOUNT);
            if (part == 2) commit.entries[0].tag = _tag(ORIGIN, AMOUNT);
            if (part == 3) commit.entries[0].tag = 0;
            if (part == 4) commit.entries[1].tag = _tag(ORIGIN, AMOUNT);
            _prove(commit);
            _expectRefused(commit, IQueue.WrongEntries.selector);
        }
    }

    /// Property 3.
    function test_aSequencerCannotReorderDropOrAddEntries() public {
        Commit memory commit = _honestCommit(BATCH, ALL);
        (commit.entries[0], commit.entries[1]) = (commit.entries[1], commit.entries[0]);
        _prove(commit);
        _expectRefused(commit, IQueue.WrongEntries.selector);

        entriesOf[BATCH].push(AmountEntry({commitment: 7, tag: 0}));
        _expectRefused(_honestCommit(BATCH, _first(6)), IQueue.WrongEntries.selector);
        entriesOf[BATCH].pop();
        entriesOf[BATCH].pop();
        _expectRefused(_honestCommit(BATCH, _first(4)), IQueue.WrongEntries.selector);
    }

    /// Property 3.
    function test_neitherLeafOfAnEntryCanDifferInTheSlot(uint256 place) public {
        Commit memory commit = _honestCommit(BATCH, ALL);
        _proveWithLeaf(commit, place % 32, 7);
        _expectRefused(commit, IQueue.InvalidProof.selector);
    }

    /// Property 6.
    function test_neitherLeafOfARefusedDepositCanBeSlippedIntoTheSlot() public {
        Commit memory commit = _honestCommit(BATCH, ALL - 1);
        _proveWithLeaf(commit, 0, commit.entries[0].commitment);
        _expectRefused(commit, IQueue.InvalidProof.selector);
        _proveWithLeaf(commit, 1, commit.entries[0].tag);
        _expectRefused(commit, IQueue.InvalidProof.selector);
    }

    /// Property 6.
    function test_aRefusalCannotBeTakenBack() public {
        _send(_honestCommit(BATCH, CHANGE));
        _expectRefused(_honestCommit(BATCH, ALL), IQueue.AlreadyCommitted.selector);
    }

    function test_noPositionPastTheCountCanBeAccepted(uint256 position) public {
        _expectRefused(
            _honestCommit(BATCH, ALL | _bit(_between(position, 5, 31))), IQueue.NoSuchEntry.selector
        );
    }

    function test_beforeTheDeadlineOnlyASequencerCommitsAndAfterItNoneDoes() public {
        Commit memory commit = _honestCommit(BATCH, CHANGE);
        commit.caller = CALLER;
        _prove(commit);
        _expectRefused(commit, ICommits.NotSequencer.selector);
        _wait(DEADLINE + 1);
        _expectRefused(_honestCommit(BATCH, CHANGE), IQueue.BatchExpired.selector);
    }

    /// Property 2.
    function test_aSequencerCannotCommitAgainWhileItIsPaid() public {
        Commit memory commit = _honestCommit(BATCH, ALL);
        _callBackOnce(commit.caller, _encode(commit));
        _send(commit);
        _assertCallBackMet(commit.caller, IQueue.AlreadyCommitted.selector);
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeCommitTest is CommitTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenCommitTest is CommitTests, WithToken {}
