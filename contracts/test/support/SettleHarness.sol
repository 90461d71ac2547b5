// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Action, Change, IAccounts, Kind, Settlement, State} from "../../src/IAccounts.sol";
import {AccountsHarness, Call} from "./AccountsHarness.sol";
import {Trapdoor} from "./Trapdoor.sol";
import {vm} from "./Vm.sol";

/// The arguments of `settle` or, with `isOwn`, of `settleOwn`, and its caller.
struct Settle {
    address caller;
    Settlement settlement;
    bytes[2] signatures;
    /// The settlement then has only the withdrawal, which stands at `position` of its batch.
    bool isOwn;
    uint256 position;
}

/// Plays the nodes and the circuit: it works a batch's outcome out in the clear, and proves and signs it.
abstract contract SettleHarness is AccountsHarness {
    /// Zeros unless the account is open.
    mapping(address owner => State) internal stateOf;

    /// Deploys the contract, and has node 0 settle batch 0, which opens `ALICE` and `BOB` with `HELD` each.
    function _deployWithAccounts() internal {
        _deploy(_settings());
        _add(_opening(ALICE, HELD));
        _add(_opening(BOB, HELD));
        _send(_honestSettle(0));
    }

    /// Seals the open batch, and works it out for node 0 or, after batch 0, for node 1.
    function _honestSettle(uint32 dropped) internal returns (Settle memory) {
        uint256 batch = _sealedBatch();
        return _honestSettle(batch, dropped, batch == 0 ? 0 : 1);
    }

    function _honestSettle(uint256 batch, uint32 dropped, uint256 node)
        internal
        view
        returns (Settle memory settle)
    {
        settle.caller = _node(node);
        settle.settlement = _workOut(batch, actionsOf[batch], dropped);
        _prove(settle);
    }

    function _honestOwn(address owner) internal view returns (Settle memory settle) {
        uint256 batch = withdrawalOf[owner] / 16;
        (settle.caller, settle.isOwn, settle.position) = (owner, true, withdrawalOf[owner] % 16);
        Action[] memory actions = new Action[](1);
        actions[0] = actionsOf[batch][settle.position];
        settle.settlement = _workOut(batch, actions, 0);
        _prove(settle);
    }

    /// Proves and signs whatever the settlement now says, as someone could who knew the key's secrets.
    function _prove(Settle memory settle) internal view {
        uint256[177] memory values = _values(settle.settlement);
        uint256[] memory signals = new uint256[](3);
        (signals[0], signals[1]) = (_alpha(settle, values), settle.settlement.beta);
        (uint256 point, uint256 power) = (addmod(signals[0], signals[1], FIELD_PRIME), 1);
        for (uint256 i; i < values.length; ++i) {
            if (values[i] != 0) {
                signals[2] = addmod(signals[2], mulmod(values[i], power, FIELD_PRIME), FIELD_PRIME);
            }
            power = mulmod(power, point, FIELD_PRIME);
        }
        settle.settlement.proof = Trapdoor.prove(signals);
        _sign(settle, _message(block.chainid, address(accounts), settle.settlement.batch, signals[0]));
    }

    function _alpha(Settle memory settle, uint256[177] memory values) internal view returns (uint256) {
        return _toField(abi.encode(values, settle.settlement.batch, block.chainid, accounts, settle.caller));
    }

    function _values(Settlement memory settlement) internal pure returns (uint256[177] memory values) {
        for (uint256 i; i < settlement.actions.length; ++i) {
            if (_has(settlement.dropped, i)) continue;
            Action memory action = settlement.actions[i];
            for (uint256 side; side < 2; ++side) {
                if (_sidesOf(action)[side] == address(0)) continue;
                (Change memory change, uint256 start) = (settlement.changes[i][side], 11 * i + 4 * side);
                (values[start], values[start + 1]) = (change.oldState.cipher, change.oldState.tag);
                (values[start + 2], values[start + 3]) = (change.newState.cipher, change.newState.tag);
            }
            (values[11 * i + 8], values[11 * i + 9]) = (action.value, action.salt);
            values[11 * i + 10] = [6, 2, 3, 1][uint256(action.kind)] + (_has(settlement.paid, i) ? 8 : 0);
        }
        values[176] = settlement.batchSalt;
    }

    /// The EIP-712 hash of a settlement.
    function _message(uint256 chainId, address place, uint256 batch, uint256 alpha)
        internal
        view
        returns (bytes32)
    {
        bytes32 domainType = keccak256(
            "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
        );
        bytes32 domain =
            keccak256(abi.encode(domainType, keccak256("Slotpool accounts"), keccak256("1"), chainId, place));
        bytes32 bodyType = keccak256("Settlement(uint256 batch,uint256 digest,uint256 alpha)");
        bytes32 body = keccak256(abi.encode(bodyType, batch, _digest(batch), alpha));
        return keccak256(abi.encodePacked(hex"1901", domain, body));
    }

    /// The two nodes after the caller sign. A stranger counts as node 0.
    function _sign(Settle memory settle, bytes32 message) internal pure {
        if (settle.isOwn) return;
        uint256 node = settle.caller == _node(1) ? 1 : settle.caller == _node(2) ? 2 : 0;
        settle.signatures =
            [_signature(_secretOf(node + 1), message), _signature(_secretOf(node + 2), message)];
    }

    function _signature(uint256 secret, bytes32 message) internal pure returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(secret, message);
        return abi.encodePacked(r, s, v);
    }

    function _callOf(Settle memory settle) internal view returns (Call memory call) {
        Settlement memory it = settle.settlement;
        call.caller = settle.caller;
        call.data = settle.isOwn
            ? abi.encodeCall(
                IAccounts.settleOwn,
                (
                    actionsOf[it.batch],
                    settle.position,
                    it.changes[0][0],
                    it.paid == 1,
                    it.batchSalt,
                    it.beta,
                    it.proof
                )
            )
            : abi.encodeCall(IAccounts.settle, (it, settle.signatures));
    }

    function _send(Settle memory settle) internal {
        _send(_callOf(settle));
        _bookStates(settle.settlement);
    }

    function _expectRefused(Settle memory settle, bytes4 reason) internal {
        _expectRefused(_callOf(settle), reason);
    }

    function _bookStates(Settlement memory settlement) internal {
        for (uint256 i; i < settlement.actions.length; ++i) {
            address[2] memory sides = _sidesOf(settlement.actions[i]);
            for (uint256 side; side < 2 && !_has(settlement.dropped, i); ++side) {
                if (sides[side] != address(0)) stateOf[sides[side]] = settlement.changes[i][side].newState;
            }
        }
    }

    /// The `states` of a settlement's event.
    function _newStates(Settlement memory settlement) internal pure returns (uint256[] memory states) {
        uint256[177] memory values = _values(settlement);
        states = new uint256[](4 * settlement.actions.length);
        for (uint256 i; i < states.length; ++i) {
            states[i] = values[11 * (i / 4) + [2, 3, 6, 7][i % 4]];
        }
    }

    function _afterSettle(bytes32 history, Settle memory settle) internal view returns (bytes32) {
        Settlement memory it = settle.settlement;
        if (settle.isOwn) {
            State memory state = it.changes[0][0].newState;
            return
                keccak256(abi.encode(history, settle.caller, it.paid, it.batchSalt, block.timestamp, state));
        }
        bytes memory head = abi.encode(history, it.batch, it.dropped, it.paid, it.batchSalt, block.timestamp);
        return keccak256(abi.encodePacked(head, _digest(it.batch), _newStates(it)));
    }

    /// The account is open with this balance. `withdrawal` is the batch of its unsettled one plus 1, or 0.
    function _assertAccount(address owner, uint256 balance, uint256 withdrawal) internal view {
        (uint224 stateHash, uint32 stored) = accounts.accounts(owner);
        vm.assertEq(stateHash, _hash(stateOf[owner]));
        vm.assertEq(_read(stateOf[owner]), balance);
        vm.assertEq(stored, withdrawal);
    }

    function _assertNotOpen(address owner) internal view {
        (uint224 stateHash, uint32 withdrawal) = accounts.accounts(owner);
        vm.assertTrue(stateHash == 0 && withdrawal == 0);
    }

    function _workOut(uint256 batch, Action[] memory actions, uint32 dropped)
        private
        view
        returns (Settlement memory settlement)
    {
        (settlement.batch, settlement.actions, settlement.dropped) = (batch, actions, dropped);
        settlement.changes = new Change[2][](actions.length);
        settlement.beta = _toField(abi.encode(batch, actions));
        settlement.batchSalt = uint120(settlement.beta % 2 ** 120);
        for (uint256 i; i < actions.length; ++i) {
            if (!_has(dropped, i)) _workOut(settlement, i);
        }
    }

    function _workOut(Settlement memory settlement, uint256 position) private view {
        address[2] memory sides = _sidesOf(settlement.actions[position]);
        uint256 amount = _amountOf(settlement.actions[position]);
        if (sides[0] != address(0) && _read(_latest(settlement, position, sides[0])) < amount) amount = 0;
        else settlement.paid |= _bit(position);

        for (uint256 side; side < 2; ++side) {
            if (sides[side] == address(0)) continue;
            State memory old = _latest(settlement, position, sides[side]);
            uint256 nonce = uint256(settlement.batchSalt) * 2 ** 8 + 2 * position + side + 1;
            uint256 balance = side == 0 ? _read(old) - amount : _read(old) + amount;
            settlement.changes[position][side] = Change(old, _hide(sides[side], nonce, balance));
        }
    }

    /// A copy of an owner's state just before the action at `position`.
    function _latest(Settlement memory settlement, uint256 position, address owner)
        private
        view
        returns (State memory)
    {
        Action memory action = settlement.actions[position];
        if (action.kind == Kind.Open) return firstStates[action.firstStateHash];
        while (position != 0) {
            action = settlement.actions[--position];
            if ((action.owner != owner && action.receiver != owner) || _has(settlement.dropped, position)) {
                continue;
            }
            State memory state = settlement.changes[position][_sidesOf(action)[0] == owner ? 0 : 1].newState;
            return State(state.cipher, state.tag);
        }
        return stateOf[owner];
    }
}
