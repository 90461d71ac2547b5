// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {PoolSettings} from "./IPool.sol";
import {Pool} from "./Pool.sol";
import {IERC20, TokenPayments} from "./TokenPayments.sol";

/// A fixed pool of one ERC-20 token.
contract TokenPool is Pool, TokenPayments {
    constructor(PoolSettings memory settings, IERC20 asset) Pool(settings) TokenPayments(asset) {}
}
