// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME, Groth16, hashToField, Proof} from "./Groth16.sol";
import {ICommits, QueueSettings} from "./ICommits.sol";
import {Batch} from "./IQueue.sol";
import {Queue} from "./Queue.sol";

uint256 constant SLOT_LEAVES = 32;
uint256 constant EMPTY_LEAF = uint256(keccak256("slotpool.empty")) % FIELD_PRIME;

/// How a pool's batches get into its tree: the sequencers' seats, their turns, and the proof of each insertion. The
/// pool says what leaves its entries make.
abstract contract Commits is ICommits, Queue {
    uint256 private constant MAX_BATCHES = 2 ** 20;
    uint256 private constant SLOT_SIGNALS = 5;

    /// The root over 2^25 empty leaves. A deployer who could choose it could hide leaves under it.
    uint256 private constant EMPTY_ROOT =
        6003733450963406501839824713419541095790253260807031293409916595840302493284;

    uint256 public immutable commitFee;
    uint256 public immutable turnLength;
    uint256 internal immutable sequencerCount;
    address private immutable slotKey;

    uint256 public root = EMPTY_ROOT;
    /// The known roots. Each needs a storage word anyway, which holds the record of the batch that gave it.
    mapping(uint256 root => SealedBatch) private _byRoot;

    address[] private _sequencers;
    address[] private _seatOwners;
    /// A sequencer's place in the list, counted from 1.
    mapping(address sequencer => uint256) private _seats;

    constructor(QueueSettings memory settings) Queue(settings.maxWait, settings.commitDeadline) {
        uint256 count = settings.sequencers.length;
        if (count == 0 || settings.seatOwners.length != count) revert InvalidSequencers();
        if (settings.turnLength == 0) revert InvalidTiming();
        // Even the sequencer whose turn comes last must have over half of the time left.
        if (2 * count * settings.turnLength > settings.commitDeadline) revert InvalidTiming();
        if (!Groth16.fits(settings.slotKey, SLOT_SIGNALS)) revert WrongKeySize();

        for (uint256 i; i < count; ++i) {
            if (settings.seatOwners[i] == address(0)) revert InvalidSequencers();
            _giveSeat(i, settings.sequencers[i]);
        }
        _sequencers = settings.sequencers;
        _seatOwners = settings.seatOwners;
        sequencerCount = count;
        commitFee = settings.commitFee;
        turnLength = settings.turnLength;
        slotKey = settings.slotKey;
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

    function acceptedBatches(uint256[] calldata roots) external view returns (Batch[] memory found) {
        found = new Batch[](roots.length);
        for (uint256 i; i < roots.length; ++i) {
            SealedBatch storage record = _byRoot[roots[i]];
            if (record.count >= ALL_SETTLED) found[i] = _unpack(record);
        }
    }

    /// As `_enqueue`, for as long as the tree has a slot left.
    function _addEntry(uint256 commitment, uint256 tag) internal returns (uint256 index) {
        if (_isFull()) revert PoolFull();
        return _enqueue(commitment, tag);
    }

    function _isFull() internal view returns (bool) {
        return _openBatch() >= MAX_BATCHES;
    }

    /// Commits a batch whose entries the caller has checked. `leaves` are those of the `acceptedCount`
    /// entries whose bit is set in `accepted`.
    function _commit(
        uint256 batch,
        uint32 accepted,
        uint256 acceptedCount,
        uint256[SLOT_LEAVES] memory leaves,
        uint256 newRoot,
        Proof calldata proof
    ) internal {
        SealedBatch storage record = _finish(batch, accepted);
        _checkTurn(batch, record);

        if (accepted != 0) {
            _checkInsertion(batch, leaves, root, newRoot, proof);
            root = newRoot;
            _copy(record, _byRoot[newRoot]);
        }
        historyHash = keccak256(abi.encode(historyHash, batch, accepted, root));
        emit Committed(batch, accepted, root);
        _pay(msg.sender, acceptedCount * commitFee);
    }

    /// Makes leaves of the entries in `accepted`, none of which may be settled, of a batch that is past its deadline.
    /// @dev It adds to the settled bits and leaves the queue's order alone. Done as in `_commit`, either would let the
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

    /// The calling sequencer's seat.
    function _callerSeat() internal view returns (uint256) {
        uint256 place = _seats[msg.sender];
        if (place == 0) revert NotSequencer();
        return place - 1;
    }

    function _giveSeat(uint256 seat, address sequencer) private {
        if (sequencer == address(0) || _seats[sequencer] != 0) revert InvalidSequencers();
        _seats[sequencer] = seat + 1;
    }

    /// Reverts until the caller's turn has begun. The first turn moves one seat on with each batch, and a turn never
    /// ends, so a dead sequencer only delays a commit.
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
