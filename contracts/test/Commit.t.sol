// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../src/Groth16.sol";
import {Entry} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {IQueue} from "../src/IQueue.sol";
import {Commit, FixedHarness} from "./support/FixedHarness.sol";
import {Payee} from "./support/Payee.sol";
import {Trapdoor} from "./support/Trapdoor.sol";
import {vm} from "./support/Vm.sol";

contract CommitTest is FixedHarness {
    function setUp() public {
        _deploy(_settings());
    }

    function test_aCommitMovesTheRootAndEarnsAFeePerLeaf(uint256 count, uint32 accepted) public {
        count = _between(count, 1, 32);
        accepted &= _first(count);
        vm.assume(accepted != 0);
        Commit memory commit = _honestCommit(_sealedBatch(count), accepted);

        vm.expectEmit();
        emit ICommits.Committed(0, accepted, commit.newRoot);
        _send(commit);

        (uint256 nextBatch,,,,) = pool.queue();
        vm.assertEq(nextBatch, 1);
        vm.assertEq(pool.root(), commit.newRoot);
        vm.assertTrue(pool.isKnownRoot(commit.newRoot));
        vm.assertEq(_batch(0).settled, accepted);
        vm.assertEq(commit.sequencer.balance, _countBits(accepted) * COMMIT_FEE);
    }

    function test_refusingEveryEntryNeedsNoProofAndCannotMoveTheRoot(uint256 newRoot) public {
        Commit memory commit = _honestCommit(_sealedBatch(2), 0);
        commit.newRoot = newRoot;
        delete commit.proof;
        uint256 root = pool.root();

        vm.expectEmit();
        emit ICommits.Committed(0, 0, root);
        _send(commit);

        vm.assertEq(pool.root(), root);
        vm.assertEq(pool.isKnownRoot(newRoot), false);
        vm.assertEq(commit.sequencer.balance, 0);
    }

    /// Property 3.
    function test_aSequencerCannotChangeAnEntry(uint256 position, bool changeDepositor) public {
        Commit memory commit = _honestCommit(_sealedBatch(5), _first(5));
        if (changeDepositor) commit.entries[position % 5].depositor = commit.sequencer;
        else commit.entries[position % 5].commitment = 7;
        _prove(commit);
        _expectRefused(commit, IQueue.WrongEntries.selector);
    }

    /// Property 3.
    function test_aSequencerCannotReorderEntries(uint256 position) public {
        position = _between(position, 1, 4);
        Commit memory commit = _honestCommit(_sealedBatch(5), _first(5));
        (commit.entries[0], commit.entries[position]) = (commit.entries[position], commit.entries[0]);
        _prove(commit);
        _expectRefused(commit, IQueue.WrongEntries.selector);
    }

    /// Property 3.
    function test_aSequencerCannotAddOrDropAnEntry() public {
        _sealedBatch(5);
        entriesOf[0].push(Entry({commitment: 7, depositor: RECIPIENT}));
        _expectRefused(_honestCommit(0, _first(6)), IQueue.WrongEntries.selector);
        entriesOf[0].pop();
        entriesOf[0].pop();
        _expectRefused(_honestCommit(0, _first(4)), IQueue.WrongEntries.selector);
    }

    /// Property 3. No one can find such a collision, so the test writes one into the open batch's word.
    function test_entriesOfAnotherCountAreRefusedEvenIfTheirDigestIsTheSame() public {
        _depositMany(2);
        vm.store(address(pool), 0, bytes32(31 * 2 ** 248 + _digest(entriesOf[0])));
        _expectRefused(_honestCommit(_sealedBatch(0), _first(2)), IQueue.WrongEntries.selector);
    }

    /// Property 3. The circuit takes any challenge, but evaluates the leaves that it really inserted.
    function test_aSequencerCannotInsertALeafThatWasNotDeposited(uint256 position) public {
        Commit memory commit = _honestCommit(_sealedBatch(5), _first(5));
        _expectInsertionRefused(commit, position % 32, 7);
    }

    /// Property 3.
    function test_aSequencerCannotLeaveOutAnEntryThatItSaysItAccepted(uint256 position) public {
        Commit memory commit = _honestCommit(_sealedBatch(5), _first(5));
        _expectInsertionRefused(commit, position % 5, EMPTY_LEAF);
    }

    /// Property 6.
    function test_aRefusedEntryCannotBeSlippedIntoTheSlot(uint256 position) public {
        position %= 5;
        Commit memory commit = _honestCommit(_sealedBatch(5), _first(5) ^ _bit(position));
        _expectInsertionRefused(commit, position, commit.entries[position].commitment);
    }

    /// Property 6.
    function test_aRefusalCannotBeTakenBack(uint32 accepted) public {
        _send(_honestCommit(_sealedBatch(5), accepted & _first(4)));
        _expectRefused(_honestCommit(0, _first(5)), IQueue.AlreadyCommitted.selector);
    }

    function test_noPositionPastTheCountCanBeAccepted(uint256 count, uint256 position) public {
        count = _between(count, 1, 31);
        uint32 accepted = _first(count) | _bit(_between(position, count, 31));
        _expectRefused(_honestCommit(_sealedBatch(count), accepted), IQueue.NoSuchEntry.selector);
    }

    function test_aSlotProofHoldsOnlyForItsOwnSignals(uint256 changed) public {
        Commit memory commit = _honestCommit(_sealedBatch(2), _first(2));
        uint256[] memory signals = _slotSignals(commit, _leaves(commit));
        signals[changed % 5] += 1;
        commit.proof = Trapdoor.prove(signals);
        _expectRefused(commit, IQueue.InvalidProof.selector);
    }

    function test_aSequencerCannotEarnWithAnothersProof() public {
        Commit memory commit = _honestCommit(_sealedBatch(2), _first(2));
        commit.sequencer = _sequencer(1);
        _wait(TURN_LENGTH);
        _expectRefused(commit, IQueue.InvalidProof.selector);
    }

    function test_theNewRootMustBeInTheField(uint256 newRoot) public {
        Commit memory commit = _honestCommit(_sealedBatch(1), 1);
        commit.newRoot = _between(newRoot, FIELD_PRIME, type(uint256).max);
        _prove(commit);
        _expectRefused(commit, ICommits.RootOutOfField.selector);
        commit.newRoot = FIELD_PRIME;
        _prove(commit);
        _expectRefused(commit, ICommits.RootOutOfField.selector);
    }

    function test_onlyASequencerCommits(address caller) public {
        vm.assume(caller < _sequencer(0) || caller > _sequencer(2));
        Commit memory commit = _honestCommit(_sealedBatch(1), 0);
        commit.sequencer = caller;
        _wait(DEADLINE);
        _expectRefused(commit, ICommits.NotSequencer.selector);
    }

    function test_turnsRotateAndADeadSequencerOnlyDelays(uint256 batch, uint256 turn) public {
        (batch, turn) = (batch % 5, turn % SEQUENCERS);
        while (_sealedBatch(1) < batch) _send(_honestCommit(openBatch - 1, 0));
        Commit memory commit = _honestCommit(batch, 0);
        commit.sequencer = _sequencer(batch + turn);

        if (turn != 0) {
            _wait(turn * TURN_LENGTH - 1);
            _expectRefused(commit, ICommits.NotYourTurn.selector);
            _wait(1);
        }
        _send(commit);
    }

    function test_anOpenBatchCannotBeCommitted() public {
        _expectRefused(_honestCommit(0, 0), IQueue.BatchNotSealed.selector);
        _depositMany(1);
        _expectRefused(_honestCommit(0, 1), IQueue.BatchNotSealed.selector);
    }

    /// Property 2.
    function test_aBatchCanBeCommittedUntilItsDeadlineAndNoLater() public {
        _sealedBatch(1);
        _sealedBatch(1);
        vm.warp(sealedAt[0] + DEADLINE);
        _send(_honestCommit(0, 1));
        vm.warp(sealedAt[1] + DEADLINE + 1);
        _expectRefused(_honestCommit(1, 1), IQueue.BatchExpired.selector);
    }

    /// Property 3.
    function test_aBatchIsPassedOverOnlyOnceItHasExpired(uint256 ahead) public {
        ahead = _between(ahead, 1, 4);
        while (openBatch <= ahead) _sealedBatch(1);
        Commit memory commit = _honestCommit(ahead, 1);

        vm.warp(sealedAt[ahead - 1] + DEADLINE);
        _expectRefused(commit, IQueue.OutOfOrder.selector);
        _wait(1);
        _send(commit);
    }

    function test_aSequencerThatRefusesItsFeeHoldsUpNoOther() public {
        Commit memory commit = _honestCommit(_sealedBatch(1), 1);
        _giveCode(commit.sequencer).refuse(true);
        _expectRefused(commit, IQueue.PaymentFailed.selector);

        commit.sequencer = _sequencer(1);
        _prove(commit);
        _wait(TURN_LENGTH);
        _send(commit);
    }

    /// Property 2.
    function test_aSequencerCannotCommitAgainWhileItIsPaid() public {
        Commit memory commit = _honestCommit(_sealedBatch(2), _first(2));
        Payee sequencer = _giveCode(commit.sequencer);
        sequencer.callBackOnce(_encode(_honestCommit(0, 0)));
        _send(commit);
        vm.assertEq(sequencer.callbackError(), abi.encodePacked(IQueue.AlreadyCommitted.selector));
    }

    function _expectInsertionRefused(Commit memory commit, uint256 position, uint256 leaf) private {
        uint256[32] memory leaves = _leaves(commit);
        uint256[] memory signals = _slotSignals(commit, leaves);
        leaves[position] = leaf;
        signals[4] = _evaluate(leaves, signals[3]);
        commit.proof = Trapdoor.prove(signals);
        _expectRefused(commit, IQueue.InvalidProof.selector);
    }
}
