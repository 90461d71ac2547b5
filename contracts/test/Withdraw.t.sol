// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../src/Groth16.sol";
import {IPool, Withdrawal} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {IQueue} from "../src/IQueue.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {Payee} from "./support/Payee.sol";
import {vm} from "./support/Vm.sol";

contract WithdrawTest is FixedHarness {
    uint256 private constant NULLIFIER_HASH = 7;
    uint256 private constant FEE = 0.01 ether;

    function setUp() public {
        _deploy(_settings());
        _send(_honestCommit(_sealedBatch(2), _first(2)));
    }

    /// Property 1.
    function test_aNotePaysTheDenominationBetweenRecipientAndRelayer(uint256 nullifierHash, uint256 fee)
        public
    {
        (nullifierHash, fee) = (nullifierHash % FIELD_PRIME, _between(fee, 0, DENOMINATION));
        Withdrawal memory withdrawal = _honestWithdrawal(nullifierHash, fee);

        vm.expectEmit();
        emit IPool.Withdrawn(nullifierHash, RECIPIENT, RELAYER, fee);
        pool.withdraw(withdrawal, RELAYER);

        vm.assertEq(RECIPIENT.balance, DENOMINATION - fee);
        vm.assertEq(RELAYER.balance, fee);
        vm.assertEq(address(pool).balance, DENOMINATION);
        vm.assertTrue(pool.spent(nullifierHash));
    }

    /// Property 4.
    function test_aNotePaysOnce(uint256 nullifierHash) public {
        nullifierHash %= FIELD_PRIME;
        pool.withdraw(_honestWithdrawal(nullifierHash, 0), RELAYER);
        _send(_honestCommit(_sealedBatch(1), 1));
        _expectRefused(_honestWithdrawal(nullifierHash, FEE), RELAYER, ICommits.AlreadySpent.selector);
    }

    /// Property 4.
    function test_aNoteCannotPayAgainUnderAnotherEncoding(uint256 nullifierHash) public {
        Withdrawal memory withdrawal = _honestWithdrawal(nullifierHash % FIELD_PRIME, 0);
        pool.withdraw(withdrawal, RELAYER);
        while (withdrawal.nullifierHash <= type(uint256).max - FIELD_PRIME) {
            withdrawal.nullifierHash += FIELD_PRIME;
            _expectRefused(withdrawal, RELAYER, ICommits.NullifierOutOfField.selector);
        }
    }

    /// Property 4.
    function test_aRecipientCannotWithdrawAgainWhileItIsPaid() public {
        (Payee recipient, Withdrawal memory withdrawal) = _withdrawalToCode();
        recipient.callBackOnce(abi.encodeCall(IPool.withdraw, (withdrawal, RELAYER)));
        pool.withdraw(withdrawal, RELAYER);
        vm.assertEq(recipient.callbackError(), abi.encodePacked(ICommits.AlreadySpent.selector));
    }

    /// Property 5.
    function test_aProofPaysOnlyItsRecipient(address other) public {
        vm.assume(other != RECIPIENT && other != address(0));
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.recipient = other;
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    /// Property 5.
    function test_aProofPaysOnlyItsRelayer(address other) public {
        vm.assume(other != RELAYER && other != address(0));
        _expectRefused(_honestWithdrawal(NULLIFIER_HASH, FEE), other, IQueue.InvalidProof.selector);
    }

    /// Property 5.
    function test_aRelayerCannotRaiseItsFee(uint256 fee) public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.fee = _between(fee, FEE + 1, DENOMINATION);
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    /// Property 5.
    function test_aRelayerCannotDropTheRefund() public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.refund = 1;
        _prove(withdrawal, RELAYER);
        withdrawal.refund = 0;
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    /// Property 5.
    function test_aProofWorksOnlyOnItsChain(uint32 other) public {
        vm.assume(other != block.chainid);
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        vm.chainId(other);
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    /// Property 5.
    function test_aProofWorksOnlyInItsPool() public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        _deploy(_settings());
        openBatch = 0;
        delete entriesOf[0];
        _send(_honestCommit(_sealedBatch(2), _first(2)));

        vm.assertEq(pool.root(), withdrawal.root);
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    function test_aProofHoldsOnlyForItsRootAndNullifier() public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.nullifierHash += 1;
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);

        _send(_honestCommit(_sealedBatch(1), 1));
        (withdrawal.root, withdrawal.nullifierHash) = (pool.root(), NULLIFIER_HASH);
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    function test_aDamagedOrBlankProofFails(uint256 word, uint256 damage) public {
        vm.assume(damage != 0);
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        uint256[2][4] memory parts =
            [withdrawal.proof.a, withdrawal.proof.b[0], withdrawal.proof.b[1], withdrawal.proof.c];
        parts[word % 4][(word >> 2) % 2] ^= damage;
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);

        delete withdrawal.proof;
        _expectRefused(withdrawal, RELAYER, IQueue.InvalidProof.selector);
    }

    function test_aProofOfAnUnknownRootIsWorthless(uint256 root) public {
        vm.assume(root != pool.root());
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.root = root;
        _prove(withdrawal, RELAYER);
        _expectRefused(withdrawal, RELAYER, ICommits.UnknownRoot.selector);
    }

    /// Property 7.
    function test_aRootStaysValidForGoodAndNeedsNoSequencer(uint32 delay) public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, 0);
        _send(_honestCommit(_sealedBatch(1), 1));
        _sealedBatch(1);
        _wait(delay);
        pool.withdraw(withdrawal, RELAYER);
        vm.assertEq(RECIPIENT.balance, DENOMINATION);
    }

    /// Property 1.
    function test_theFeeCannotExceedTheDenomination() public {
        _expectRefused(
            _honestWithdrawal(NULLIFIER_HASH, DENOMINATION + 1), RELAYER, ICommits.FeeTooHigh.selector
        );
        pool.withdraw(_honestWithdrawal(NULLIFIER_HASH, DENOMINATION), RELAYER);
    }

    function test_nothingIsPaidToTheZeroAddress() public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        _prove(withdrawal, address(0));
        _expectRefused(withdrawal, address(0), ICommits.ZeroRelayer.selector);

        withdrawal.recipient = address(0);
        _prove(withdrawal, RELAYER);
        _expectRefused(withdrawal, RELAYER, ICommits.ZeroRecipient.selector);
    }

    function test_withoutAFeeTheRelayerIsNeitherNeededNorCalled() public {
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, 0);
        _prove(withdrawal, address(0));
        pool.withdraw(withdrawal, address(0));

        Payee relayer = new Payee();
        relayer.refuse(true);
        withdrawal.nullifierHash += 1;
        _prove(withdrawal, address(relayer));
        pool.withdraw(withdrawal, address(relayer));
    }

    function test_coinSentWithAWithdrawalBounces(uint64 value, bool asRefund) public {
        vm.assume(value != 0);
        Withdrawal memory withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.refund = asRefund ? value : 0;
        _prove(withdrawal, RELAYER);
        vm.expectRevert(IQueue.WrongValue.selector);
        pool.withdraw{value: value}(withdrawal, RELAYER);
    }

    function test_aNoteSurvivesARecipientThatRefusesPayment() public {
        (Payee recipient, Withdrawal memory withdrawal) = _withdrawalToCode();
        recipient.refuse(true);
        _expectRefused(withdrawal, RELAYER, IQueue.PaymentFailed.selector);
        pool.withdraw(_honestWithdrawal(NULLIFIER_HASH, FEE), RELAYER);
    }

    function _withdrawalToCode() private returns (Payee recipient, Withdrawal memory withdrawal) {
        recipient = new Payee();
        withdrawal = _honestWithdrawal(NULLIFIER_HASH, FEE);
        withdrawal.recipient = address(recipient);
        _prove(withdrawal, RELAYER);
    }

    function _expectRefused(Withdrawal memory withdrawal, address relayer, bytes4 reason) private {
        vm.expectRevert(reason);
        // A precompile that rejects a point uses up all the gas that it was given.
        pool.withdraw{gas: 1_000_000}(withdrawal, relayer);
    }
}
