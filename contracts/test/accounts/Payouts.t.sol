// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {Payments} from "../../src/Payments.sol";
import {Call} from "../support/AccountsHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {Settle, SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

/// What a settlement does with payees and tokens that misbehave.
abstract contract PayoutsTests is SettleHarness {
    function setUp() public {
        _deployWithAccounts();
    }

    /// Property B3.
    function test_sixteenHostilePayeesStopNoBatch(uint256 seed) public {
        for (uint256 i; i < 16; ++i) {
            _add(_opening(_owner(2 + i), AMOUNT));
        }
        _send(_honestSettle(0));
        for (uint256 i; i < 16; ++i) {
            _add(_withdrawal(_owner(2 + i), AMOUNT));
        }
        uint256 snapshot = vm.snapshotState();
        _settleAgainst(type(uint256).max / 3 * 2);
        vm.revertToState(snapshot);
        _settleAgainst(seed);
    }

    /// Properties B1 and B3.
    function test_aPayoutThatIsRefusedIsCreditedAndTheOthersArePaid(uint256 trick) public {
        _payee(ALICE).play(Payee.Trick(_between(trick, 1, 3)));
        _add(_withdrawal(ALICE, AMOUNT));
        _add(_withdrawal(BOB, AMOUNT));
        Settle memory settle = _honestSettle(0);
        bytes32 history = _afterSettle(accounts.historyHash(), settle);
        vm.expectEmit();
        emit IAccounts.CreditChanged(ALICE, AMOUNT, 0);
        _send(settle);

        vm.assertEq(accounts.historyHash(), keccak256(abi.encode(history, ALICE, AMOUNT, 0)));
        _assertCredit(ALICE, AMOUNT, 0);
        _assertHolds(BOB, AMOUNT, 0);
        _assertOwes(2 * HELD - AMOUNT, 0);
    }

    function test_aWithdrawalOfNothingPaysAndCreditsNothing() public {
        _payee(ALICE).refuse(true);
        _add(_withdrawal(ALICE, 0));
        Settle memory settle = _honestSettle(0);
        bytes32 history = _afterSettle(accounts.historyHash(), settle);
        _send(settle);
        vm.assertEq(accounts.historyHash(), history);
    }

    /// Each two bits of `tricks` choose one payee's. All of them burn gas if each pair is 10.
    function _settleAgainst(uint256 tricks) private {
        for (uint256 i; i < 16; ++i) {
            _payee(_owner(2 + i)).play(Payee.Trick((tricks >> 2 * i) % 4));
        }
        _send(_honestSettle(0));
        uint256 credited;
        for (uint256 i; i < 16; ++i) {
            uint256 credit = _isNative() || (tricks >> 2 * i) % 4 != 0 ? AMOUNT : 0;
            _assertCredit(_owner(2 + i), credit, 0);
            _assertHolds(_owner(2 + i), AMOUNT - credit, 0);
            credited += credit;
        }
        _assertOwes(2 * HELD + credited, 0);
    }

    function _withdraw() internal {
        _add(_withdrawal(ALICE, AMOUNT));
        _send(_honestSettle(0));
    }
}

/// forge-config: default.fuzz.runs = 3
contract NativeAccountsPayoutsTest is PayoutsTests {
    /// Property B3.
    function test_aSettlementNeverRunsAPayeesCode() public {
        _payee(ALICE);
        vm.expectCall(ALICE, "", 0);
        _withdraw();
        _assertCredit(ALICE, AMOUNT, 0);
    }
}

/// forge-config: default.fuzz.runs = 3
contract TokenAccountsPayoutsTest is PayoutsTests, WithToken {
    /// Properties B1 and B3.
    function test_aTokenThatMovesTheMoneyAndReportsAFailurePaysOnce() public {
        token.adopt(OddToken.Habit.MovesAndReturnsFalse);
        _withdraw();
        _assertHolds(ALICE, 0, 0);
        _assertOwes(2 * HELD, 0);
        token.adopt(OddToken.Habit.None);
        _send(_collect(ALICE, false));
        _assertHolds(ALICE, AMOUNT, 0);
    }

    /// Property B3.
    function test_aPayoutThatTheTokenRefusesIsCredited() public {
        token.adopt(OddToken.Habit.ReturnsFalse);
        _withdraw();
        token.adopt(OddToken.Habit.None);
        token.blocklist(ALICE);
        _withdraw();
        _assertCredit(ALICE, 2 * AMOUNT, 0);
        _assertOwes(2 * HELD, 0);
    }

    /// Property B3.
    function test_aTokenOrAPayeeThatAnswersWithNothingOrAtLengthIsPaid() public {
        token.adopt(OddToken.Habit.ReturnsNothing);
        _withdraw();
        token.adopt(OddToken.Habit.ReturnsMuch);
        _withdraw();
        _payee(ALICE).play(Payee.Trick.AcceptsAtLength);
        _withdraw();
        _assertHolds(ALICE, 3 * AMOUNT, 0);
        _assertOwes(2 * HELD - 3 * AMOUNT, 0);
    }

    /// Property B1.
    function test_aPayeeThatCallsBackFindsTheBatchSettled() public {
        _add(_withdrawal(ALICE, AMOUNT));
        _add(_deposit(ALICE, AMOUNT));
        Payee payee = _payee(ALICE);
        payee.callOnce(address(accounts), _reclaim(ALICE, 1, 1).data);
        _send(_honestSettle(0));
        vm.assertEq(payee.callbackError(), abi.encodePacked(IQueue.AlreadySettled.selector));
        _assertOwes(2 * HELD, 0);
    }

    function test_aCallerCannotTurnAPayoutIntoACreditByGivingLittleGas() public {
        _add(_deposit(ALICE, AMOUNT));
        bytes memory data = _reclaim(CALLER, _expiredBatch(), 0).data;
        vm.expectCall(address(accounts), 0, 500_000, _payOut());
        for (uint256 gas = 480_000;; gas += 1000) {
            (bool ok, bytes memory returned) = address(accounts).call{gas: gas}(data);
            if (ok) break;
            vm.assertEq(returned, abi.encodePacked(IAccounts.TooLittleGas.selector));
        }
        _assertHolds(ALICE, AMOUNT, ACTION_FEE);
    }

    /// Property B1.
    function test_onlyTheContractItselfCanPayOut() public {
        _expectRefused(Call(ALICE, 0, _payOut()), Payments.CallerIsNotPool.selector);
    }

    function _payOut() private pure returns (bytes memory) {
        return abi.encodeWithSignature("payOut(address,uint256)", ALICE, AMOUNT);
    }
}
