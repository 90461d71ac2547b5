// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AccountsCrowd} from "../support/AccountsCrowd.sol";
import {CrowdRun} from "../support/CrowdRun.sol";

abstract contract AccountsInvariants is CrowdRun {
    AccountsCrowd private crowd;

    function _start(bool withToken) internal {
        crowd = new AccountsCrowd(withToken);
        _target(address(crowd));
        moves = [
            crowd.open.selector,
            crowd.deposit.selector,
            crowd.transfer.selector,
            crowd.garbage.selector,
            crowd.rush.selector,
            crowd.withdraw.selector,
            crowd.wait.selector,
            crowd.seal.selector,
            crowd.abandon.selector,
            crowd.playTrick.selector,
            crowd.settle.selector,
            crowd.settleAnyhow.selector,
            crowd.reclaim.selector,
            crowd.cancel.selector,
            crowd.settleOwn.selector,
            crowd.collect.selector
        ];
    }

    /// Properties B1 and B2, and the history. The crowd's moves check B3 as they go.
    function invariant_theContractAgreesWithTheCrowdsBooks() public view {
        crowd.checkBooks();
    }

    /// Property B4: wherever a run ends, everyone can still get out.
    function afterInvariant() public {
        crowd.leaveWithoutNodes();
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
