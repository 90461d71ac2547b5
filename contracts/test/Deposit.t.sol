// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../src/Groth16.sol";
import {IPool} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {Batch, IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {vm} from "./support/Vm.sol";

contract DepositTest is FixedHarness {
    function setUp() public {
        _deploy(_settings());
    }

    function test_aDepositIsAnnouncedWithItsPlaceInTheQueue(uint256 earlier, uint256 commitment) public {
        earlier = _between(earlier, 0, 70);
        commitment %= FIELD_PRIME;
        vm.assume(commitment != EMPTY_LEAF);
        _depositMany(earlier);

        vm.expectEmit();
        emit IPool.Deposited(commitment, RECIPIENT, earlier);
        _deposit(RECIPIENT, commitment);

        (, uint256 batch, uint256 count, uint256 digest,) = pool.queue();
        vm.assertEq(32 * batch + count, earlier + 1);
        vm.assertEq(digest, _digest(entriesOf[batch]));
        vm.assertEq(address(pool).balance, (earlier + 1) * PRICE);
    }

    function test_theDepositThatFillsABatchSealsIt(uint24 delay) public {
        _depositMany(31);
        _wait(delay);
        vm.expectEmit();
        emit IQueue.Sealed(0, 32);
        _depositMany(1);

        Batch memory expected =
            Batch({digest: _digest(entriesOf[0]), count: 32, sealedAt: START + delay, settled: 0});
        _assertSame(_batch(0), expected);
    }

    function test_aDepositPaysExactlyTheDenominationAndTheFee(uint256 gap) public {
        gap = _between(gap, 1, PRICE);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.deposit{value: PRICE - gap}(1);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.deposit{value: PRICE + gap}(1);
    }

    function test_aCommitmentMustBeInTheField(uint256 commitment) public {
        vm.expectRevert(ICommits.CommitmentOutOfField.selector);
        pool.deposit{value: PRICE}(_between(commitment, FIELD_PRIME, type(uint256).max));
        vm.expectRevert(ICommits.CommitmentOutOfField.selector);
        pool.deposit{value: PRICE}(FIELD_PRIME);
        _deposit(RECIPIENT, FIELD_PRIME - 1);
    }

    function test_theEmptyLeafCannotBeDeposited() public {
        vm.expectRevert(ICommits.CommitmentIsEmptyLeaf.selector);
        pool.deposit{value: PRICE}(EMPTY_LEAF);
    }

    function test_coinSentWithoutACommitmentBounces() public {
        (bool taken,) = address(pool).call{value: PRICE}("");
        vm.assertEq(taken, false);
    }

    function test_theLastBatchSettlesLikeAnyOtherAndNoneFollowsIt() public {
        _openLastBatch(32);
        _sealedBatch(32);

        vm.expectRevert(ICommits.PoolFull.selector);
        pool.deposit{value: PRICE}(1);
        _send(_honestCommit(LAST_BATCH, _first(31)));
        vm.expectEmit();
        emit IQueue.Reclaimed(2 ** 25 - 1);
        _reclaim(LAST_BATCH, 31);
    }
}
