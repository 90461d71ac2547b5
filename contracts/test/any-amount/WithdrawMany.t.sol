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

abstract contract WithdrawManyTests is AmountHarness {
    /// The size of a call in which one spend, at a fuzzed place, is the odd one.
    uint256 internal constant FEW = 3;
    uint256 internal constant PAID = AMOUNT - FEE - COMMIT_FEE;

    function setUp() public {
        _deployWithANote();
    }

    /// Property A1.
    function test_spendsWithChangeWithoutItAndExitsArePaidAsEachWouldBeAlone(uint256 count, uint256 seed)
        public
    {
        Spend[] memory spends = _honestSpends(_between(count, 1, 6));
        for (uint256 i; i < spends.length; ++i) {
            seed = _toField(abi.encode(seed));
            Spend memory spend = spends[i];
            spend.amount = _between(seed, FEE + COMMIT_FEE, 100 ether);
            if (seed % 4 < 2) spend.change = 0;
            if (seed % 4 == 0) (spend.isExit, spend.listRoot, spend.fee) = (true, 0, 0);
            _prove(spend);
        }

        uint256 snapshot = vm.snapshotState();
        for (uint256 i; i < spends.length; ++i) {
            pool.withdraw(spends[i], RELAYER);
        }
        bytes memory alone = _outcome(spends);
        vm.revertToState(snapshot);
        pool.withdrawMany(spends, RELAYER);
        vm.assertEq(_outcome(spends), alone);
    }

    function test_aCallTakesUpTo32SpendsAndSealsEachBatchThatTheirChangeFills() public {
        _addEntries(1, 0);
        _expectRefused(_honestSpends(33), ICommits.TooManyWithdrawals.selector);
        Spend[] memory spends = _honestSpends(32);
        for (uint256 i; i < spends.length; ++i) {
            vm.expectEmit();
            emit IAmountPool.Withdrawn(
                i, AMOUNT, EMPTY_LIST, spends[i].recipient, RELAYER, FEE, spends[i].change, 17 + i
            );
            _addEntry(spends[i].change, 0);
        }
        pool.withdrawMany(spends, RELAYER);

        vm.assertEq(_balance(RELAYER), 32 * FEE);
        _send(_honestCommit(1, _first(16)));
        _send(_honestCommit(2, _first(16)));
    }

    function test_aCallThatWouldPayNothingReverts() public {
        _expectRefused(new Spend[](0), ICommits.NothingToPay.selector);
        pool.withdrawMany(_honestSpends(FEW), RELAYER);
        _expectRefused(_honestSpends(FEW), ICommits.NothingToPay.selector);
    }

    /// Property A2.
    function test_aRepeatWithinOneCallIsSkipped(uint256 odd) public {
        odd = _between(odd, 1, FEW - 1);
        Spend[] memory spends = _honestSpends(FEW);
        spends[odd].nullifierHash = 0;
        _prove(spends[odd]);
        _expectSkipped(spends, odd);
    }

    function test_anUnknownRootIsSkipped(uint256 odd) public {
        Spend[] memory spends = _honestSpends(FEW);
        spends[odd % FEW].root = 7;
        _prove(spends[odd % FEW]);
        _expectSkipped(spends, odd % FEW);
    }

    function test_aRecipientWithCodeIsSkippedAndCanBePaidAlone(uint256 odd) public {
        Spend[] memory spends = _honestSpends(FEW);
        _giveCode(spends[odd % FEW].recipient);
        _expectSkipped(spends, odd % FEW);
        _withdraw(spends[odd % FEW]);
    }

    /// Property A4.
    function test_aSpendWhoseListWasReplacedOrHasLapsedIsSkipped(uint256 odd, bool lapses) public {
        Spend[] memory spends = _honestSpends(FEW);
        // Seat 1 has the empty list too, and the seat is no signal.
        spends[odd % FEW].seat = 1;
        if (lapses) _wait(LIST_LIFE);
        else _post(1, 7);
        _expectSkipped(spends, odd % FEW);
        vm.assertEq(pool.spent(odd % FEW), false);
    }

    function test_aSpendThatBreaksARuleRevertsTheCall() public {
        bytes4[5] memory reasons = [
            ICommits.NullifierOutOfField.selector,
            IAmountPool.ChangeOutOfField.selector,
            IAmountPool.AmountOutOfRange.selector,
            ICommits.FeeTooHigh.selector,
            IAmountPool.InvalidExit.selector
        ];
        for (uint256 rule; rule < reasons.length; ++rule) {
            Spend[] memory spends = _honestSpends(FEW);
            Spend memory odd = spends[rule % FEW];
            if (rule == 0) odd.nullifierHash += FIELD_PRIME;
            if (rule == 1) odd.change += FIELD_PRIME;
            if (rule == 2) odd.amount += FIELD_PRIME;
            if (rule == 3) odd.fee = AMOUNT;
            if (rule == 4) odd.isExit = true;
            _prove(odd);
            _expectRefused(spends, reasons[rule]);
        }
    }

    /// Property 5.
    function test_eachProofIsBoundToAllSevenSignals() public {
        for (uint256 signal; signal < 7; ++signal) {
            Spend[] memory spends = _honestSpends(FEW);
            uint256[] memory signals = _spendSignals(spends[signal % FEW], RELAYER);
            signals[signal] += 1;
            spends[signal % FEW].proof = Trapdoor.prove(signals);
            _expectRefused(spends, IQueue.InvalidProof.selector);
        }
    }

    /// Under equal weights these two errors would cancel.
    function test_noAmountCanBeMovedFromOneProofToAnother() public {
        Spend[] memory spends = _honestSpends(2);
        spends[0].amount += 1;
        spends[1].amount -= 1;
        _expectRefused(spends, IQueue.InvalidProof.selector);
    }

    /// Property A2.
    function test_aRelayerCannotSendTheBatchAgainWhileItIsPaid() public {
        Spend[] memory spends = _honestSpends(FEW);
        _callBackOnce(RELAYER, abi.encodeCall(IAmountPool.withdrawMany, (spends, RELAYER)));
        pool.withdrawMany(spends, RELAYER);
        _assertCallBackMet(RELAYER, ICommits.NothingToPay.selector);
    }

    function _expectRefused(Spend[] memory spends, bytes4 reason) internal {
        vm.expectRevert(reason);
        pool.withdrawMany(spends, RELAYER);
    }

    function _expectSkipped(Spend[] memory spends, uint256 odd) private {
        pool.withdrawMany(spends, RELAYER);
        for (uint256 i; i < FEW; ++i) {
            vm.assertEq(_balance(spends[i].recipient), i == odd ? 0 : PAID);
        }
        vm.assertEq(_balance(RELAYER), (FEW - 1) * FEE);
        (,, uint256 queued,,) = pool.queue();
        vm.assertEq(queued, FEW - 1);
    }

    /// The queue, the history and every balance that these spends could move.
    function _outcome(Spend[] memory spends) private view returns (bytes memory outcome) {
        (,,, uint256 digest,) = pool.queue();
        outcome = abi.encode(digest, pool.historyHash(), _balance(address(pool)), _balance(RELAYER));
        for (uint256 i; i < spends.length; ++i) {
            outcome = abi.encodePacked(outcome, _balance(spends[i].recipient), pool.spent(i));
        }
    }
}

/// forge-config: default.fuzz.runs = 16
contract NativeWithdrawManyTest is WithdrawManyTests {}

/// forge-config: default.fuzz.runs = 16
contract TokenWithdrawManyTest is WithdrawManyTests, WithToken {
    function test_theCallerPaysTheRefundsThatAreDueAndGetsTheRestBack(uint256 odd, uint32 refund) public {
        vm.assume(refund != 0);
        Spend[] memory spends = _honestSpends(FEW);
        for (uint256 i; i < FEW; ++i) {
            spends[i].refund = refund;
            _prove(spends[i]);
        }
        spends[odd % FEW].listRoot = 7;
        // Coin that the pool happens to hold pays no refund.
        vm.deal(address(pool), 1 ether);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.withdrawMany{value: (FEW - 1) * refund - 1}(spends, RELAYER);

        vm.deal(CALLER, FEW * refund);
        vm.prank(CALLER);
        pool.withdrawMany{value: FEW * refund}(spends, RELAYER);
        for (uint256 i; i < FEW; ++i) {
            vm.assertEq(spends[i].recipient.balance, i == odd % FEW ? 0 : refund);
        }
        vm.assertEq(CALLER.balance, refund);
    }
}
