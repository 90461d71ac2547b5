// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {IAmountPool} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {Batch, IQueue} from "../../src/IQueue.sol";
import {Payments} from "../../src/Payments.sol";
import {AmountHarness} from "../support/AmountHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {Payee} from "../support/Payee.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract DepositTests is AmountHarness {
    function setUp() public {
        _deploy(_settings());
    }

    function test_aDepositIsQueuedWithItsAmountAndItsOrigin(
        uint256 earlier,
        uint256 commitment,
        uint256 amount
    ) public {
        (earlier, amount) = (_between(earlier, 0, 32), _between(amount, MIN_DEPOSIT, MAX_DEPOSIT));
        commitment %= FIELD_PRIME;
        vm.assume(commitment != EMPTY_LEAF);
        _addEntries(earlier, 0);

        _fund(ORIGIN, amount + COMMIT_FEE);
        vm.expectEmit();
        emit IAmountPool.Deposited(commitment, ORIGIN, amount, earlier);
        vm.prank(ORIGIN, ORIGIN);
        pool.deposit{value: _value(amount)}(commitment, ORIGIN, amount);
        _addEntry(commitment, _tag(ORIGIN, amount));

        (, uint256 batch, uint256 count, uint256 digest,) = pool.queue();
        vm.assertEq(16 * batch + count, earlier + 1);
        vm.assertEq(digest, _digest(entriesOf[batch]));
        vm.assertEq(_balance(address(pool)), earlier * (AMOUNT + COMMIT_FEE) + amount + COMMIT_FEE);
    }

    function test_theSixteenthEntrySealsItsBatch() public {
        _addEntries(15, 0);
        vm.expectRevert(IQueue.BatchNotSealed.selector);
        pool.batches(new uint256[](1));
        _addEntries(1, 0);
        _assertSame(_batch(0), Batch({digest: _digest(entriesOf[0]), count: 16, sealedAt: START, settled: 0}));
    }

    function test_aCommitmentMayBeDepositedAgain() public {
        _deposit(ORIGIN, 7, AMOUNT);
        _deposit(ORIGIN, 7, AMOUNT);
        _send(_honestCommit(_sealedBatch(0, 0), 3));
        vm.assertEq(_batch(0).settled, 3);
    }

    function test_anAmountMustBeInThePoolsRange(uint256 below, uint256 above) public {
        uint256[4] memory refused = [
            below % MIN_DEPOSIT, MIN_DEPOSIT - 1, MAX_DEPOSIT + 1, _between(above, MAX_DEPOSIT + 1, 2 ** 128)
        ];
        for (uint256 i; i < refused.length; ++i) {
            _expectRefused(7, ORIGIN, refused[i], IAmountPool.AmountOutOfRange.selector);
        }
        _deposit(ORIGIN, 7, MIN_DEPOSIT);
        _deposit(ORIGIN, 7, MAX_DEPOSIT);
    }

    /// Property A4: no one chooses another origin than their own address.
    function test_onlyItsOriginCanMakeADeposit(address other) public {
        vm.assume(other != ORIGIN);
        _expectRefused(7, other, AMOUNT, IAmountPool.NotDepositor.selector);
    }

    function test_aCommitmentMustBeInTheFieldAndNotTheEmptyLeaf(uint256 outside) public {
        outside = _between(outside, FIELD_PRIME, type(uint256).max);
        _expectRefused(outside, ORIGIN, AMOUNT, ICommits.CommitmentOutOfField.selector);
        _expectRefused(FIELD_PRIME, ORIGIN, AMOUNT, ICommits.CommitmentOutOfField.selector);
        _expectRefused(EMPTY_LEAF, ORIGIN, AMOUNT, ICommits.CommitmentIsEmptyLeaf.selector);
        _deposit(ORIGIN, FIELD_PRIME - 1, AMOUNT);
    }

    /// Property A1.
    function test_aDepositTakesExactlyItsCoin(uint64 value) public {
        uint256[3] memory values = [value, AMOUNT, _value(AMOUNT) + 1];
        for (uint256 i; i < values.length; ++i) {
            if (values[i] == _value(AMOUNT)) continue;
            vm.expectRevert(IQueue.WrongValue.selector);
            pool.deposit{value: values[i]}(7, address(this), AMOUNT);
        }
    }

    function test_aDepositorWithCodeMustBeAbleToTakeItsWholeRefund() public {
        Payee depositor = _giveCode(ORIGIN);
        vm.expectCall(address(pool), abi.encodeCall(Payments.probeRefund, (ORIGIN, AMOUNT + COMMIT_FEE)));
        _deposit(ORIGIN, 7, AMOUNT);
        vm.assertEq(_balance(ORIGIN), 0);

        if (_isNative()) depositor.refuse(true);
        else token.blocklist(ORIGIN);
        _expectRefused(7, ORIGIN, MIN_DEPOSIT, IQueue.CannotReceiveRefund.selector);
    }

    /// `ORIGIN` sends it, and has what it takes.
    function _expectRefused(uint256 commitment, address depositor, uint256 amount, bytes4 reason) internal {
        _fund(ORIGIN, amount + COMMIT_FEE);
        vm.expectRevert(reason);
        vm.prank(ORIGIN, ORIGIN);
        pool.deposit{value: _value(amount)}(commitment, depositor, amount);
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeDepositTest is DepositTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenDepositTest is DepositTests, WithToken {
    /// Property A1.
    function test_aTokenThatKeepsAFeeIsRefused() public {
        token.adopt(OddToken.Habit.KeepsAFee);
        _expectRefused(7, ORIGIN, AMOUNT, IQueue.WrongAmountReceived.selector);
    }
}
