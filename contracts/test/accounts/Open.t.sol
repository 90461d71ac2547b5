// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Action, IAccounts, State} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {Call} from "../support/AccountsHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {Settle, SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract OpenTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Property B1.
    function test_anAccountIsOpenOnlyOnceItsOpenIsSettled(uint256 amount) public {
        amount %= AMOUNT_BOUND - 2 * HELD;
        Action memory action = _opening(CAROL, amount);
        State memory first = firstStates[action.firstStateHash];
        Call memory call = _funded(action);
        vm.expectEmit();
        emit IAccounts.OpenQueued(CAROL, amount, action.publicKey, first.cipher, first.tag, 16);
        _send(call);
        _bookQueued(action);
        _assertOpenBatch();
        _assertOwes(2 * HELD + amount, ACTION_FEE);
        _assertNotOpen(CAROL);

        _send(_honestSettle(0));
        _assertAccount(CAROL, amount, 0);
        _expectRefused(_funded(action), IAccounts.AlreadyOpen.selector);
    }

    function test_theFirstStateMustBeInTheField(uint256 value) public {
        value = _between(value, FIELD_PRIME, type(uint256).max);
        uint256[2][4] memory refused = [[FIELD_PRIME, 0], [0, FIELD_PRIME], [value, 0], [0, value]];
        for (uint256 i; i < refused.length; ++i) {
            Action memory action = _opening(CAROL, 0, State(refused[i][0], refused[i][1]));
            _expectRefused(_funded(action), IAccounts.ValueOutOfField.selector);
        }
        _add(_opening(CAROL, 0, State(FIELD_PRIME - 1, FIELD_PRIME - 1)));
    }

    /// Property B1.
    function test_anOpenTakesExactlyItsDepositAndItsFee(uint64 amount) public {
        _expectExactValue(_funded(_opening(CAROL, amount)));
        _expectExactValue(_funded(_opening(CAROL, 0)));
    }

    function test_aFirstDepositIsCheckedLikeAnyOther() public {
        _expectRefused(_funded(_opening(CAROL, AMOUNT_BOUND - 2 * HELD)), IAccounts.AmountTooLarge.selector);
        _payee(CAROL).refuse(true);
        _expectRefused(_funded(_opening(CAROL, 1)), IQueue.CannotReceiveRefund.selector);
    }

    /// Property B2: a second one would wipe the balance.
    function test_aSecondOpenMustBeDropped(bool isInSameBatch) public {
        _add(_opening(CAROL, HELD));
        if (!isInSameBatch) _sealedBatch();
        _add(_opening(CAROL, AMOUNT));
        uint256 batch = _sealedBatch();
        if (!isInSameBatch) _send(_honestSettle(1, 0, 1));

        _expectRefused(_honestSettle(batch, 0, 1), IAccounts.AlreadyOpen.selector);
        _send(_honestSettle(batch, _bit(_count(batch) - 1), 1));
        _assertAccount(CAROL, HELD, 0);
    }

    /// Property B2: nodes that could choose it would hold the account's key.
    function test_theNodesCannotReplaceTheFirstState() public {
        _add(_opening(CAROL, AMOUNT));
        Settle memory settle = _honestSettle(0);
        settle.settlement.changes[0][1].oldState = _hide(BOB, 0, 0);
        _prove(settle);
        _expectRefused(settle, IAccounts.WrongState.selector);
    }

    function test_anOwnerWhoseOpenWasDroppedCanAskAgain() public {
        _add(_opening(CAROL, 0, State(1, 2)));
        _send(_honestSettle(1));
        _assertNotOpen(CAROL);
        _add(_opening(CAROL, AMOUNT));
        _send(_honestSettle(0));
        _assertAccount(CAROL, AMOUNT, 0);
    }

    function test_anOpenThatFillsItsBatchSealsIt() public {
        _expectToSeal(_opening(CAROL, AMOUNT));
    }
}

/// forge-config: default.fuzz.runs = 8
contract NativeAccountsOpenTest is OpenTests {}

/// forge-config: default.fuzz.runs = 8
contract TokenAccountsOpenTest is OpenTests, WithToken {
    function test_anOpenWithNoDepositLeavesTheTokenAlone() public {
        token.adopt(OddToken.Habit.ReturnsFalse);
        _add(_opening(CAROL, 0));
        _assertOpenBatch();
    }
}
