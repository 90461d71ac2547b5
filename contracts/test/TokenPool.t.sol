// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {IPool, PoolSettings, Withdrawal} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {OddToken} from "./support/OddToken.sol";
import {Payee} from "./support/Payee.sol";
import {WithToken} from "./support/QueueHarness.sol";
import {vm} from "./support/Vm.sol";

contract TokenPoolTest is FixedHarness, WithToken {
    uint256 private constant FEE = 0.01 ether;
    uint256 private constant REFUND = 0.002 ether;
    uint256 private constant LEAVES = 4;
    bytes4 private constant LOCKED = ReentrancyGuardTransient.ReentrancyGuardReentrantCall.selector;

    function setUp() public {
        _deploy(_settings());
        _send(_honestCommit(_sealedBatch(LEAVES), _first(LEAVES)));
    }

    function test_aTokenNeedsCode() public {
        PoolSettings memory settings = _settings();
        vm.expectRevert(IQueue.TokenHasNoCode.selector);
        this.create(settings, RECIPIENT);
    }

    function test_aDepositTakesNoCoin() public {
        token.fund(address(this), address(pool), PRICE);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.deposit{value: 1}(1);
    }

    /// Property 1.
    function test_aTokenThatKeepsAFeeIsRefused() public {
        token.adopt(OddToken.Habit.KeepsAFee);
        token.fund(address(this), address(pool), PRICE);
        vm.expectRevert(IQueue.WrongAmountReceived.selector);
        pool.deposit(1);
    }

    function test_aTokenThatReturnsNothingGoesInAndComesOutEveryWay() public {
        token.adopt(OddToken.Habit.ReturnsNothing);
        uint256 batch = _sealedBatch(2);
        _send(_honestCommit(batch, 1));
        _reclaim(batch, 1);
        pool.withdraw(_honestWithdrawal(LEAVES, FEE), RELAYER);
        pool.withdrawMany(_honestWithdrawals(LEAVES, FEE), RELAYER);

        vm.assertEq(token.balanceOf(_sequencer(batch)), COMMIT_FEE);
        vm.assertEq(token.balanceOf(entriesOf[batch][1].depositor), PRICE);
        vm.assertEq(token.balanceOf(RELAYER), (LEAVES + 1) * FEE);
        vm.assertEq(token.balanceOf(address(pool)), 0);
    }

    function test_aTokenThatReturnsFalseMakesNoDeposit() public {
        token.adopt(OddToken.Habit.ReturnsFalse);
        token.fund(address(this), address(pool), PRICE);
        vm.expectRevert(abi.encodeWithSelector(SafeERC20.SafeERC20FailedOperation.selector, token));
        pool.deposit(1);
    }

    function test_aNoteSurvivesATokenThatReturnsFalse() public {
        Withdrawal memory withdrawal = _honestWithdrawal(0, FEE);
        token.adopt(OddToken.Habit.ReturnsFalse);
        vm.expectRevert(abi.encodeWithSelector(SafeERC20.SafeERC20FailedOperation.selector, token));
        pool.withdraw(withdrawal, RELAYER);
    }

    function test_aRecipientGetsItsRefundFromTheCallerWhoSendsExactlyThat(uint64 refund, uint64 other)
        public
    {
        vm.assume(other != refund);
        Withdrawal memory withdrawal = _withRefund(_honestWithdrawal(0, FEE), refund);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.withdraw{value: other}(withdrawal, RELAYER);

        pool.withdraw{value: refund}(withdrawal, RELAYER);
        vm.assertEq(RECIPIENT.balance, refund);
        vm.assertEq(token.balanceOf(RECIPIENT), DENOMINATION - FEE);
        vm.assertEq(token.balanceOf(RELAYER), FEE);
    }

    function test_aBatchReturnsTheRefundOfWhatItSkipsAndAnySurplus(uint256 odd, uint64 surplus) public {
        odd %= LEAVES;
        Withdrawal[] memory withdrawals = _refundedWithdrawals();
        withdrawals[odd].root = 0;
        vm.deal(CALLER, LEAVES * REFUND + surplus);
        vm.prank(CALLER);
        pool.withdrawMany{value: LEAVES * REFUND + surplus}(withdrawals, RELAYER);

        for (uint256 i; i < LEAVES; ++i) {
            vm.assertEq(withdrawals[i].recipient.balance, i == odd ? 0 : REFUND);
            vm.assertEq(token.balanceOf(withdrawals[i].recipient), i == odd ? 0 : DENOMINATION - FEE);
        }
        vm.assertEq(CALLER.balance, REFUND + surplus);
    }

    function test_refundsNeverComeFromCoinThatThePoolHappensToHold(uint256 value) public {
        vm.deal(address(pool), 1 ether);
        Withdrawal[] memory withdrawals = _refundedWithdrawals();
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.withdrawMany{value: value % (LEAVES * REFUND)}(withdrawals, RELAYER);
    }

    function test_aBlocklistedRecipientRevertsTheBatchAndSpendsNoNote(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(LEAVES, FEE);
        token.blocklist(withdrawals[odd % LEAVES].recipient);
        vm.expectRevert(bytes("blocked"));
        pool.withdrawMany(withdrawals, RELAYER);

        withdrawals[odd % LEAVES] = _honestWithdrawal(odd % LEAVES, FEE);
        pool.withdrawMany(withdrawals, RELAYER);
        vm.assertEq(token.balanceOf(address(pool)), 0);
    }

    /// Property 1: one payment must not pass the balance check of two deposits.
    function test_aTokenCannotDepositDuringADeposit() public {
        token.fund(address(token), address(pool), PRICE);
        token.callBackOnce(abi.encodeCall(IPool.deposit, (1)));
        _depositMany(1);
        vm.assertEq(token.callbackError(), abi.encodePacked(LOCKED));
    }

    function test_aTokenCannotWithdrawDuringAPayment() public {
        token.callBackOnce(abi.encodeCall(IPool.withdraw, (_honestWithdrawal(LEAVES - 1, FEE), RELAYER)));
        pool.withdrawMany(_honestWithdrawals(2, FEE), RELAYER);
        vm.assertEq(token.callbackError(), abi.encodePacked(LOCKED));
    }

    /// Property 4.
    function test_aTokenCannotSendTheBatchAgainWhileItIsPaid() public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(2, FEE);
        token.callBackOnce(abi.encodeCall(IPool.withdrawMany, (withdrawals, RELAYER)));
        pool.withdrawMany(withdrawals, RELAYER);
        vm.assertEq(token.callbackError(), abi.encodePacked(ICommits.NothingToPay.selector));
    }

    function test_aRecipientCannotWithdrawWhileItGetsItsRefund() public {
        Payee recipient = new Payee();
        Withdrawal memory withdrawal = _honestWithdrawal(0, FEE);
        withdrawal.recipient = address(recipient);
        recipient.callBackOnce(abi.encodeCall(IPool.withdraw, (_honestWithdrawal(1, FEE), RELAYER)));
        pool.withdraw{value: REFUND}(_withRefund(withdrawal, REFUND), RELAYER);
        vm.assertEq(recipient.callbackError(), abi.encodePacked(LOCKED));
        vm.assertEq(token.balanceOf(address(pool)), (LEAVES - 1) * DENOMINATION);
    }

    function test_aRecipientThatRefusesCoinCanBePaidWithoutARefund() public {
        Payee recipient = new Payee();
        recipient.refuse(true);
        Withdrawal memory withdrawal = _honestWithdrawal(0, FEE);
        withdrawal.recipient = address(recipient);
        _withRefund(withdrawal, REFUND);
        vm.expectRevert(IQueue.PaymentFailed.selector);
        pool.withdraw{value: REFUND}(withdrawal, RELAYER);
        pool.withdraw(_withRefund(withdrawal, 0), RELAYER);
    }

    // Forge ends a test at an expected revert of `new`, so this gives the attempt a call of its own.
    function create(PoolSettings calldata settings, address asset) external {
        _create("TokenPool", abi.encode(settings, asset));
    }

    function _withRefund(Withdrawal memory withdrawal, uint256 refund)
        private
        view
        returns (Withdrawal memory)
    {
        withdrawal.refund = refund;
        _prove(withdrawal, RELAYER);
        return withdrawal;
    }

    function _refundedWithdrawals() private view returns (Withdrawal[] memory withdrawals) {
        withdrawals = _honestWithdrawals(LEAVES, FEE);
        for (uint256 i; i < LEAVES; ++i) {
            _withRefund(withdrawals[i], REFUND);
        }
    }
}
