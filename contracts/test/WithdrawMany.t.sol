// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {EC_ADD, EC_MUL, EC_PAIRING, FIELD_PRIME} from "../src/Groth16.sol";
import {IPool, Withdrawal} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {Payee} from "./support/Payee.sol";
import {vm} from "./support/Vm.sol";

contract WithdrawManyTest is FixedHarness {
    uint256 private constant FEE = 0.01 ether;
    /// The size of a call in which one withdrawal, at a fuzzed place, is the odd one.
    uint256 private constant FEW = 3;

    function setUp() public {
        _deploy(_settings());
        _send(_honestCommit(_sealedBatch(32), _first(32)));
    }

    /// Property 1.
    function test_eachNotePaysItsOwnRecipientAndTheRelayerGetsAllFees(uint256 count, uint256 seed) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(_between(count, 1, 32), 0);
        uint256 fees;
        for (uint256 i; i < withdrawals.length; ++i) {
            Withdrawal memory withdrawal = withdrawals[i];
            withdrawal.fee = _between(uint256(keccak256(abi.encode(seed, i))), 0, DENOMINATION);
            _prove(withdrawal, RELAYER);
            fees += withdrawal.fee;
        }
        for (uint256 i; i < withdrawals.length; ++i) {
            vm.expectEmit();
            emit IPool.Withdrawn(i, withdrawals[i].recipient, RELAYER, withdrawals[i].fee);
        }
        pool.withdrawMany(withdrawals, RELAYER);

        for (uint256 i; i < withdrawals.length; ++i) {
            vm.assertEq(withdrawals[i].recipient.balance, DENOMINATION - withdrawals[i].fee);
            vm.assertTrue(pool.spent(i));
        }
        vm.assertEq(RELAYER.balance, fees);
        vm.assertEq(address(pool).balance, (32 - withdrawals.length) * DENOMINATION);
    }

    function test_aCallTakesUpTo32Withdrawals() public {
        _expectRefused(_honestWithdrawals(33, FEE), ICommits.TooManyWithdrawals.selector);
        pool.withdrawMany(_honestWithdrawals(32, FEE), RELAYER);
        vm.assertEq(address(pool).balance, 0);
    }

    function test_aCallThatWouldPayNothingReverts() public {
        _expectRefused(new Withdrawal[](0), ICommits.NothingToPay.selector);
        pool.withdrawMany(_honestWithdrawals(FEW, FEE), RELAYER);
        _expectRefused(_honestWithdrawals(FEW, FEE), ICommits.NothingToPay.selector);
    }

    function test_withdrawalsMayHaveDifferentRoots() public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(2, FEE);
        _send(_honestCommit(_sealedBatch(1), 1));
        withdrawals[1] = _honestWithdrawals(2, FEE)[1];
        pool.withdrawMany(withdrawals, RELAYER);
        vm.assertEq(RELAYER.balance, 2 * FEE);
    }

    /// Property 4.
    function test_aFrontRunWithdrawalIsSkippedAndPaidOnce(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        pool.withdraw(withdrawals[odd % FEW], RELAYER);
        pool.withdrawMany(withdrawals, RELAYER);
        vm.assertEq(withdrawals[odd % FEW].recipient.balance, DENOMINATION - FEE);
        vm.assertEq(RELAYER.balance, FEW * FEE);
    }

    /// Property 4.
    function test_aNotePaidInABatchCannotBeWithdrawnAlone(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        pool.withdrawMany(withdrawals, RELAYER);
        vm.expectRevert(ICommits.AlreadySpent.selector);
        pool.withdraw(withdrawals[odd % FEW], RELAYER);
    }

    /// Property 4.
    function test_aRepeatWithinOneCallIsSkipped(uint256 odd) public {
        odd = _between(odd, 1, FEW - 1);
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[odd].nullifierHash = withdrawals[0].nullifierHash;
        _prove(withdrawals[odd], RELAYER);
        _expectSkipped(withdrawals, odd);
    }

    function test_anUnknownRootIsSkipped(uint256 odd, uint256 root) public {
        vm.assume(root != pool.root());
        odd %= FEW;
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[odd].root = root;
        _prove(withdrawals[odd], RELAYER);
        _expectSkipped(withdrawals, odd);
        vm.assertEq(pool.spent(odd), false);
    }

    function test_aRecipientWithCodeIsSkippedAndCanBePaidAlone(uint256 odd) public {
        odd %= FEW;
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        _giveCode(withdrawals[odd].recipient);
        _expectSkipped(withdrawals, odd);
        pool.withdraw(withdrawals[odd], RELAYER);
    }

    function test_whatIsSkippedNeedsNoProof(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[odd % FEW].root = 0;
        withdrawals[odd % FEW].proof.a[1] += 1;
        _expectSkipped(withdrawals, odd % FEW);
    }

    /// Property 4.
    function test_aNoteCannotPayAgainUnderAnotherEncoding(uint256 wraps) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[1].nullifierHash = withdrawals[0].nullifierHash + _between(wraps, 1, 5) * FIELD_PRIME;
        _prove(withdrawals[1], RELAYER);
        _expectRefused(withdrawals, ICommits.NullifierOutOfField.selector);
    }

    /// Property 1.
    function test_noFeeCanExceedTheDenomination(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[odd % FEW].fee = DENOMINATION + 1;
        _prove(withdrawals[odd % FEW], RELAYER);
        _expectRefused(withdrawals, ICommits.FeeTooHigh.selector);
    }

    function test_nothingIsPaidToTheZeroAddress(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[odd % FEW].recipient = address(0);
        _prove(withdrawals[odd % FEW], RELAYER);
        _expectRefused(withdrawals, ICommits.ZeroRecipient.selector);

        withdrawals = _honestWithdrawals(FEW, 0);
        withdrawals[odd % FEW].fee = FEE;
        _proveAll(withdrawals, address(0));
        vm.expectRevert(ICommits.ZeroRelayer.selector);
        pool.withdrawMany(withdrawals, address(0));
    }

    /// Property 5.
    function test_eachProofIsBoundToAllItsTerms(uint256 odd) public {
        uint256 oldRoot = pool.root();
        _send(_honestCommit(_sealedBatch(1), 1));
        for (uint256 term; term < 6; ++term) {
            Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
            Withdrawal memory changed = withdrawals[odd % FEW];
            if (term == 0) changed.root = oldRoot;
            if (term == 1) changed.nullifierHash += FEW;
            if (term == 2) changed.recipient = RELAYER;
            if (term == 3) changed.fee += 1;
            if (term == 4) changed.refund += 1;
            if (term == 5) _prove(changed, RECIPIENT);
            _expectRefused(withdrawals, IQueue.InvalidProof.selector);
        }
    }

    function test_oneBlankProofAmongManyFails(uint256 odd) public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(32, FEE);
        delete withdrawals[odd % 32].proof;
        _expectRefused(withdrawals, IQueue.InvalidProof.selector);
    }

    function test_bothPointsOfEachProofAreWeightedByAHashOfTheWholeCall() public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        for (uint256 i; i < FEW; ++i) {
            uint256 weight = _weight(withdrawals, i);
            vm.expectCall(address(EC_MUL), abi.encode(withdrawals[i].proof.a, weight));
            vm.expectCall(address(EC_MUL), abi.encode(withdrawals[i].proof.c, weight));
        }
        pool.withdrawMany(withdrawals, RELAYER);
    }

    /// The pairing is made to pass, so that only the check of each answer's size and flag can refuse the call.
    function test_aPrecompileThatFailsOrAnswersAtTheWrongSizePassesNothing() public {
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        for (uint160 precompile = EC_ADD; precompile <= EC_PAIRING; ++precompile) {
            bytes memory answer = precompile == EC_PAIRING ? abi.encode(1) : abi.encode(1, 2);
            for (uint256 fault; fault < 2; ++fault) {
                vm.mockCall(address(EC_ADD), "", abi.encode(1, 2));
                vm.mockCall(address(EC_PAIRING), "", abi.encode(1));
                if (fault == 0) vm.mockCallRevert(address(precompile), "", answer);
                else vm.mockCall(address(precompile), "", bytes.concat(answer, hex"00"));
                _expectRefused(withdrawals, IQueue.InvalidProof.selector);
                vm.clearMockedCalls();
            }
        }
    }

    function test_aNativePoolPaysNoRefundAndReturnsCoinSentWithACall(uint64 value, uint256 odd) public {
        vm.assume(value != 0);
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        withdrawals[odd % FEW].refund = value;
        _prove(withdrawals[odd % FEW], RELAYER);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.withdrawMany{value: value}(withdrawals, RELAYER);

        withdrawals = _honestWithdrawals(FEW, FEE);
        vm.deal(CALLER, value);
        vm.prank(CALLER);
        pool.withdrawMany{value: value}(withdrawals, RELAYER);
        vm.assertEq(CALLER.balance, value);
    }

    /// Property 4.
    function test_aRelayerCannotSendTheBatchAgainWhileItIsPaid() public {
        Payee relayer = new Payee();
        Withdrawal[] memory withdrawals = _honestWithdrawals(FEW, FEE);
        _proveAll(withdrawals, address(relayer));
        relayer.callBackOnce(abi.encodeCall(IPool.withdrawMany, (withdrawals, address(relayer))));
        pool.withdrawMany(withdrawals, address(relayer));
        vm.assertEq(relayer.callbackError(), abi.encodePacked(ICommits.NothingToPay.selector));
    }

    function _proveAll(Withdrawal[] memory withdrawals, address relayer) private view {
        for (uint256 i; i < withdrawals.length; ++i) {
            _prove(withdrawals[i], relayer);
        }
    }

    function _expectSkipped(Withdrawal[] memory withdrawals, uint256 odd) private {
        pool.withdrawMany(withdrawals, RELAYER);
        for (uint256 i; i < FEW; ++i) {
            vm.assertEq(withdrawals[i].recipient.balance, i == odd ? 0 : DENOMINATION - FEE);
        }
        vm.assertEq(RELAYER.balance, (FEW - 1) * FEE);
    }

    function _expectRefused(Withdrawal[] memory withdrawals, bytes4 reason) private {
        vm.expectRevert(reason);
        pool.withdrawMany(withdrawals, RELAYER);
    }
}
