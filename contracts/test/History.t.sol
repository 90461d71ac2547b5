// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IPool, Withdrawal} from "../src/IPool.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {Payee} from "./support/Payee.sol";
import {vm} from "./support/Vm.sol";

contract HistoryTest is FixedHarness {
    uint256 private constant FEE = 0.01 ether;

    function setUp() public {
        _deploy(_settings());
    }

    function test_depositsSealsExpiriesAndReclaimsLeaveTheHistoryEmpty() public {
        _sealedBatch(2);
        _wait(DEADLINE + 1);
        _reclaim(0, 1);
        vm.assertEq(pool.historyHash(), keccak256("slotpool.history"));
    }

    function test_aCommitIsRecordedWithWhatItAccepted(uint32 accepted) public {
        accepted &= _first(4);
        _send(_honestCommit(_sealedBatch(4), accepted));
        vm.assertEq(pool.historyHash(), _afterCommit(EMPTY_HISTORY, 0, accepted));
    }

    function test_aWhollyRefusedBatchIsRecordedAndAnExpiredOneIsNot() public {
        _sealedBatch(1);
        _wait(DEADLINE);
        _send(_honestCommit(_sealedBatch(1), 0));
        vm.assertEq(pool.historyHash(), _afterCommit(EMPTY_HISTORY, 1, 0));
    }

    function test_aWithdrawalIsRecordedWithWhoWasPaidWhat(uint248 note, uint256 fee) public {
        bytes32 history = _addLeaves(1);
        Withdrawal memory withdrawal = _honestWithdrawal(note, _between(fee, 0, DENOMINATION));
        pool.withdraw(withdrawal, RELAYER);
        vm.assertEq(pool.historyHash(), _afterWithdrawal(history, withdrawal, RELAYER));
    }

    function test_withdrawManyRecordsWhatItPaysInOrderAndNotWhatItSkips(uint256 seed) public {
        bytes32 history = _addLeaves(6);
        Withdrawal[] memory withdrawals = _honestWithdrawals(6, FEE);
        history = _afterWithdrawal(history, withdrawals[0], RELAYER);
        for (uint256 i = 1; i < withdrawals.length; ++i) {
            uint256 kind = (seed >> 8 * i) % 5;
            if (kind == 0) withdrawals[i] = withdrawals[0];
            else if (kind == 1) withdrawals[i].root = 0;
            else if (kind == 2) _giveCode(withdrawals[i].recipient);
            else history = _afterWithdrawal(history, withdrawals[i], RELAYER);
        }
        pool.withdrawMany(withdrawals, RELAYER);
        vm.assertEq(pool.historyHash(), history);
    }

    function test_aWithdrawalMadeByAPayeeIsRecordedAfterThoseThatPaidIt(bool batched) public {
        bytes32 history = _addLeaves(3);
        Payee relayer = new Payee();
        Withdrawal memory inner = _honestWithdrawal(2, FEE);
        relayer.callBackOnce(abi.encodeCall(IPool.withdraw, (inner, RELAYER)));

        Withdrawal[] memory outer = _honestWithdrawals(batched ? 2 : 1, FEE);
        for (uint256 i; i < outer.length; ++i) {
            _prove(outer[i], address(relayer));
            history = _afterWithdrawal(history, outer[i], address(relayer));
        }
        if (batched) pool.withdrawMany(outer, address(relayer));
        else pool.withdraw(outer[0], address(relayer));
        vm.assertEq(pool.historyHash(), _afterWithdrawal(history, inner, RELAYER));
    }

    function test_aWithdrawalMadeByASequencerIsRecordedAfterItsCommit() public {
        bytes32 history = _addLeaves(1);
        Withdrawal memory inner = _honestWithdrawal(0, FEE);
        _giveCode(_sequencer(1)).callBackOnce(abi.encodeCall(IPool.withdraw, (inner, RELAYER)));

        _send(_honestCommit(_sealedBatch(1), 1));
        vm.assertEq(pool.historyHash(), _afterWithdrawal(_afterCommit(history, 1, 1), inner, RELAYER));
    }

    /// Commits the first batch with `count` leaves, and returns the history that this should give.
    function _addLeaves(uint256 count) private returns (bytes32) {
        _send(_honestCommit(_sealedBatch(count), _first(count)));
        return _afterCommit(EMPTY_HISTORY, 0, _first(count));
    }
}
