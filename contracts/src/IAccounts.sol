// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Proof} from "./Groth16.sol";
import {IQueue} from "./IQueue.sol";

/// `account` signs and sends settlements, and `publicKey` is the node's X25519 key.
struct Node {
    address account;
    bytes32 publicKey;
}

/// What a deployer chooses. None of it can change. `actionFee` is in the chain's coin, and times are in seconds.
struct AccountsSettings {
    Node[3] nodes;
    uint256 actionFee;
    uint32 maxWait;
    uint32 commitDeadline;
    /// A `StoredKey`. Whoever knows the secrets behind it can, as all three nodes or as an owner, drain the contract.
    address settleKey;
}

enum Kind {
    Open,
    Deposit,
    Transfer,
    Withdrawal
}

/// An entry of the queue. The fields that its kind does not use are zero.
struct Action {
    Kind kind;
    address owner;
    /// A transfer's sealed amount, or any other action's amount.
    uint256 value;
    // Of a transfer
    address receiver;
    uint120 salt;
    // Of an open
    bytes32 publicKey;
    uint224 firstStateHash;
}

/// A hidden balance: `cipher` is the balance plus a mask, and `tag` binds the key and nonce that give the mask.
struct State {
    uint256 cipher;
    uint256 tag;
}

/// One side of an action.
struct Change {
    State oldState;
    State newState;
}

struct Transfer {
    address receiver;
    uint256 sealedAmount;
    uint120 salt;
}

/// A batch's outcome. Bit i of `dropped` and of `paid` is that of action i.
struct Settlement {
    uint256 batch;
    Action[] actions;
    /// For each action, its sender's side and then its receiver's. Those of a dropped action or a missing side are
    /// not read.
    Change[2][] changes;
    uint32 dropped;
    uint32 paid;
    /// Side s of action i gets the nonce `batchSalt * 2^8 + 2 * i + s + 1`.
    uint120 batchSalt;
    uint256 beta;
    Proof proof;
}

/// Private accounts in one asset: balances and the amounts of transfers are hidden, and the parties are public. Three
/// nodes settle the queued actions with one proof. The contract has no owner.
/// @dev Every action takes `actionFee` in the chain's coin. `Settled`, `SettledOwn`, `Cancelled` and `CreditChanged` go
/// into the history hash. There, `Settled` has its batch's digest in place of the length of `states`.
interface IAccounts is IQueue {
    event OpenQueued(
        address owner, uint256 amount, bytes32 publicKey, uint256 cipher, uint256 tag, uint256 index
    );
    event DepositQueued(address owner, uint256 amount, uint256 index);
    event TransferQueued(address owner, address receiver, uint256 sealedAmount, uint120 salt, uint256 index);
    event WithdrawalQueued(address owner, uint256 amount, uint256 index);

    /// `states` has four words for each action: the new cipher and tag of its sender, and then of its receiver.
    event Settled(
        uint256 batch, uint32 dropped, uint32 paid, uint120 batchSalt, uint256 time, uint256[] states
    );
    event SettledOwn(
        address owner, bool isPaid, uint120 batchSalt, uint256 time, uint256 cipher, uint256 tag
    );
    event Cancelled(address owner);
    /// What `owner` can collect now.
    event CreditChanged(address owner, uint256 amount, uint256 fees);

    // Deployment
    error InvalidNodes();

    // Queueing
    error AlreadyOpen();
    error NotOpen();
    error ReceiverNotOpen();
    error TransferToSelf();
    error ValueOutOfField();
    error AmountTooLarge();
    error WithdrawalPending();

    // settle
    error NotNode();
    error WrongSignature();
    error WrongBits();
    error WrongState();
    error WithdrawalDropped();
    error AccountFrozen();
    error TooLittleGas();

    // reclaim, settleOwn, cancel and collect
    error NotFrozen();
    error NotOwnWithdrawal();
    error WithdrawalIsNotReclaimed();
    error NothingToCollect();

    /// Asks for an account, with a first deposit that may be 0. `state` is that of the balance 0 at nonce 0, under the
    /// key that the nodes derive from `publicKey`. The account is open once this has been settled.
    function open(bytes32 publicKey, State calldata state, uint256 amount) external payable;

    /// Adds to the caller's account. All balances, unsettled deposits and credits together stay below 2^100.
    function deposit(uint256 amount) external payable;

    /// Pays another open account. `sealedAmount` is the amount plus a pad from the caller's key and `salt`. A salt
    /// that is used twice shows the difference of the two amounts.
    function transfer(address receiver, uint256 sealedAmount, uint120 salt) external payable;

    /// Several transfers, in order, each with its fee.
    function transferMany(Transfer[] calldata transfers) external payable;

    /// Asks for `amount` to be paid to the caller. No node can drop it, and an account has one at a time.
    function withdraw(uint256 amount) external payable;

    /// Settles the next batch that has not expired. Only a node may, with the EIP-712 signatures of
    /// `Settlement(uint256 batch,uint256 digest,uint256 alpha)` by the next node and by the one after. It earns the
    /// fee of every action, dropped or not.
    function settle(Settlement calldata settlement, bytes[2] calldata signatures) external;

    /// Pays back the deposit of a dropped action, or the deposit and the fee of an expired one. Anyone may.
    function reclaim(uint256 batch, Action[] calldata actions, uint256 position) external;

    /// Settles the caller's expired withdrawal, as the only action of a batch, and returns its fee. Until this or
    /// `cancel`, the account is frozen: no settlement can touch it, so none can spoil this proof.
    /// @param actions Those of the withdrawal's batch, in which it has the place `position`.
    function settleOwn(
        Action[] calldata actions,
        uint256 position,
        Change calldata change,
        bool isPaid,
        uint120 batchSalt,
        uint256 beta,
        Proof calldata proof
    ) external;

    /// Gives the caller's expired withdrawal up, and returns its fee.
    function cancel() external;

    /// Pays the caller what could not be paid at once: the asset, or with `isFees` the returned fees. They are apart
    /// so that an address which takes no coin still gets its tokens.
    function collect(bool isFees) external;

    function nodes() external view returns (Node[3] memory);
    function actionFee() external view returns (uint256);

    /// The code hash of the settle circuit's `StoredKey`, for a client to compare with its own key.
    function settleKeyHash() external view returns (bytes32);

    /// The sum of all balances, unsettled deposits and credits of the asset.
    function total() external view returns (uint256);

    /// @return stateHash 0 unless the account is open.
    /// @return withdrawal The batch of its unsettled withdrawal plus 1, or 0.
    function accounts(address owner) external view returns (uint224 stateHash, uint32 withdrawal);

    function credits(address owner) external view returns (uint256 amount, uint256 fees);
}
