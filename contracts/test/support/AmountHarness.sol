// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Proof} from "../../src/Groth16.sol";
import {AmountEntry, AmountPoolSettings, IAmountPool, Spend} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {StoredKey} from "../../src/StoredKey.sol";
import {CommitsHarness} from "./CommitsHarness.sol";
import {Payee} from "./Payee.sol";
import {Trapdoor} from "./Trapdoor.sol";
import {vm} from "./Vm.sol";

/// The arguments of `commit` or, with `isLate`, of `commitLate`, and its caller.
struct Commit {
    address caller;
    uint256 batch;
    AmountEntry[] entries;
    uint32 accepted;
    bool isLate;
    bool isAlone;
    uint256 newRoot;
    Proof proof;
}

/// An any-amount pool on trapdoor keys, and the honest moves of each party.
abstract contract AmountHarness is CommitsHarness {
    uint256 internal constant MIN_DEPOSIT = 0.01 ether;
    uint256 internal constant MAX_DEPOSIT = 1000 ether;
    uint32 internal constant LIST_LIFE = 3 days;
    uint256 internal constant EMPTY_LIST = 0x078e4d76a1ec5eab40062fd096230d33dda842fa1618207cd509f7632e6b81ab;
    uint256 internal constant EMPTY_ROOT =
        6003733450963406501839824713419541095790253260807031293409916595840302493284;

    /// What a deposit or a spend takes, and what a relayer asks, unless a test says otherwise.
    uint256 internal constant AMOUNT = 1 ether;
    uint256 internal constant FEE = 0.02 ether;
    address internal constant ORIGIN = address(0x0A161);

    IAmountPool internal pool;
    mapping(uint256 batch => AmountEntry[]) internal entriesOf;
    uint256[SEQUENCERS] internal listOf = [EMPTY_LIST, EMPTY_LIST, EMPTY_LIST];
    uint256 internal lastPoster;
    uint160 private entryCount;

    function _commits() internal view override returns (ICommits) {
        return pool;
    }

    function _count(uint256 batch) internal view override returns (uint256) {
        return entriesOf[batch].length;
    }

    function _settings() internal returns (AmountPoolSettings memory settings) {
        settings.queue = _queueSettings();
        (settings.minDeposit, settings.maxDeposit, settings.listLife) = (MIN_DEPOSIT, MAX_DEPOSIT, LIST_LIFE);
        settings.spendKey = address(new StoredKey(Trapdoor.key(7)));
    }

    function _deploy(AmountPoolSettings memory settings) internal {
        vm.warp(START);
        pool = IAmountPool(
            _create(_isNative() ? "NativeAmountPool" : "TokenAmountPool", abi.encode(settings, token))
        );
    }

    /// Deploys the pool, and commits batch 0 with the largest deposit that `ORIGIN` could make.
    function _deployWithANote() internal {
        _deploy(_settings());
        _deposit(ORIGIN, 1, MAX_DEPOSIT);
        _send(_honestCommit(_sealedBatch(0, 0), 1));
    }

    /// The coin that goes with a deposit of `amount`.
    function _value(uint256 amount) internal view returns (uint256) {
        return _isNative() ? amount + COMMIT_FEE : 0;
    }

    function _deposit(address depositor, uint256 commitment, uint256 amount) internal {
        _fund(depositor, amount + COMMIT_FEE);
        vm.prank(depositor, depositor);
        pool.deposit{value: _value(amount)}(commitment, depositor, amount);
        _addEntry(commitment, _tag(depositor, amount));
    }

    function _addEntry(uint256 commitment, uint256 tag) internal {
        entriesOf[openBatch].push(AmountEntry({commitment: commitment, tag: tag}));
        if (entriesOf[openBatch].length == 16) sealedAt[openBatch++] = block.timestamp;
    }

    /// Queues entries. Those whose bit is set in `change` come from a withdrawal that pays no one. Each of the others is
    /// a deposit of `AMOUNT` from an address of its own, whose balance then shows its refund.
    function _addEntries(uint256 count, uint32 change) internal {
        for (uint256 i; i < count; ++i) {
            uint160 unique = 0xDE0000 + ++entryCount;
            if (_has(change, i)) _withdraw(_honestSpend(unique, COMMIT_FEE, 0));
            else _deposit(address(unique), _toField(abi.encode(unique)), AMOUNT);
        }
    }

    /// Adds entries to the open batch, which is sealed at the time that this returns.
    function _sealedBatch(uint256 count, uint32 change) internal returns (uint256 batch) {
        batch = openBatch;
        _wait(MAX_WAIT);
        _addEntries(count, change);
        if (openBatch == batch) _seal();
    }

    function _expiredBatch(uint256 count, uint32 change) internal returns (uint256 batch) {
        batch = _sealedBatch(count, change);
        _wait(DEADLINE + 1);
    }

    /// Seals so many batches that all earlier ones leave the ring.
    function _turnRing() internal {
        for (uint256 i; i < RING_SIZE; ++i) {
            _sealedBatch(1, 0);
        }
    }

    function _honestCommit(uint256 batch, uint32 accepted) internal view returns (Commit memory commit) {
        (commit.caller, commit.batch, commit.entries) = (_sequencer(batch), batch, entriesOf[batch]);
        commit.accepted = accepted;
        commit.newRoot = _toField(abi.encode(pool.root(), batch, accepted));
        _prove(commit);
    }

    /// A late commit by `CALLER`, who has no seat.
    function _honestLateCommit(uint256 batch, bool isAlone) internal view returns (Commit memory commit) {
        (commit.caller, commit.batch, commit.entries) = (CALLER, batch, entriesOf[batch]);
        (commit.accepted, commit.isLate, commit.isAlone) = (_changeBits(batch), true, isAlone);
        commit.newRoot = _toField(abi.encode(_oldRoot(commit), batch, commit.accepted));
        _prove(commit);
    }

    function _prove(Commit memory commit) internal view {
        commit.proof = Trapdoor.prove(_slotSignals(commit));
    }

    /// Proves a slot that has `leaf` at `place`. The circuit takes any challenge, but evaluates the leaves that it inserted.
    function _proveWithLeaf(Commit memory commit, uint256 place, uint256 leaf) internal view {
        (uint256[32] memory leaves, uint256[] memory signals) = (_leaves(commit), _slotSignals(commit));
        leaves[place] = leaf;
        signals[4] = _evaluate(leaves, signals[3]);
        commit.proof = Trapdoor.prove(signals);
    }

    function _encode(Commit memory commit) internal pure returns (bytes memory) {
        return commit.isLate
            ? abi.encodeCall(
                IAmountPool.commitLate,
                (commit.batch, commit.entries, commit.isAlone, commit.newRoot, commit.proof)
            )
            : abi.encodeCall(
                IAmountPool.commit,
                (commit.batch, commit.entries, commit.accepted, commit.newRoot, commit.proof)
            );
    }

    function _send(Commit memory commit) internal {
        vm.prank(commit.caller);
        if (commit.isLate) {
            pool.commitLate(commit.batch, commit.entries, commit.isAlone, commit.newRoot, commit.proof);
        } else {
            pool.commit(commit.batch, commit.entries, commit.accepted, commit.newRoot, commit.proof);
        }
        rootOf[commit.batch] = pool.root();
    }

    function _expectRefused(Commit memory commit, bytes4 reason) internal {
        vm.expectRevert(reason);
        _send(commit);
    }

    function _reclaim(uint256 batch, uint256 position) internal {
        pool.reclaim(batch, entriesOf[batch], position);
    }

    function _post(uint256 seat, uint256 root) internal {
        vm.prank(_sequencer(seat));
        pool.postList(root, new address[](0), new address[](0));
        (listOf[seat], lastPoster) = (root, seat);
    }

    /// A spend to `RECIPIENT` through `RELAYER`, with change, against the latest root and the latest list.
    function _honestSpend(uint256 nullifierHash, uint256 amount, uint256 fee)
        internal
        view
        returns (Spend memory spend)
    {
        (spend.root, spend.nullifierHash) = (pool.root(), nullifierHash);
        spend.change = _toField(abi.encode("change", nullifierHash));
        (spend.listRoot, spend.seat) = (listOf[lastPoster], lastPoster);
        (spend.amount, spend.recipient, spend.fee) = (amount, RECIPIENT, fee);
        _prove(spend);
    }

    /// Spend i has the nullifier hash i, and a recipient of its own.
    function _honestSpends(uint256 count) internal view returns (Spend[] memory spends) {
        spends = new Spend[](count);
        for (uint160 i; i < count; ++i) {
            spends[i] = _honestSpend(i, AMOUNT, FEE);
            spends[i].recipient = address(0xAA0000 + i);
            _prove(spends[i]);
        }
    }

    /// The exit of a note that `ORIGIN` deposited.
    function _honestExit(uint256 nullifierHash, uint256 amount) internal view returns (Spend memory spend) {
        (spend.root, spend.nullifierHash) = (pool.root(), nullifierHash);
        (spend.amount, spend.recipient, spend.isExit) = (amount, ORIGIN, true);
        _prove(spend);
    }

    /// Proves a spend anew, through `RELAYER`, and returns it.
    function _prove(Spend memory spend) internal view returns (Spend memory) {
        spend.proof = Trapdoor.prove(_spendSignals(spend, RELAYER));
        return spend;
    }

    function _spendSignals(Spend memory spend, address relayer)
        internal
        view
        returns (uint256[] memory signals)
    {
        signals = new uint256[](7);
        (signals[0], signals[1], signals[2]) = (spend.root, spend.nullifierHash, spend.change);
        (signals[3], signals[4]) = (spend.listRoot, spend.amount);
        signals[5] = spend.isExit ? uint160(spend.recipient) : 0;
        signals[6] = _context(spend.recipient, relayer, spend.fee, spend.refund);
    }

    function _withdraw(Spend memory spend) internal {
        pool.withdraw{value: spend.refund}(spend, RELAYER);
        if (spend.change != 0) _addEntry(spend.change, 0);
    }

    function _expectRefused(Spend memory spend, bytes4 reason) internal {
        vm.expectRevert(reason);
        pool.withdraw{value: spend.refund}(spend, RELAYER);
    }

    /// Has the next payment to `payee` call the pool with `data`: the payee does if it is paid in coin, and else the token.
    function _callBackOnce(address payee, bytes memory data) internal {
        if (_isNative()) _giveCode(payee).callBackOnce(data);
        else token.callBackOnce(data);
    }

    function _assertCallBackMet(address payee, bytes4 reason) internal view {
        bytes memory met = _isNative() ? Payee(payable(payee)).callbackError() : token.callbackError();
        vm.assertEq(met, abi.encodePacked(reason));
    }

    function _tag(address depositor, uint256 amount) internal pure returns (uint256) {
        return amount * 2 ** 160 + uint160(depositor);
    }

    function _depositor(uint256 batch, uint256 position) internal view returns (address) {
        // forge-lint: disable-next-line(unsafe-typecast)
        return address(uint160(entriesOf[batch][position].tag));
    }

    function _changeBits(uint256 batch) internal view returns (uint32 bits) {
        for (uint256 position; position < _count(batch); ++position) {
            if (entriesOf[batch][position].tag == 0) bits |= _bit(position);
        }
    }

    function _digest(AmountEntry[] memory entries) internal pure returns (uint256 digest) {
        for (uint256 i; i < entries.length; ++i) {
            digest = uint256(keccak256(abi.encode(digest, entries[i].commitment, entries[i].tag))) % 2 ** 216;
        }
    }

    function _afterSpend(bytes32 history, Spend memory paid) internal pure returns (bytes32) {
        bytes memory note = abi.encode(history, paid.nullifierHash, paid.amount, paid.listRoot);
        return keccak256(bytes.concat(note, abi.encode(paid.recipient, RELAYER, paid.fee, paid.change)));
    }

    function _afterLateCommit(bytes32 history, Commit memory late) internal pure returns (bytes32) {
        return keccak256(abi.encode(history, late.batch, late.accepted, late.isAlone, late.newRoot));
    }

    function _afterPost(
        bytes32 history,
        uint256 seat,
        uint256 root,
        address[] memory added,
        address[] memory removed
    ) internal view returns (bytes32) {
        bytes32[2] memory edit = [keccak256(abi.encodePacked(added)), keccak256(abi.encodePacked(removed))];
        return keccak256(abi.encode(history, seat, root, block.timestamp, edit));
    }

    function _oldRoot(Commit memory commit) private view returns (uint256) {
        return commit.isAlone ? EMPTY_ROOT : pool.root();
    }

    function _slotSignals(Commit memory commit) private view returns (uint256[] memory) {
        return _slotSignals(_leaves(commit), _oldRoot(commit), commit.newRoot, commit.batch, commit.caller);
    }

    function _leaves(Commit memory commit) private pure returns (uint256[32] memory leaves) {
        for (uint256 i; i < 16; ++i) {
            bool isLeaf = i < commit.entries.length && _has(commit.accepted, i);
            leaves[2 * i] = isLeaf ? commit.entries[i].commitment : EMPTY_LEAF;
            leaves[2 * i + 1] = isLeaf ? commit.entries[i].tag : EMPTY_LEAF;
        }
    }
}
