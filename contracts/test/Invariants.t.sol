// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Crowd} from "./support/Crowd.sol";
import {CrowdRun} from "./support/CrowdRun.sol";

abstract contract Invariants is CrowdRun {
    Crowd private crowd;

    function _start(bool withToken) internal {
        crowd = new Crowd(withToken);
        _target(address(crowd));
        moves = [
            crowd.deposit.selector,
            crowd.wait.selector,
            crowd.seal.selector,
            crowd.commit.selector,
            crowd.rush.selector,
            crowd.replaceSequencer.selector,
            crowd.commitWithoutASeat.selector,
            crowd.reclaim.selector,
            crowd.withdraw.selector,
            crowd.withdrawMany.selector,
            crowd.withdrawAgain.selector
        ];
    }

    /// Property 1. The crowd's moves check properties 3, 4 and 6 as they go.
    function invariant_thePoolHoldsExactlyWhatItOwes() public view {
        crowd.checkSolvency();
    }

    /// Property 2.
    function invariant_eachDepositIsSettledAtMostOnceAndPaysWhomItShould() public view {
        crowd.checkPayments();
    }

    function invariant_theHistoryHashCoversEachCommitPayoutAndReplacementAndNothingElse() public view {
        crowd.checkHistory();
    }

    /// Property 7: wherever a run ends, everyone can still get out.
    function afterInvariant() public {
        crowd.leaveWithoutSequencers();
    }
}

contract NativeInvariantsTest is Invariants {
    function setUp() public {
        _start({withToken: false});
    }
}

contract TokenInvariantsTest is Invariants {
    function setUp() public {
        _start({withToken: true});
    }
}
