// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME, Groth16, Proof} from "../../src/Groth16.sol";
import {Entry, IPool, PoolSettings, Withdrawal} from "../../src/IPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {Batch} from "../../src/IQueue.sol";
import {StoredKey} from "../../src/StoredKey.sol";
import {CommitsHarness} from "./CommitsHarness.sol";
import {Trapdoor} from "./Trapdoor.sol";
import {vm} from "./Vm.sol";

/// The arguments of `commit`, and its caller.
struct Commit {
    address sequencer;
    uint256 batch;
    Entry[] entries;
    uint32 accepted;
    uint256 newRoot;
    Proof proof;
}

/// A fixed pool on trapdoor keys, and the honest moves of each party.
abstract contract FixedHarness is CommitsHarness {
    uint256 internal constant DENOMINATION = 1 ether;
    uint256 internal constant PRICE = DENOMINATION + COMMIT_FEE;

    IPool internal pool;
    mapping(uint256 batch => Entry[]) internal entriesOf;
    uint160 private depositCount;

    function _commits() internal view override returns (ICommits) {
        return pool;
    }

    function _count(uint256 batch) internal view override returns (uint256) {
        return entriesOf[batch].length;
    }

    function _settings() internal returns (PoolSettings memory settings) {
        settings.queue = _queueSettings();
        settings.denomination = DENOMINATION;
        settings.withdrawKey = address(new StoredKey(Trapdoor.key(3)));
    }

    function _deploy(PoolSettings memory settings) internal {
        vm.warp(START);
        pool = IPool(_create(_isNative() ? "NativePool" : "TokenPool", abi.encode(settings, token)));
    }

    function _deposit(address depositor, uint256 commitment) internal {
        _fund(depositor, PRICE);
        vm.prank(depositor, depositor);
        pool.deposit{value: _isNative() ? PRICE : 0}(commitment);
        entriesOf[openBatch].push(Entry({commitment: commitment, depositor: depositor}));
        if (entriesOf[openBatch].length == 32) sealedAt[openBatch++] = block.timestamp;
    }

    /// Makes deposits, each from an address of its own, whose balance then shows its refunds.
    function _depositMany(uint256 count) internal {
        for (uint256 i; i < count; ++i) {
            ++depositCount;
            _deposit(address(0xDE0000 + depositCount), _toField(abi.encode(depositCount)));
        }
    }

    /// Adds `count` deposits to the open batch, which is sealed at the time that this returns.
    function _sealedBatch(uint256 count) internal returns (uint256 batch) {
        batch = openBatch;
        _wait(MAX_WAIT);
        _depositMany(count);
        if (openBatch == batch) _seal();
    }

    function _honestCommit(uint256 batch, uint32 accepted) internal view returns (Commit memory commit) {
        commit.sequencer = _sequencer(batch);
        commit.batch = batch;
        commit.entries = entriesOf[batch];
        commit.accepted = accepted;
        commit.newRoot = _toField(abi.encode(batch, accepted));
        _prove(commit);
    }

    function _prove(Commit memory commit) internal view {
        commit.proof = Trapdoor.prove(_slotSignals(commit, _leaves(commit)));
    }

    function _leaves(Commit memory commit) internal pure returns (uint256[32] memory leaves) {
        for (uint256 i; i < 32; ++i) {
            bool isLeaf = i < commit.entries.length && _has(commit.accepted, i);
            leaves[i] = isLeaf ? commit.entries[i].commitment : EMPTY_LEAF;
        }
    }

    function _slotSignals(Commit memory commit, uint256[32] memory leaves)
        internal
        view
        returns (uint256[] memory)
    {
        return _slotSignals(leaves, pool.root(), commit.newRoot, commit.batch, commit.sequencer);
    }

    function _encode(Commit memory commit) internal pure returns (bytes memory) {
        return abi.encodeCall(
            IPool.commit, (commit.batch, commit.entries, commit.accepted, commit.newRoot, commit.proof)
        );
    }

    function _send(Commit memory commit) internal {
        vm.prank(commit.sequencer);
        pool.commit(commit.batch, commit.entries, commit.accepted, commit.newRoot, commit.proof);
        rootOf[commit.batch] = pool.root();
    }

    function _expectRefused(Commit memory commit, bytes4 reason) internal {
        vm.expectRevert(reason);
        _send(commit);
    }

    function _reclaim(uint256 batch, uint256 position) internal {
        pool.reclaim(batch, entriesOf[batch], position);
    }

    /// A withdrawal to `RECIPIENT` through `RELAYER`, against the latest root.
    function _honestWithdrawal(uint256 nullifierHash, uint256 fee)
        internal
        view
        returns (Withdrawal memory withdrawal)
    {
        withdrawal.root = pool.root();
        withdrawal.nullifierHash = nullifierHash;
        withdrawal.recipient = RECIPIENT;
        withdrawal.fee = fee;
        _prove(withdrawal, RELAYER);
    }

    /// Withdrawal i has the nullifier hash i, and a recipient of its own.
    function _honestWithdrawals(uint256 count, uint256 fee) internal view returns (Withdrawal[] memory all) {
        all = new Withdrawal[](count);
        for (uint160 i; i < count; ++i) {
            (all[i].root, all[i].nullifierHash) = (pool.root(), i);
            (all[i].recipient, all[i].fee) = (address(0xAA0000 + i), fee);
            _prove(all[i], RELAYER);
        }
    }

    /// What a call of `withdrawMany` through `RELAYER` multiplies one proof by, if it skips none.
    function _weight(Withdrawal[] memory withdrawals, uint256 index) internal pure returns (uint256) {
        bytes32 seed = keccak256(abi.encodeCall(IPool.withdrawMany, (withdrawals, RELAYER)));
        return uint256(keccak256(abi.encode(seed, index * Groth16.PAIR_SIZE))) % (FIELD_PRIME - 1) + 1;
    }

    function _prove(Withdrawal memory withdrawal, address relayer) internal view {
        uint256[] memory signals = new uint256[](3);
        signals[0] = withdrawal.root;
        signals[1] = withdrawal.nullifierHash;
        signals[2] = _context(withdrawal.recipient, relayer, withdrawal.fee, withdrawal.refund);
        withdrawal.proof = Trapdoor.prove(signals);
    }

    /// What the pool should say of a sealed batch.
    function _expected(uint256 batch, uint32 settled) internal view returns (Batch memory) {
        Entry[] storage entries = entriesOf[batch];
        return
            Batch({
                digest: _digest(entries), count: entries.length, sealedAt: sealedAt[batch], settled: settled
            });
    }

    function _digest(Entry[] memory entries) internal pure returns (uint256 digest) {
        for (uint256 i; i < entries.length; ++i) {
            digest = uint256(keccak256(abi.encode(digest, entries[i].commitment, entries[i].depositor))) % 2
                ** 216;
        }
    }

    function _afterWithdrawal(bytes32 history, Withdrawal memory paid, address relayer)
        internal
        pure
        returns (bytes32)
    {
        return keccak256(abi.encode(history, paid.nullifierHash, paid.recipient, relayer, paid.fee));
    }
}
