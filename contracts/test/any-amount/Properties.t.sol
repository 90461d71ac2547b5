// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {IAmountPool, Spend} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {IQueue} from "../../src/IQueue.sol";
import {AmountHarness, Commit} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

/// One story for each of the properties A1 to A5. What only the circuit can show, and A6, are in RealProofs.t.sol.
abstract contract PropertyTests is AmountHarness {
    function setUp() public {
        _deployWithANote();
    }

    function test_A1_thePoolHoldsEveryNoteEveryUnsettledDepositAndTheFeeOfAllQueuedChange(
        uint256 taken,
        uint256 deposited
    ) public {
        (taken, deposited) =
        (_between(taken, FEE + COMMIT_FEE, MAX_DEPOSIT), _between(deposited, MIN_DEPOSIT, MAX_DEPOSIT));
        uint256 left = MAX_DEPOSIT - taken;
        _withdraw(_honestSpend(0, taken, FEE));
        _deposit(CALLER, 7, deposited);
        vm.assertEq(_balance(address(pool)), left + deposited + 2 * COMMIT_FEE);
        _send(_honestCommit(_sealedBatch(0, 0), 1));
        vm.assertEq(_balance(address(pool)), left + deposited + COMMIT_FEE);
        _reclaim(1, 1);
        vm.assertEq(_balance(address(pool)), left);
    }

    function test_A2_anEntryIsSpentOnceUnderAllTheRootsThatHoldIt(bool spendsAlone) public {
        Commit memory alone = _honestLateCommit(_expiredBatch(1, 1), true);
        _send(alone);
        _send(_honestLateCommit(1, false));
        Spend[2] memory spends = [_honestSpend(16, AMOUNT, FEE), _honestSpend(16, AMOUNT, FEE)];
        Spend memory underAlone = spends[spendsAlone ? 0 : 1];
        underAlone.root = alone.newRoot;
        _prove(underAlone);

        _withdraw(spends[0]);
        _expectRefused(spends[1], ICommits.AlreadySpent.selector);
    }

    function test_A3_changeCanBeNeitherSwappedNorRefusedNorReclaimed(uint256 other) public {
        Spend memory spend = _honestSpend(0, AMOUNT, FEE);
        uint256 change = spend.change;
        vm.assume(other % FIELD_PRIME != change);
        spend.change = other % FIELD_PRIME;
        _expectRefused(spend, IQueue.InvalidProof.selector);
        spend.change = change;
        _withdraw(spend);

        _expectRefused(_honestCommit(_sealedBatch(0, 0), 0), IAmountPool.ChangeRefused.selector);
        _wait(DEADLINE + 1);
        vm.expectRevert(IAmountPool.ChangeIsFinal.selector);
        _reclaim(1, 0);
    }

    /// The origin can prove only that it is not on the empty list. Seat 2 is dead, and so still has that one.
    function test_A4_anOriginOnEveryUsableListIsPaidOnlyAtItsOwnAddress() public {
        Spend memory spend = _honestSpend(0, MAX_DEPOSIT, FEE);
        _post(0, 7);
        _post(1, 7);
        vm.warp(START + LIST_LIFE + 1);
        for (; spend.seat <= SEQUENCERS; ++spend.seat) {
            _expectRefused(spend, IAmountPool.ListNotUsable.selector);
        }

        Spend memory exit = _honestExit(0, MAX_DEPOSIT);
        exit.recipient = RECIPIENT;
        _expectRefused(exit, IQueue.InvalidProof.selector);
        _withdraw(_honestExit(0, MAX_DEPOSIT));
        vm.assertEq(_balance(ORIGIN), MAX_DEPOSIT);
    }

    /// The sequencers post false lists, leave the change waiting, and move the root under each proof.
    function test_A5_withEverySequencerHostileChangeReachesItsOriginAfterTheWaitAndTheDeadline(uint256 taken)
        public
    {
        taken = _between(taken, COMMIT_FEE, MAX_DEPOSIT);
        _withdraw(_honestSpend(0, taken, 0));
        uint256 queuedAt = block.timestamp;
        for (uint256 seat; seat < SEQUENCERS; ++seat) {
            _post(seat, 7);
        }
        _wait(MAX_WAIT);
        Commit memory alone = _honestLateCommit(_seal(), true);

        vm.warp(queuedAt + MAX_WAIT + DEADLINE + 1);
        _addEntries(1, 0);
        _send(_honestCommit(_seal(), 1));
        _send(alone);
        Spend memory exit = _honestExit(16, MAX_DEPOSIT - taken);
        exit.root = alone.newRoot;
        _withdraw(_prove(exit));
        vm.assertEq(_balance(ORIGIN), MAX_DEPOSIT - taken);
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativePropertiesTest is PropertyTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenPropertiesTest is PropertyTests, WithToken {}
