// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Proof} from "./Groth16.sol";
import {ICommits, QueueSettings} from "./ICommits.sol";

struct PoolSettings {
    QueueSettings queue;
    uint256 denomination;
    /// A `StoredKey`.
    address withdrawKey;
}

/// A deposit in its batch. The pool keeps only a digest of these, so callers rebuild them from the events.
struct Entry {
    uint256 commitment;
    address depositor;
}

struct Withdrawal {
    Proof proof;
    uint256 root;
    uint256 nullifierHash;
    address recipient;
    /// The relayer's part of the denomination.
    uint256 fee;
    /// Gas money that the caller passes on to a token's recipient. It is 0 in native pools.
    uint256 refund;
}

/// A pool of equal deposits, in batches of 32. Each ends either as a leaf, which its note withdraws privately to any
/// address, or as a public refund to its depositor.
interface IPool is ICommits {
    event Deposited(uint256 commitment, address depositor, uint256 index);
    /// It counts towards `historyHash`.
    event Withdrawn(uint256 nullifierHash, address recipient, address relayer, uint256 fee);

    error ZeroDenomination();

    /// Queues `commitment` for `denomination + commitFee`. The deposit that fills a batch also seals it, and
    /// any deposit may turn out to be that one, so do not rely on a gas estimate.
    /// @dev A refund can only go to the caller. So a caller with code, such as a smart wallet or an account that
    /// delegates under EIP-7702, is paid that refund in a call that is then undone. The deposit reverts with
    /// `CannotReceiveRefund` if that payment fails or runs out of gas, or if the caller is still in its constructor.
    /// The pool assumes that a depositor who can be paid now can be paid later, and can move what it is paid. If
    /// it stops taking payment, or a token blocks it, its refund waits until that changes.
    function deposit(uint256 commitment) external payable;

    /// Makes a leaf of each entry whose bit is set in `accepted`, refuses the rest, and pays the calling
    /// sequencer `commitFee` per leaf. With `accepted == 0`, `newRoot` and `proof` are ignored.
    /// @dev The pool cannot see that a commitment repeats an earlier leaf. Accepting one loses that deposit.
    function commit(
        uint256 batch,
        Entry[] calldata entries,
        uint32 accepted,
        uint256 newRoot,
        Proof calldata proof
    ) external;

    /// Returns a refused or expired deposit, with its commit fee, to its depositor. Anyone may call it.
    function reclaim(uint256 batch, Entry[] calldata entries, uint256 position) external;

    /// Spends a note. The proof fixes who is paid what, so it does not matter who calls.
    function withdraw(Withdrawal calldata withdrawal, address relayer) external payable;

    /// Spends up to 32 notes with one pairing check. It skips a withdrawal that is spent, has an unknown root or
    /// pays an address with code, since others can bring these about after the caller has simulated. The rest
    /// are paid, each with its `Withdrawn` event, or else the call reverts, as it does if none is left.
    /// @dev `msg.value` must cover the refunds that are paid. What remains goes back to the caller.
    function withdrawMany(Withdrawal[] calldata withdrawals, address relayer) external payable;

    function denomination() external view returns (uint256);

    /// The code hash of the withdraw circuit's `StoredKey`, for a client to compare with its own before it deposits.
    function withdrawKeyHash() external view returns (bytes32);
}
