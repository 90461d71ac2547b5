// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Commits, EMPTY_LEAF, SLOT_LEAVES} from "./Commits.sol";
import {FIELD_PRIME, Groth16, Proof} from "./Groth16.sol";
import {Groth16Batch} from "./Groth16Batch.sol";
import {AmountEntry, AmountPoolSettings, IAmountPool, List, Spend} from "./IAmountPool.sol";
import {Withdrawals} from "./Withdrawals.sol";

/// Everything about an any-amount pool but how its asset moves.
abstract contract AmountPool is IAmountPool, Withdrawals {
    using Groth16Batch for Groth16Batch.Sum;

    struct StoredList {
        uint256 root;
        uint64 postedAt;
        /// The block of the last post, and how many addresses the seat has named in it.
        uint64 postedIn;
        uint64 named;
    }

    uint256 private constant SPEND_SIGNALS = 7;
    /// Amounts stay below this, so that a tag is a field element.
    uint256 private constant AMOUNT_BOUND = 2 ** 93;
    uint256 private constant ADDRESS_BITS = 160;

    /// The most addresses that one seat may name in one block. A query for logs spans at least a block, so a block with
    /// more logs than an RPC serves would hide the pool from every client.
    uint256 private constant MAX_NAMED = 10_000;

    /// The root of the list with no address.
    uint256 private constant EMPTY_LIST = 0x078e4d76a1ec5eab40062fd096230d33dda842fa1618207cd509f7632e6b81ab;

    uint256 public immutable minDeposit;
    uint256 public immutable maxDeposit;
    uint256 public immutable listLife;
    address private immutable spendKey;

    /// A seat that does not exist has the root 0, which no list has.
    mapping(uint256 seat => StoredList) private _lists;
    uint256 private _lastPoster;

    constructor(AmountPoolSettings memory settings) Commits(settings.queue) {
        (minDeposit, maxDeposit) = (settings.minDeposit, settings.maxDeposit);
        if (minDeposit == 0 || minDeposit > maxDeposit || maxDeposit >= AMOUNT_BOUND) revert InvalidRange();
        if (settings.listLife == 0) revert InvalidTiming();
        if (!Groth16.fits(settings.spendKey, SPEND_SIGNALS)) revert WrongKeySize();

        listLife = settings.listLife;
        spendKey = settings.spendKey;
        for (uint256 seat; seat < sequencerCount; ++seat) {
            _store(seat, EMPTY_LIST, 0);
        }
    }

    function deposit(uint256 commitment, address depositor, uint256 amount) external payable {
        if (commitment >= FIELD_PRIME) revert CommitmentOutOfField();
        if (commitment == EMPTY_LEAF) revert CommitmentIsEmptyLeaf();
        if (depositor != msg.sender) revert NotDepositor();
        if (amount < minDeposit || amount > maxDeposit) revert AmountOutOfRange();

        uint256 index = _addEntry(commitment, amount << ADDRESS_BITS | uint160(depositor));
        emit Deposited(commitment, depositor, amount, index);
        _sealIfFull(index);
        _collect(amount + commitFee, 0);
        _checkRefund(amount + commitFee);
    }

    function commit(
        uint256 batch,
        AmountEntry[] calldata entries,
        uint32 accepted,
        uint256 newRoot,
        Proof calldata proof
    ) external {
        if (_checkBatch(batch, entries) & ~accepted != 0) revert ChangeRefused();
        (uint256[SLOT_LEAVES] memory leaves, uint256 acceptedCount) = _leaves(entries, accepted);
        _commit(batch, accepted, acceptedCount, leaves, newRoot, proof);
    }

    function commitLate(
        uint256 batch,
        AmountEntry[] calldata entries,
        bool isAlone,
        uint256 newRoot,
        Proof calldata proof
    ) external {
        uint32 change = _checkBatch(batch, entries);
        if (change == 0) revert NoChangeWaiting();
        (uint256[SLOT_LEAVES] memory leaves, uint256 changeCount) = _leaves(entries, change);
        _commitLate(batch, change, leaves, isAlone, newRoot, proof);

        historyHash = keccak256(abi.encode(historyHash, batch, change, isAlone, newRoot));
        emit CommittedLate(batch, change, isAlone, newRoot);
        if (!isAlone) _pay(msg.sender, changeCount * commitFee);
    }

    function reclaim(uint256 batch, AmountEntry[] calldata entries, uint256 position) external {
        if ((_checkBatch(batch, entries) >> position) & 1 == 1) revert ChangeIsFinal();
        _reclaim(batch, entries.length, position);
        uint256 tag = entries[position].tag;
        // The depositor is the tag's low 160 bits.
        // forge-lint: disable-next-line(unsafe-typecast)
        _pay(address(uint160(tag)), (tag >> ADDRESS_BITS) + commitFee);
    }

    function withdraw(Spend calldata spend, address relayer) external payable {
        if (msg.value != spend.refund) revert WrongValue();
        if (!_hasUsableList(spend)) revert ListNotUsable();
        _checkSpendable(spend.root, spend.nullifierHash);
        bytes memory signals = _spend(spend, relayer);
        if (!Groth16.verify(Groth16.load(spendKey), spend.proof, signals)) revert InvalidProof();

        _payOut(spend);
        _pay(relayer, spend.fee);
    }

    function withdrawMany(Spend[] calldata spends, address relayer) external payable {
        if (spends.length > MAX_WITHDRAWALS) revert TooManyWithdrawals();
        (uint256 due, uint256 fees, uint256 refunds) = _spendMany(spends, relayer);
        if (refunds > msg.value) revert WrongValue();

        for (uint256 i; i < spends.length; ++i) {
            if ((due >> i) & 1 == 1) _payOut(spends[i]);
        }
        _payRest(relayer, fees, refunds);
    }

    function postList(uint256 listRoot, address[] calldata added, address[] calldata removed) external {
        uint256 seat = _callerSeat();
        // 0 marks an exit, and a proof for r also holds for r + p.
        if (listRoot == 0 || listRoot >= FIELD_PRIME) revert InvalidListRoot();
        uint256 named = added.length + removed.length;
        if (_lists[seat].postedIn == block.number) named += _lists[seat].named;
        if (named > MAX_NAMED) revert TooManyAddresses();

        _store(seat, listRoot, named);
        _lastPoster = seat;
        (bytes32 addedHash, bytes32 removedHash) =
            (keccak256(abi.encodePacked(added)), keccak256(abi.encodePacked(removed)));
        historyHash =
            keccak256(abi.encode(historyHash, seat, listRoot, block.timestamp, addedHash, removedHash));
        emit ListPosted(seat, listRoot, block.timestamp, added, removed);
    }

    function lists() external view returns (List[] memory found, uint256 lastPoster) {
        found = new List[](sequencerCount);
        for (uint256 seat; seat < sequencerCount; ++seat) {
            found[seat] = List({root: _lists[seat].root, postedAt: _lists[seat].postedAt});
        }
        return (found, _lastPoster);
    }

    function spendKeyHash() external view returns (bytes32) {
        return spendKey.codehash;
    }

    /// A slot has 32 leaves, and an entry takes two.
    function _batchSize() internal pure override returns (uint8) {
        return 16;
    }

    /// Spends each note that is not to be skipped, and checks all their proofs.
    /// @return due Bit i is set if spend i was made here. Only those count towards the two totals.
    function _spendMany(Spend[] calldata spends, address relayer)
        private
        returns (uint256 due, uint256 fees, uint256 refunds)
    {
        Groth16Batch.Sum memory sum = Groth16Batch.start(spends.length, SPEND_SIGNALS);
        for (uint256 i; i < spends.length; ++i) {
            Spend calldata spend = spends[i];
            if (_isSkipped(spend.root, spend.nullifierHash, spend.recipient)) continue;
            if (!_hasUsableList(spend) || (spend.change != 0 && _isFull())) continue;

            sum.add(spend.proof, _spend(spend, relayer));
            // forge-lint: disable-next-line(incorrect-shift)
            due |= 1 << i;
            fees += spend.fee;
            refunds += spend.refund;
        }
        if (due == 0) revert NothingToPay();
        sum.verify(Groth16.load(spendKey));
    }

    /// Marks a spendable note spent, checks its terms, queues its change, and returns the signals to check its proof
    /// with. The caller has checked its list.
    function _spend(Spend calldata spend, address relayer) private returns (bytes memory signals) {
        _markSpent(spend.nullifierHash);
        if (spend.change >= FIELD_PRIME) revert ChangeOutOfField();
        if (spend.amount >= AMOUNT_BOUND) revert AmountOutOfRange();
        if (spend.fee > spend.amount || _heldBack(spend) > spend.amount - spend.fee) revert FeeTooHigh();
        if (spend.isExit && spend.change | spend.listRoot | spend.fee | spend.refund != 0) {
            revert InvalidExit();
        }
        signals = abi.encode(
            spend.root,
            spend.nullifierHash,
            spend.change,
            spend.listRoot,
            spend.amount,
            spend.isExit ? spend.recipient : address(0),
            _context(spend.recipient, relayer, spend.fee, spend.refund)
        );

        uint256 index = spend.change == 0 ? 0 : _addEntry(spend.change, 0);
        _report(spend, relayer, index);
        _sealIfFull(index);
    }

    /// Emits `Withdrawn`, and adds it to the history hash.
    function _report(Spend calldata spend, address relayer, uint256 index) private {
        (uint256 nullifierHash, uint256 amount, uint256 listRoot) =
            (spend.nullifierHash, spend.amount, spend.listRoot);
        (address recipient, uint256 fee, uint256 change) = (spend.recipient, spend.fee, spend.change);
        historyHash = keccak256(
            abi.encode(historyHash, nullifierHash, amount, listRoot, recipient, relayer, fee, change)
        );
        emit Withdrawn(nullifierHash, amount, listRoot, recipient, relayer, fee, change, index);
    }

    function _payOut(Spend calldata spend) private {
        _payRecipient(spend.recipient, spend.amount - spend.fee - _heldBack(spend), spend.refund);
    }

    /// The fee that stays in the pool for whoever commits the change.
    function _heldBack(Spend calldata spend) private view returns (uint256) {
        return spend.change == 0 ? 0 : commitFee;
    }

    function _store(uint256 seat, uint256 listRoot, uint256 named) private {
        _lists[seat] = StoredList({
            root: listRoot,
            postedAt: uint64(block.timestamp),
            postedIn: uint64(block.number),
            // It is at most `MAX_NAMED`.
            // forge-lint: disable-next-line(unsafe-typecast)
            named: uint64(named)
        });
    }

    /// Whether a spend names its seat's present list, and that list is usable. An exit needs no list.
    function _hasUsableList(Spend calldata spend) private view returns (bool) {
        if (spend.isExit) return true;
        StoredList storage list = _lists[spend.seat];
        if (spend.listRoot == 0 || spend.listRoot != list.root) return false;
        return block.timestamp <= list.postedAt + listLife || spend.seat == _lastPoster;
    }

    /// Reverts unless these are the batch's entries, and returns a bit for each that is change.
    function _checkBatch(uint256 batch, AmountEntry[] calldata entries) private view returns (uint32 change) {
        uint216 digest;
        for (uint256 i; i < entries.length; ++i) {
            AmountEntry calldata entry = entries[i];
            digest = _chain(digest, entry.commitment, entry.tag);
            // A batch has at most 16 entries, and any others are refused below.
            // forge-lint: disable-next-line(incorrect-shift, unsafe-typecast)
            if (entry.tag == 0) change |= uint32(1 << i);
        }
        _checkEntries(batch, digest, entries.length);
    }

    function _leaves(AmountEntry[] calldata entries, uint256 accepted)
        private
        pure
        returns (uint256[SLOT_LEAVES] memory leaves, uint256 acceptedCount)
    {
        if (accepted >> entries.length != 0) revert NoSuchEntry();
        unchecked {
            for (uint256 i; i < SLOT_LEAVES / 2; ++i) {
                uint256 bit = (accepted >> i) & 1;
                (leaves[2 * i], leaves[2 * i + 1]) =
                    bit == 1 ? (entries[i].commitment, entries[i].tag) : (EMPTY_LEAF, EMPTY_LEAF);
                acceptedCount += bit;
            }
        }
    }
}
