// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";
import {Credits} from "./Credits.sol";
import {FIELD_PRIME, Groth16, hashToField, Proof} from "./Groth16.sol";
import {AccountsSettings, Action, Change, Kind, Node, Settlement, State, Transfer} from "./IAccounts.sol";
import {Queue} from "./Queue.sol";

uint8 constant BATCH_ACTIONS = 16;
// The circuit's values for one action: four for each side, its value, its salt and its flags.
uint256 constant ACTION_VALUES = 11;
// Those of all actions, and then the batch's salt.
uint256 constant VALUE_COUNT = BATCH_ACTIONS * ACTION_VALUES + 1;

/// Everything about private accounts but how their asset moves.
abstract contract Accounts is Credits, EIP712("Slotpool accounts", "1") {
    /// It fits in one storage word, so that a transfer rewrites only two.
    struct Account {
        uint224 stateHash;
        uint32 withdrawal;
    }

    uint256 private constant SETTLE_SIGNALS = 3;
    bytes32 private constant SETTLEMENT_TYPE =
        keccak256("Settlement(uint256 batch,uint256 digest,uint256 alpha)");

    /// The circuit's amounts stay below this. So does `total`, and with it every balance.
    uint256 private constant AMOUNT_BOUND = 2 ** 100;

    // An action's flags
    uint256 private constant HAS_SENDER = 1;
    uint256 private constant HAS_RECEIVER = 2;
    uint256 private constant IS_OPEN = 4;
    uint256 private constant IS_PAID = 8;

    /// A spare bit among a batch's settled bits, set if a node settled the batch and dropped a deposit. A reclaim then
    /// returns no fee: a dropped action pays its fee too, or anyone could make the nodes settle garbage at a loss.
    uint32 private constant FEES_EARNED = 2 ** 31;

    address private immutable settleKey;

    Node[3] private _nodes;
    mapping(address owner => Account) public accounts;

    constructor(AccountsSettings memory settings)
        Queue(settings.maxWait, settings.commitDeadline)
        Credits(settings.actionFee)
    {
        if (!Groth16.fits(settings.settleKey, SETTLE_SIGNALS)) revert WrongKeySize();
        settleKey = settings.settleKey;
        for (uint256 i; i < 3; ++i) {
            (Node memory node, Node memory next) = (settings.nodes[i], settings.nodes[(i + 1) % 3]);
            if (node.account == address(0) || node.publicKey == 0) revert InvalidNodes();
            if (node.account == next.account || node.publicKey == next.publicKey) revert InvalidNodes();
            _nodes[i] = node;
        }
    }

    function open(bytes32 publicKey, State calldata state, uint256 amount) external payable {
        if (_isOpen(msg.sender)) revert AlreadyOpen();
        if (state.cipher >= FIELD_PRIME || state.tag >= FIELD_PRIME) revert ValueOutOfField();

        uint256 index = _queue(Action(Kind.Open, msg.sender, amount, address(0), 0, publicKey, _hash(state)));
        emit OpenQueued(msg.sender, amount, publicKey, state.cipher, state.tag, index);
        _sealIfFull(index);
        _takeDeposit(amount);
    }

    function deposit(uint256 amount) external payable {
        if (!_isOpen(msg.sender)) revert NotOpen();

        uint256 index = _queue(Action(Kind.Deposit, msg.sender, amount, address(0), 0, 0, 0));
        emit DepositQueued(msg.sender, amount, index);
        _sealIfFull(index);
        _takeDeposit(amount);
    }

    function transfer(address receiver, uint256 sealedAmount, uint120 salt) external payable {
        if (msg.value != actionFee) revert WrongValue();
        _queueTransfer(receiver, sealedAmount, salt);
    }

    function transferMany(Transfer[] calldata transfers) external payable {
        if (msg.value != transfers.length * actionFee) revert WrongValue();
        for (uint256 i; i < transfers.length; ++i) {
            _queueTransfer(transfers[i].receiver, transfers[i].sealedAmount, transfers[i].salt);
        }
    }

    function withdraw(uint256 amount) external payable {
        if (msg.value != actionFee) revert WrongValue();
        if (!_isOpen(msg.sender)) revert NotOpen();
        if (amount >= AMOUNT_BOUND) revert AmountTooLarge();
        if (accounts[msg.sender].withdrawal != 0) revert WithdrawalPending();

        accounts[msg.sender].withdrawal = _openBatch() + 1;
        uint256 index = _queue(Action(Kind.Withdrawal, msg.sender, amount, address(0), 0, 0, 0));
        emit WithdrawalQueued(msg.sender, amount, index);
        _sealIfFull(index);
    }

    function settle(Settlement calldata settlement, bytes[2] calldata signatures) external {
        (uint256 batch, Action[] calldata actions) = (settlement.batch, settlement.actions);
        (uint32 dropped, uint32 paid) = (settlement.dropped, settlement.paid);
        uint216 digest = _checkActions(batch, actions);
        if (dropped & paid != 0 || (dropped | paid) >> actions.length != 0) revert WrongBits();

        uint256[VALUE_COUNT] memory values;
        uint32 settled;
        for (uint256 i; i < actions.length; ++i) {
            Action calldata action = actions[i];
            if (!_hasBit(dropped, i)) {
                _apply(batch, action, settlement.changes[i], _hasBit(paid, i), values, i);
            } else if (action.kind == Kind.Withdrawal) {
                revert WithdrawalDropped();
            } else if (_depositOf(action) != 0) {
                continue;
            }
            // `i` is below 16.
            // forge-lint: disable-next-line(unsafe-typecast)
            settled |= uint32(2 ** i);
        }
        _finish(batch, settled == _allOf(actions.length) ? settled : settled | FEES_EARNED);
        uint256 alpha = _checkProof(batch, values, settlement.batchSalt, settlement.beta, settlement.proof);
        _checkSignatures(batch, digest, alpha, signatures);
        _announce(settlement, digest, values);

        for (uint256 i; i < actions.length; ++i) {
            if (actions[i].kind == Kind.Withdrawal && _hasBit(paid, i)) {
                _payOut(actions[i].owner, actions[i].value);
            }
        }
        if (actionFee != 0) _sendCoin(msg.sender, actions.length * actionFee);
    }

    function reclaim(uint256 batch, Action[] calldata actions, uint256 position) external {
        _checkActions(batch, actions);
        _reclaim(batch, actions.length, position);
        Action calldata action = actions[position];
        if (action.kind == Kind.Withdrawal) revert WithdrawalIsNotReclaimed();
        _payOut(action.owner, _depositOf(action));
        if (_settled[batch] & FEES_EARNED == 0) _returnFee(action.owner);
    }

    function settleOwn(
        Action[] calldata actions,
        uint256 position,
        Change calldata change,
        bool isPaid,
        uint120 batchSalt,
        uint256 beta,
        Proof calldata proof
    ) external {
        uint256 batch = _unfreeze();
        _checkActions(batch, actions);
        Action calldata action = actions[position];
        if (action.kind != Kind.Withdrawal || action.owner != msg.sender) revert NotOwnWithdrawal();

        uint256[VALUE_COUNT] memory values;
        _change(batch, msg.sender, change, values, 0);
        (values[8], values[10]) = (action.value, isPaid ? HAS_SENDER | IS_PAID : HAS_SENDER);
        _checkProof(batch, values, batchSalt, beta, proof);

        (uint256 cipher, uint256 tag) = (change.newState.cipher, change.newState.tag);
        historyHash =
            keccak256(abi.encode(historyHash, msg.sender, isPaid, batchSalt, block.timestamp, cipher, tag));
        emit SettledOwn(msg.sender, isPaid, batchSalt, block.timestamp, cipher, tag);
        if (isPaid) _payOut(msg.sender, action.value);
        _returnFee(msg.sender);
    }

    function cancel() external {
        _unfreeze();
        historyHash = keccak256(abi.encode(historyHash, msg.sender));
        emit Cancelled(msg.sender);
        _returnFee(msg.sender);
    }

    function nodes() external view returns (Node[3] memory) {
        return _nodes;
    }

    function settleKeyHash() external view returns (bytes32) {
        return settleKey.codehash;
    }

    function _batchSize() internal pure override returns (uint8) {
        return BATCH_ACTIONS;
    }

    function _queueTransfer(address receiver, uint256 sealedAmount, uint120 salt) private {
        if (!_isOpen(msg.sender)) revert NotOpen();
        if (!_isOpen(receiver)) revert ReceiverNotOpen();
        if (receiver == msg.sender) revert TransferToSelf();
        if (sealedAmount >= FIELD_PRIME) revert ValueOutOfField();

        uint256 index = _queue(Action(Kind.Transfer, msg.sender, sealedAmount, receiver, salt, 0, 0));
        emit TransferQueued(msg.sender, receiver, sealedAmount, salt, index);
        _sealIfFull(index);
    }

    function _queue(Action memory action) private returns (uint256 index) {
        return _enqueue(uint256(keccak256(abi.encode(action))), 0);
    }

    function _takeDeposit(uint256 amount) private {
        if (amount >= AMOUNT_BOUND - total) revert AmountTooLarge();
        total += amount;
        _collect(amount, actionFee);
        _checkRefund(amount);
    }

    /// Changes the states of an action's sides, and writes its values at `position`. Of its flags, the caller chooses
    /// only `isPaid`.
    function _apply(
        uint256 batch,
        Action calldata action,
        Change[2] calldata changes,
        bool isPaid,
        uint256[VALUE_COUNT] memory values,
        uint256 position
    ) private {
        (Kind kind, address owner, uint256 start) = (action.kind, action.owner, position * ACTION_VALUES);
        uint256 flags = isPaid ? IS_PAID : 0;
        if (kind == Kind.Open) {
            if (_isOpen(owner)) revert AlreadyOpen();
            accounts[owner].stateHash = action.firstStateHash;
            flags |= IS_OPEN;
        }
        if (kind == Kind.Transfer || kind == Kind.Withdrawal) {
            _change(batch, owner, changes[0], values, start);
            flags |= HAS_SENDER;
        }
        if (kind == Kind.Withdrawal) {
            accounts[owner].withdrawal = 0;
        } else {
            _change(batch, kind == Kind.Transfer ? action.receiver : owner, changes[1], values, start + 4);
            flags |= HAS_RECEIVER;
        }
        (values[start + 8], values[start + 9], values[start + 10]) = (action.value, action.salt, flags);
    }

    /// Replaces an account's state, and writes the old and the new one from `values[start]` on.
    function _change(
        uint256 batch,
        address owner,
        Change calldata change,
        uint256[VALUE_COUNT] memory values,
        uint256 start
    ) private {
        Account memory account = accounts[owner];
        // A withdrawal that is unsettled in an earlier batch than this one has expired.
        if (account.withdrawal != 0 && account.withdrawal <= batch) revert AccountFrozen();
        if (account.stateHash != _hash(change.oldState)) revert WrongState();
        accounts[owner].stateHash = _hash(change.newState);
        (values[start], values[start + 1]) = (change.oldState.cipher, change.oldState.tag);
        (values[start + 2], values[start + 3]) = (change.newState.cipher, change.newState.tag);
    }

    /// Ends the caller's expired withdrawal, and returns its batch.
    function _unfreeze() private returns (uint256 batch) {
        uint32 withdrawal = accounts[msg.sender].withdrawal;
        if (withdrawal == 0 || withdrawal > _openBatch()) revert NotFrozen();
        batch = withdrawal - 1;
        if (!_isPastDeadline(_record(batch))) revert NotFrozen();
        accounts[msg.sender].withdrawal = 0;
    }

    /// Emits `Settled`, and adds it to the history hash.
    function _announce(Settlement calldata settlement, uint216 digest, uint256[VALUE_COUNT] memory values)
        private
    {
        uint256[] memory states = new uint256[](4 * settlement.actions.length);
        for (uint256 i; i < settlement.actions.length; ++i) {
            uint256 start = i * ACTION_VALUES;
            (states[4 * i], states[4 * i + 1]) = (values[start + 2], values[start + 3]);
            (states[4 * i + 2], states[4 * i + 3]) = (values[start + 6], values[start + 7]);
        }
        (uint256 batch, uint32 dropped, uint32 paid) = (settlement.batch, settlement.dropped, settlement.paid);
        bytes memory head =
            abi.encode(historyHash, batch, dropped, paid, settlement.batchSalt, block.timestamp, digest);
        historyHash = keccak256(abi.encodePacked(head, states));
        emit Settled(batch, dropped, paid, settlement.batchSalt, block.timestamp, states);
    }

    /// Reverts unless `actions` are those of a sealed batch, and returns their digest.
    function _checkActions(uint256 batch, Action[] calldata actions) private view returns (uint216 digest) {
        for (uint256 i; i < actions.length; ++i) {
            digest = _chain(digest, uint256(keccak256(abi.encode(actions[i]))), 0);
        }
        _checkEntries(batch, digest, actions.length);
    }

    /// Checks the proof of these values, which it completes with `batchSalt`, and returns `alpha`.
    /// @dev The values reach the verifier as their polynomial at `alpha + beta` (ePrint 2025/1500). `alpha` hashes the
    /// contract's values and `beta` the circuit's, so neither set can be chosen once the point is known.
    function _checkProof(
        uint256 batch,
        uint256[VALUE_COUNT] memory values,
        uint120 batchSalt,
        uint256 beta,
        Proof calldata proof
    ) private view returns (uint256 alpha) {
        values[VALUE_COUNT - 1] = batchSalt;
        alpha = hashToField(abi.encode(values, batch, block.chainid, this, msg.sender));
        if (beta >= FIELD_PRIME) revert ValueOutOfField();

        (uint256 point, uint256 gamma) = (addmod(alpha, beta, FIELD_PRIME), 0);
        for (uint256 i = VALUE_COUNT; i != 0;) {
            unchecked {
                uint256 value = values[--i];
                // The proof would hold for v + p too, which would be stored as a state that no proof can spend.
                if (value >= FIELD_PRIME) revert ValueOutOfField();
                gamma = addmod(mulmod(gamma, point, FIELD_PRIME), value, FIELD_PRIME);
            }
        }
        if (!Groth16.verify(Groth16.load(settleKey), proof, abi.encode(alpha, beta, gamma))) {
            revert InvalidProof();
        }
    }

    /// Reverts unless the caller is a node and the other two have signed. Alone, it could let an action through that
    /// they have screened out.
    /// @dev They sign the digest too, because `alpha` does not say whose an `open` is. After a reorg, their signatures
    /// could otherwise open another address's account.
    function _checkSignatures(uint256 batch, uint216 digest, uint256 alpha, bytes[2] calldata signatures)
        private
        view
    {
        uint256 caller;
        while (_nodes[caller].account != msg.sender) {
            if (++caller == 3) revert NotNode();
        }
        bytes32 hash = _hashTypedDataV4(keccak256(abi.encode(SETTLEMENT_TYPE, batch, digest, alpha)));
        for (uint256 i; i < 2; ++i) {
            (address signer,,) = ECDSA.tryRecoverCalldata(hash, signatures[i]);
            if (signer != _nodes[(caller + i + 1) % 3].account) revert WrongSignature();
        }
    }

    function _isOpen(address owner) private view returns (bool) {
        return accounts[owner].stateHash != 0;
    }

    /// What an action has paid in, besides its fee.
    function _depositOf(Action calldata action) private pure returns (uint256) {
        return action.kind == Kind.Open || action.kind == Kind.Deposit ? action.value : 0;
    }

    /// A state's hash. 224 bits leave room in the account's word, and a collision takes 2^112 work.
    function _hash(State calldata state) private pure returns (uint224) {
        // forge-lint: disable-next-line(unsafe-typecast)
        return uint224(uint256(keccak256(abi.encode(state))));
    }

    function _hasBit(uint256 bits, uint256 position) private pure returns (bool) {
        return (bits >> position) & 1 == 1;
    }
}
