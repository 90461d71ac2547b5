// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {AccountsSettings, Action, IAccounts, Kind, Node, State} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {StoredKey} from "../../src/StoredKey.sol";
import {OddToken} from "./OddToken.sol";
import {Payee} from "./Payee.sol";
import {QueueHarness} from "./QueueHarness.sol";
import {Trapdoor} from "./Trapdoor.sol";
import {vm} from "./Vm.sol";

/// A transaction to the contract.
struct Call {
    address caller;
    uint256 value;
    bytes data;
}

/// Private accounts on a trapdoor key, and the moves of their owners. Keccak stands in for the cipher, which the
/// contract never looks into.
abstract contract AccountsHarness is QueueHarness {
    uint256 internal constant ACTION_FEE = 0.001 ether;
    uint256 internal constant AMOUNT_BOUND = 2 ** 100;
    /// The most that EIP-7825 allows a transaction. Every call here gets no more.
    uint256 internal constant TRANSACTION_GAS = 2 ** 24;

    /// What an account starts with, and what an action moves, unless a test says otherwise.
    uint256 internal constant HELD = 5 ether;
    uint256 internal constant AMOUNT = 1 ether;
    address internal constant ALICE = address(0x10000);
    address internal constant BOB = address(0x10001);
    address internal constant CAROL = address(0x10002);

    IAccounts internal accounts;
    uint256 internal actionFee = ACTION_FEE;
    mapping(uint256 batch => Action[]) internal actionsOf;
    mapping(uint224 hash => State) internal firstStates;
    /// The index of an owner's latest withdrawal.
    mapping(address owner => uint256) internal withdrawalOf;

    function _queue() internal view override returns (IQueue) {
        return accounts;
    }

    function _count(uint256 batch) internal view override returns (uint256) {
        return actionsOf[batch].length;
    }

    function _settings() internal returns (AccountsSettings memory settings) {
        for (uint256 i; i < 3; ++i) {
            settings.nodes[i] = Node({account: _node(i), publicKey: bytes32(i + 1)});
        }
        (settings.actionFee, settings.maxWait, settings.commitDeadline) = (actionFee, MAX_WAIT, DEADLINE);
        settings.settleKey = address(new StoredKey(Trapdoor.key(3)));
    }

    function _deploy(AccountsSettings memory settings) internal {
        vm.warp(START);
        accounts =
            IAccounts(_create(_isNative() ? "NativeAccounts" : "TokenAccounts", abi.encode(settings, token)));
    }

    function _secretOf(uint256 node) internal pure returns (uint256) {
        return node % 3 + 1;
    }

    function _node(uint256 node) internal pure returns (address) {
        return vm.addr(_secretOf(node));
    }

    /// Owner 0 is `ALICE`.
    function _owner(uint256 number) internal pure returns (address) {
        // forge-lint: disable-next-line(unsafe-typecast)
        return address(uint160(ALICE) + uint160(number));
    }

    /// Gives an owner code, which a token then calls as it pays.
    function _payee(address owner) internal returns (Payee) {
        if (!_isNative()) token.adopt(OddToken.Habit.CallsPayee);
        return _giveCode(owner);
    }

    function _hide(address owner, uint256 nonce, uint256 balance) internal pure returns (State memory) {
        uint256 tag = _toField(abi.encode(owner, nonce));
        return State({cipher: addmod(balance, _toField(abi.encode(tag)), FIELD_PRIME), tag: tag});
    }

    function _read(State memory state) internal pure returns (uint256) {
        return addmod(state.cipher, FIELD_PRIME - _toField(abi.encode(state.tag)), FIELD_PRIME);
    }

    function _hash(State memory state) internal pure returns (uint224) {
        return uint224(uint256(keccak256(abi.encode(state.cipher, state.tag))) % 2 ** 224);
    }

    function _opening(address owner, uint256 amount) internal returns (Action memory) {
        return _opening(owner, amount, _hide(owner, 0, 0));
    }

    function _opening(address owner, uint256 amount, State memory first) internal returns (Action memory) {
        firstStates[_hash(first)] = first;
        return Action(Kind.Open, owner, amount, address(0), 0, keccak256(abi.encode(owner)), _hash(first));
    }

    function _deposit(address owner, uint256 amount) internal pure returns (Action memory) {
        return Action(Kind.Deposit, owner, amount, address(0), 0, 0, 0);
    }

    function _transfer(address owner, address receiver, uint256 amount)
        internal
        pure
        returns (Action memory)
    {
        uint120 salt = uint120(_toField(abi.encode(owner, receiver, amount)) % 2 ** 120);
        return
            Action(Kind.Transfer, owner, addmod(amount, _pad(owner, salt), FIELD_PRIME), receiver, salt, 0, 0);
    }

    function _withdrawal(address owner, uint256 amount) internal pure returns (Action memory) {
        return Action(Kind.Withdrawal, owner, amount, address(0), 0, 0, 0);
    }

    function _amountOf(Action memory action) internal pure returns (uint256) {
        if (action.kind != Kind.Transfer) return action.value;
        return addmod(action.value, FIELD_PRIME - _pad(action.owner, action.salt), FIELD_PRIME);
    }

    function _depositOf(Action memory action) internal pure returns (uint256) {
        return action.kind <= Kind.Deposit ? action.value : 0;
    }

    /// An action's sender and its receiver. A missing one is the zero address.
    function _sidesOf(Action memory action) internal pure returns (address[2] memory) {
        if (action.kind == Kind.Transfer) return [action.owner, action.receiver];
        return action.kind == Kind.Withdrawal ? [action.owner, address(0)] : [address(0), action.owner];
    }

    /// The call that queues an action. Its owner is given what it costs.
    function _funded(Action memory action) internal returns (Call memory call) {
        (Kind kind, uint256 value) = (action.kind, action.value);
        _fund(action.owner, _depositOf(action));
        vm.deal(action.owner, action.owner.balance + actionFee);
        (call.caller, call.value) = (action.owner, actionFee + (_isNative() ? _depositOf(action) : 0));
        if (kind == Kind.Open) {
            State memory first = firstStates[action.firstStateHash];
            call.data = abi.encodeCall(IAccounts.open, (action.publicKey, first, value));
        } else if (kind == Kind.Transfer) {
            call.data = abi.encodeCall(IAccounts.transfer, (action.receiver, value, action.salt));
        } else {
            call.data = abi.encodeCall(kind == Kind.Deposit ? accounts.deposit : accounts.withdraw, (value));
        }
    }

    function _add(Action memory action) internal {
        _send(_funded(action));
        _bookQueued(action);
    }

    function _bookQueued(Action memory action) internal {
        if (action.kind == Kind.Withdrawal) withdrawalOf[action.owner] = 16 * openBatch + _count(openBatch);
        actionsOf[openBatch].push(action);
        if (_count(openBatch) == 16) sealedAt[openBatch++] = block.timestamp;
    }

    /// Seals the open batch. If that is empty, the one before has just sealed itself.
    function _sealedBatch() internal returns (uint256) {
        if (_count(openBatch) == 0) return openBatch - 1;
        _wait(MAX_WAIT);
        return _seal();
    }

    function _expiredBatch() internal returns (uint256 batch) {
        batch = _sealedBatch();
        _wait(DEADLINE + 1);
    }

    function _reclaim(address caller, uint256 batch, uint256 position) internal view returns (Call memory) {
        return Call(caller, 0, abi.encodeCall(IAccounts.reclaim, (batch, actionsOf[batch], position)));
    }

    function _cancel(address owner) internal pure returns (Call memory) {
        return Call(owner, 0, abi.encodeCall(IAccounts.cancel, ()));
    }

    function _collect(address owner, bool isFees) internal pure returns (Call memory) {
        return Call(owner, 0, abi.encodeCall(IAccounts.collect, (isFees)));
    }

    function _try(Call memory call) internal returns (bool ok, bytes memory returned) {
        vm.prank(call.caller, call.caller);
        return address(accounts).call{value: call.value, gas: TRANSACTION_GAS}(call.data);
    }

    function _send(Call memory call) internal {
        (bool ok, bytes memory returned) = _try(call);
        assembly ("memory-safe") {
            if iszero(ok) { revert(add(returned, 32), mload(returned)) }
        }
    }

    function _expectRefused(Call memory call, bytes4 reason) internal {
        (bool ok, bytes memory returned) = _try(call);
        // An error starts with its four-byte selector.
        // forge-lint: disable-next-line(unsafe-typecast)
        vm.assertEq(bytes4(returned), reason);
        vm.assertTrue(!ok);
    }

    /// The action is refused with a wei more, and with a wei less.
    function _expectExactValue(Call memory call) internal {
        vm.deal(call.caller, ++call.value);
        _expectRefused(call, IQueue.WrongValue.selector);
        call.value -= 2;
        _expectRefused(call, IQueue.WrongValue.selector);
    }

    /// The action is the 16th of a new batch, and seals it.
    function _expectToSeal(Action memory action) internal {
        for (uint256 i; i < 15; ++i) {
            _add(_deposit(ALICE, i));
        }
        _add(action);
        vm.assertEq(_batch(openBatch - 1).digest, _digest(openBatch - 1));
    }

    function _digest(uint256 batch) internal view returns (uint256 digest) {
        for (uint256 i; i < _count(batch); ++i) {
            bytes32 hash = keccak256(abi.encode(actionsOf[batch][i]));
            digest = uint256(keccak256(abi.encode(digest, hash, 0))) % 2 ** 216;
        }
    }

    function _assertOpenBatch() internal view {
        (, uint256 batch, uint256 count, uint256 digest,) = accounts.queue();
        vm.assertEq(
            abi.encode(batch, count, digest), abi.encode(openBatch, _count(openBatch), _digest(openBatch))
        );
    }

    /// Checks what an address holds of the asset, and of the coin besides.
    function _assertHolds(address holder, uint256 amount, uint256 coins) internal view {
        vm.assertEq(holder.balance, coins + (_isNative() ? amount : 0));
        if (!_isNative()) vm.assertEq(token.balanceOf(holder), amount);
    }

    /// Property B1.
    function _assertOwes(uint256 total, uint256 fees) internal view {
        vm.assertEq(accounts.total(), total);
        _assertHolds(address(accounts), total, fees);
    }

    function _assertCredit(address owner, uint256 amount, uint256 fees) internal view {
        (uint256 credited, uint256 creditedFees) = accounts.credits(owner);
        vm.assertEq(credited, amount);
        vm.assertEq(creditedFees, fees);
    }

    function _pad(address owner, uint120 salt) private pure returns (uint256) {
        return _toField(abi.encode(owner, salt, "pad"));
    }
}
