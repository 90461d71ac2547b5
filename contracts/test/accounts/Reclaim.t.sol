// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {Call} from "../support/AccountsHarness.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract ReclaimTests is SettleHarness {
    /// Batch 1 is open, with an action of each kind, and then a deposit and an `open` of nothing.
    function setUp() public {
        _deployWithAccounts();
        _add(_opening(CAROL, 3));
        _add(_deposit(ALICE, AMOUNT));
        _add(_transfer(ALICE, BOB, AMOUNT));
        _add(_withdrawal(BOB, AMOUNT));
        _add(_deposit(ALICE, 0));
        _add(_opening(CAROL, 0));
    }

    /// Properties B1 and B4. The fee goes back too, unless a node has earned it.
    function test_aDroppedOrExpiredDepositGoesBackWholeAndOnce(uint256 amount, bool isOpen, bool expires)
        public
    {
        amount = _between(amount, 1, AMOUNT_BOUND / 2);
        address owner = isOpen ? _owner(3) : ALICE;
        _add(isOpen ? _opening(owner, amount) : _deposit(owner, amount));
        if (expires) _expiredBatch();
        else _send(_honestSettle(_bit(5) | _bit(6)));

        uint256 total = accounts.total();
        vm.expectEmit();
        emit IQueue.Reclaimed(16 + 6);
        _send(_reclaim(CALLER, 1, 6));
        _assertHolds(owner, amount, expires ? ACTION_FEE : 0);
        _assertOwes(total - amount, expires ? 6 * ACTION_FEE : 0);
        _expectRefused(_reclaim(CALLER, 1, 6), IQueue.AlreadySettled.selector);
    }

    /// Property B1.
    function test_anExpiredTransferIsVoidAndOnlyItsFeeGoesBack() public {
        _send(_reclaim(CALLER, _expiredBatch(), 2));
        _assertHolds(ALICE, 0, ACTION_FEE);
        _send(_reclaim(CALLER, 1, 4));
        _assertHolds(ALICE, 0, 2 * ACTION_FEE);
        _assertAccount(ALICE, HELD, 0);
        _assertAccount(BOB, HELD, 2);
    }

    /// Property B1.
    function test_noFeeGoesBackOfABatchThatWasDroppedWhole() public {
        _send(_honestSettle(_bit(5)));
        _add(_deposit(ALICE, AMOUNT));
        _add(_deposit(ALICE, 1));
        _send(_honestSettle(_first(2)));
        _send(_reclaim(CALLER, 2, 0));
        _wait(DEADLINE + 1);
        _send(_reclaim(CALLER, 2, 1));
        _assertHolds(ALICE, AMOUNT + 1, 0);
        _assertOwes(2 * HELD + 3, 0);
    }

    /// Property B1: the node has earned the fee of each.
    function test_nothingGoesBackOfAKeptActionOrADroppedOneWithoutADeposit() public {
        _send(_honestSettle(_bit(2) | _bit(4) | _bit(5)));
        _wait(DEADLINE + 1);
        for (uint256 position; position < 6; ++position) {
            _expectRefused(_reclaim(CALLER, 1, position), IQueue.AlreadySettled.selector);
        }
    }

    /// Property B1: `cancel` or `settleOwn` returns its fee.
    function test_aWithdrawalIsNeverReclaimed() public {
        _expectRefused(_reclaim(BOB, _expiredBatch(), 3), IAccounts.WithdrawalIsNotReclaimed.selector);
    }

    /// Property B1.
    function test_anUnsettledActionGoesBackOnlyAfterTheDeadline() public {
        _expectRefused(_reclaim(CALLER, 1, 1), IQueue.BatchNotSealed.selector);
        _sealedBatch();
        _wait(DEADLINE);
        _expectRefused(_reclaim(CALLER, 1, 1), IQueue.BatchPending.selector);
        _wait(1);
        _send(_reclaim(CALLER, 1, 1));
    }

    /// Property B1.
    function test_aRefundCannotBeRaisedRedirectedOrMadeUp(uint256 position) public {
        _expiredBatch();
        _expectRefused(
            _reclaim(CALLER, 1, _between(position, 6, type(uint256).max)), IQueue.NoSuchEntry.selector
        );
        actionsOf[1][1].value += 1;
        _expectRefused(_reclaim(CALLER, 1, 1), IQueue.WrongEntries.selector);
        actionsOf[1][1] = _deposit(CALLER, AMOUNT);
        _expectRefused(_reclaim(CALLER, 1, 1), IQueue.WrongEntries.selector);
    }

    /// Property B1.
    function test_anOwnerCannotReclaimAgainWhileItIsPaid() public {
        Call memory call = _reclaim(ALICE, _expiredBatch(), 1);
        Payee payee = _payee(ALICE);
        payee.callOnce(address(accounts), call.data);
        _send(call);
        vm.assertEq(payee.callbackError(), abi.encodePacked(IQueue.AlreadySettled.selector));
        _assertHolds(ALICE, AMOUNT, ACTION_FEE);
    }

    /// Property B4.
    function test_anActionCanStillGoBackAfterItsBatchHasLeftTheRing() public {
        _send(_honestSettle(_bit(1) | _bit(5)));
        for (uint256 i; i <= RING_SIZE; ++i) {
            _add(_deposit(ALICE, 1));
            _expiredBatch();
        }
        _send(_reclaim(CALLER, 1, 1));
        _send(_reclaim(CALLER, 2, 0));
        _assertHolds(ALICE, AMOUNT + 1, ACTION_FEE);
        _expectRefused(_reclaim(CALLER, 1, 0), IQueue.AlreadySettled.selector);
        _expectRefused(_reclaim(CALLER, 0, 0), IQueue.AlreadySettled.selector);
    }
}

/// forge-config: default.fuzz.runs = 12
contract NativeAccountsReclaimTest is ReclaimTests {}

/// forge-config: default.fuzz.runs = 12
contract TokenAccountsReclaimTest is ReclaimTests, WithToken {}
