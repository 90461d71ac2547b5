// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {IAmountPool, List, Spend} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {AmountHarness} from "../support/AmountHarness.sol";
import {vm} from "../support/Vm.sol";

/// Lists do not depend on the asset.
/// forge-config: default.fuzz.runs = 16
contract PostListTest is AmountHarness {
    uint256 private constant LIST = 0x1157;
    address private constant NEW_KEY = address(0x4E3);

    function setUp() public {
        _deployWithANote();
    }

    function test_aListIsAnnouncedStoredAndRecorded(
        uint256 seat,
        uint256 root,
        address[] memory added,
        address[] memory removed
    ) public {
        (seat, root) = (seat % SEQUENCERS, _between(root, 1, FIELD_PRIME - 1));
        bytes32 history = pool.historyHash();
        vm.expectEmit();
        emit IAmountPool.ListPosted(seat, root, block.timestamp, added, removed);
        vm.prank(_sequencer(seat));
        pool.postList(root, added, removed);

        (List[] memory lists, uint256 last) = pool.lists();
        for (uint256 each; each < SEQUENCERS; ++each) {
            vm.assertEq(
                abi.encode(lists[each]),
                each == seat ? abi.encode(root, block.timestamp) : abi.encode(EMPTY_LIST, START)
            );
        }
        vm.assertEq(last, seat);
        vm.assertEq(pool.historyHash(), _afterPost(history, seat, root, added, removed));
    }

    function test_onlyASequencerPosts(address caller) public {
        vm.assume(caller < _sequencer(0) || caller > _sequencer(2));
        _expectRefused(caller, LIST, ICommits.NotSequencer.selector);
        _expectRefused(_owner(0), LIST, ICommits.NotSequencer.selector);
    }

    function test_aRootMustBeInTheFieldAndNotZero(uint256 outside) public {
        outside = _between(outside, FIELD_PRIME, type(uint256).max);
        _expectRefused(_sequencer(0), 0, IAmountPool.InvalidListRoot.selector);
        _expectRefused(_sequencer(0), FIELD_PRIME, IAmountPool.InvalidListRoot.selector);
        _expectRefused(_sequencer(0), outside, IAmountPool.InvalidListRoot.selector);
    }

    function test_aSeatNamesAtMostTenThousandAddressesInABlock() public {
        vm.startPrank(_sequencer(0));
        pool.postList(LIST, new address[](6000), new address[](3999));
        pool.postList(LIST, new address[](1), new address[](0));
        vm.expectRevert(IAmountPool.TooManyAddresses.selector);
        pool.postList(LIST, new address[](0), new address[](1));
        vm.stopPrank();

        vm.prank(_sequencer(1));
        pool.postList(LIST, new address[](1), new address[](0));
        vm.roll(block.number + 1);
        vm.prank(_sequencer(0));
        pool.postList(LIST, new address[](1), new address[](0));
    }

    /// Property 9.
    function test_aSeatKeepsItsListUntilItsNewKeyPostsAndTheOldKeyPostsNoMore() public {
        address oldKey = _sequencer(1);
        _post(1, LIST);
        _replace(1, NEW_KEY);
        _expectRefused(oldKey, LIST + 1, ICommits.NotSequencer.selector);
        _expectUsable(1, LIST, true);
        _post(1, LIST + 1);
        _expectUsable(1, LIST, false);
        _expectUsable(1, LIST + 1, true);
    }

    /// Property A4.
    function test_aSpendNamesItsSeatsPresentListAndNoOther(uint256 root) public {
        vm.assume(root != LIST);
        _post(0, LIST);
        _expectUsable(0, root, false);
        _expectUsable(0, EMPTY_LIST, false);
        _expectUsable(1, LIST, false);
        _expectUsable(0, LIST, true);
    }

    /// Property A4. A seat that does not exist reads as the root 0, posted at time 0.
    function test_aSeatThatDoesNotExistHasNoListEvenOnAYoungChain(uint256 seat) public {
        seat = _between(seat, SEQUENCERS, type(uint256).max);
        vm.warp(LIST_LIFE);
        _expectUsable(seat, 0, false);
        _expectUsable(seat, EMPTY_LIST, false);
    }

    /// Property A4.
    function test_aListLapsesAtTheEndOfItsLifeUnlessItIsPostedAgain() public {
        _post(1, LIST);
        _post(2, LIST);
        _wait(LIST_LIFE);
        _expectUsable(1, LIST, true);
        _wait(1);
        _expectUsable(1, LIST, false);
        _post(1, LIST);
        _post(2, LIST);
        _expectUsable(1, LIST, true);
    }

    /// Property A4. The one who posted last is a seat, so a tie in time leaves only one list usable.
    function test_onlyTheListThatWasPostedLastIsUsableForGood(uint256 last, uint32 delay) public {
        last %= SEQUENCERS;
        for (uint256 i = 1; i <= SEQUENCERS; ++i) {
            _post((last + i) % SEQUENCERS, LIST);
        }
        _wait(uint256(LIST_LIFE) + 1 + delay);
        for (uint256 seat; seat < SEQUENCERS; ++seat) {
            _expectUsable(seat, LIST, seat == last);
        }
        _post((last + 1) % SEQUENCERS, LIST);
        _expectUsable(last, LIST, false);
    }

    function test_theEmptyListsAgeFromTheDeploymentAndTheFirstSeatsStays() public {
        vm.warp(START + LIST_LIFE);
        _expectUsable(2, EMPTY_LIST, true);
        _wait(1);
        _expectUsable(2, EMPTY_LIST, false);
        _expectUsable(0, EMPTY_LIST, true);
    }

    function _expectUsable(uint256 seat, uint256 root, bool isUsable) private {
        Spend memory spend = _honestSpend(_count(openBatch), AMOUNT, FEE);
        (spend.seat, spend.listRoot) = (seat, root);
        if (isUsable) _withdraw(_prove(spend));
        else _expectRefused(_prove(spend), IAmountPool.ListNotUsable.selector);
    }

    function _expectRefused(address caller, uint256 root, bytes4 reason) private {
        vm.expectRevert(reason);
        vm.prank(caller);
        pool.postList(root, new address[](0), new address[](0));
    }
}
