// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Batch, IQueue} from "./IQueue.sol";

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

/// What both kinds of pool add to their queue: the seats of the sequencers who commit its batches, and the tree that
/// they are committed to. No one owns more than a seat.
/// @dev Both events here go into the history hash. A commit counts even if it accepts nothing, because nothing else
/// in storage tells a wholly refused batch from one that expired.
interface ICommits is IQueue {
    event Committed(uint256 batch, uint32 accepted, uint256 root);
    event SequencerReplaced(uint256 seat, address sequencer);

    // Deployment and replaceSequencer
    error NotSeatOwner();
    error InvalidSequencers();

    // deposit
    error CommitmentOutOfField();
    error CommitmentIsEmptyLeaf();
    error PoolFull();

    // commit
    error NotSequencer();
    error NotYourTurn();
    error RootOutOfField();

    // withdraw and withdrawMany
    error UnknownRoot();
    error NullifierOutOfField();
    error AlreadySpent();
    error FeeTooHigh();
    error ZeroRecipient();
    error ZeroRelayer();
    error TooManyWithdrawals();
    error NothingToPay();

    /// Gives a seat, counted from 0, to another key, which must have none. Only the seat's owner may. The old key
    /// can commit no more.
    function replaceSequencer(uint256 seat, address sequencer) external;

    function commitFee() external view returns (uint256);
    function turnLength() external view returns (uint256);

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

    /// The batches whose commits gave these roots and accepted every entry. Any other root gives a count of 0.
    function acceptedBatches(uint256[] calldata roots) external view returns (Batch[] memory);
}
