// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Entry, Withdrawal} from "../src/IPool.sol";
import {IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {vm} from "./support/Vm.sol";

/// Each run turns the ring, which takes many proofs.
/// forge-config: default.fuzz.runs = 8
contract RingTest is FixedHarness {
    function setUp() public {
        _deploy(_settings());
    }

    function test_aBatchOfLeavesCreatesNoWordButItsRoots() public {
        _accept(1);
        for (uint256 i; i <= RING_SIZE; ++i) {
            vm.assertEq(_wordsCreatedByABatch(), 1);
        }
    }

    function test_aBatchThatMustBeKeptCostsOneWordAndFreesItsPlace() public {
        _send(_honestCommit(_sealedBatch(2), 1));
        _accept(RING_SIZE - 1);
        vm.assertEq(_wordsCreatedByABatch(), 2);
        _accept(RING_SIZE - 1);
        vm.assertEq(_wordsCreatedByABatch(), 1);
    }

    function test_aBatchOfLeavesIsFoundByItsRootForGoodAndByItsNumberWhileInTheRing(uint256 count) public {
        count = _between(count, 1, 32);
        _send(_honestCommit(_sealedBatch(count), _first(count)));
        _accept(RING_SIZE - 1);
        _assertSame(_batch(0), _expected(0, _first(count)));
        _accept(1);
        _assertSame(_batch(0), _noRecord(type(uint32).max));
        _assertSame(_acceptedBatch(rootOf[0]), _expected(0, _first(count)));
    }

    function test_noOtherRootGivesABatch(uint256 root) public {
        _send(_honestCommit(_sealedBatch(2), 1));
        _assertSame(_acceptedBatch(rootOf[0]), _noRecord(0));
        _assertSame(_acceptedBatch(root), _noRecord(0));
    }

    /// Property 2.
    function test_aRefusedOrExpiredDepositGoesBackOnceHoweverFarTheRingHasTurned(
        uint256 later,
        bool expires,
        bool reclaimsEarly
    ) public {
        _sealedBatch(3);
        if (expires) _wait(DEADLINE + 1);
        else _send(_honestCommit(0, 1));
        if (reclaimsEarly) _reclaim(0, 1);
        _accept(_between(later, RING_SIZE - 1, 2 * RING_SIZE + 1));

        if (!reclaimsEarly) _reclaim(0, 1);
        _reclaim(0, 2);
        for (uint256 position = expires ? 1 : 0; position < 3; ++position) {
            vm.assertEq(entriesOf[0][position].depositor.balance, position == 0 ? 0 : PRICE);
            vm.expectRevert(IQueue.AlreadySettled.selector);
            _reclaim(0, position);
        }
        _assertSame(_batch(0), _expected(0, expires ? 6 : 7));
    }

    /// Property 2.
    function test_anOverwrittenBatchGivesNothingBackUnderAnyEntries() public {
        _accept(RING_SIZE);
        _send(_honestCommit(_sealedBatch(1), 0));
        _wait(DEADLINE + 1);
        Entry[][3] memory claimed = [entriesOf[0], entriesOf[RING_SIZE], entriesOf[openBatch]];
        for (uint256 i; i < claimed.length; ++i) {
            vm.expectRevert(IQueue.AlreadySettled.selector);
            pool.reclaim(0, claimed[i], 0);
        }
        _expectRefused(_honestCommit(0, 1), IQueue.AlreadySettled.selector);
    }

    function test_aBacklogLongerThanTheRingIsCommittedInOrder() public {
        while (openBatch < 2 * RING_SIZE + 2) _sealedBatch(2);
        for (uint256 batch; batch < openBatch; ++batch) {
            uint32 accepted = batch % 3 == 0 ? 1 : 3;
            _send(_honestCommit(batch, accepted));
            _assertSame(_batch(batch), _expected(batch, accepted));
        }
        vm.expectRevert(IQueue.AlreadySettled.selector);
        _reclaim(1, 1);
        _reclaim(0, 1);
    }

    function test_aWithdrawalThatWasProvedLongAgoIsStillPaid(bool batched) public {
        _send(_honestCommit(_sealedBatch(2), _first(2)));
        Withdrawal[] memory withdrawals = _honestWithdrawals(1, 0);
        _wait(3650 days);
        _accept(2 * RING_SIZE);
        if (batched) pool.withdrawMany(withdrawals, RELAYER);
        else pool.withdraw(withdrawals[0], RELAYER);
        vm.assertEq(withdrawals[0].recipient.balance, DENOMINATION);
    }

    /// Seals and accepts so many batches of one deposit.
    function _accept(uint256 batches) private {
        for (; batches != 0; --batches) {
            _send(_honestCommit(_sealedBatch(1), 1));
        }
    }

    /// Accepts one more batch, and counts the pool's words that were zero before it wrote them.
    function _wordsCreatedByABatch() private returns (uint256 created) {
        uint256 before = vm.snapshotState();
        vm.record();
        _accept(1);
        (, bytes32[] memory written) = vm.accesses(address(pool));
        vm.revertToState(before);
        for (uint256 i; i < written.length; ++i) {
            bool isRepeat;
            for (uint256 j; j < i; ++j) {
                if (written[j] == written[i]) isRepeat = true;
            }
            if (!isRepeat && vm.load(address(pool), written[i]) == 0) ++created;
        }
        _accept(1);
    }
}
