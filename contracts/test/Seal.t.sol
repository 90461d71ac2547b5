// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IPool} from "../src/IPool.sol";
import {Batch, IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {vm} from "./support/Vm.sol";

contract SealTest is FixedHarness {
    function setUp() public {
        _deploy(_settings());
    }

    function test_anyoneCanSealAPartialBatchAfterTheWait(address caller, uint256 count, uint24 late) public {
        count = _between(count, 1, 31);
        _depositMany(count);
        uint256 time = START + MAX_WAIT + late;
        vm.warp(time);

        vm.expectEmit();
        emit IQueue.Sealed(0, count);
        vm.prank(caller);
        pool.seal();

        Batch memory expected =
            Batch({digest: _digest(entriesOf[0]), count: count, sealedAt: time, settled: 0});
        _assertSame(_batch(0), expected);
        (bool ok, bytes memory queue) = address(pool).staticcall(abi.encodeCall(IQueue.queue, ()));
        vm.assertTrue(ok);
        vm.assertEq(queue, abi.encode(0, 1, 0, 0, time));
    }

    function test_theFirstWaitRunsFromTheDeployment() public {
        _depositMany(1);
        _expectSealableFrom(START + MAX_WAIT);
    }

    function test_laterWaitsRunFromThePreviousSeal(uint256 count) public {
        uint256 previous = _sealedBatch(_between(count, 1, 32));
        _depositMany(1);
        _expectSealableFrom(sealedAt[previous] + MAX_WAIT);
    }

    function test_anEmptyBatchCannotBeSealed() public {
        _wait(MAX_WAIT);
        vm.expectRevert(IQueue.EmptyBatch.selector);
        pool.seal();
    }

    function test_depositsAfterAPartialBatchStartTheNextSlot(uint256 count) public {
        _sealedBatch(_between(count, 1, 31));
        vm.expectEmit();
        emit IPool.Deposited(7, RECIPIENT, 32);
        _deposit(RECIPIENT, 7);
    }

    function test_anOpenBatchIsNeverShownAsSealed() public {
        _depositMany(1);
        vm.expectRevert(IQueue.BatchNotSealed.selector);
        pool.batches(new uint256[](1));
    }

    function _expectSealableFrom(uint256 time) private {
        vm.warp(time - 1);
        vm.expectRevert(IQueue.TooEarlyToSeal.selector);
        pool.seal();
        vm.warp(time);
        pool.seal();
    }
}
