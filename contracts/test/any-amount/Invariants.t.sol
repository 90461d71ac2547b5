// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AmountHandler} from "../support/AmountHandler.sol";
import {InvariantRun} from "../support/InvariantRun.sol";

abstract contract AmountInvariants is InvariantRun {
    AmountHandler private handler;

    function _start(bool withToken) internal {
        handler = new AmountHandler(withToken);
        _target(address(handler));
        moves = [
            handler.deposit.selector,
            handler.wait.selector,
            handler.outliveList.selector,
            handler.seal.selector,
            handler.abandon.selector,
            handler.rush.selector,
            handler.replaceSequencer.selector,
            handler.postList.selector,
            handler.commit.selector,
            handler.commitLate.selector,
            handler.reclaim.selector,
            handler.withdraw.selector,
            handler.withdrawMany.selector
        ];
    }

    /// Properties A1 and 2, and the history. The handler's moves check A2, A3, A4 and 6 as they go.
    function invariant_thePoolAgreesWithTheHandlersBooks() public view {
        handler.checkSolvency();
        handler.checkPayments();
        handler.checkHistory();
    }

    /// Property A5: wherever a run ends, everyone can still get out.
    function afterInvariant() public {
        handler.leaveWithoutSequencers();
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
