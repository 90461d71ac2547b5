// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AccountsHandler} from "../support/AccountsHandler.sol";
import {InvariantRun} from "../support/InvariantRun.sol";

abstract contract AccountsInvariants is InvariantRun {
    AccountsHandler private handler;

    function _start(bool withToken) internal {
        handler = new AccountsHandler(withToken);
        _target(address(handler));
        moves = [
            handler.open.selector,
            handler.deposit.selector,
            handler.transfer.selector,
            handler.garbage.selector,
            handler.rush.selector,
            handler.withdraw.selector,
            handler.wait.selector,
            handler.seal.selector,
            handler.abandon.selector,
            handler.playTrick.selector,
            handler.settle.selector,
            handler.settleAnyhow.selector,
            handler.reclaim.selector,
            handler.cancel.selector,
            handler.settleOwn.selector,
            handler.collect.selector
        ];
    }

    /// Properties B1 and B2, and the history. The handler's moves check B3 as they go.
    function invariant_theContractAgreesWithTheHandlersBooks() public view {
        handler.checkBooks();
    }

    /// Property B4: wherever a run ends, everyone can still get out.
    function afterInvariant() public {
        handler.leaveWithoutNodes();
    }
}

/// forge-config: default.invariant.runs = 6
/// forge-config: default.invariant.depth = 100
contract NativeAccountsInvariantsTest is AccountsInvariants {
    function setUp() public {
        _start({withToken: false});
    }
}

/// forge-config: default.invariant.runs = 6
/// forge-config: default.invariant.depth = 100
contract TokenAccountsInvariantsTest is AccountsInvariants {
    function setUp() public {
        _start({withToken: true});
    }
}
