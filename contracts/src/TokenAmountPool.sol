// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AmountPool} from "./AmountPool.sol";
import {AmountPoolSettings} from "./IAmountPool.sol";
import {IERC20, TokenPayments} from "./TokenPayments.sol";

/// An any-amount pool of one ERC-20 token.
contract TokenAmountPool is AmountPool, TokenPayments {
    constructor(AmountPoolSettings memory settings, IERC20 asset) AmountPool(settings) TokenPayments(asset) {}
}
