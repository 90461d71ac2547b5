// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAmountPool} from "../../src/IAmountPool.sol";
import {IQueue} from "../../src/IQueue.sol";
import {AmountHarness} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract ReclaimTests is AmountHarness {
    /// It is open, with a deposit and then some change.
    uint256 private constant BATCH = 1;
    uint32 private constant CHANGE = 2;

    function setUp() public {
        _deployWithANote();
        _addEntries(2, CHANGE);
    }

    /// Property 2.
    function test_aRefusedOrExpiredDepositGoesBackWholeAndOnce(uint256 amount, bool expires) public {
        amount = _between(amount, MIN_DEPOSIT, MAX_DEPOSIT);
        // Every bit of this address is set, so a tag that was split in the wrong place would show.
        address depositor = address(type(uint160).max);
        _deposit(depositor, 7, amount);
        _decide(expires);

        vm.expectEmit();
        emit IQueue.Reclaimed(16 * BATCH + 2);
        _reclaim(BATCH, 2);
        vm.assertEq(_balance(depositor), amount + COMMIT_FEE);
        _expectRefused(2, IQueue.AlreadySettled.selector);
    }

    /// Property 2.
    function test_anAcceptedDepositNeverGoesBack() public {
        _send(_honestCommit(_sealedBatch(0, 0), 3));
        _wait(DEADLINE + 1);
        _expectRefused(0, IQueue.AlreadySettled.selector);
    }

    /// Property 2.
    function test_anUncommittedDepositGoesBackOnlyAfterTheDeadline() public {
        _expectRefused(0, IQueue.BatchNotSealed.selector);
        _sealedBatch(0, 0);
        _wait(DEADLINE);
        _expectRefused(0, IQueue.BatchPending.selector);
        _wait(1);
        _reclaim(BATCH, 0);
    }

    /// Property 2.
    function test_aRefundCannotBeRaisedOrRedirected(uint256 tag) public {
        _decide(true);
        vm.assume(tag != entriesOf[BATCH][0].tag);
        entriesOf[BATCH][0].tag = tag;
        _expectRefused(0, IQueue.WrongEntries.selector);
    }

    /// Property A3.
    function test_changeIsNeverReclaimed(bool expires) public {
        _decide(expires);
        _expectRefused(1, IAmountPool.ChangeIsFinal.selector);
        entriesOf[BATCH][1].tag = _tag(ORIGIN, AMOUNT);
        _expectRefused(1, IQueue.WrongEntries.selector);
    }

    function test_aPositionPastTheCountHasNoRefund(uint256 position) public {
        _decide(true);
        _expectRefused(2, IQueue.NoSuchEntry.selector);
        _expectRefused(_between(position, 2, type(uint256).max), IQueue.NoSuchEntry.selector);
    }

    /// Property 2.
    function test_aDepositorCannotReclaimAgainWhileItIsPaid() public {
        _decide(true);
        _callBackOnce(_depositor(BATCH, 0), abi.encodeCall(IAmountPool.reclaim, (BATCH, entriesOf[BATCH], 0)));
        _reclaim(BATCH, 0);
        _assertCallBackMet(_depositor(BATCH, 0), IQueue.AlreadySettled.selector);
    }

    /// Seals the batch. It then expires, or has its deposits refused.
    function _decide(bool expires) private {
        if (expires) _expiredBatch(0, 0);
        else _send(_honestCommit(_sealedBatch(0, 0), CHANGE));
    }

    function _expectRefused(uint256 position, bytes4 reason) private {
        vm.expectRevert(reason);
        _reclaim(BATCH, position);
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeReclaimTest is ReclaimTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenReclaimTest is ReclaimTests, WithToken {}
