// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAmountPool, Spend} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {AmountHarness} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract FullPoolTests is AmountHarness {
    /// The last batch of all has room for one more entry.
    function setUp() public {
        _deployWithANote();
        _openLastBatch(16);
        _addEntries(15, 0);
    }

    function test_aFullPoolTakesNeitherADepositNorChange() public {
        _addEntries(1, 0);
        _fund(ORIGIN, AMOUNT + COMMIT_FEE);
        vm.expectRevert(ICommits.PoolFull.selector);
        vm.prank(ORIGIN, ORIGIN);
        pool.deposit{value: _value(AMOUNT)}(7, ORIGIN, AMOUNT);
        _expectRefused(_honestSpend(0, AMOUNT, FEE), ICommits.PoolFull.selector);
    }

    function test_aBatchOfSpendsSkipsOnlyThoseWhoseChangeNoLongerFits() public {
        Spend[] memory spends = _honestSpends(4);
        spends[2].change = 0;
        _prove(spends[2]);
        spends[3] = _honestExit(3, AMOUNT);
        vm.expectEmit();
        emit IAmountPool.Withdrawn(
            0, AMOUNT, EMPTY_LIST, spends[0].recipient, RELAYER, FEE, spends[0].change, 2 ** 24 - 1
        );
        pool.withdrawMany(spends, RELAYER);

        uint256[4] memory paid = [AMOUNT - FEE - COMMIT_FEE, 0, AMOUNT - FEE, AMOUNT];
        for (uint256 i; i < spends.length; ++i) {
            vm.assertEq(_balance(spends[i].recipient), paid[i]);
            vm.assertEq(pool.spent(i), i != 1);
        }
    }

    /// Property A5.
    function test_aFullPoolStrandsNothing() public {
        _withdraw(_honestSpend(0, AMOUNT, FEE));
        _wait(DEADLINE + 1);
        _send(_honestLateCommit(LAST_BATCH, false));
        for (uint256 position; position < 15; ++position) {
            _reclaim(LAST_BATCH, position);
        }
        Spend memory rest = _honestSpend(1, MAX_DEPOSIT - AMOUNT, FEE);
        rest.change = 0;
        _withdraw(_prove(rest));
        vm.assertEq(_balance(address(pool)), 0);
    }
}

contract NativeFullPoolTest is FullPoolTests {}

contract TokenFullPoolTest is FullPoolTests, WithToken {}
