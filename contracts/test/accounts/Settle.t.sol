// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Action, Change, IAccounts, Kind, Settlement, State} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {Settle, SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract SettleTests is SettleHarness {
    /// Batch 1 is sealed, with an action of each kind and a transfer that is not covered.
    function setUp() public {
        _deployWithAccounts();
        _add(_opening(CAROL, 3));
        _add(_deposit(ALICE, 20));
        _add(_transfer(ALICE, BOB, AMOUNT));
        _add(_withdrawal(BOB, HELD));
        _add(_transfer(BOB, ALICE, 2 * HELD));
        _sealedBatch();
    }

    /// Properties B1 and B2.
    function test_whatIsKeptTakesEffectInOrderAndWhatIsDroppedDoesNot(uint32 dropped) public {
        dropped &= _first(5) - _bit(3);
        Settle memory settle = _honestSettle(dropped);
        Settlement memory it = settle.settlement;
        bytes32 history = _afterSettle(accounts.historyHash(), settle);
        vm.expectEmit();
        emit IAccounts.Settled(
            1, dropped, _first(4) & ~dropped, it.batchSalt, block.timestamp, _newStates(it)
        );
        _send(settle);
        vm.assertEq(accounts.historyHash(), history);

        uint256 moved = _has(dropped, 2) ? 0 : AMOUNT;
        _assertAccount(ALICE, HELD + (_has(dropped, 1) ? 0 : 20) - moved, 0);
        _assertAccount(BOB, moved, 0);
        if (_has(dropped, 0)) _assertNotOpen(CAROL);
        else _assertAccount(CAROL, 3, 0);

        uint32 reclaimable = dropped & _first(2);
        // The top bit says that the node has the fees of what can still be reclaimed.
        vm.assertEq(_batch(1).settled, _first(5) - reclaimable + (reclaimable == 0 ? 0 : _bit(31)));
        _assertHolds(BOB, HELD, 0);
        _assertHolds(settle.caller, 0, 5 * ACTION_FEE);
        _assertOwes(HELD + 23, 0);
    }

    function test_aFullBatchPassesMoneyBackAndForth() public {
        _send(_honestSettle(0));
        for (uint256 i; i < 16; ++i) {
            _add(_transfer(_owner(i % 2), _owner((i + 1) % 2), 4 * AMOUNT - i));
        }
        _send(_honestSettle(0));
        _assertAccount(ALICE, 4 * AMOUNT + 20 - 8, 0);
        _assertAccount(BOB, AMOUNT + 8, 0);
    }

    /// Property B2.
    function test_theNodesCannotChangeAnAction(uint256 position) public {
        for (uint256 field; field < 7; ++field) {
            Settle memory settle = _honestSettle(0);
            Action memory action = settle.settlement.actions[position % 5];
            if (field == 0) action.kind = Kind((uint256(action.kind) + 1) % 4);
            if (field == 1) action.owner = CALLER;
            if (field == 2) action.value ^= 1;
            if (field == 3) action.receiver = CALLER;
            if (field == 4) action.salt ^= 1;
            if (field == 5) action.publicKey = ~action.publicKey;
            if (field == 6) action.firstStateHash ^= 1;
            _prove(settle);
            _expectRefused(settle, IQueue.WrongEntries.selector);
        }
    }

    /// Property B2.
    function test_theNodesCannotReorderLeaveOutOrAddActions() public {
        Action[] memory actions = actionsOf[1];
        (actionsOf[1][2], actionsOf[1][3]) = (actions[3], actions[2]);
        _expectRefused(_honestSettle(0), IQueue.WrongEntries.selector);
        (actionsOf[1][2], actionsOf[1][3]) = (actions[2], actions[3]);
        actionsOf[1].push(actions[2]);
        _expectRefused(_honestSettle(0), IQueue.WrongEntries.selector);
        actionsOf[1].pop();
        actionsOf[1].pop();
        _expectRefused(_honestSettle(0), IQueue.WrongEntries.selector);
    }

    /// Property B2.
    function test_eachOldStateMustBeTheLatest() public {
        for (uint256 i; i < 10; ++i) {
            if (_sidesOf(actionsOf[1][i / 2])[i % 2] == address(0)) continue;
            Settle memory settle = _honestSettle(0);
            State memory old = settle.settlement.changes[i / 2][i % 2].oldState;
            if (i % 3 == 0) old.tag ^= 1;
            else old.cipher ^= 1;
            _prove(settle);
            _expectRefused(settle, IAccounts.WrongState.selector);
        }
    }

    /// Property B2: money that a batch has spent cannot be spent again within it.
    function test_aStateThatTheBatchHasReplacedIsNoLongerGood() public {
        Settle memory settle = _honestSettle(0);
        settle.settlement.changes[4][0].oldState = stateOf[BOB];
        _prove(settle);
        _expectRefused(settle, IAccounts.WrongState.selector);
    }

    /// Property B2.
    function test_theProofFixesTheWholeOutcome(uint256 position) public {
        for (uint256 field; field < 9; ++field) {
            Settle memory settle = _honestSettle(0);
            Settlement memory it = settle.settlement;
            if (field < 2) it.changes[4][field].newState.cipher ^= 1;
            else if (field < 4) it.changes[4][field - 2].newState.tag ^= 1;
            if (field == 4) it.paid ^= _bit(position % 5);
            if (field == 5) it.dropped = _bit(4);
            if (field == 6) it.batchSalt ^= 1;
            if (field == 7) it.beta ^= 1;
            if (field == 8) it.proof.c = it.proof.a;
            _expectRefused(settle, IQueue.InvalidProof.selector);
        }
    }

    /// Property B4: no proof could spend a state past the prime.
    function test_aNewStateAndBetaMustBeInTheField(uint256 value) public {
        value = value % 2 == 0 ? FIELD_PRIME : _between(value, FIELD_PRIME, type(uint256).max);
        for (uint256 field; field < 5; ++field) {
            _expectRefused(
                _settleWith(field, field % 2 == 0 ? value : FIELD_PRIME), IAccounts.ValueOutOfField.selector
            );
        }
        _send(_settleWith(value % 5, FIELD_PRIME - 1));
    }

    /// Property B1.
    function test_noBitMarksADroppedActionAsPaidOrLiesPastTheBatch(uint256 position) public {
        Settle memory settle = _honestSettle(_bit(2));
        Settlement memory it = settle.settlement;
        uint32 paid = it.paid;
        it.paid = paid | _bit(2);
        _expectRefused(settle, IAccounts.WrongBits.selector);
        uint32[2] memory past = [_bit(5), _bit(_between(position, 5, 31))];
        for (uint256 i; i < past.length; ++i) {
            (it.dropped, it.paid) = (_bit(2), paid | past[i]);
            _expectRefused(settle, IAccounts.WrongBits.selector);
            (it.dropped, it.paid) = (_bit(2) | past[i], paid);
            _expectRefused(settle, IAccounts.WrongBits.selector);
        }
    }

    /// Property B2.
    function test_theChangesOfADroppedActionOrAMissingSideAreNotRead() public {
        Settle memory settle = _honestSettle(_bit(4));
        Change memory noise = Change(stateOf[BOB], State(7, 7));
        Change[2][] memory changes = settle.settlement.changes;
        (changes[1][0], changes[3][1], changes[4][0], changes[4][1]) = (noise, noise, noise, noise);
        bytes32 history = _afterSettle(accounts.historyHash(), settle);
        _send(settle);
        vm.assertEq(accounts.historyHash(), history);
        _assertAccount(BOB, AMOUNT, 0);
    }

    /// Property B1.
    function test_batchesAreSettledOnceAndInOrder() public {
        _add(_deposit(ALICE, 1));
        _expectRefused(_honestSettle(2, 1, 1), IQueue.BatchNotSealed.selector);
        _expectRefused(_honestSettle(1), IQueue.OutOfOrder.selector);
        _send(_honestSettle(1, 0, 1));
        _send(_honestSettle(1));
        _expectRefused(_honestSettle(0), IQueue.AlreadyCommitted.selector);
    }

    /// Property B4.
    function test_aBatchCanBeSettledUntilItsDeadlineAndThenIsPassedOver() public {
        _wait(DEADLINE);
        uint256 snapshot = vm.snapshotState();
        _send(_honestSettle(0));
        vm.revertToState(snapshot);
        _wait(1);
        _expectRefused(_honestSettle(0), IQueue.BatchExpired.selector);
        _add(_deposit(ALICE, 1));
        _send(_honestSettle(0));
        _assertAccount(ALICE, HELD + 1, 0);
    }

    function test_aNodeThatRefusesItsFeesLeavesTheBatchToTheOthers() public {
        _giveCode(_node(1)).refuse(true);
        _expectRefused(_honestSettle(0), IQueue.PaymentFailed.selector);
        _send(_honestSettle(1, 0, 2));
    }

    /// Property B1.
    function test_aNodeCannotSettleAgainWhileItIsPaid() public {
        _send(_honestSettle(0));
        _add(_transfer(ALICE, BOB, 1));
        Settle memory settle = _honestSettle(1);
        Payee node = _giveCode(settle.caller);
        node.callBackOnce(_callOf(settle).data);
        _send(settle);
        vm.assertEq(node.callbackError(), abi.encodePacked(IQueue.AlreadyCommitted.selector));
    }

    /// A settlement that is proved with `value` as a word of the last action's new states, or as beta.
    function _settleWith(uint256 field, uint256 value) private returns (Settle memory settle) {
        settle = _honestSettle(0);
        if (field < 2) settle.settlement.changes[4][field].newState.cipher = value;
        else if (field < 4) settle.settlement.changes[4][field - 2].newState.tag = value;
        else settle.settlement.beta = value;
        _prove(settle);
    }
}

/// forge-config: default.fuzz.runs = 6
contract NativeAccountsSettleTest is SettleTests {}

/// forge-config: default.fuzz.runs = 6
contract TokenAccountsSettleTest is SettleTests, WithToken {}
