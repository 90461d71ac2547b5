// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Batch, IQueue} from "./IQueue.sol";
import {Payments} from "./Payments.sol";

/// Entries that wait in batches, each of which is sealed and then committed in order, or else expires. To the queue
/// an entry is two words, and it keeps only their digest.
/// @dev Each entry point finishes with its state before it moves money, so a payee that calls back in is
/// just the next caller.
abstract contract Queue is IQueue, Payments {
    /// It fits in one storage word, so that a deposit writes only one.
    struct OpenBatch {
        uint216 digest;
        uint32 number;
        /// Free places. Unlike a count it keeps the word from being zero, which is dear to overwrite.
        uint8 room;
    }

    /// A sealed batch's record, which also fits in one word.
    struct SealedBatch {
        uint216 digest;
        /// The number of entries, plus `ALL_SETTLED` if its commit left nothing to reclaim.
        uint8 count;
        /// Seconds from the deployment to the seal.
        uint32 delay;
    }

    uint8 internal constant ALL_SETTLED = 128;
    uint256 private constant RING_SIZE = 16;

    uint256 public immutable maxWait;
    uint256 public immutable commitDeadline;
    uint256 private immutable deployedAt;

    OpenBatch private _open;
    uint256 private _nextBatch;
    bytes32 public historyHash = keccak256("slotpool.history");

    /// The latest sealed batches. A new storage word costs far more than overwriting one, so they take turns.
    SealedBatch[RING_SIZE] private _ring;
    /// Each batch that was not all settled when it left the ring. It stays here for good, so no reclaim is lost.
    mapping(uint256 batch => SealedBatch) private _kept;
    /// The settled bits of each batch that is not all settled. An array packs eight of them into a word.
    uint32[2 ** 32] internal _settled;

    constructor(uint32 wait, uint32 deadline) {
        if (wait == 0 || deadline == 0) revert InvalidTiming();
        // The deployer creates the ring's words, so that no depositor has to.
        for (uint256 i; i < RING_SIZE; ++i) {
            _ring[i].count = ALL_SETTLED;
        }
        _open.room = _batchSize();
        (maxWait, commitDeadline, deployedAt) = (wait, deadline, block.timestamp);
    }

    function seal() external {
        OpenBatch memory open = _open;
        if (open.room == _batchSize()) revert EmptyBatch();
        if (block.timestamp < _previousSeal(open.number) + maxWait) revert TooEarlyToSeal();
        _seal(open.number, open.digest, _batchSize() - open.room);
    }

    function queue()
        external
        view
        returns (
            uint256 nextBatch,
            uint256 openBatch,
            uint256 openCount,
            uint256 openDigest,
            uint256 lastSealedAt
        )
    {
        return (
            _nextBatch, _open.number, _batchSize() - _open.room, _open.digest, _previousSeal(_open.number)
        );
    }

    function batches(uint256[] calldata numbers) external view returns (Batch[] memory found) {
        found = new Batch[](numbers.length);
        for (uint256 i; i < numbers.length; ++i) {
            found[i] = _describe(numbers[i]);
        }
    }

    /// How many entries fill a batch, at most 32.
    function _batchSize() internal pure virtual returns (uint8);

    /// Adds an entry to the open batch. The caller emits its event, and then calls `_sealIfFull`.
    function _enqueue(uint256 commitment, uint256 tag) internal returns (uint256 index) {
        (uint216 digest, uint32 batch, uint8 room) = (_open.digest, _open.number, _open.room);
        // `room` is 1 to the size of a batch.
        unchecked {
            (_open.digest, _open.room) = (_chain(digest, commitment, tag), room - 1);
            return uint256(batch) * _batchSize() + (_batchSize() - room);
        }
    }

    function _sealIfFull(uint256 index) internal {
        if (index % _batchSize() == _batchSize() - 1) _seal(_open.number, _open.digest, _batchSize());
    }

    function _openBatch() internal view returns (uint32) {
        return _open.number;
    }

    /// Reverts unless a sealed batch has `count` entries with this digest.
    function _checkEntries(uint256 batch, uint216 digest, uint256 count) internal view {
        SealedBatch storage record = _record(batch);
        (uint216 expected, uint8 sealedCount) = (record.digest, record.count % ALL_SETTLED);
        if (sealedCount == 0) revert AlreadySettled();
        if (count != sealedCount || digest != expected) revert WrongEntries();
    }

    /// Takes the next batch that has not expired out of the queue, or reverts. Its entries in `settled` can never be
    /// reclaimed, and the others can at once.
    function _finish(uint256 batch, uint32 settled) internal returns (SealedBatch storage record) {
        record = _record(batch);
        if (_isPastDeadline(record)) revert BatchExpired();
        if (batch < _nextBatch) revert AlreadyCommitted();
        // Deadlines come in the order of the batches, so all that are passed over have then expired.
        if (batch > _nextBatch && !_isPastDeadline(_record(batch - 1))) revert OutOfOrder();

        if (settled == _allOf(record.count)) record.count |= ALL_SETTLED;
        else if (settled != 0) _settled[batch] = settled;
        _nextBatch = batch + 1;
    }

    /// Settles an entry that was refused or has expired. The caller has checked the entries, and pays the refund.
    function _reclaim(uint256 batch, uint256 count, uint256 position) internal {
        if (position >= count) revert NoSuchEntry();
        // This is the opposite of what `_finish` needs, so no batch can be both committed later and reclaimed now.
        if (batch >= _nextBatch && !_isPastDeadline(_record(batch))) revert BatchPending();
        // `position` is below the count, and so below 32.
        // forge-lint: disable-next-line(unsafe-typecast)
        uint32 bit = uint32(2 ** position);
        if (_describe(batch).settled & bit != 0) revert AlreadySettled();

        _settled[batch] |= bit;
        emit Reclaimed(batch * _batchSize() + position);
    }

    /// Extends a batch's digest by one entry. 216 bits leave room in the word, and a collision takes 2^108 work.
    /// @dev It is `keccak256(abi.encode(...))` without allocating memory, which a commit would do once per entry.
    function _chain(uint216 digest, uint256 commitment, uint256 tag) internal pure returns (uint216) {
        (uint256 previous, uint256 hash) = (digest, 0);
        assembly ("memory-safe") {
            let input := mload(0x40)
            mstore(input, previous)
            mstore(add(input, 32), commitment)
            mstore(add(input, 64), tag)
            hash := keccak256(input, 96)
        }
        // forge-lint: disable-next-line(unsafe-typecast)
        return uint216(hash);
    }

    function _seal(uint32 batch, uint216 digest, uint8 count) private {
        // This wraps after 136 years. Batches then expire as they are sealed, so deposits still go back.
        // forge-lint: disable-next-line(unsafe-typecast)
        uint32 delay = uint32(block.timestamp - deployedAt);
        SealedBatch storage oldest = _ring[batch % RING_SIZE];
        if (oldest.count < ALL_SETTLED) _copy(oldest, _kept[batch - RING_SIZE]);
        _ring[batch % RING_SIZE] = SealedBatch({digest: digest, count: count, delay: delay});
        _open = OpenBatch({digest: 0, number: batch + 1, room: _batchSize()});
        emit Sealed(batch, count);
    }

    /// Copies a record in one write, where the compiler would go field by field.
    function _copy(SealedBatch storage from, SealedBatch storage to) internal {
        assembly ("memory-safe") {
            sstore(to.slot, sload(from.slot))
        }
    }

    /// A sealed batch's record. It is empty if the batch was all settled when it left the ring.
    function _record(uint256 batch) internal view returns (SealedBatch storage) {
        uint256 sealedCount = _open.number;
        if (batch >= sealedCount) revert BatchNotSealed();
        return sealedCount - batch <= RING_SIZE ? _ring[batch % RING_SIZE] : _kept[batch];
    }

    function _describe(uint256 batch) internal view returns (Batch memory found) {
        SealedBatch storage record = _record(batch);
        if (record.count == 0) return Batch({digest: 0, count: 0, sealedAt: 0, settled: type(uint32).max});
        found = _unpack(record);
        found.settled |= _settled[batch];
    }

    /// What a record alone says of its batch. It shows no settled bits unless all are set.
    function _unpack(SealedBatch storage record) internal view returns (Batch memory) {
        uint8 count = record.count % ALL_SETTLED;
        uint32 settled = record.count >= ALL_SETTLED ? _allOf(count) : 0;
        return Batch({digest: record.digest, count: count, sealedAt: _sealedAt(record), settled: settled});
    }

    /// One bit for each of `count` entries.
    function _allOf(uint256 count) internal pure returns (uint32) {
        return type(uint32).max >> (32 - count);
    }

    function _sealedAt(SealedBatch storage record) internal view returns (uint256) {
        return deployedAt + record.delay;
    }

    function _previousSeal(uint256 batch) private view returns (uint256) {
        return batch == 0 ? deployedAt : _sealedAt(_record(batch - 1));
    }

    function _isPastDeadline(SealedBatch storage record) internal view returns (bool) {
        return block.timestamp > _sealedAt(record) + commitDeadline;
    }
}
