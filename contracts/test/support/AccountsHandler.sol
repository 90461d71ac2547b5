// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Action, Kind} from "../../src/IAccounts.sol";
import {Call} from "./AccountsHarness.sol";
import {OddToken} from "./OddToken.sol";
import {Payee} from "./Payee.sol";
import {QueueHandler} from "./QueueHandler.sol";
import {Settle, SettleHarness} from "./SettleHarness.sol";
import {vm} from "./Vm.sol";

/// The handler of private accounts: five owners and three nodes, with every balance in the clear. The owners with odd
/// numbers have code.
contract AccountsHandler is SettleHarness, QueueHandler {
    struct Books {
        bool isOpen;
        bool isWithdrawing;
        uint256 balance;
        // What the contract has credited, and what the address holds, in the asset and in coin
        uint256 credit;
        uint256 creditedFees;
        uint256 held;
        uint256 coins;
    }

    uint256 private constant OWNERS = 5;

    mapping(address party => Books) private books;
    /// The actions of which nothing is left to reclaim.
    mapping(uint256 batch => uint32) private ended;
    uint256 private unsettledDeposits;
    uint256 private unearnedFees;

    /// Three accounts are open from the start.
    constructor(bool withToken) {
        if (withToken) token = new OddToken();
        _deploy(_settings());
        _payee(_owner(1));
        _payee(_owner(3));
        for (uint256 i; i < 3; ++i) {
            _tryAdd(_opening(_owner(i), HELD));
        }
        _settle(_sealedBatch(), 0, 0, true);
    }

    /// Asks for an account, sometimes with a false first state, and sometimes twice.
    function open(uint256 who, uint256 amount, uint256 fault) external {
        address owner = _anyOwner(who);
        _tryAdd(_opening(owner, _anyAmount(owner, amount), _hide(owner, 0, fault % 4 == 1 ? 1 : 0)));
        if (fault % 4 == 2) _tryAdd(_opening(owner, 1));
    }

    function deposit(uint256 who, uint256 amount) external {
        _tryAdd(_deposit(_anyOwner(who), _anyAmount(_anyOwner(who), amount)));
    }

    function transfer(uint256 who, uint256 whom, uint256 amount) public {
        _tryAdd(_transfer(_anyOwner(who), _anyOwner(whom), _anyAmount(_anyOwner(who), amount)));
    }

    /// A transfer of a sealed amount that no key made.
    function garbage(uint256 who, uint256 whom, uint256 sealedAmount, uint120 salt) external {
        _tryAdd(Action(Kind.Transfer, _anyOwner(who), sealedAmount, _anyOwner(whom), salt, 0, 0));
    }

    /// Enough transfers to fill a batch now and then.
    function rush(uint256 seed) external {
        for (uint256 i; i < 6; ++i) {
            transfer(i % 3, (i + 1) % 3, _toField(abi.encode(seed, i)));
        }
    }

    function withdraw(uint256 who, uint256 amount) public {
        _tryAdd(_withdrawal(_anyOwner(who), _anyAmount(_anyOwner(who), amount)));
    }

    /// Lands just before, on or just after the end of a wait or a deadline.
    function wait(uint256 span, uint256 offset) external {
        _wait([MAX_WAIT, MAX_WAIT, DEADLINE][span % 3] + offset % 3 - 1);
    }

    /// The nodes let the open batch expire, with a withdrawal, and someone then pays the frozen account.
    function abandon(uint256 who, uint256 amount) external {
        withdraw(who, amount);
        if (_count(openBatch) != 0) _expiredBatch();
        transfer(who % OWNERS + 1, who, amount);
    }

    function playTrick(bool isFirst, uint256 trick) external {
        Payee(payable(_owner(isFirst ? 1 : 3))).play(Payee.Trick(trick % 5));
    }

    /// Property B3: whatever the due batch holds, the nodes can settle it. They drop a quarter of it at will.
    function settle(uint32 first, uint32 second, uint256 node) external {
        if (_dueBatch() == openBatch && _count(openBatch) != 0) _sealedBatch();
        if (_dueBatch() < openBatch) _settle(_dueBatch(), first & second, node, true);
    }

    /// The nodes try the open batch or a recent one, and keep or drop actions without regard to the rules.
    function settleAnyhow(uint256 age, uint32 dropped, bool keepsAll, uint256 node) external {
        bool isNew = _dueBatch() == openBatch && _count(openBatch) != 0;
        _settle(isNew ? _sealedBatch() : _recent(age), keepsAll ? 0 : dropped, node, false);
    }

    function reclaim(uint256 age, uint256 position, bool isByOwner) external {
        uint256 batch = _recent(age);
        position %= _count(batch);
        _reclaimAs(isByOwner ? _caller(actionsOf[batch][position].owner) : CALLER, batch, position);
    }

    function cancel(uint256 who) external {
        address owner = _caller(_withdrawer(who));
        if (!_attempt(_cancel(owner), _isFrozen(owner))) return;
        history = keccak256(abi.encode(history, owner));
        _endWithdrawal(owner);
    }

    function settleOwn(uint256 who) external {
        address owner = _caller(_withdrawer(who));
        if (withdrawalOf[owner] != 0) _settleOwn(owner);
    }

    function collect(bool isFirst, bool isFees) external {
        _collectAs(_caller(_owner(isFirst ? 1 : 3)), isFees);
    }

    /// Properties B1 and B2, and the history.
    function checkBooks() public view {
        (uint256 total, uint256 fees) = (unsettledDeposits, unearnedFees);
        for (uint256 i; i < OWNERS; ++i) {
            address owner = _owner(i);
            Books memory own = books[owner];
            (total, fees) = (total + own.balance + own.credit, fees + own.creditedFees);
            if (own.isOpen) {
                _assertAccount(owner, own.balance, own.isWithdrawing ? withdrawalOf[owner] / 16 + 1 : 0);
            } else {
                _assertNotOpen(owner);
            }
            _assertCredit(owner, own.credit, own.creditedFees);
            _assertHolds(owner, own.held, own.coins);
        }
        for (uint256 i; i < 3; ++i) {
            _assertHolds(_node(i), 0, books[_node(i)].coins);
        }
        _assertOwes(total, fees);
        vm.assertEq(accounts.historyHash(), history);
    }

    /// Property B4: no node moves again, and the contract ends empty. Whoever was already withdrawing needs one
    /// round to end that, and a second to take the rest.
    function leaveWithoutNodes() external {
        Payee(payable(_owner(1))).play(Payee.Trick.None);
        Payee(payable(_owner(3))).play(Payee.Trick.None);
        for (uint256 round; round < 2; ++round) {
            for (uint256 i; i < OWNERS; ++i) {
                if (books[_owner(i)].balance != 0) _tryAdd(_withdrawal(_owner(i), books[_owner(i)].balance));
            }
            _expiredBatch();
            for (uint256 i; i < OWNERS; ++i) {
                if (books[_owner(i)].isWithdrawing) _settleOwn(_owner(i));
            }
        }
        for (uint256 batch; batch < openBatch; ++batch) {
            for (uint256 position; position < _count(batch); ++position) {
                if (!_has(ended[batch], position)) _reclaimAs(CALLER, batch, position);
            }
        }
        for (uint256 i; i < 2 * OWNERS; ++i) {
            _collectAs(_owner(i / 2), i % 2 == 0);
        }
        checkBooks();
        _assertOwes(0, 0);
    }

    /// Queues an action if the rules allow it.
    function _tryAdd(Action memory action) private {
        (Books storage own, uint256 amount) = (books[action.owner], _depositOf(action));
        bool allowed = own.isOpen != (action.kind == Kind.Open);
        if (action.kind == Kind.Transfer) {
            allowed = allowed && books[action.receiver].isOpen && action.receiver != action.owner
                && action.value < FIELD_PRIME;
        } else if (action.kind == Kind.Withdrawal) {
            allowed = allowed && !own.isWithdrawing && action.value < AMOUNT_BOUND;
        } else {
            allowed = allowed && accounts.total() + amount < AMOUNT_BOUND
                && (amount == 0 || _accepts(action.owner));
        }

        if (_attempt(_funded(action), allowed)) {
            _bookQueued(action);
            if (action.kind == Kind.Withdrawal) own.isWithdrawing = true;
            (unsettledDeposits, unearnedFees) = (unsettledDeposits + amount, unearnedFees + actionFee);
        } else {
            (own.held, own.coins) = (own.held + amount, own.coins + actionFee);
        }
    }

    function _settle(uint256 batch, uint32 dropped, uint256 node, bool isHonest) private {
        dropped &= _first(_count(batch));
        bool allowed = batch == _dueBatch();
        // One bit for each owner whose `open` has been kept.
        uint256 opened;
        for (uint256 i; i < _count(batch); ++i) {
            Action memory action = actionsOf[batch][i];
            uint256 ownerBit = 2 ** (uint160(action.owner) - uint160(ALICE));
            bool isRepeat = action.kind == Kind.Open && (books[action.owner].isOpen || opened & ownerBit != 0);
            bool mustDrop = isRepeat || _isFrozen(action.owner) || _isFrozen(action.receiver);
            if (isHonest && action.kind == Kind.Withdrawal) dropped &= ~_bit(i);
            if ((isHonest && mustDrop) || _isUnprovable(action)) dropped |= _bit(i);

            if (_has(dropped, i) ? action.kind == Kind.Withdrawal : mustDrop) allowed = false;
            if (!_has(dropped, i) && action.kind == Kind.Open) opened |= ownerBit;
        }
        if (isHonest) vm.assertTrue(allowed);

        Settle memory made = _honestSettle(batch, dropped, node);
        if (!_attempt(_callOf(made), allowed)) return;
        committed[batch] = true;
        history = _afterSettle(history, made);
        _bookStates(made.settlement);
        for (uint256 i; i < _count(batch); ++i) {
            Action memory action = actionsOf[batch][i];
            if (!_has(dropped, i)) _bookAction(action, made.caller);
            if (!_has(dropped, i) || _depositOf(action) == 0) ended[batch] |= _bit(i);
            unearnedFees -= actionFee;
            books[made.caller].coins += actionFee;
        }
    }

    function _settleOwn(address owner) private {
        Settle memory made = _honestOwn(owner);
        if (!_attempt(_callOf(made), _isFrozen(owner))) return;
        history = _afterSettle(history, made);
        _bookStates(made.settlement);
        _bookAction(made.settlement.actions[0], owner);
        _endWithdrawal(owner);
    }

    function _reclaimAs(address caller, uint256 batch, uint256 position) private {
        Action memory action = actionsOf[batch][position];
        bool allowed = (committed[batch] || _hasExpired(batch)) && !_has(ended[batch], position)
            && action.kind != Kind.Withdrawal;
        if (!_attempt(_reclaim(caller, batch, position), allowed)) return;
        ended[batch] |= _bit(position);
        unsettledDeposits -= _depositOf(action);
        _bookPayout(action.owner, _depositOf(action), caller);
        if (!committed[batch]) _bookFee(action.owner, caller);
    }

    function _collectAs(address owner, bool isFees) private {
        Books storage own = books[owner];
        if (!_attempt(
                _collect(owner, isFees), (isFees ? own.creditedFees : own.credit) != 0 && _accepts(owner)
            )) return;
        if (isFees) (own.coins, own.creditedFees) = (own.coins + own.creditedFees, 0);
        else (own.held, own.credit) = (own.held + own.credit, 0);
        _bookCredit(owner);
    }

    /// Property B2: only here does a balance change.
    function _bookAction(Action memory action, address caller) private {
        (Books storage own, uint256 amount) = (books[action.owner], _amountOf(action));
        if (action.kind <= Kind.Deposit) {
            (own.isOpen, own.balance) = (true, own.balance + amount);
            unsettledDeposits -= amount;
            return;
        }
        if (action.kind == Kind.Withdrawal) own.isWithdrawing = false;
        if (own.balance < amount) return;
        own.balance -= amount;
        if (action.kind == Kind.Transfer) books[action.receiver].balance += amount;
        else _bookPayout(action.owner, amount, caller);
    }

    function _endWithdrawal(address owner) private {
        books[owner].isWithdrawing = false;
        _bookFee(owner, owner);
    }

    function _bookPayout(address owner, uint256 amount, address caller) private {
        if (amount == 0 || (_isNative() ? _takesCoin(owner, caller) : _accepts(owner))) {
            books[owner].held += amount;
        } else {
            books[owner].credit += amount;
            _bookCredit(owner);
        }
    }

    function _bookFee(address owner, address caller) private {
        unearnedFees -= actionFee;
        if (_takesCoin(owner, caller)) {
            books[owner].coins += actionFee;
        } else {
            books[owner].creditedFees += actionFee;
            _bookCredit(owner);
        }
    }

    function _bookCredit(address owner) private {
        history = keccak256(abi.encode(history, owner, books[owner].credit, books[owner].creditedFees));
    }

    function _attempt(Call memory call, bool allowed) private returns (bool succeeded) {
        (succeeded,) = _try(call);
        vm.assertEq(succeeded, allowed);
    }

    /// Returns `owner`, who is about to send a call that pays it. If it would burn that call's gas, it now only refuses.
    function _caller(address owner) private returns (address) {
        if (_trickOf(owner) == Payee.Trick.BurnsGas) Payee(payable(owner)).refuse(true);
        return owner;
    }

    function _trickOf(address owner) private view returns (Payee.Trick) {
        return owner.code.length == 0 ? Payee.Trick.None : Payee(payable(owner)).trick();
    }

    function _accepts(address owner) private view returns (bool) {
        return _trickOf(owner) == Payee.Trick.None || _trickOf(owner) == Payee.Trick.AcceptsAtLength;
    }

    function _takesCoin(address owner, address caller) private view returns (bool) {
        return owner.code.length == 0 || (owner == caller && _accepts(owner));
    }

    function _isFrozen(address owner) private view returns (bool) {
        return books[owner].isWithdrawing && _hasExpired(withdrawalOf[owner] / 16);
    }

    /// Whether the circuit has no witness for an action, so that even hostile nodes must drop it.
    function _isUnprovable(Action memory action) private view returns (bool) {
        if (action.kind == Kind.Open) return _read(firstStates[action.firstStateHash]) != 0;
        return _amountOf(action) >= AMOUNT_BOUND;
    }

    function _recent(uint256 age) private view returns (uint256) {
        return openBatch - 1 - age % 3 % openBatch;
    }

    /// The first owner from `who` on who is withdrawing, if there is one.
    function _withdrawer(uint256 who) private view returns (address owner) {
        for (uint256 i; i < OWNERS && !books[owner].isWithdrawing; ++i) {
            owner = _anyOwner(who % OWNERS + i);
        }
    }

    function _anyOwner(uint256 who) private pure returns (address) {
        return _owner(who % OWNERS);
    }

    /// Mostly a part of the balance, and sometimes an amount at an edge.
    function _anyAmount(address owner, uint256 seed) private view returns (uint256) {
        (uint256 balance, uint256 choice) = (books[owner].balance, _toField(abi.encode(seed)));
        if (choice % 16 > 5) return choice % (balance + AMOUNT);
        return [0, balance, balance + 1, AMOUNT_BOUND / 3, AMOUNT_BOUND - 1, AMOUNT_BOUND][choice % 16];
    }
}
