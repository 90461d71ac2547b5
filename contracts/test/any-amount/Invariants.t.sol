// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AmountCrowd} from "../support/AmountCrowd.sol";
import {CrowdRun} from "../support/CrowdRun.sol";

abstract contract AmountInvariants is CrowdRun {
    AmountCrowd private crowd;

    function _start(bool withToken) internal {
        crowd = new AmountCrowd(withToken);
        _target(address(crowd));
        moves = [
            crowd.deposit.selector,
            crowd.wait.selector,
            crowd.outliveList.selector,
            crowd.seal.selector,
            crowd.abandon.selector,
            crowd.rush.selector,
            crowd.replaceSequencer.selector,
            crowd.postList.selector,
            crowd.commit.selector,
            crowd.commitLate.selector,
            crowd.reclaim.selector,
            crowd.withdraw.selector,
            crowd.withdrawMany.selector
        ];
    }

    /// Properties A1 and 2, and the history. The crowd's moves check A2, A3, A4 and 6 as they go.
    function invariant_thePoolAgreesWithTheCrowdsBooks() public view {
        crowd.checkSolvency();
        crowd.checkPayments();
        crowd.checkHistory();
    }

    /// Property A5: wherever a run ends, everyone can still get out.
    function afterInvariant() public {
        crowd.leaveWithoutSequencers();
    }
}

/// forge-config: default.invariant.runs = 10
/// forge-config: default.invariant.depth = 90
contract NativeAmountInvariantsTest is AmountInvariants {
    function setUp() public {
        _start({withToken: false});
    }
}

/// forge-config: default.invariant.runs = 10
/// forge-config: default.invariant.depth = 90
contract TokenAmountInvariantsTest is AmountInvariants {
    function setUp() public {
        _start({withToken: true});
    }
}
