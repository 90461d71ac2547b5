// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

/// What a deployer chooses for any kind of pool. Only `sequencers` can change later. Times are in seconds.
struct QueueSettings {
    uint256 commitFee;
    /// Each seat's key, and the address that may replace it.
    address[] sequencers;
    address[] seatOwners;
    uint32 maxWait;
    uint32 turnLength;
    uint32 commitDeadline;
    /// A `StoredKey`. Whoever knows the secrets behind it, or behind the pool's other key, can drain the pool.
    address slotKey;
}

struct Batch {
    uint256 digest;
    uint256 count;
    uint256 sealedAt;
    /// Bit i is set once entry i has become a leaf or been reclaimed.
    uint32 settled;
}

/// What both kinds of pool have in common: a queue of batches, the seats of the sequencers who commit them, and the
/// tree that they are committed to. There is no pause or upgrade, and no one owns more than a seat.
interface IQueue {
    // No field is indexed: a client that filtered by its own values would reveal them to its RPC.
    event Sealed(uint256 batch, uint256 count);
    event Committed(uint256 batch, uint32 accepted, uint256 root);
    event Reclaimed(uint256 index);
    event SequencerReplaced(uint256 seat, address sequencer);

    // Deployment and replaceSequencer
    error NotSeatOwner();
    error InvalidSequencers();
    error InvalidTiming();
    error WrongKeySize();
    error TokenHasNoCode();

    // deposit and seal
    error CommitmentOutOfField();
    error CommitmentIsEmptyLeaf();
    error PoolFull();
    error WrongAmountReceived();
    error CannotReceiveRefund();
    error EmptyBatch();
    error TooEarlyToSeal();

    // commit and reclaim
    error BatchNotSealed();
    error WrongEntries();
    error AlreadyCommitted();
    error BatchExpired();
    error OutOfOrder();
    error NotSequencer();
    error NotYourTurn();
    error NoSuchEntry();
    error RootOutOfField();
    error BatchPending();
    error AlreadySettled();

    // withdraw and withdrawMany
    error UnknownRoot();
    error NullifierOutOfField();
    error AlreadySpent();
    error FeeTooHigh();
    error ZeroRecipient();
    error ZeroRelayer();
    error TooManyWithdrawals();
    error NothingToPay();

    // Any entry point that checks a proof or moves money
    error InvalidProof();
    error WrongValue();
    error PaymentFailed();

    /// Closes the open batch before it is full. Anyone may, from `maxWait` after the previous seal.
    function seal() external;

    /// Gives a seat, counted from 0, to another key, which must have none. Only the seat's owner may. The old key
    /// can commit no more.
    function replaceSequencer(uint256 seat, address sequencer) external;

    function commitFee() external view returns (uint256);
    function maxWait() external view returns (uint256);
    function turnLength() external view returns (uint256);
    function commitDeadline() external view returns (uint256);

    /// Each seat's key, and each seat's owner, in the order of the seats.
    function sequencers() external view returns (address[] memory);
    function seatOwners() external view returns (address[] memory);

    /// The code hash of the slot circuit's `StoredKey`, for a client to compare with its own key.
    function slotKeyHash() external view returns (bytes32);

    /// The latest root.
    function root() external view returns (uint256);

    /// Whether a commit ever added leaves that gave this root. Such a root stays valid for good.
    function isKnownRoot(uint256 candidate) external view returns (bool);

    /// For relayers. A note's owner who asked would tell the RPC which withdrawal will be theirs.
    function spent(uint256 nullifierHash) external view returns (bool);

    /// A running hash of every event that nothing else in storage vouches for, in their order, against which a
    /// client can check what an indexer reports. It starts as `keccak256("slotpool.history")`, and each such event
    /// makes it `keccak256(abi.encode(previous, ...))` of the event's fields. Here they are `Committed` and
    /// `SequencerReplaced`, and each kind of pool adds its own.
    /// @dev The inputs differ in length, so none can pass for another. Commits count even if they accept
    /// nothing, because nothing else in storage tells a wholly refused batch from one that expired.
    function historyHash() external view returns (bytes32);

    /// @return nextBatch One past the last committed batch.
    /// @return openBatch The batch that takes entries, and so the number of sealed ones.
    /// @return openCount How many entries it has.
    /// @return openDigest Their digest.
    /// @return lastSealedAt The time of the last seal, or else of the deployment.
    function queue()
        external
        view
        returns (
            uint256 nextBatch,
            uint256 openBatch,
            uint256 openCount,
            uint256 openDigest,
            uint256 lastSealedAt
        );

    /// Reverts unless all of `numbers` are sealed. A batch whose commit had accepted every entry when the 16th after
    /// it was sealed has a count of 0 here, with every bit settled. `acceptedBatches` has its record.
    function batches(uint256[] calldata numbers) external view returns (Batch[] memory);

    /// The batches whose commits gave these roots and accepted every entry. Any other root gives a count of 0.
    function acceptedBatches(uint256[] calldata roots) external view returns (Batch[] memory);
}
