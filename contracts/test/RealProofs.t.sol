// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {EC_ADD, FIELD_PRIME, Groth16, Proof} from "../src/Groth16.sol";
import {Groth16Batch} from "../src/Groth16Batch.sol";
import {IPool, PoolSettings, Withdrawal} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {IQueue} from "../src/IQueue.sol";
import {StoredKey, VerifyingKey} from "../src/StoredKey.sol";
import {Commit, FixedHarness} from "./support/FixedHarness.sol";
import {BASE_PRIME, Trapdoor} from "./support/Trapdoor.sol";
import {vm} from "./support/Vm.sol";

/// The pool against the real circuits. Batch 0 is refused whole. Of batch 1's five entries, the middle three
/// are real notes and the only ones accepted.
contract RealProofsTest is FixedHarness {
    uint256 private constant BATCH = 1;
    uint256 private constant FIRST = 1;
    uint256 private constant NOTES = 3;
    uint32 private constant ACCEPTED = 0x0e;
    uint256 private constant MUTATIONS = 17;
    uint256 private constant FEE = 0.01 ether;

    Proof private slotProof;
    address private storedKey;
    /// Encoded, so that each test can decode a copy to change.
    bytes private proved;

    function setUp() public {
        (VerifyingKey memory withdrawKey, VerifyingKey memory slotKey) =
            abi.decode(_ask("proofs.fixture.ts", ""), (VerifyingKey, VerifyingKey));
        PoolSettings memory settings = _settings();
        settings.withdrawKey = storedKey = address(new StoredKey(withdrawKey));
        settings.queue.slotKey = address(new StoredKey(slotKey));
        _deploy(settings);

        bytes memory request =
            abi.encode(block.chainid, pool, _sequencer(BATCH), BATCH, FIRST, NOTES, RECIPIENT, RELAYER, FEE);
        (uint256[] memory commitments, Proof memory proof, Withdrawal[] memory withdrawals) =
            abi.decode(_ask("proofs.fixture.ts", request), (uint256[], Proof, Withdrawal[]));
        (slotProof, proved) = (proof, abi.encode(withdrawals));

        _send(_honestCommit(_sealedBatch(1), 0));
        _depositMany(FIRST);
        for (uint256 i; i < NOTES; ++i) {
            _deposit(address(0xD0D0), commitments[i]);
        }
        _sealedBatch(1);
    }

    function test_realNotesAreCommittedAndWithdrawnAndTheRefusedGoBack() public {
        _send(_realCommit());
        pool.withdraw(_withdrawals()[1], RELAYER);
        vm.assertEq(RECIPIENT.balance, DENOMINATION - FEE);
        pool.withdrawMany(_withdrawals(), RELAYER);
        vm.assertEq(RECIPIENT.balance, NOTES * (DENOMINATION - FEE));
        vm.assertEq(RELAYER.balance, NOTES * FEE);

        _reclaim(0, 0);
        _reclaim(BATCH, 0);
        _reclaim(BATCH, FIRST + NOTES);
        vm.assertEq(address(pool).balance, 0);
    }

    /// Properties 3 and 6.
    function test_aRealSlotProofHoldsOnlyForTheLeavesThatWereProved(uint32 accepted) public {
        Commit memory commit = _realCommit();
        commit.accepted = accepted & _first(NOTES + 2);
        vm.assume(commit.accepted != 0 && commit.accepted != ACCEPTED);
        _expectRefused(commit, IQueue.InvalidProof.selector);
    }

    /// Property 4.
    function test_aRealNotePaysOnce() public {
        Withdrawal memory withdrawal = _withdrawals()[0];
        _send(_realCommit());
        pool.withdraw(withdrawal, RELAYER);
        vm.expectRevert(ICommits.AlreadySpent.selector);
        pool.withdraw(withdrawal, RELAYER);

        withdrawal.nullifierHash += FIELD_PRIME;
        vm.expectRevert(ICommits.NullifierOutOfField.selector);
        pool.withdraw(withdrawal, RELAYER);
    }

    /// Property 5.
    function test_aRelayerCannotRedirectARealWithdrawalToItself() public {
        Withdrawal memory withdrawal = _withdrawals()[0];
        _send(_realCommit());
        withdrawal.recipient = RELAYER;
        vm.expectRevert(IQueue.InvalidProof.selector);
        pool.withdraw(withdrawal, RELAYER);
    }

    function test_aBatchIsPaidExactlyWhenEachOfItsWithdrawalsWouldBe() public {
        _send(_realCommit());
        for (uint256 odd; odd < NOTES; ++odd) {
            for (uint256 mutation; mutation < MUTATIONS; ++mutation) {
                Withdrawal[] memory withdrawals = _withdrawals();
                bool isValid = _mutate(withdrawals[odd], mutation);
                vm.assertEq(_succeeds(abi.encodeCall(IPool.withdraw, (withdrawals[odd], RELAYER))), isValid);
                vm.assertEq(_succeeds(abi.encodeCall(IPool.withdrawMany, (withdrawals, RELAYER))), isValid);
            }
        }
    }

    /// Property 4.
    function test_aBatchPaysNothingForAnotherEncodingOfANullifierHash() public {
        _send(_realCommit());
        Withdrawal[] memory withdrawals = _withdrawals();
        withdrawals[1] = _withdrawals()[0];
        withdrawals[1].nullifierHash += FIELD_PRIME;
        this.verifySeeded(withdrawals, 0);
        _expectRefused(withdrawals, ICommits.NullifierOutOfField.selector);
    }

    /// Property 4.
    function test_aBatchPaysARepeatOnce() public {
        _send(_realCommit());
        Withdrawal[] memory withdrawals = _withdrawals();
        (withdrawals[1], withdrawals[2]) = (withdrawals[0], withdrawals[0]);
        pool.withdrawMany(withdrawals, RELAYER);
        vm.assertEq(RECIPIENT.balance + RELAYER.balance, DENOMINATION);
    }

    function test_aBatchPaysNothingForPointsSwappedBetweenProofs() public {
        _send(_realCommit());
        for (uint256 points = 1; points < 8; ++points) {
            Withdrawal[] memory withdrawals = _withdrawals();
            (Proof memory one, Proof memory other) = (withdrawals[0].proof, withdrawals[1].proof);
            if (points & 1 != 0) (one.a, other.a) = (other.a, one.a);
            if (points & 2 != 0) (one.b, other.b) = (other.b, one.b);
            if (points & 4 != 0) (one.c, other.c) = (other.c, one.c);
            _expectRefused(withdrawals, IQueue.InvalidProof.selector);
        }
    }

    function test_aBatchPaysNothingForErrorsThatCancelUnderEqualWeights() public {
        _send(_realCommit());
        _expectRefused(_withErrorsThatCancel(1, 1), IQueue.InvalidProof.selector);
    }

    function test_aBatchPaysNothingForErrorsThatCancelUnderTheHonestCallsWeights() public {
        _send(_realCommit());
        Withdrawal[] memory honest = _withdrawals();
        Withdrawal[] memory forged = _withErrorsThatCancel(_weight(honest, 0), _weight(honest, 1));
        this.verifySeeded(forged, keccak256(abi.encodeCall(IPool.withdrawMany, (honest, RELAYER))));
        _expectRefused(forged, IQueue.InvalidProof.selector);
    }

    /// The pairing check alone, with the weights that `seed` gives. It shows that a forgery is good but for the pool's guard.
    function verifySeeded(Withdrawal[] calldata withdrawals, bytes32 seed) external view {
        Groth16Batch.Sum memory sum = Groth16Batch.start(NOTES, 3);
        sum.seed = seed;
        for (uint256 i; i < NOTES; ++i) {
            Withdrawal calldata one = withdrawals[i];
            uint256 context = _context(one.recipient, RELAYER, one.fee, one.refund);
            Groth16Batch.add(sum, one.proof, abi.encode(one.root, one.nullifierHash, context));
        }
        Groth16Batch.verify(sum, Groth16.load(storedKey));
    }

    /// The first two proofs are false, but their sum under these weights is that of the true ones.
    function _withErrorsThatCancel(uint256 first, uint256 second)
        private
        view
        returns (Withdrawal[] memory forged)
    {
        forged = _withdrawals();
        forged[0].proof.c = _shift(forged[0].proof.c, second);
        forged[1].proof.c = _shift(forged[1].proof.c, FIELD_PRIME - first);
    }

    /// Makes change number `mutation`, and returns whether the withdrawal is still valid.
    function _mutate(Withdrawal memory withdrawal, uint256 mutation) private view returns (bool) {
        Proof memory proof = withdrawal.proof;
        // Negating both a and b gives another proof of the same signals.
        if (mutation == 1 || mutation == 2) proof.a[1] = BASE_PRIME - proof.a[1];
        if (mutation == 1 || mutation == 3) {
            proof.b[1] = [BASE_PRIME - proof.b[1][0], BASE_PRIME - proof.b[1][1]];
        }
        // Off the curve.
        if (mutation == 4) proof.a[1] ^= 1;
        if (mutation == 5) proof.b[1][0] ^= 1;
        if (mutation == 6) proof.c[1] ^= 1;
        // The right point in another encoding.
        if (mutation == 7) proof.a[0] += BASE_PRIME;
        if (mutation == 8) proof.b[0][0] += BASE_PRIME;
        if (mutation == 9) proof.c[1] += BASE_PRIME;
        // Wrong points of the curve.
        if (mutation == 10) (proof.a, proof.c) = (proof.c, proof.a);
        if (mutation == 11) proof.c = _shift(proof.c, 1);
        if (mutation == 12) delete proof.a;
        if (mutation == 13) delete withdrawal.proof;
        // Other signals.
        if (mutation == 14) withdrawal.nullifierHash ^= 1;
        if (mutation == 15) withdrawal.recipient = RELAYER;
        if (mutation == 16) withdrawal.fee += 1;
        return mutation < 2;
    }

    /// `point` plus `times` the generator.
    function _shift(uint256[2] memory point, uint256 times) private view returns (uint256[2] memory) {
        (bool ok, bytes memory sum) = address(EC_ADD).staticcall(abi.encode(point, Trapdoor.g1Times(times)));
        require(ok);
        return abi.decode(sum, (uint256[2]));
    }

    /// Tries a call, and undoes it.
    function _succeeds(bytes memory data) private returns (bool ok) {
        uint256 snapshot = vm.snapshotState();
        // A precompile that rejects a point uses up all the gas that it was given.
        (ok,) = address(pool).call{gas: 2_000_000}(data);
        vm.revertToState(snapshot);
    }

    function _expectRefused(Withdrawal[] memory withdrawals, bytes4 reason) private {
        vm.expectRevert(reason);
        pool.withdrawMany(withdrawals, RELAYER);
    }

    function _withdrawals() private view returns (Withdrawal[] memory) {
        return abi.decode(proved, (Withdrawal[]));
    }

    function _realCommit() private view returns (Commit memory commit) {
        commit = _honestCommit(BATCH, ACCEPTED);
        (commit.newRoot, commit.proof) = (_withdrawals()[0].root, slotProof);
    }
}
