// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Proof} from "./Groth16.sol";
import {ICommits, QueueSettings} from "./ICommits.sol";

struct AmountPoolSettings {
    QueueSettings queue;
    uint256 minDeposit;
    /// Below 2^93.
    uint256 maxDeposit;
    /// For how many seconds a list is usable after it was posted.
    uint32 listLife;
    /// A `StoredKey`.
    address spendKey;
}

/// A deposit, or some change, in its batch, and the two leaves that it becomes. The pool keeps only a digest of
/// these, so callers rebuild them from the events.
struct AmountEntry {
    /// For change, the `change` of its withdrawal.
    uint256 commitment;
    /// `amount * 2^160 + depositor` for a deposit, and 0 for change.
    uint256 tag;
}

struct Spend {
    Proof proof;
    uint256 root;
    uint256 nullifierHash;
    /// The note of what is left, or 0 if nothing is.
    uint256 change;
    /// The list that the note's origin is not on, and the seat whose list that is.
    uint256 listRoot;
    uint256 seat;
    /// What leaves the note. It covers `fee`, the commit fee of any change, and what the recipient gets.
    uint256 amount;
    address recipient;
    /// The relayer's part of `amount`.
    uint256 fee;
    /// Gas money that the caller passes on to a token's recipient. It is 0 in native pools.
    uint256 refund;
    /// An exit pays a whole note to its origin, in public, whatever the lists say. Its `change`, `listRoot`, `fee`
    /// and `refund` are 0.
    bool isExit;
}

/// A seat's list of the depositors that it shuts out.
struct List {
    uint256 root;
    uint256 postedAt;
}

/// A pool of any amount, in batches of 16. A note holds an amount and its origin, the address that deposited it. A
/// withdrawal takes any part of a note, proves that the origin is not on a list, and leaves the rest as change with
/// the same origin. A note that every list shuts out can go back to its origin, and nowhere else.
interface IAmountPool is ICommits {
    event Deposited(uint256 commitment, address depositor, uint256 amount, uint256 index);

    // These three count towards `historyHash`: `Withdrawn` without its `index`, which the digests cover, and
    // `ListPosted` with `keccak256(abi.encodePacked(array))` for each array.

    /// `listRoot` is 0 for an exit. `index` is the entry of the change, or 0 if there is none.
    event Withdrawn(
        uint256 nullifierHash,
        uint256 amount,
        uint256 listRoot,
        address recipient,
        address relayer,
        uint256 fee,
        uint256 change,
        uint256 index
    );
    event ListPosted(uint256 seat, uint256 root, uint256 postedAt, address[] added, address[] removed);
    /// `accepted` has a bit for each change entry.
    event CommittedLate(uint256 batch, uint32 accepted, bool isAlone, uint256 root);

    // Deployment and deposit
    error InvalidRange();
    error AmountOutOfRange();
    error NotDepositor();

    // commit, commitLate and reclaim
    error ChangeRefused();
    error ChangeIsFinal();
    error NoChangeWaiting();

    // postList, withdraw and withdrawMany
    error InvalidListRoot();
    error TooManyAddresses();
    error ListNotUsable();
    error ChangeOutOfField();
    error InvalidExit();

    /// Queues a note of `amount` for `amount + commitFee`. `depositor` must be the caller: the commitment is made for
    /// one origin, and a note with another would never be found. A commitment may be deposited again and again.
    /// @dev What `IPool.deposit` says of sealing and of callers with code holds here too.
    function deposit(uint256 commitment, address depositor, uint256 amount) external payable;

    /// As `IPool.commit`, but it must accept every change entry.
    function commit(
        uint256 batch,
        AmountEntry[] calldata entries,
        uint32 accepted,
        uint256 newRoot,
        Proof calldata proof
    ) external;

    /// Commits the change, and only the change, of a batch that passed its deadline uncommitted, and pays the caller
    /// its commit fees. Anyone may call it. The batch's deposits stay reclaimable.
    /// @param isAlone The proof starts from the empty tree, which no other commit can race. `newRoot` then becomes a
    /// known root, and nothing else changes. A withdrawal under that root points to this batch.
    function commitLate(
        uint256 batch,
        AmountEntry[] calldata entries,
        bool isAlone,
        uint256 newRoot,
        Proof calldata proof
    ) external;

    /// As `IPool.reclaim`. Change cannot be reclaimed.
    function reclaim(uint256 batch, AmountEntry[] calldata entries, uint256 position) external;

    /// Spends a note, and queues its change. The proof fixes who is paid what, so it does not matter who calls.
    function withdraw(Spend calldata spend, address relayer) external payable;

    /// As `IPool.withdrawMany`. It also skips a spend whose list is no longer usable, or whose change no longer fits.
    function withdrawMany(Spend[] calldata spends, address relayer) external payable;

    /// Replaces the calling sequencer's list at once: its addresses are the previous ones, less `removed`, plus
    /// `added`. The pool cannot check `root`, so a client rebuilds it, and ignores a list that does not match.
    /// A seat may name 10,000 addresses in one block.
    function postList(uint256 root, address[] calldata added, address[] calldata removed) external;

    function minDeposit() external view returns (uint256);
    function maxDeposit() external view returns (uint256);
    function listLife() external view returns (uint256);

    /// Each seat's list, and the seat that posted last. A list is usable up to `postedAt + listLife`, and the last
    /// one for good. At deployment every seat has the empty list, and seat 0 counts as the last.
    function lists() external view returns (List[] memory, uint256 lastPoster);

    /// The code hash of the spend circuit's `StoredKey`, for a client to compare with its own before it deposits.
    function spendKeyHash() external view returns (bytes32);
}
