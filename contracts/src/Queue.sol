// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME, Groth16, hashToField, Proof} from "./Groth16.sol";
import {Batch, IQueue, QueueSettings} from "./IQueue.sol";
import {Payments} from "./Payments.sol";

uint256 constant SLOT_LEAVES = 32;
uint256 constant EMPTY_LEAF = uint256(keccak256("slotpool.empty")) % FIELD_PRIME;

/// A pool's batches, seats and tree. To the queue an entry is two words, and the pool says what leaves they make.
/// @dev Each entry point finishes with its state before it moves money, so a payee that calls back in is
/// just the next caller.
abstract contract Queue is IQueue, Payments {
    /// One word, so that a deposit writes only one.
    struct OpenBatch {
        uint216 digest;
        uint32 number;
        /// Free places. Unlike a count it keeps the word from being zero, which is dear to overwrite.
        uint8 room;
    }

    /// One word too.
    struct SealedBatch {
        uint216 digest;
        /// The number of entries, plus `ALL_LEAVES` if its commit accepted every one of them.
        uint8 count;
        /// Seconds from the deployment to the seal.
        uint32 delay;
    }

    uint8 private constant ALL_LEAVES = 128;
    uint256 private constant RING_SIZE = 16;
    uint256 private constant MAX_BATCHES = 2 ** 20;
    uint256 private constant SLOT_SIGNALS = 5;

    /// The root over 2^25 empty leaves. A deployer who could choose it could hide leaves under it.
    uint256 private constant EMPTY_ROOT =
        6003733450963406501839824713419541095790253260807031293409916595840302493284;

    uint256 public immutable commitFee;
    uint256 public immutable maxWait;
    uint256 public immutable turnLength;
    uint256 public immutable commitDeadline;
    uint256 internal immutable sequencerCount;
    uint256 private immutable deployedAt;
    address private immutable slotKey;

    OpenBatch private _open;
    uint256 private _nextBatch;
    uint256 public root = EMPTY_ROOT;
    bytes32 public historyHash = keccak256("slotpool.history");

    /// The latest sealed batches. A new storage word costs far more than overwriting one, so they take turns.
    SealedBatch[RING_SIZE] private _ring;
    /// Each batch that was not all leaves when it left the ring. It stays here for good, so no reclaim is lost.
    mapping(uint256 batch => SealedBatch) private _kept;
    /// Each known root needs a word anyway, and holds in it the batch that gave it.
    mapping(uint256 root => SealedBatch) private _byRoot;

    address[] private _sequencers;
    address[] private _seatOwners;
    /// A sequencer's place in the list, counted from 1.
    mapping(address sequencer => uint256) private _seats;

    /// For the batches that are not all leaves. An array packs eight of them into a word.
    uint32[MAX_BATCHES] private _settled;

    constructor(QueueSettings memory settings) {
        uint256 count = settings.sequencers.length;
        if (count == 0 || settings.seatOwners.length != count) revert InvalidSequencers();
        if (settings.maxWait == 0 || settings.turnLength == 0) revert InvalidTiming();
        // Even the sequencer whose turn comes last must have over half of the time left.
        if (2 * count * settings.turnLength > settings.commitDeadline) revert InvalidTiming();
        if (!Groth16.fits(settings.slotKey, SLOT_SIGNALS)) revert WrongKeySize();

        for (uint256 i; i < count; ++i) {
            if (settings.seatOwners[i] == address(0)) revert InvalidSequencers();
            _giveSeat(i, settings.sequencers[i]);
        }
        // The deployer creates the ring's words, so that no depositor has to.
        for (uint256 i; i < RING_SIZE; ++i) {
            _ring[i].count = ALL_LEAVES;
        }
        _open.room = _batchSize();
        _sequencers = settings.sequencers;
        _seatOwners = settings.seatOwners;
        sequencerCount = count;
        commitFee = settings.commitFee;
        maxWait = settings.maxWait;
        turnLength = settings.turnLength;
        commitDeadline = settings.commitDeadline;
        slotKey = settings.slotKey;
        deployedAt = block.timestamp;
    }

    function seal() external {
        OpenBatch memory open = _open;
        if (open.room == _batchSize()) revert EmptyBatch();
        if (block.timestamp < _previousSeal(open.number) + maxWait) revert TooEarlyToSeal();
        _seal(open.number, open.digest, _batchSize() - open.room);
    }

    function replaceSequencer(uint256 seat, address sequencer) external {
        if (seat >= sequencerCount || msg.sender != _seatOwners[seat]) revert NotSeatOwner();
        _giveSeat(seat, sequencer);
        delete _seats[_sequencers[seat]];
        _sequencers[seat] = sequencer;
        historyHash = keccak256(abi.encode(historyHash, seat, sequencer));
        emit SequencerReplaced(seat, sequencer);
    }

    function isKnownRoot(uint256 candidate) public view returns (bool) {
        return _byRoot[candidate].count != 0;
    }

    function sequencers() external view returns (address[] memory) {
        return _sequencers;
    }

    function seatOwners() external view returns (address[] memory) {
        return _seatOwners;
    }

    function slotKeyHash() external view returns (bytes32) {
        return slotKey.codehash;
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

    function acceptedBatches(uint256[] calldata roots) external view returns (Batch[] memory found) {
        found = new Batch[](roots.length);
        for (uint256 i; i < roots.length; ++i) {
            SealedBatch storage record = _byRoot[roots[i]];
            if (record.count >= ALL_LEAVES) found[i] = _unpack(record);
        }
    }

    /// How many entries fill a slot.
    function _batchSize() internal pure virtual returns (uint8);

    /// Adds an entry to the open batch. The caller emits its event, and then calls `_sealIfFull`.
    function _enqueue(uint256 commitment, uint256 tag) internal returns (uint256 index) {
        (uint216 digest, uint32 batch, uint8 room) = (_open.digest, _open.number, _open.room);
        if (batch >= MAX_BATCHES) revert PoolFull();
        // `batch` is below 2^20, and `room` is 1 to the size of a batch.
        unchecked {
            (_open.digest, _open.room) = (_chain(digest, commitment, tag), room - 1);
            return batch * _batchSize() + (_batchSize() - room);
        }
    }

    function _sealIfFull(uint256 index) internal {
        if (index % _batchSize() == _batchSize() - 1) _seal(_open.number, _open.digest, _batchSize());
    }

    function _isFull() internal view returns (bool) {
        return _open.number >= MAX_BATCHES;
    }

    /// Reverts unless a sealed batch has `count` entries with this digest.
    function _checkEntries(uint256 batch, uint216 digest, uint256 count) internal view {
        SealedBatch storage record = _record(batch);
        (uint216 expected, uint8 sealedCount) = (record.digest, record.count % ALL_LEAVES);
        if (sealedCount == 0) revert AlreadySettled();
        if (count != sealedCount || digest != expected) revert WrongEntries();
    }

    /// Commits a batch of `count` entries, which the caller has checked. `leaves` are those of the `acceptedCount`
    /// entries whose bit is set in `accepted`.
    function _commit(
        uint256 batch,
        uint256 count,
        uint32 accepted,
        uint256 acceptedCount,
        uint256[SLOT_LEAVES] memory leaves,
        uint256 newRoot,
        Proof calldata proof
    ) internal {
        SealedBatch storage record = _record(batch);
        _checkOrder(batch, record);
        _checkTurn(batch, record);

        if (accepted != 0) {
            _checkInsertion(batch, leaves, root, newRoot, proof);
            if (acceptedCount == count) record.count |= ALL_LEAVES;
            else _settled[batch] = accepted;
            root = newRoot;
            _copy(record, _byRoot[newRoot]);
        }
        _nextBatch = batch + 1;
        historyHash = keccak256(abi.encode(historyHash, batch, accepted, root));
        emit Committed(batch, accepted, root);
        _pay(msg.sender, acceptedCount * commitFee);
    }

    /// Makes leaves of the entries in `accepted`, none of which may be settled, of a batch that is past its deadline.
    /// @dev It adds to the settled bits and leaves `_nextBatch` alone. Done as in `_commit`, either would let the
    /// batch's deposits, or those of an earlier batch, be paid twice.
    function _commitLate(
        uint256 batch,
        uint32 accepted,
        uint256[SLOT_LEAVES] memory leaves,
        bool isAlone,
        uint256 newRoot,
        Proof calldata proof
    ) internal {
        SealedBatch storage record = _record(batch);
        if (!_isPastDeadline(record)) revert BatchPending();
        if (_describe(batch).settled & accepted != 0) revert AlreadySettled();

        _checkInsertion(batch, leaves, isAlone ? EMPTY_ROOT : root, newRoot, proof);
        _copy(record, _byRoot[newRoot]);
        if (isAlone) return;
        _settled[batch] |= accepted;
        root = newRoot;
    }

    /// Settles an entry that was refused or has expired. The caller has checked the entries, and pays the refund.
    function _reclaim(uint256 batch, uint256 count, uint256 position) internal {
        if (position >= count) revert NoSuchEntry();
        // The opposite of what `commit` needs, so no batch can be both committed later and reclaimed now.
        if (batch >= _nextBatch && !_isPastDeadline(_record(batch))) revert BatchPending();
        // `position` is below the count, and so below 32.
        // forge-lint: disable-next-line(unsafe-typecast)
        uint32 bit = uint32(2 ** position);
        if (_describe(batch).settled & bit != 0) revert AlreadySettled();

        _settled[batch] |= bit;
        emit Reclaimed(batch * _batchSize() + position);
    }

    /// The calling sequencer's seat.
    function _callerSeat() internal view returns (uint256) {
        uint256 place = _seats[msg.sender];
        if (place == 0) revert NotSequencer();
        return place - 1;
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

    function _giveSeat(uint256 seat, address sequencer) private {
        if (sequencer == address(0) || _seats[sequencer] != 0) revert InvalidSequencers();
        _seats[sequencer] = seat + 1;
    }

    function _seal(uint32 batch, uint216 digest, uint8 count) private {
        // This wraps after 136 years. Batches then expire as they are sealed, so deposits still go back.
        // forge-lint: disable-next-line(unsafe-typecast)
        uint32 delay = uint32(block.timestamp - deployedAt);
        SealedBatch storage oldest = _ring[batch % RING_SIZE];
        if (oldest.count < ALL_LEAVES) _copy(oldest, _kept[batch - RING_SIZE]);
        _ring[batch % RING_SIZE] = SealedBatch({digest: digest, count: count, delay: delay});
        _open = OpenBatch({digest: 0, number: batch + 1, room: _batchSize()});
        emit Sealed(batch, count);
    }

    /// In one write, where the compiler would copy field by field.
    function _copy(SealedBatch storage from, SealedBatch storage to) private {
        assembly ("memory-safe") {
            sstore(to.slot, sload(from.slot))
        }
    }

    function _checkOrder(uint256 batch, SealedBatch storage record) private view {
        if (_isPastDeadline(record)) revert BatchExpired();
        if (batch < _nextBatch) revert AlreadyCommitted();
        // Deadlines come in the order of the batches, so all that are passed over have then expired.
        if (batch > _nextBatch && !_isPastDeadline(_record(batch - 1))) revert OutOfOrder();
    }

    /// The first turn moves one seat on with each batch. A turn never ends, so a dead sequencer only delays.
    function _checkTurn(uint256 batch, SealedBatch storage record) private view {
        uint256 turn = (_callerSeat() + sequencerCount - batch % sequencerCount) % sequencerCount;
        if (block.timestamp < _sealedAt(record) + turn * turnLength) revert NotYourTurn();
    }

    /// Checks that `newRoot` is the tree of `oldRoot` with `leaves` in the slot of `batch`, which was empty.
    /// @dev The circuit keeps its leaves private and shows their polynomial's value at one point. That point
    /// depends on `leaves` and, through `newRoot`, on the circuit's, so equal values mean equal leaves.
    function _checkInsertion(
        uint256 batch,
        uint256[SLOT_LEAVES] memory leaves,
        uint256 oldRoot,
        uint256 newRoot,
        Proof calldata proof
    ) private view {
        // A proof for r also holds for r + p, a root that no client's tree would ever match.
        if (newRoot >= FIELD_PRIME) revert RootOutOfField();
        uint256 challenge =
            hashToField(abi.encode(leaves, oldRoot, newRoot, batch, block.chainid, this, msg.sender));
        uint256 evaluation = _evaluate(leaves, challenge);
        bytes memory signals = abi.encode(oldRoot, newRoot, batch, challenge, evaluation);
        if (!Groth16.verify(Groth16.load(slotKey), proof, signals)) revert InvalidProof();
    }

    /// A sealed batch's word. It is empty if the batch was all leaves when it left the ring.
    function _record(uint256 batch) private view returns (SealedBatch storage) {
        uint256 sealedCount = _open.number;
        if (batch >= sealedCount) revert BatchNotSealed();
        return sealedCount - batch <= RING_SIZE ? _ring[batch % RING_SIZE] : _kept[batch];
    }

    function _describe(uint256 batch) private view returns (Batch memory found) {
        SealedBatch storage record = _record(batch);
        if (record.count == 0) return Batch({digest: 0, count: 0, sealedAt: 0, settled: type(uint32).max});
        found = _unpack(record);
        found.settled |= _settled[batch];
    }

    /// Its bits are settled only if it is all leaves.
    function _unpack(SealedBatch storage record) private view returns (Batch memory) {
        uint8 count = record.count % ALL_LEAVES;
        uint32 settled = record.count >= ALL_LEAVES ? type(uint32).max >> (32 - count) : 0;
        return Batch({digest: record.digest, count: count, sealedAt: _sealedAt(record), settled: settled});
    }

    function _sealedAt(SealedBatch storage record) private view returns (uint256) {
        return deployedAt + record.delay;
    }

    function _previousSeal(uint256 batch) private view returns (uint256) {
        return batch == 0 ? deployedAt : _sealedAt(_record(batch - 1));
    }

    function _isPastDeadline(SealedBatch storage record) private view returns (bool) {
        return block.timestamp > _sealedAt(record) + commitDeadline;
    }

    /// The sum of `leaves[i] * point^i`, by Horner's rule.
    function _evaluate(uint256[SLOT_LEAVES] memory leaves, uint256 point)
        private
        pure
        returns (uint256 value)
    {
        unchecked {
            for (uint256 i = SLOT_LEAVES; i != 0; --i) {
                value = addmod(mulmod(value, point, FIELD_PRIME), leaves[i - 1], FIELD_PRIME);
            }
        }
    }
}
