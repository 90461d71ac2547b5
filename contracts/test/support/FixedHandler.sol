// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Entry, IPool, Withdrawal} from "../../src/IPool.sol";
import {CommitsHandler} from "./CommitsHandler.sol";
import {Commit, FixedHarness} from "./FixedHarness.sol";
import {OddToken} from "./OddToken.sol";
import {vm} from "./Vm.sol";

/// The handler of a fixed pool.
contract FixedHandler is FixedHarness, CommitsHandler {
    uint256 private leafCount;
    /// Notes are spent in order, and note i has the nullifier hash i.
    uint256 private spentCount;
    /// The gas money that recipients were given.
    uint256 private refunded;

    constructor(bool withToken) {
        if (withToken) token = new OddToken();
        _deploy(_settings());
    }

    function deposit(uint256 count) external {
        _depositMany(_between(count, 1, 16));
    }

    /// Turns the ring. The batch that is due is mostly accepted, and now and then refused or left waiting.
    function rush(uint256 seed) external {
        for (uint256 count = seed % 8; count != 0; --count) {
            seed >>= 8;
            _sealedBatch(1);
            if (seed % 8 != 0) commit(0, 0, seed % 8 == 1 ? uint32(2) : type(uint32).max);
        }
    }

    function commitWithoutASeat(uint256 choice) external {
        Commit memory call = _honestCommit(_dueBatch(), 0);
        address key = _key(choice);
        if (!_hasSeat(key)) _attempt(key, _encode(call), false);
    }

    function commit(uint256 choice, uint256 turn, uint32 accepted) public {
        // Half of the attempts go to the batch that is due, so that runs get far.
        uint256 batch = choice % 2 == 0 ? _dueBatch() : (choice >> 1) % (openBatch + 1);
        turn %= SEQUENCERS;
        accepted &= _first(entriesOf[batch].length);
        Commit memory call = _honestCommit(batch, accepted);
        call.sequencer = _sequencer(batch + turn);
        _prove(call);

        if (!_attempt(call.sequencer, _encode(call), _mayCommit(batch, turn))) return;
        _bookCommit(batch, accepted);
        leafCount += _countBits(accepted);
    }

    function reclaim(uint256 batch, uint256 position) external {
        batch %= openBatch + 1;
        Entry[] storage entries = entriesOf[batch];
        position %= entries.length + 1;
        bool allowed = _mayReclaim(batch, position);
        if (_attempt(RELAYER, abi.encodeCall(IPool.reclaim, (batch, entries, position)), allowed)) {
            fates[batch][position] = Fate.Refunded;
        }
    }

    /// A sound circuit gives one nullifier hash per leaf, so the handler proves no more than that.
    function withdraw(uint256 fee) public {
        if (spentCount == leafCount) return;
        Withdrawal memory withdrawal = _withdrawal(spentCount++, fee);
        refunded += withdrawal.refund;
        history = _afterWithdrawal(history, withdrawal, RELAYER);
        vm.deal(CALLER, withdrawal.refund);
        vm.prank(CALLER);
        pool.withdraw{value: withdrawal.refund}(withdrawal, RELAYER);
    }

    /// Mixes new notes with ones to skip, and now and then with one that must revert the call.
    function withdrawMany(uint256 seed) external {
        if (leafCount == 0) return;
        Withdrawal[] memory withdrawals = new Withdrawal[](seed % 7);
        (uint256 next, uint256 refunds, bool isSound) = (spentCount, 0, true);
        bytes32 nextHistory = history;
        for (uint256 i; i < withdrawals.length; ++i) {
            seed = uint256(keccak256(abi.encode(seed)));
            uint256 kind = seed % 16;
            Withdrawal memory withdrawal = withdrawals[i] = _withdrawal(next, seed >> 8);
            if (kind == 0) {
                withdrawal.fee ^= 1;
                isSound = false;
                continue;
            } else if (kind == 1) {
                withdrawal.nullifierHash += FIELD_PRIME;
                isSound = false;
            } else if (kind < 4 && next != 0) {
                withdrawal.nullifierHash = next - 1 - (seed >> 8) % (next < 3 ? next : 3);
            } else if (kind == 4) {
                withdrawal.recipient = address(this);
            } else if (kind == 5 || next == leafCount) {
                withdrawal.root = seed;
            } else {
                refunds += withdrawal.refund;
                nextHistory = _afterWithdrawal(nextHistory, withdrawal, RELAYER);
                ++next;
            }
            _prove(withdrawal, RELAYER);
        }

        uint256 change = seed % 3;
        vm.deal(CALLER, refunds + change);
        vm.prank(CALLER);
        try pool.withdrawMany{value: refunds + change, gas: 5_000_000}(withdrawals, RELAYER) {
            vm.assertTrue(isSound && next != spentCount);
            vm.assertEq(CALLER.balance, change);
            (spentCount, refunded, history) = (next, refunded + refunds, nextHistory);
        } catch {
            vm.assertTrue(!isSound || next == spentCount);
        }
    }

    function withdrawAgain(uint256 note, uint256 wraps) external {
        if (spentCount == 0) return;
        Withdrawal memory withdrawal = _honestWithdrawal(note % spentCount + (wraps % 6) * FIELD_PRIME, 0);
        _attempt(RELAYER, abi.encodeCall(IPool.withdraw, (withdrawal, RELAYER)), false);
    }

    function checkSolvency() external view {
        uint256 owed = (leafCount - spentCount) * DENOMINATION;
        for (uint256 batch; batch <= openBatch; ++batch) {
            for (uint256 position; position < entriesOf[batch].length; ++position) {
                if (fates[batch][position] == Fate.Unsettled) owed += PRICE;
            }
        }
        vm.assertEq(_balance(address(pool)), owed);
    }

    function checkPayments() external view {
        for (uint256 batch; batch < openBatch; ++batch) {
            for (uint256 position; position < entriesOf[batch].length; ++position) {
                bool isRefunded = fates[batch][position] == Fate.Refunded;
                vm.assertEq(_balance(entriesOf[batch][position].depositor), isRefunded ? PRICE : 0);
            }
            _checkRecord(batch, _digest(entriesOf[batch]));
        }
        vm.assertEq(_balance(RECIPIENT) + _balance(RELAYER), spentCount * DENOMINATION);
        if (!_isNative()) {
            vm.assertEq(RECIPIENT.balance, refunded);
            vm.assertEq(address(pool).balance, 0);
        }
        uint256 fees;
        for (uint256 choice; choice < 6; ++choice) {
            fees += _balance(_key(choice));
        }
        vm.assertEq(fees, leafCount * COMMIT_FEE);
    }

    function leaveWithoutSequencers() external {
        _wait(MAX_WAIT);
        if (entriesOf[openBatch].length != 0) _seal();
        _wait(DEADLINE + 1);
        for (uint256 batch; batch < openBatch; ++batch) {
            for (uint256 position; position < entriesOf[batch].length; ++position) {
                if (fates[batch][position] == Fate.Unsettled) _reclaim(batch, position);
            }
        }
        while (spentCount < leafCount) withdraw(0);
        vm.assertEq(_balance(address(pool)), 0);
    }

    /// A withdrawal with any fee and, in a token pool, some refund.
    function _withdrawal(uint256 note, uint256 seed) private view returns (Withdrawal memory withdrawal) {
        (withdrawal.root, withdrawal.nullifierHash, withdrawal.recipient) = (pool.root(), note, RECIPIENT);
        withdrawal.fee = _between(seed, 0, DENOMINATION);
        withdrawal.refund = _isNative() ? 0 : seed % 4;
        _prove(withdrawal, RELAYER);
    }
}
