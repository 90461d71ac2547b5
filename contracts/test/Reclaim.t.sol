// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IPool} from "../src/IPool.sol";
import {IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {Payee} from "./support/Payee.sol";
import {vm} from "./support/Vm.sol";

contract ReclaimTest is FixedHarness {
    function setUp() public {
        _deploy(_settings());
    }

    /// Property 2.
    function test_eachEntryIsEitherALeafOrRefundedOnce(uint256 count, uint32 accepted) public {
        count = _between(count, 1, 32);
        accepted &= _first(count);
        _send(_honestCommit(_sealedBatch(count), accepted));

        for (uint256 position; position < count; ++position) {
            if (!_has(accepted, position)) _expectRefund(0, position);
        }
        _wait(DEADLINE + 1);
        for (uint256 position; position < count; ++position) {
            _expectRefused(0, position, IQueue.AlreadySettled.selector);
        }
        vm.assertEq(address(pool).balance, _countBits(accepted) * DENOMINATION);
    }

    /// Property 2.
    function test_aRefundCannotBeRedirected(uint256 position) public {
        position %= 3;
        _send(_honestCommit(_sealedBatch(3), 0));
        entriesOf[0][position].depositor = RECIPIENT;
        _expectRefused(0, position, IQueue.WrongEntries.selector);
    }

    /// Property 2.
    function test_anUncommittedEntryGoesBackOnlyAfterTheDeadline(uint256 position) public {
        position %= 3;
        _sealedBatch(3);
        _expectRefused(0, position, IQueue.BatchPending.selector);
        _wait(DEADLINE);
        _expectRefused(0, position, IQueue.BatchPending.selector);
        _wait(1);
        _expectRefund(0, position);
    }

    /// Property 7.
    function test_withEverySequencerDeadADepositGoesBackAfterTheWaitAndTheDeadline(uint256 count) public {
        count = _between(count, 1, 31);
        _depositMany(count);
        _wait(MAX_WAIT);
        _seal();
        _wait(DEADLINE + 1);
        for (uint256 position; position < count; ++position) {
            _expectRefund(0, position);
        }
        vm.assertEq(address(pool).balance, 0);
    }

    function test_aBatchThatWasPassedOverStillGoesBack() public {
        _sealedBatch(2);
        _wait(DEADLINE);
        _expectRefund(_sealedBatch(2) - 1, 0);
        _send(_honestCommit(1, _first(2)));
        _expectRefused(0, 0, IQueue.AlreadySettled.selector);
        _expectRefund(0, 1);
    }

    function test_anOpenBatchNeverExpires(uint32 delay) public {
        _depositMany(1);
        _wait(delay);
        _expectRefused(0, 0, IQueue.BatchNotSealed.selector);
    }

    function test_depositsStillGoBackOnceThePoolsClockHasWrapped() public {
        _wait(2 ** 32);
        _expectRefund(_sealedBatch(1), 0);
    }

    function test_aPositionPastTheCountHasNoRefund(uint256 position) public {
        _send(_honestCommit(_sealedBatch(3), 0));
        _expectRefused(0, 3, IQueue.NoSuchEntry.selector);
        _expectRefused(0, _between(position, 3, type(uint256).max), IQueue.NoSuchEntry.selector);
    }

    function test_aDepositorThatRefusesPaymentHoldsUpOnlyItself() public {
        Payee depositor = new Payee();
        _deposit(address(depositor), 7);
        _send(_honestCommit(_sealedBatch(1), 0));

        depositor.refuse(true);
        _expectRefused(0, 0, IQueue.PaymentFailed.selector);
        _expectRefund(0, 1);
        depositor.refuse(false);
        _expectRefund(0, 0);
    }

    /// Property 2.
    function test_aDepositorCannotReclaimAgainWhileItIsPaid() public {
        Payee depositor = new Payee();
        _deposit(address(depositor), 7);
        _send(_honestCommit(_sealedBatch(1), 0));

        depositor.callBackOnce(abi.encodeCall(IPool.reclaim, (0, entriesOf[0], 0)));
        _expectRefund(0, 0);
        vm.assertEq(depositor.callbackError(), abi.encodePacked(IQueue.AlreadySettled.selector));
    }

    function _expectRefund(uint256 batch, uint256 position) private {
        vm.expectEmit();
        emit IQueue.Reclaimed(32 * batch + position);
        _reclaim(batch, position);
        vm.assertEq(entriesOf[batch][position].depositor.balance, PRICE);
    }

    function _expectRefused(uint256 batch, uint256 position, bytes4 reason) private {
        vm.expectRevert(reason);
        _reclaim(batch, position);
    }
}
