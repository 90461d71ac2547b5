// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {IAmountPool, Spend} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {IQueue} from "../../src/IQueue.sol";
import {AmountHarness} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {Trapdoor} from "../support/Trapdoor.sol";
import {vm} from "../support/Vm.sol";

abstract contract WithdrawTests is AmountHarness {
    uint256 internal constant NOTE = 7;

    function setUp() public {
        _deployWithANote();
    }

    /// Properties A1 and A2.
    function test_anAmountGoesToTheRecipientTheRelayerAndTheChangesCommit(uint256 amount, uint256 fee)
        public
    {
        amount = _between(amount, COMMIT_FEE, MAX_DEPOSIT);
        fee = _between(fee, 0, amount - COMMIT_FEE);
        Spend memory spend = _honestSpend(NOTE, amount, fee);
        bytes32 history = pool.historyHash();

        vm.expectEmit();
        emit IAmountPool.Withdrawn(NOTE, amount, EMPTY_LIST, RECIPIENT, RELAYER, fee, spend.change, 16);
        _withdraw(spend);

        vm.assertEq(_balance(RECIPIENT), amount - fee - COMMIT_FEE);
        vm.assertEq(_balance(RELAYER), fee);
        vm.assertEq(_balance(address(pool)), MAX_DEPOSIT - amount + COMMIT_FEE);
        vm.assertTrue(pool.spent(NOTE));
        vm.assertEq(pool.historyHash(), _afterSpend(history, spend));
        (,, uint256 count, uint256 digest,) = pool.queue();
        vm.assertEq(abi.encode(count, digest), abi.encode(1, _digest(entriesOf[1])));
    }

    function test_withoutChangeNothingIsQueuedOrHeldBack(uint256 fee) public {
        Spend memory spend = _withoutChange(MAX_DEPOSIT, _between(fee, 0, MAX_DEPOSIT));
        vm.expectEmit();
        emit IAmountPool.Withdrawn(NOTE, MAX_DEPOSIT, EMPTY_LIST, RECIPIENT, RELAYER, spend.fee, 0, 0);
        _withdraw(spend);

        vm.assertEq(_balance(RECIPIENT), MAX_DEPOSIT - spend.fee);
        vm.assertEq(_balance(address(pool)), 0);
        (,, uint256 count,,) = pool.queue();
        vm.assertEq(count, 0);
    }

    function test_theChangeThatFillsABatchSealsItAfterItsOwnEvent() public {
        _addEntries(15, 0);
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        vm.expectEmit();
        emit IAmountPool.Withdrawn(NOTE, AMOUNT, EMPTY_LIST, RECIPIENT, RELAYER, FEE, spend.change, 31);
        vm.expectEmit();
        emit IQueue.Sealed(1, 16);
        _withdraw(spend);
        vm.assertEq(_batch(1).digest, _digest(entriesOf[1]));
    }

    /// Property A1.
    function test_theFeesCannotExceedTheAmount(uint256 fee) public {
        fee = _between(fee, AMOUNT + 1, type(uint256).max);
        _expectRefused(_honestSpend(NOTE, AMOUNT, fee), ICommits.FeeTooHigh.selector);
        _expectRefused(_withoutChange(AMOUNT, AMOUNT + 1), ICommits.FeeTooHigh.selector);
        _expectRefused(_honestSpend(NOTE, AMOUNT, AMOUNT - COMMIT_FEE + 1), ICommits.FeeTooHigh.selector);
        _expectRefused(_honestSpend(NOTE, COMMIT_FEE - 1, 0), ICommits.FeeTooHigh.selector);
        _withdraw(_withoutChange(AMOUNT, AMOUNT));
        _withdraw(_honestSpend(NOTE + 1, AMOUNT, AMOUNT - COMMIT_FEE));
    }

    /// Property A2.
    function test_aNotePaysOnceInPrivateOrByAnExit(bool exitsFirst) public {
        _withdraw(exitsFirst ? _honestExit(NOTE, AMOUNT) : _honestSpend(NOTE, AMOUNT, 0));
        _expectRefused(_honestSpend(NOTE, AMOUNT, FEE), ICommits.AlreadySpent.selector);
        _expectRefused(_honestExit(NOTE, AMOUNT), ICommits.AlreadySpent.selector);
    }

    /// Property A2.
    function test_aRecipientCannotWithdrawAgainWhileItIsPaid() public {
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        _callBackOnce(RECIPIENT, abi.encodeCall(IAmountPool.withdraw, (spend, RELAYER)));
        _withdraw(spend);
        _assertCallBackMet(RECIPIENT, ICommits.AlreadySpent.selector);
    }

    /// Property A2. The curve cannot tell s from s + p, so each of these proofs would pass.
    function test_noSignalHasASecondEncoding(uint256 wraps) public {
        bytes4[5] memory reasons = [
            ICommits.UnknownRoot.selector,
            ICommits.NullifierOutOfField.selector,
            IAmountPool.ChangeOutOfField.selector,
            IAmountPool.ListNotUsable.selector,
            IAmountPool.AmountOutOfRange.selector
        ];
        for (uint256 signal; signal < reasons.length; ++signal) {
            Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
            _expectRefused(_changed(spend, signal, _between(wraps, 1, 4) * FIELD_PRIME), reasons[signal]);
        }
    }

    /// To the proof, p is 0: no change at all, or the nullifier hash 0.
    function test_eachBoundOnASignalIsExact() public {
        _expectRefused(
            _changed(_withoutChange(AMOUNT, 0), 2, FIELD_PRIME), IAmountPool.ChangeOutOfField.selector
        );
        _expectRefused(_honestSpend(FIELD_PRIME, AMOUNT, 0), ICommits.NullifierOutOfField.selector);
        _expectRefused(_honestSpend(NOTE, 2 ** 93, 0), IAmountPool.AmountOutOfRange.selector);
    }

    /// Properties 5, A2 and A3.
    function test_aProofHoldsOnlyForItsOwnSignals(uint256 signal) public {
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        uint256[] memory signals = _spendSignals(spend, RELAYER);
        signals[signal % 7] += 1;
        spend.proof = Trapdoor.prove(signals);
        _expectRefused(spend, IQueue.InvalidProof.selector);
    }

    /// Property 5.
    function test_aProofHoldsOnlyForItsChainPoolRecipientRelayerFeeAndRefund() public {
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        uint256[] memory signals = _spendSignals(spend, RELAYER);
        for (uint256 term; term < 6; ++term) {
            uint256[6] memory terms =
                [block.chainid, uint160(address(pool)), uint160(RECIPIENT), uint160(RELAYER), FEE, 0];
            vm.assertEq(_toField(abi.encode(terms)), _context(RECIPIENT, RELAYER, FEE, 0));
            terms[term] += 1;
            signals[6] = _toField(abi.encode(terms));
            spend.proof = Trapdoor.prove(signals);
            _expectRefused(spend, IQueue.InvalidProof.selector);
        }
    }

    function test_nothingIsPaidToTheZeroAddress() public {
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        spend.proof = Trapdoor.prove(_spendSignals(spend, address(0)));
        vm.expectRevert(ICommits.ZeroRelayer.selector);
        pool.withdraw(spend, address(0));

        spend.recipient = address(0);
        _expectRefused(_prove(spend), ICommits.ZeroRecipient.selector);
    }

    function test_aCallBringsExactlyTheRefund(uint64 refund, uint64 value) public {
        vm.assume(value != refund);
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        spend.refund = refund;
        _prove(spend);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.withdraw{value: value}(spend, RELAYER);
    }

    function test_anExitPaysAllToTheOriginAndNeedsNoList(uint256 amount, uint256 seat) public {
        Spend memory exit = _honestExit(NOTE, _between(amount, 0, MAX_DEPOSIT));
        exit.seat = seat;
        vm.expectEmit();
        emit IAmountPool.Withdrawn(NOTE, exit.amount, 0, ORIGIN, RELAYER, 0, 0, 0);
        _withdraw(exit);
        vm.assertEq(_balance(ORIGIN), exit.amount);
    }

    /// Property A4. A fee would pay a stranger, and a list's root would pass an exit off as screened.
    function test_anExitHasNoChangeListFeeOrRefund() public {
        for (uint256 part; part < 4; ++part) {
            Spend memory exit = _honestExit(NOTE, AMOUNT);
            if (part == 0) exit.change = 1;
            if (part == 1) exit.listRoot = EMPTY_LIST;
            if (part == 2) exit.fee = 1;
            if (part == 3) exit.refund = 1;
            _expectRefused(_prove(exit), IAmountPool.InvalidExit.selector);
        }
    }

    /// Property A4. The circuit asks for no list once `exitTo` is the origin.
    function test_aProofThatNamesItsOriginPaysNoOneElse() public {
        Spend memory spend = _withoutChange(AMOUNT, 0);
        uint256[] memory signals = _spendSignals(spend, RELAYER);
        signals[5] = uint160(ORIGIN);
        spend.proof = Trapdoor.prove(signals);
        _expectRefused(spend, IQueue.InvalidProof.selector);

        (spend.isExit, spend.listRoot, signals[3]) = (true, 0, 0);
        spend.proof = Trapdoor.prove(signals);
        _expectRefused(spend, IQueue.InvalidProof.selector);
    }

    /// Property A4. To the circuit, an `exitTo` of 0 is no exit.
    function test_noExitGoesToTheZeroAddress() public {
        Spend memory exit = _honestExit(NOTE, AMOUNT);
        exit.recipient = address(0);
        _expectRefused(_prove(exit), ICommits.ZeroRecipient.selector);
    }

    function _withoutChange(uint256 amount, uint256 fee) private view returns (Spend memory spend) {
        spend = _honestSpend(NOTE, amount, fee);
        spend.change = 0;
        _prove(spend);
    }

    /// Adds to one of the first five signals, and leaves the proof as it is.
    function _changed(Spend memory spend, uint256 signal, uint256 by) private pure returns (Spend memory) {
        if (signal == 0) spend.root += by;
        if (signal == 1) spend.nullifierHash += by;
        if (signal == 2) spend.change += by;
        if (signal == 3) spend.listRoot += by;
        if (signal == 4) spend.amount += by;
        return spend;
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeWithdrawTest is WithdrawTests {
    function test_aNativePoolPaysNoRefund() public {
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        spend.refund = 1;
        _expectRefused(_prove(spend), IQueue.WrongValue.selector);
    }
}

/// forge-config: default.fuzz.runs = 16
contract TokenWithdrawTest is WithdrawTests, WithToken {
    function test_aRecipientGetsItsRefundInCoin(uint64 refund) public {
        Spend memory spend = _honestSpend(NOTE, AMOUNT, FEE);
        spend.refund = refund;
        _withdraw(_prove(spend));
        vm.assertEq(RECIPIENT.balance, refund);
        vm.assertEq(_balance(RECIPIENT), AMOUNT - FEE - COMMIT_FEE);
    }
}
