// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "../../src/IAccounts.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract CancelTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Properties B1 and B2.
    function test_aCancelledWithdrawalLeavesTheBalanceAndReturnsItsFeeOnce(uint256 amount) public {
        _add(_withdrawal(ALICE, amount % AMOUNT_BOUND));
        _expiredBatch();
        bytes32 history = accounts.historyHash();
        vm.expectEmit();
        emit IAccounts.Cancelled(ALICE);
        _send(_cancel(ALICE));
        vm.assertEq(accounts.historyHash(), keccak256(abi.encode(history, ALICE)));
        _assertAccount(ALICE, HELD, 0);
        _assertHolds(ALICE, 0, ACTION_FEE);
        _assertOwes(2 * HELD, 0);
        _expectRefused(_cancel(ALICE), IAccounts.NotFrozen.selector);
        _expectRefused(_honestOwn(ALICE), IAccounts.NotFrozen.selector);
    }

    /// Property B3: the nodes may be proving it until then.
    function test_onlyItsOwnerCancelsAWithdrawalAndOnlyAfterTheDeadline() public {
        _add(_withdrawal(ALICE, AMOUNT));
        _expectRefused(_cancel(ALICE), IAccounts.NotFrozen.selector);
        _sealedBatch();
        _wait(DEADLINE);
        _expectRefused(_cancel(ALICE), IAccounts.NotFrozen.selector);
        _wait(1);
        _expectRefused(_cancel(BOB), IAccounts.NotFrozen.selector);
        _send(_cancel(ALICE));
    }

    function test_theAccountIsNoLongerFrozen() public {
        _add(_withdrawal(ALICE, AMOUNT));
        _expiredBatch();
        _add(_transfer(ALICE, BOB, AMOUNT));
        _expectRefused(_honestSettle(0), IAccounts.AccountFrozen.selector);
        _send(_cancel(ALICE));
        _send(_honestSettle(0));
        _assertAccount(ALICE, HELD - AMOUNT, 0);
    }

    /// Property B1.
    function test_anOwnerCannotCancelAgainWhileItIsPaid() public {
        _add(_withdrawal(ALICE, AMOUNT));
        _expiredBatch();
        Payee payee = _payee(ALICE);
        payee.callBackOnce(_cancel(ALICE).data);
        _send(_cancel(ALICE));
        vm.assertEq(payee.callbackError(), abi.encodePacked(IAccounts.NotFrozen.selector));
        _assertHolds(ALICE, 0, ACTION_FEE);
    }
}

/// forge-config: default.fuzz.runs = 8
contract NativeAccountsCancelTest is CancelTests {}

/// forge-config: default.fuzz.runs = 8
contract TokenAccountsCancelTest is CancelTests, WithToken {}
