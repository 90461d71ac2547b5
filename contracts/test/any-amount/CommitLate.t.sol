// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {IAmountPool} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {IQueue} from "../../src/IQueue.sol";
import {AmountHarness, Commit} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract CommitLateTests is AmountHarness {
    /// It has four entries, of which the second and the fourth are change, and it has just expired.
    uint256 private constant BATCH = 1;
    uint32 private constant CHANGE = 0x0a;

    function setUp() public {
        _deployWithANote();
        _expiredBatch(4, CHANGE);
    }

    function test_anyoneCommitsExactlyTheChangeAndEarnsItsFees(uint256 count, uint32 change) public {
        count = _between(count, 1, 16);
        change = change & _first(count) | _bit(count - 1);
        Commit memory late = _honestLateCommit(_expiredBatch(count, change), false);
        bytes32 history = pool.historyHash();

        vm.expectEmit();
        emit IAmountPool.CommittedLate(late.batch, change, false, late.newRoot);
        _send(late);

        vm.assertEq(pool.root(), late.newRoot);
        vm.assertTrue(pool.isKnownRoot(late.newRoot));
        vm.assertEq(_batch(late.batch).settled, change);
        vm.assertEq(_balance(CALLER), _countBits(change) * COMMIT_FEE);
        vm.assertEq(pool.historyHash(), _afterLateCommit(history, late));
        vm.assertEq(_nextBatch(), BATCH);
    }

    function test_aloneItMakesARootKnownAndMovesNothingElse() public {
        Commit memory alone = _honestLateCommit(BATCH, true);
        (uint256 root, uint256 held, bytes32 history) =
            (pool.root(), _balance(address(pool)), pool.historyHash());

        vm.expectEmit();
        emit IAmountPool.CommittedLate(BATCH, CHANGE, true, alone.newRoot);
        _send(alone);

        vm.assertTrue(pool.isKnownRoot(alone.newRoot));
        vm.assertEq(pool.historyHash(), _afterLateCommit(history, alone));
        vm.assertEq(
            abi.encode(pool.root(), _balance(address(pool)), _batch(BATCH).settled, _nextBatch()),
            abi.encode(root, held, 0, BATCH)
        );
    }

    /// Property A5.
    function test_aSequencerCanRaceALateCommitButNotOneThatIsAlone() public {
        (Commit memory late, Commit memory alone) =
            (_honestLateCommit(BATCH, false), _honestLateCommit(BATCH, true));
        _send(_honestCommit(_sealedBatch(1, 0), 1));
        _expectRefused(late, IQueue.InvalidProof.selector);
        _send(alone);
    }

    /// As a commit, a proof from the empty tree would drop every other slot.
    function test_aProofHoldsOnlyForItsOwnWayOfCommitting(bool isAlone) public {
        Commit memory late = _honestLateCommit(BATCH, isAlone);
        late.isAlone = !isAlone;
        _expectRefused(late, IQueue.InvalidProof.selector);
    }

    function test_noOneEarnsWithAnothersProof() public {
        Commit memory late = _honestLateCommit(BATCH, false);
        late.caller = RELAYER;
        _expectRefused(late, IQueue.InvalidProof.selector);
    }

    function test_aBatchMustBeSealedAndPastItsDeadline(bool isAlone) public {
        _addEntries(1, 1);
        _expectRefused(_honestLateCommit(openBatch, isAlone), IQueue.BatchNotSealed.selector);
        Commit memory late = _honestLateCommit(_sealedBatch(0, 0), isAlone);
        _wait(DEADLINE);
        _expectRefused(late, IQueue.BatchPending.selector);
        _wait(1);
        _send(late);
    }

    function test_aBatchMustHaveChange(bool isAlone) public {
        _expectRefused(_honestLateCommit(_expiredBatch(2, 0), isAlone), IAmountPool.NoChangeWaiting.selector);
    }

    function test_changeThatWasCommittedInTimeIsNotCommittedLate(bool isAlone, bool isWhole) public {
        uint256 batch = _sealedBatch(2, 1);
        _send(_honestCommit(batch, isWhole ? 3 : 1));
        _wait(DEADLINE + 1);
        _expectRefused(_honestLateCommit(batch, isAlone), IQueue.AlreadySettled.selector);
        _turnRing();
        _expectRefused(_honestLateCommit(batch, isAlone), IQueue.AlreadySettled.selector);
    }

    /// Property 6: a deposit that no one screened stays out of the tree.
    function test_noDepositGetsInWithTheChange(bool isAlone) public {
        Commit memory late = _honestLateCommit(BATCH, isAlone);
        late.accepted |= 1;
        _prove(late);
        _expectRefused(late, IQueue.InvalidProof.selector);

        late.entries[0].tag = 0;
        _prove(late);
        _expectRefused(late, IQueue.WrongEntries.selector);
    }

    /// Properties 3 and A3.
    function test_noChangeIsLeftOutAndNoLeafIsAdded(bool isAlone, uint256 place) public {
        Commit memory late = _honestLateCommit(BATCH, isAlone);
        _proveWithLeaf(late, place % 32, 7);
        _expectRefused(late, IQueue.InvalidProof.selector);

        late.accepted = _bit(1);
        _prove(late);
        _expectRefused(late, IQueue.InvalidProof.selector);
    }

    function test_theNewRootMustBeInTheField(bool isAlone) public {
        Commit memory late = _honestLateCommit(BATCH, isAlone);
        late.newRoot += FIELD_PRIME;
        _prove(late);
        _expectRefused(late, ICommits.RootOutOfField.selector);
    }

    function test_theCallerCannotCommitAgainWhileItIsPaid() public {
        Commit memory late = _honestLateCommit(BATCH, false);
        _callBackOnce(CALLER, _encode(late));
        _send(late);
        _assertCallBackMet(CALLER, IQueue.AlreadySettled.selector);
    }

    /// Properties 2 and A1, in all 120 orders of the five steps of `take`.
    function test_inEveryOrderEachEntryIsSettledOnce() public {
        vm.pauseGasMetering();
        vm.assertEq(_takeEveryOrder(0), 120);
    }

    /// Goes on from the steps whose bits are set in `taken`, and returns the number of orders that it finished.
    function _takeEveryOrder(uint32 taken) private returns (uint256 orders) {
        _checkAfter(taken);
        if (taken == _first(5)) return 1;
        for (uint256 step; step < 5; ++step) {
            if (_has(taken, step)) continue;
            uint256 snapshot = vm.snapshotState();
            this.take(step, taken);
            orders += _takeEveryOrder(taken | _bit(step));
            vm.revertToStateAndDelete(snapshot);
        }
    }

    /// It is external so that each step starts with empty memory.
    function take(uint256 step, uint32 taken) external {
        if (step == 0) _reclaim(BATCH, 0);
        if (step == 1) _send(_honestLateCommit(BATCH, false));
        if (step == 2 && _has(taken, 1)) {
            _expectRefused(_honestLateCommit(BATCH, true), IQueue.AlreadySettled.selector);
        }
        if (step == 2 && !_has(taken, 1)) _send(_honestLateCommit(BATCH, true));
        if (step == 3) {
            _wait(DEADLINE);
            _send(_honestCommit(_sealedBatch(1, 0), 1));
        }
        if (step == 4) _turnRing();
    }

    function _checkAfter(uint32 taken) private {
        (bool isReclaimed, bool isCommitted) = (_has(taken, 0), _has(taken, 1));
        vm.assertEq(_batch(BATCH).settled, (isReclaimed ? 1 : 0) | (isCommitted ? CHANGE : 0));
        vm.assertEq(_balance(_depositor(BATCH, 0)), isReclaimed ? AMOUNT + COMMIT_FEE : 0);
        vm.assertEq(_balance(CALLER), isCommitted ? 2 * COMMIT_FEE : 0);
        vm.assertEq(_nextBatch() > BATCH, _has(taken, 3));
        if (taken != _first(5)) return;

        _expectRefused(_honestLateCommit(BATCH, false), IQueue.AlreadySettled.selector);
        vm.expectRevert(IQueue.AlreadySettled.selector);
        _reclaim(BATCH, 0);
        _reclaim(BATCH, 2);
    }

    function _nextBatch() private view returns (uint256 next) {
        (next,,,,) = pool.queue();
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeCommitLateTest is CommitLateTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenCommitLateTest is CommitLateTests, WithToken {}
