// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {Call} from "../support/AccountsHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract DepositTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Property B1.
    function test_aDepositJoinsTheBalanceWhenItIsSettled(uint256 amount) public {
        amount %= AMOUNT_BOUND - 2 * HELD;
        Call memory call = _funded(_deposit(ALICE, amount));
        vm.expectEmit();
        emit IAccounts.DepositQueued(ALICE, amount, 16);
        _send(call);
        _bookQueued(_deposit(ALICE, amount));
        _assertOpenBatch();
        _assertOwes(2 * HELD + amount, ACTION_FEE);
        _assertAccount(ALICE, HELD, 0);

        _send(_honestSettle(0));
        _assertAccount(ALICE, HELD + amount, 0);
        _assertOwes(2 * HELD + amount, 0);
    }

    /// Property B3.
    function test_onlyAnOpenAccountTakesADeposit() public {
        _add(_opening(CAROL, 0));
        _expectRefused(_funded(_deposit(CAROL, AMOUNT)), IAccounts.NotOpen.selector);
    }

    /// Property B1.
    function test_aDepositTakesExactlyItsAmountAndItsFee(uint64 amount) public {
        _expectExactValue(_funded(_deposit(ALICE, amount)));
    }

    /// Property B4: the circuit could not spend a larger balance.
    function test_allMoneyTogetherStaysBelowTheBound(uint128 excess) public {
        uint256 room = AMOUNT_BOUND - 1 - 2 * HELD;
        _expectRefused(_funded(_deposit(ALICE, room + 1 + excess)), IAccounts.AmountTooLarge.selector);
        _add(_deposit(ALICE, room));
        _expectRefused(_funded(_deposit(BOB, 1)), IAccounts.AmountTooLarge.selector);
        _send(_reclaim(CALLER, _expiredBatch(), 0));
        _add(_deposit(BOB, room));
    }

    function test_aDepositorMustBeAbleToTakeItsMoneyBack(uint256 trick) public {
        Payee payee = _payee(ALICE);
        payee.play(Payee.Trick(_between(trick, 1, 3)));
        Call memory call = _funded(_deposit(ALICE, AMOUNT));
        _expectRefused(call, IQueue.CannotReceiveRefund.selector);
        payee.play(Payee.Trick.None);
        _send(call);
        _assertOwes(2 * HELD + AMOUNT, ACTION_FEE);
    }

    function test_aDepositThatFillsItsBatchSealsIt() public {
        _expectToSeal(_deposit(BOB, AMOUNT));
    }
}

/// forge-config: default.fuzz.runs = 8
contract NativeAccountsDepositTest is DepositTests {}

/// forge-config: default.fuzz.runs = 8
contract TokenAccountsDepositTest is DepositTests, WithToken {
    /// Property B1.
    function test_aDepositThatDoesNotArriveWholeIsRefused() public {
        Call memory call = _funded(_deposit(ALICE, AMOUNT));
        token.adopt(OddToken.Habit.KeepsAFee);
        _expectRefused(call, IQueue.WrongAmountReceived.selector);
        token.adopt(OddToken.Habit.ReturnsFalse);
        _expectRefused(call, bytes4(keccak256("SafeERC20FailedOperation(address)")));
    }

    /// Property B1.
    function test_aTokensHookCanNeitherBePaidNorTurnAPayoutIntoACredit() public {
        _add(_deposit(BOB, AMOUNT));
        token.callBackOnce(_reclaim(CALLER, _expiredBatch(), 0).data);
        _add(_deposit(ALICE, AMOUNT));
        vm.assertEq(token.callbackError(), abi.encodeWithSignature("ReentrancyGuardReentrantCall()"));
        _assertOwes(2 * HELD + 2 * AMOUNT, 2 * ACTION_FEE);
        _send(_reclaim(CALLER, 1, 0));
        _assertHolds(BOB, AMOUNT, ACTION_FEE);
    }
}
