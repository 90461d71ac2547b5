// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {PoolSettings} from "./IPool.sol";
import {NativePayments} from "./NativePayments.sol";
import {Pool} from "./Pool.sol";

/// A fixed pool of the chain's own coin.
contract NativePool is Pool, NativePayments {
    constructor(PoolSettings memory settings) Pool(settings) {}
}
