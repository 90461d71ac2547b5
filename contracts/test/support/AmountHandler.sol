// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAmountPool, Spend} from "../../src/IAmountPool.sol";
import {AmountHarness, Commit} from "./AmountHarness.sol";
import {CommitsHandler} from "./CommitsHandler.sol";
import {OddToken} from "./OddToken.sol";
import {vm} from "./Vm.sol";

/// The handler of an any-amount pool. It plays a sound circuit: an entry's nullifier hash is its index, change holds
/// the rest of its note under the same origin, and an origin proves only lists that it is not on.
contract AmountHandler is AmountHarness, CommitsHandler {
    struct Note {
        /// One of `ORIGINS`, and so also a bit of a list.
        uint256 origin;
        uint256 held;
        bool isSpent;
    }

    /// An entry, and a known root that holds it. Change that was committed alone may have two.
    struct Path {
        uint256 index;
        uint256 root;
    }

    uint256 private constant ORIGINS = 4;

    mapping(uint256 index => Note) private notes;
    Path[] private paths;
    /// By seat.
    uint32[SEQUENCERS] private listed;
    uint256[SEQUENCERS] private postedAt = [START, START, START];
    /// What each party should have of the pool's asset.
    mapping(address party => uint256) private paid;
    /// The gas money that `RECIPIENT` was given.
    uint256 private refunded;

    constructor(bool withToken) {
        if (withToken) token = new OddToken();
        _deploy(_settings());
        vm.deal(address(this), 1 ether);
        deposit(3);
        commit(_sealedBatch(0, 0), 0, type(uint32).max);
    }

    function deposit(uint256 seed) public {
        for (uint256 count = seed % 6 + 1; count != 0; --count) {
            _depositOne(seed = _next(seed));
        }
    }

    /// Lands just before, on or just after the end of a seat's list.
    function outliveList(uint256 seat, uint256 offset) external {
        uint256 time = postedAt[seat % SEQUENCERS] + LIST_LIFE + offset % 3 - 1;
        if (time > block.timestamp) vm.warp(time);
    }

    /// Seals a batch that mostly has change, tries to refuse that, and lands on or just after the deadline.
    function abandon(uint256 seed) external {
        withdrawMany(seed);
        _depositOne(seed);
        _wait(MAX_WAIT);
        if (_count(openBatch) != 0) _seal();
        Commit memory refusal = _honestCommit(openBatch - 1, 0);
        if (_changeBits(refusal.batch) != 0) _attempt(refusal.caller, _encode(refusal), false);
        _wait(DEADLINE + seed % 4);
    }

    /// Turns the ring. The batch that is due is mostly accepted, and now and then left waiting.
    function rush(uint256 seed) external {
        for (uint256 count = seed % 12; count != 0; --count) {
            _depositOne(seed = _next(seed));
            _wait(MAX_WAIT);
            if (_count(openBatch) != 0) _seal();
            if (seed % 4 != 0) commit(0, 0, type(uint32).max);
        }
    }

    /// Posts a list. Keys without a seat try too.
    function postList(uint256 choice, uint32 bits) external {
        bits &= _first(ORIGINS) & bits >> ORIGINS;
        address[] memory none;
        (address key, uint256 root) = (_key(choice), _listRoot(bits));
        if (!_attempt(key, abi.encodeCall(IAmountPool.postList, (root, none, none)), _hasSeat(key))) return;
        lastPoster = key == keys[0] ? 0 : key == keys[1] ? 1 : 2;
        (listed[lastPoster], postedAt[lastPoster]) = (bits, block.timestamp);
        history = _afterPost(history, lastPoster, root, none, none);
    }

    function commit(uint256 choice, uint256 turn, uint32 accepted) public {
        // Half of the attempts go to the batch that is due, and most accept the change, so that runs get far.
        uint256 batch = choice % 2 == 0 ? _dueBatch() : (choice >> 1) % (openBatch + 1);
        uint32 change = _changeBits(batch);
        accepted = accepted & _first(_count(batch)) | (turn % 4 == 1 ? 0 : change);
        turn %= SEQUENCERS;
        Commit memory call = _honestCommit(batch, accepted);
        call.caller = _sequencer(batch + turn);
        _prove(call);

        if (!_attempt(call.caller, _encode(call), _mayCommit(batch, turn) && change & ~accepted == 0)) {
            return;
        }
        _bookCommit(batch, accepted);
        _bookPaths(call);
    }

    /// Most attempts go to a batch with change.
    function commitLate(uint256 choice, bool isAlone) external {
        uint256 batch = choice % (openBatch + 1);
        while (choice % 8 != 1 && batch < openBatch && _changeBits(batch) == 0) ++batch;
        _commitLate(batch, isAlone);
    }

    /// Most attempts go to a batch with change, where a late commit could get in the way.
    function reclaim(uint256 choice, uint256 position) external {
        uint256 batch = choice % (openBatch + 1);
        while (choice % 3 != 1 && batch < openBatch && _changeBits(batch) == 0) ++batch;
        _tryReclaim(batch, position % (_count(batch) + 1));
    }

    function withdraw(uint256 seed) external {
        (Spend memory spend, bool allowed) = _anySpend(seed);
        if (allowed) _bookSpend(spend);
        (bool succeeded,) =
            address(pool).call{value: spend.refund}(abi.encodeCall(IAmountPool.withdraw, (spend, RELAYER)));
        vm.assertEq(succeeded, allowed);
    }

    function withdrawMany(uint256 seed) public {
        Spend[] memory spends = new Spend[](seed % 4 + 1);
        (bool isAnyDue, uint256 earlierRefunds) = (false, refunded);
        for (uint256 i; i < spends.length; ++i) {
            bool isDue;
            (spends[i], isDue) = _anySpend(seed = _next(seed));
            if (isDue) _bookSpend(spends[i]);
            isAnyDue = isAnyDue || isDue;
        }
        bytes memory data = abi.encodeCall(IAmountPool.withdrawMany, (spends, RELAYER));
        (bool succeeded,) = address(pool).call{value: refunded - earlierRefunds}(data);
        vm.assertEq(succeeded, isAnyDue);
    }

    function checkSolvency() external view {
        uint256 owed;
        for (uint256 batch; batch <= openBatch; ++batch) {
            for (uint256 position; position < _count(batch); ++position) {
                (Fate fate, Note storage note) = (fates[batch][position], notes[16 * batch + position]);
                if (fate == Fate.Unsettled) owed += COMMIT_FEE;
                if (fate != Fate.Refunded && !note.isSpent) owed += note.held;
            }
        }
        vm.assertEq(_balance(address(pool)), owed);
    }

    function checkPayments() public view {
        for (uint256 batch; batch < openBatch; ++batch) {
            _checkRecord(batch, _digest(entriesOf[batch]));
        }
        for (uint256 i; i < 6; ++i) {
            address[3] memory parties = [_key(i), _origin(i % ORIGINS), [RECIPIENT, RELAYER, CALLER][i % 3]];
            for (uint256 j; j < parties.length; ++j) {
                vm.assertEq(_balance(parties[j]), paid[parties[j]]);
            }
        }
        if (!_isNative()) {
            vm.assertEq(abi.encode(RECIPIENT.balance, address(pool).balance), abi.encode(refunded, 0));
        }
    }

    function leaveWithoutSequencers() external {
        _wait(MAX_WAIT);
        if (_count(openBatch) != 0) _seal();
        _wait(DEADLINE + 1);
        for (uint256 batch; batch < openBatch; ++batch) {
            if (_changeBits(batch) != 0) _commitLate(batch, false);
            for (uint256 position; position < _count(batch); ++position) {
                _tryReclaim(batch, position);
            }
        }
        for (uint256 i; i < paths.length; ++i) {
            if (notes[paths[i].index].isSpent) continue;
            Spend memory exit = _exit(paths[i]);
            _bookSpend(exit);
            pool.withdraw(exit, RELAYER);
        }
        checkPayments();
        vm.assertEq(_balance(address(pool)), 0);
    }

    function _depositOne(uint256 seed) private {
        (uint256 origin, uint256 amount) = (seed % ORIGINS, _between(seed >> 8, MIN_DEPOSIT, MAX_DEPOSIT));
        notes[16 * openBatch + _count(openBatch)] = Note({origin: origin, held: amount, isSpent: false});
        _deposit(_origin(origin), origin, amount);
    }

    function _commitLate(uint256 batch, bool isAlone) private {
        Commit memory call = _honestLateCommit(batch, isAlone);
        bool isWaiting;
        for (uint256 position; position < _count(batch); ++position) {
            if (_has(call.accepted, position) && fates[batch][position] == Fate.Unsettled) isWaiting = true;
        }
        if (!_attempt(CALLER, _encode(call), isWaiting && _hasExpired(batch))) return;
        history = _afterLateCommit(history, call);
        if (!isAlone) _bookLeaves(batch, call.accepted);
        _bookPaths(call);
    }

    function _tryReclaim(uint256 batch, uint256 position) private {
        bool allowed = _mayReclaim(batch, position) && !_has(_changeBits(batch), position);
        if (!_attempt(
                RELAYER, abi.encodeCall(IAmountPool.reclaim, (batch, entriesOf[batch], position)), allowed
            )) return;
        fates[batch][position] = Fate.Refunded;
        paid[_depositor(batch, position)] += notes[16 * batch + position].held + COMMIT_FEE;
    }

    /// A spend, and whether the pool must take it. Its note is mostly recent and may be spent, and its list may have
    /// lapsed. A note whose origin is listed proves the list without it.
    function _anySpend(uint256 seed) private view returns (Spend memory spend, bool allowed) {
        seed = _next(seed);
        uint256 reach = seed % 2 == 0 && paths.length > 4 ? 4 : paths.length;
        Path storage path = paths[paths.length - 1 - (seed >> 8) % reach];
        Note storage note = notes[path.index];
        if (note.held < COMMIT_FEE || (seed >> 24) % 8 == 0) return (_exit(path), !note.isSpent);

        (spend.root, spend.nullifierHash, spend.recipient) = (path.root, path.index, RECIPIENT);
        uint256 kind = (seed >> 32) % 8;
        spend.amount = kind < 2 ? note.held : _between(seed >> 40, COMMIT_FEE, note.held);
        spend.change = kind == 0 ? 0 : _next(seed);
        spend.fee = _between(seed >> 48, 0, spend.amount - COMMIT_FEE);
        spend.refund = _isNative() ? 0 : (seed >> 56) % 4;
        uint256 seat = spend.seat = (seed >> 64) % 2 == 0 ? lastPoster : (seed >> 72) % SEQUENCERS;
        spend.listRoot = _listRoot(listed[seat] & ~_bit(note.origin));
        _prove(spend);

        bool isUsable = seat == lastPoster || block.timestamp <= postedAt[seat] + LIST_LIFE;
        allowed = !note.isSpent && isUsable && !_has(listed[seat], note.origin);
    }

    function _exit(Path storage path) private view returns (Spend memory spend) {
        (spend.root, spend.nullifierHash, spend.isExit) = (path.root, path.index, true);
        (spend.amount, spend.recipient) = (notes[path.index].held, _origin(notes[path.index].origin));
        _prove(spend);
    }

    /// Books the entries that a commit made spendable, and its caller's fees.
    function _bookPaths(Commit memory call) private {
        for (uint256 position; position < call.entries.length; ++position) {
            if (!_has(call.accepted, position)) continue;
            paths.push(Path({index: 16 * call.batch + position, root: call.newRoot}));
            if (!call.isAlone) paid[call.caller] += COMMIT_FEE;
        }
    }

    function _bookSpend(Spend memory spend) private {
        Note storage note = notes[spend.nullifierHash];
        note.isSpent = true;
        paid[spend.recipient] += spend.amount - spend.fee - (spend.change == 0 ? 0 : COMMIT_FEE);
        paid[RELAYER] += spend.fee;
        refunded += spend.refund;
        history = _afterSpend(history, spend);
        if (spend.change == 0) return;
        notes[16 * openBatch + _count(openBatch)] =
            Note({origin: note.origin, held: note.held - spend.amount, isSpent: false});
        _addEntry(spend.change, 0);
    }

    function _origin(uint256 number) private pure returns (address) {
        return [address(0x0A160), address(0x0A161), address(0x0A162), address(0x0A163)][number];
    }

    function _listRoot(uint32 bits) private pure returns (uint256) {
        return bits == 0 ? EMPTY_LIST : _next(bits);
    }

    function _next(uint256 seed) private pure returns (uint256) {
        return _toField(abi.encode(seed));
    }
}
