// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

struct Batch {
    uint256 digest;
    uint256 count;
    uint256 sealedAt;
    /// Bit i is set once entry i has taken effect or been reclaimed.
    uint32 settled;
}

/// A queue of batches, as the pools and the accounts have it. There is no pause or upgrade.
interface IQueue {
    // No field is indexed: a client that filtered by its own values would reveal them to its RPC.
    event Sealed(uint256 batch, uint256 count);
    event Reclaimed(uint256 index);

    // Deployment
    error InvalidTiming();
    error WrongKeySize();
    error TokenHasNoCode();

    // Paying in, and seal
    error WrongAmountReceived();
    error CannotReceiveRefund();
    error EmptyBatch();
    error TooEarlyToSeal();

    // Finishing a batch, and reclaim
    error BatchNotSealed();
    error WrongEntries();
    error AlreadyCommitted();
    error BatchExpired();
    error OutOfOrder();
    error NoSuchEntry();
    error BatchPending();
    error AlreadySettled();

    // Any entry point that checks a proof or moves money
    error InvalidProof();
    error WrongValue();
    error PaymentFailed();

    /// Closes the open batch before it is full. Anyone may, from `maxWait` after the previous seal.
    function seal() external;

    function maxWait() external view returns (uint256);
    function commitDeadline() external view returns (uint256);

    /// A running hash of every event that nothing else in storage vouches for, in their order, against which a
    /// client can check what an indexer reports. It starts as `keccak256("slotpool.history")`, and each such event
    /// makes it `keccak256(abi.encode(previous, ...))` of the event's fields. Each contract says which they are.
    /// @dev The inputs differ in length, so none can pass for another.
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

    /// Reverts unless all of `numbers` are sealed. A batch whose commit left nothing to reclaim has a count of 0
    /// here, with every bit settled, once the 16th after it is sealed.
    function batches(uint256[] calldata numbers) external view returns (Batch[] memory);
}
