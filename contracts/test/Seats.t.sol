// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {ICommits} from "../src/ICommits.sol";
import {Commit, FixedHarness} from "./support/FixedHarness.sol";
import {vm} from "./support/Vm.sol";

contract SeatsTest is FixedHarness {
    address private constant NEW_KEY = address(0x4E3);

    function setUp() public {
        _deploy(_settings());
    }

    function test_aNewKeyTakesItsSeatsPlaceInTheListAndInTheHistory(uint256 seat) public {
        seat %= SEQUENCERS;
        vm.expectEmit();
        emit ICommits.SequencerReplaced(seat, NEW_KEY);
        _replace(seat, NEW_KEY);
        vm.assertEq(abi.encodePacked(pool.sequencers()), abi.encodePacked(keys));
        vm.assertEq(abi.encode(pool.seatOwners()), abi.encode(_queueSettings().seatOwners));
        vm.assertEq(pool.historyHash(), _afterReplacement(EMPTY_HISTORY, seat, NEW_KEY));
    }

    /// Property 9.
    function test_aReplacedKeyCommitsNoMoreAndTheNewOneHasItsTurn(uint256 seat) public {
        seat %= SEQUENCERS;
        Commit memory commit = _honestCommit(_sealedBatch(2), _first(2));
        commit.sequencer = _sequencer(seat);
        _prove(commit);
        _replace(seat, NEW_KEY);
        _expectRefused(commit, ICommits.NotSequencer.selector);

        commit.sequencer = NEW_KEY;
        _prove(commit);
        if (seat != 0) {
            vm.warp(sealedAt[0] + seat * TURN_LENGTH - 1);
            _expectRefused(commit, ICommits.NotYourTurn.selector);
            _wait(1);
        }
        _send(commit);
        vm.assertEq(NEW_KEY.balance, 2 * COMMIT_FEE);
    }

    /// Property 9.
    function test_onlyASeatsOwnerCanReplaceItsKey(uint256 seat, address stranger) public {
        seat %= SEQUENCERS;
        vm.assume(stranger != _owner(seat));
        address[4] memory callers = [stranger, _sequencer(seat), _owner(seat + 1), address(this)];
        for (uint256 i; i < callers.length; ++i) {
            vm.expectRevert(ICommits.NotSeatOwner.selector);
            vm.prank(callers[i]);
            pool.replaceSequencer(seat, NEW_KEY);
        }
    }

    function test_noSeatCanBeAdded(uint256 seat) public {
        uint256[2] memory refused = [SEQUENCERS, _between(seat, SEQUENCERS, type(uint256).max)];
        for (uint256 i; i < refused.length; ++i) {
            vm.expectRevert(ICommits.NotSeatOwner.selector);
            vm.prank(_owner(0));
            pool.replaceSequencer(refused[i], NEW_KEY);
        }
    }

    function test_aSeatTakesNoKeyThatIsZeroOrHasASeat() public {
        address[3] memory refused = [address(0), _sequencer(0), _sequencer(1)];
        for (uint256 i; i < refused.length; ++i) {
            vm.expectRevert(ICommits.InvalidSequencers.selector);
            vm.prank(_owner(0));
            pool.replaceSequencer(0, refused[i]);
        }
    }

    function test_aKeyThatLostItsSeatCanBeGivenAnother() public {
        address first = _sequencer(1);
        _replace(1, NEW_KEY);
        _replace(0, first);
        _send(_honestCommit(_sealedBatch(1), 1));
        vm.assertEq(first.balance, COMMIT_FEE);
    }
}
