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

    /// Properties 1 and 2, and the history. The crowd's moves check properties 3, 4 and 6 as they go.
    /// Forge plays separate runs for each invariant, so one checks them all.
    function invariant_thePoolAgreesWithTheCrowdsBooks() public view {
        crowd.checkSolvency();
        crowd.checkPayments();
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
