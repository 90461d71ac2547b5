// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "../../src/IAccounts.sol";
import {Call} from "../support/AccountsHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract WithdrawTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Properties B1 and B2.
    function test_aWithdrawalIsPaidOnlyIfTheBalanceCoversIt(uint256 amount) public {
        amount = [HELD, HELD + 1, amount % HELD, amount % AMOUNT_BOUND][amount % 4];
        Call memory call = _funded(_withdrawal(ALICE, amount));
        vm.expectEmit();
        emit IAccounts.WithdrawalQueued(ALICE, amount, 16);
        _send(call);
        _bookQueued(_withdrawal(ALICE, amount));
        _assertOpenBatch();
        _assertAccount(ALICE, HELD, 2);

        _send(_honestSettle(0));
        uint256 paid = amount <= HELD ? amount : 0;
        _assertAccount(ALICE, HELD - paid, 0);
        _assertHolds(ALICE, paid, 0);
        _assertOwes(2 * HELD - paid, 0);
    }

    /// Property B3: no node could drop it.
    function test_onlyAnOpenAccountWithdraws() public {
        _add(_opening(CAROL, HELD));
        _expectRefused(_funded(_withdrawal(CAROL, 0)), IAccounts.NotOpen.selector);
    }

    /// Property B3: no node could drop it, and none could prove it.
    function test_anAmountMustFitTheCircuit(uint256 amount) public {
        amount = _between(amount, AMOUNT_BOUND, type(uint256).max);
        _expectRefused(_funded(_withdrawal(ALICE, amount)), IAccounts.AmountTooLarge.selector);
        _expectRefused(_funded(_withdrawal(ALICE, AMOUNT_BOUND)), IAccounts.AmountTooLarge.selector);
        _add(_withdrawal(ALICE, AMOUNT_BOUND - 1));
    }

    /// Property B1.
    function test_aWithdrawalTakesExactlyItsFee() public {
        _expectExactValue(_funded(_withdrawal(ALICE, AMOUNT)));
    }

    function test_anAccountHasOneWithdrawalAtATime() public {
        _add(_withdrawal(ALICE, AMOUNT));
        _expectRefused(_funded(_withdrawal(ALICE, 1)), IAccounts.WithdrawalPending.selector);
        _send(_honestSettle(0));
        _add(_withdrawal(ALICE, AMOUNT));
        _expiredBatch();
        _expectRefused(_funded(_withdrawal(ALICE, 1)), IAccounts.WithdrawalPending.selector);
    }

    /// Property B4.
    function test_noNodeCanDropAWithdrawal(uint256 amount) public {
        _add(_withdrawal(ALICE, amount % (2 * HELD)));
        _expectRefused(_honestSettle(1), IAccounts.WithdrawalDropped.selector);
    }

    /// Property B4.
    function test_anEarlierActionLeavesTheWithdrawalWaiting() public {
        _add(_transfer(ALICE, BOB, AMOUNT));
        _add(_deposit(ALICE, 1));
        uint256 batch = _sealedBatch();
        _add(_withdrawal(ALICE, AMOUNT));
        _send(_honestSettle(batch, 0, 1));
        _assertAccount(ALICE, HELD - AMOUNT + 1, 3);
    }

    function test_aWithdrawalThatFillsItsBatchSealsItAndBelongsToIt() public {
        _expectToSeal(_withdrawal(BOB, AMOUNT));
        _assertAccount(BOB, HELD, 2);
    }

    /// Property B4.
    function test_theQueueGoesOnWhereAPoolWouldBeFull() public {
        // The contract's first word is the open batch: from the top, its room, its number and its digest.
        openBatch = 2 ** 20;
        vm.store(address(accounts), 0, bytes32(16 * 2 ** 248 + openBatch * 2 ** 216));
        _add(_withdrawal(ALICE, HELD));
        _expiredBatch();
        _send(_honestOwn(ALICE));
        _assertHolds(ALICE, HELD, ACTION_FEE);
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeAccountsWithdrawTest is WithdrawTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenAccountsWithdrawTest is WithdrawTests, WithToken {}
