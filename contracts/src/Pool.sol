// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Commits, EMPTY_LEAF, SLOT_LEAVES} from "./Commits.sol";
import {FIELD_PRIME, Groth16, Proof} from "./Groth16.sol";
import {Groth16Batch} from "./Groth16Batch.sol";
import {Entry, IPool, PoolSettings, Withdrawal} from "./IPool.sol";
import {WITHDRAW_SIGNALS, WithdrawKey} from "./WithdrawKey.sol";
import {Withdrawals} from "./Withdrawals.sol";

/// Everything about a fixed pool but how its asset moves.
abstract contract Pool is IPool, Withdrawals, WithdrawKey {
    using Groth16Batch for Groth16Batch.Sum;

    uint256 public immutable denomination;
    bytes32 public immutable withdrawKeyHash;
    uint256 private immutable depositAmount;

    constructor(PoolSettings memory settings) Commits(settings.queue) WithdrawKey(settings.withdrawKey) {
        if (settings.denomination == 0) revert ZeroDenomination();
        denomination = settings.denomination;
        depositAmount = settings.denomination + settings.queue.commitFee;
        withdrawKeyHash = settings.withdrawKey.codehash;
    }

    function deposit(uint256 commitment) external payable {
        if (commitment >= FIELD_PRIME) revert CommitmentOutOfField();
        if (commitment == EMPTY_LEAF) revert CommitmentIsEmptyLeaf();

        uint256 index = _addEntry(commitment, uint160(msg.sender));
        emit Deposited(commitment, msg.sender, index);
        _sealIfFull(index);
        _collect(depositAmount, 0);
        _checkRefund(depositAmount);
    }

    function commit(
        uint256 batch,
        Entry[] calldata entries,
        uint32 accepted,
        uint256 newRoot,
        Proof calldata proof
    ) external {
        _checkEntries(batch, _digest(entries), entries.length);
        (uint256[SLOT_LEAVES] memory leaves, uint256 leafCount) = _leaves(entries, accepted);
        _commit(batch, accepted, leafCount, leaves, newRoot, proof);
    }

    function reclaim(uint256 batch, Entry[] calldata entries, uint256 position) external {
        _checkEntries(batch, _digest(entries), entries.length);
        _reclaim(batch, entries.length, position);
        _pay(entries[position].depositor, depositAmount);
    }

    function withdraw(Withdrawal calldata withdrawal, address relayer) external payable {
        if (msg.value != withdrawal.refund) revert WrongValue();
        _checkSpendable(withdrawal.root, withdrawal.nullifierHash);
        bytes memory signals = _spend(withdrawal, relayer);
        if (!Groth16.verify(_withdrawKey(), withdrawal.proof, signals)) revert InvalidProof();

        _payOut(withdrawal);
        _pay(relayer, withdrawal.fee);
    }

    function withdrawMany(Withdrawal[] calldata withdrawals, address relayer) external payable {
        if (withdrawals.length > MAX_WITHDRAWALS) revert TooManyWithdrawals();
        (uint256 due, uint256 fees, uint256 refunds) = _spendMany(withdrawals, relayer);
        if (refunds > msg.value) revert WrongValue();

        for (uint256 i; i < withdrawals.length; ++i) {
            if ((due >> i) & 1 == 1) _payOut(withdrawals[i]);
        }
        _payRest(relayer, fees, refunds);
    }

    function _batchSize() internal pure override returns (uint8) {
        return 32;
    }

    /// Spends each note that is not to be skipped, and checks all their proofs.
    /// @return due Bit i is set if withdrawal i was spent here. Only those count towards the two totals.
    function _spendMany(Withdrawal[] calldata withdrawals, address relayer)
        private
        returns (uint256 due, uint256 fees, uint256 refunds)
    {
        Groth16Batch.Sum memory sum = Groth16Batch.start(withdrawals.length, WITHDRAW_SIGNALS);
        for (uint256 i; i < withdrawals.length; ++i) {
            Withdrawal calldata withdrawal = withdrawals[i];
            if (_isSkipped(withdrawal.root, withdrawal.nullifierHash, withdrawal.recipient)) continue;

            sum.add(withdrawal.proof, _spend(withdrawal, relayer));
            // forge-lint: disable-next-line(incorrect-shift)
            due |= 1 << i;
            fees += withdrawal.fee;
            refunds += withdrawal.refund;
        }
        if (due == 0) revert NothingToPay();
        sum.verify(_withdrawKey());
    }

    /// Marks a spendable note spent, checks its terms, and returns the signals to check its proof with.
    function _spend(Withdrawal calldata withdrawal, address relayer) private returns (bytes memory signals) {
        (uint256 nullifierHash, address recipient, uint256 fee) =
            (withdrawal.nullifierHash, withdrawal.recipient, withdrawal.fee);
        _markSpent(nullifierHash);
        if (fee > denomination) revert FeeTooHigh();
        signals =
            abi.encode(withdrawal.root, nullifierHash, _context(recipient, relayer, fee, withdrawal.refund));

        historyHash = keccak256(abi.encode(historyHash, nullifierHash, recipient, relayer, fee));
        emit Withdrawn(nullifierHash, recipient, relayer, fee);
    }

    function _payOut(Withdrawal calldata withdrawal) private {
        _payRecipient(withdrawal.recipient, denomination - withdrawal.fee, withdrawal.refund);
    }

    function _digest(Entry[] calldata entries) private pure returns (uint216 digest) {
        for (uint256 i; i < entries.length; ++i) {
            Entry calldata entry = entries[i];
            digest = _chain(digest, entry.commitment, uint160(entry.depositor));
        }
    }

    function _leaves(Entry[] calldata entries, uint256 accepted)
        private
        pure
        returns (uint256[SLOT_LEAVES] memory leaves, uint256 leafCount)
    {
        if (accepted >> entries.length != 0) revert NoSuchEntry();
        for (uint256 i; i < SLOT_LEAVES; ++i) {
            uint256 bit = (accepted >> i) & 1;
            leaves[i] = bit == 1 ? entries[i].commitment : EMPTY_LEAF;
            unchecked {
                leafCount += bit;
            }
        }
    }
}
