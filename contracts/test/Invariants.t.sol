// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FixedHandler} from "./support/FixedHandler.sol";
import {InvariantRun} from "./support/InvariantRun.sol";

abstract contract Invariants is InvariantRun {
    FixedHandler private handler;

    function _start(bool withToken) internal {
        handler = new FixedHandler(withToken);
        _target(address(handler));
        moves = [
            handler.deposit.selector,
            handler.wait.selector,
            handler.seal.selector,
            handler.commit.selector,
            handler.rush.selector,
            handler.replaceSequencer.selector,
            handler.commitWithoutASeat.selector,
            handler.reclaim.selector,
            handler.withdraw.selector,
            handler.withdrawMany.selector,
            handler.withdrawAgain.selector
        ];
    }

    /// Properties 1 and 2, and the history. The handler's moves check properties 3, 4 and 6 as they go.
    /// Forge plays separate runs for each invariant, so one checks them all.
    function invariant_thePoolAgreesWithTheHandlersBooks() public view {
        handler.checkSolvency();
        handler.checkPayments();
        handler.checkHistory();
    }

    /// Property 7: wherever a run ends, everyone can still get out.
    function afterInvariant() public {
        handler.leaveWithoutSequencers();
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
