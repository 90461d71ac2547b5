// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Accounts} from "./Accounts.sol";
import {AccountsSettings} from "./IAccounts.sol";
import {NativePayments} from "./NativePayments.sol";

/// Private accounts in the chain's own coin.
contract NativeAccounts is Accounts, NativePayments {
    constructor(AccountsSettings memory settings) Accounts(settings) {}

    function _offer(address to, uint256 amount) internal override returns (bool) {
        return _offerCoin(to, amount);
    }
}
