// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "../../src/IAccounts.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract CollectTests is SettleHarness {
    Payee private payee;

    /// `ALICE` refuses payment, and has been credited two deposits and their fees.
    function setUp() public {
        _deployWithAccounts();
        _add(_deposit(ALICE, AMOUNT - 1));
        _add(_deposit(ALICE, 1));
        _expiredBatch();
        payee = _payee(ALICE);
        payee.refuse(true);
        _send(_reclaim(CALLER, 1, 0));
        _send(_reclaim(ALICE, 1, 1));
    }

    /// Property B1.
    function test_theAssetAndTheFeesAreCollectedApartAndOnce(bool isFees) public {
        payee.refuse(false);
        (uint256 amount, uint256 fees) = isFees ? (AMOUNT, uint256(0)) : (0, 2 * ACTION_FEE);
        bytes32 history = accounts.historyHash();
        vm.expectEmit();
        emit IAccounts.CreditChanged(ALICE, amount, fees);
        _send(_collect(ALICE, isFees));
        vm.assertEq(accounts.historyHash(), keccak256(abi.encode(history, ALICE, amount, fees)));
        _assertCredit(ALICE, amount, fees);
        _assertOwes(2 * HELD + amount, fees);
        _expectRefused(_collect(ALICE, isFees), IAccounts.NothingToCollect.selector);

        _send(_collect(ALICE, !isFees));
        _assertHolds(ALICE, AMOUNT, 2 * ACTION_FEE);
        _assertOwes(2 * HELD, 0);
    }

    function test_noOneElseCollectsACredit(bool isFees) public {
        _expectRefused(_collect(BOB, isFees), IAccounts.NothingToCollect.selector);
    }

    /// Property B1.
    function test_aCreditThatIsRefusedAgainIsKept(uint256 trick, bool isFees) public {
        payee.play(Payee.Trick(_between(trick, 1, 3)));
        (bool ok,) = _try(_collect(ALICE, isFees));
        vm.assertTrue(!ok);
        _assertCredit(ALICE, AMOUNT, 2 * ACTION_FEE);
        _assertOwes(2 * HELD + AMOUNT, 2 * ACTION_FEE);
    }

    /// Property B1.
    function test_anOwnerCannotCollectAgainWhileItIsPaid() public {
        payee.refuse(false);
        for (uint256 i; i < 2; ++i) {
            payee.callOnce(address(accounts), _collect(ALICE, i == 0).data);
            _send(_collect(ALICE, i == 0));
            vm.assertEq(payee.callbackError(), abi.encodePacked(IAccounts.NothingToCollect.selector));
        }
        _assertHolds(ALICE, AMOUNT, 2 * ACTION_FEE);
    }

    /// Property B1.
    function test_collectingOnePartWhileTheOtherIsPaidPaysEachOnce(bool isFees) public {
        payee.refuse(false);
        payee.callOnce(address(accounts), _collect(ALICE, !isFees).data);
        _send(_collect(ALICE, isFees));
        _assertCredit(ALICE, 0, 0);
        _assertHolds(ALICE, AMOUNT, 2 * ACTION_FEE);
        _assertOwes(2 * HELD, 0);
    }
}

/// forge-config: default.fuzz.runs = 12
contract NativeAccountsCollectTest is CollectTests {}

/// forge-config: default.fuzz.runs = 12
contract TokenAccountsCollectTest is CollectTests, WithToken {}
