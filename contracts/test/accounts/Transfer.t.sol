// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Action, IAccounts, Transfer} from "../../src/IAccounts.sol";
import {Call} from "../support/AccountsHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract TransferTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Property B2.
    function test_aTransferMovesItsAmountOnlyIfTheBalanceCoversIt(uint256 amount) public {
        amount = [HELD, HELD + 1, amount % HELD, amount % AMOUNT_BOUND][amount % 4];
        Action memory action = _transfer(ALICE, BOB, amount);
        Call memory call = _funded(action);
        vm.expectEmit();
        emit IAccounts.TransferQueued(ALICE, BOB, action.value, action.salt, 16);
        _send(call);
        _bookQueued(action);
        _assertOpenBatch();

        _send(_honestSettle(0));
        uint256 moved = amount <= HELD ? amount : 0;
        _assertAccount(ALICE, HELD - moved, 0);
        _assertAccount(BOB, HELD + moved, 0);
        _assertOwes(2 * HELD, 0);
    }

    /// Property B3.
    function test_aTransferNeedsTwoOpenAccounts() public {
        _add(_opening(CAROL, HELD));
        _expectBothRefused(_transfer(CAROL, BOB, AMOUNT), IAccounts.NotOpen.selector);
        _expectBothRefused(_transfer(ALICE, CAROL, AMOUNT), IAccounts.ReceiverNotOpen.selector);
        _expectBothRefused(_transfer(ALICE, address(0), AMOUNT), IAccounts.ReceiverNotOpen.selector);
        _expectBothRefused(_transfer(ALICE, ALICE, AMOUNT), IAccounts.TransferToSelf.selector);
    }

    /// Property B3.
    function test_aSealedAmountMustBeInTheField(uint256 value) public {
        Action memory action = _transfer(ALICE, BOB, AMOUNT);
        action.value = _between(value, FIELD_PRIME, type(uint256).max);
        _expectBothRefused(action, IAccounts.ValueOutOfField.selector);
        action.value = FIELD_PRIME;
        _expectBothRefused(action, IAccounts.ValueOutOfField.selector);
        action.value = FIELD_PRIME - 1;
        _add(action);
    }

    /// Property B1.
    function test_eachTransferTakesExactlyOneFee(uint256 count) public {
        _expectExactValue(_funded(_transfer(ALICE, BOB, AMOUNT)));
        _expectExactValue(_many(ALICE, _payments(_between(count, 1, 20))));
    }

    function test_aListIsQueuedInOrderAndMayRunIntoTheNextBatch() public {
        Action[] memory actions = _payments(19);
        _send(_many(ALICE, actions));
        for (uint256 i; i < actions.length; ++i) {
            _bookQueued(actions[i]);
        }
        vm.assertEq(_batch(1).digest, _digest(1));
        _assertOpenBatch();
        _assertOwes(2 * HELD, 19 * ACTION_FEE);
    }

    function test_aTransferThatFillsItsBatchSealsIt() public {
        _expectToSeal(_transfer(BOB, ALICE, AMOUNT));
    }

    /// The transfer is refused alone, and in a list.
    function _expectBothRefused(Action memory action, bytes4 reason) private {
        _expectRefused(_funded(action), reason);
        Action[] memory actions = _payments(2);
        actions[1] = action;
        _expectRefused(_many(action.owner, actions), reason);
    }

    function _payments(uint256 count) private pure returns (Action[] memory actions) {
        actions = new Action[](count);
        for (uint256 i; i < count; ++i) {
            actions[i] = _transfer(ALICE, BOB, i);
        }
    }

    function _many(address owner, Action[] memory actions) private returns (Call memory) {
        Transfer[] memory transfers = new Transfer[](actions.length);
        for (uint256 i; i < actions.length; ++i) {
            transfers[i] = Transfer(actions[i].receiver, actions[i].value, actions[i].salt);
        }
        vm.deal(owner, actions.length * ACTION_FEE);
        return Call(owner, actions.length * ACTION_FEE, abi.encodeCall(IAccounts.transferMany, (transfers)));
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeAccountsTransferTest is TransferTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenAccountsTransferTest is TransferTests, WithToken {}
