// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Change, IAccounts, Settlement, State} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {Settle, SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract SettleOwnTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Property B4.
    function test_withNoNodeAnOwnerHasEverythingAfterTheWaitAndTheDeadline(uint256 position) public {
        for (uint256 i; i < position % 16; ++i) {
            _add(_transfer(ALICE, BOB, AMOUNT));
        }
        uint256 asked = block.timestamp;
        _add(_withdrawal(ALICE, HELD));
        _expiredBatch();
        vm.assertTrue(block.timestamp <= asked + MAX_WAIT + DEADLINE + 1);

        Settle memory settle = _honestOwn(ALICE);
        State memory state = settle.settlement.changes[0][0].newState;
        bytes32 history = _afterSettle(accounts.historyHash(), settle);
        vm.expectEmit();
        emit IAccounts.SettledOwn(
            ALICE, true, settle.settlement.batchSalt, block.timestamp, state.cipher, state.tag
        );
        _send(settle);
        vm.assertEq(accounts.historyHash(), history);
        _assertHolds(ALICE, HELD, ACTION_FEE);
        _assertAccount(ALICE, 0, 0);
        _assertOwes(HELD, position % 16 * ACTION_FEE);
    }

    /// Property B2.
    function test_anOverdraftEndsWithOnlyItsFeeBack() public {
        Settle memory settle = _freeze(HELD + 1);
        bytes32 history = _afterSettle(accounts.historyHash(), settle);
        _send(settle);
        vm.assertEq(accounts.historyHash(), history);
        _assertHolds(ALICE, 0, ACTION_FEE);
        _assertAccount(ALICE, HELD, 0);
    }

    /// Property B1.
    function test_anOwnerSettlesOnlyAfterTheDeadline() public {
        _add(_withdrawal(ALICE, AMOUNT));
        Settle memory settle = _honestOwn(ALICE);
        _expectRefused(settle, IAccounts.NotFrozen.selector);
        _sealedBatch();
        _wait(DEADLINE);
        _expectRefused(settle, IAccounts.NotFrozen.selector);
        _wait(1);
        _send(settle);
    }

    /// Property B1.
    function test_aWithdrawalIsPaidOnceWhoeverSettledIt(bool isByNodes) public {
        _add(_withdrawal(ALICE, AMOUNT));
        if (isByNodes) _send(_honestSettle(0));
        _expiredBatch();
        if (!isByNodes) _send(_honestOwn(ALICE));
        _expectRefused(_honestOwn(ALICE), IAccounts.NotFrozen.selector);
        _expectRefused(_honestSettle(0), IQueue.BatchExpired.selector);
    }

    /// Property B2.
    function test_anOwnerSettlesOnlyItsOwnWithdrawal() public {
        _add(_deposit(ALICE, AMOUNT));
        _add(_withdrawal(BOB, AMOUNT));
        Settle memory settle = _freeze(AMOUNT);
        for (settle.position = 0; settle.position < 2; ++settle.position) {
            _expectRefused(settle, IAccounts.NotOwnWithdrawal.selector);
        }
        settle.caller = CAROL;
        _expectRefused(settle, IAccounts.NotFrozen.selector);
        actionsOf[1][2].value += 1;
        _expectRefused(_honestOwn(ALICE), IQueue.WrongEntries.selector);
    }

    /// Property B2.
    function test_theProofFixesTheWholeOutcome(uint256 amount) public {
        _freeze(amount % 2 == 0 ? amount % HELD : HELD + 1);
        for (uint256 field; field < 5; ++field) {
            Settle memory settle = _honestOwn(ALICE);
            Settlement memory it = settle.settlement;
            if (field == 0) it.changes[0][0].newState.cipher ^= 1;
            if (field == 1) it.changes[0][0].newState.tag ^= 1;
            if (field == 2) it.paid ^= 1;
            if (field == 3) it.batchSalt ^= 1;
            if (field == 4) it.beta ^= 1;
            _expectRefused(settle, IQueue.InvalidProof.selector);
        }
    }

    /// Property B2.
    function test_theOldStateMustBeTheLatestAndTheNewOneInTheField() public {
        Settle memory settle = _freeze(AMOUNT);
        Change memory change = settle.settlement.changes[0][0];
        change.newState.cipher += FIELD_PRIME;
        _prove(settle);
        _expectRefused(settle, IAccounts.ValueOutOfField.selector);
        change.oldState = stateOf[BOB];
        _prove(settle);
        _expectRefused(settle, IAccounts.WrongState.selector);
    }

    /// Property B4.
    function test_hostileNodesCannotSpoilAnOwnersProof() public {
        Settle memory own = _freeze(HELD);
        _add(_transfer(BOB, ALICE, 1));
        _add(_transfer(ALICE, BOB, 1));
        _add(_deposit(ALICE, 1));
        _add(_deposit(BOB, 1));
        for (uint256 kept; kept < 3; ++kept) {
            _expectRefused(_honestSettle(_first(3) - _bit(kept)), IAccounts.AccountFrozen.selector);
        }
        _send(_honestSettle(_first(3)));
        _send(own);
        _assertHolds(ALICE, HELD, ACTION_FEE);
    }

    /// Property B3.
    function test_anOwnerCannotSpoilTheNodesProof() public {
        Settle memory own = _freeze(AMOUNT);
        _add(_transfer(BOB, ALICE, 1));
        _add(_deposit(BOB, 1));
        Settle memory settle = _honestSettle(1);
        _send(own);
        _send(settle);

        _add(_transfer(BOB, ALICE, 1));
        _send(_honestSettle(0));
        _assertAccount(ALICE, HELD - AMOUNT + 1, 0);
    }

    /// Property B4.
    function test_aWithdrawalCanStillBeSettledAfterItsBatchHasLeftTheRing() public {
        Settle memory own = _freeze(HELD);
        for (uint256 i; i <= RING_SIZE; ++i) {
            _add(_deposit(BOB, 1));
            _sealedBatch();
        }
        _send(own);
        _assertHolds(ALICE, HELD, ACTION_FEE);
    }

    /// Property B1.
    function test_anOwnerCannotSettleAgainWhileItIsPaid() public {
        Settle memory settle = _freeze(AMOUNT);
        Payee payee = _payee(ALICE);
        payee.callOnce(address(accounts), _callOf(settle).data);
        _send(settle);
        vm.assertEq(payee.callbackError(), abi.encodePacked(IAccounts.NotFrozen.selector));
        _assertHolds(ALICE, AMOUNT, ACTION_FEE);
    }

    /// Lets a withdrawal of `ALICE` expire, and proves it.
    function _freeze(uint256 amount) private returns (Settle memory) {
        _add(_withdrawal(ALICE, amount));
        _expiredBatch();
        return _honestOwn(ALICE);
    }
}

/// forge-config: default.fuzz.runs = 8
contract NativeAccountsSettleOwnTest is SettleOwnTests {}

/// forge-config: default.fuzz.runs = 8
contract TokenAccountsSettleOwnTest is SettleOwnTests, WithToken {}
