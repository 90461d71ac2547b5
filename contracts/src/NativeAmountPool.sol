// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AmountPool} from "./AmountPool.sol";
import {AmountPoolSettings} from "./IAmountPool.sol";
import {NativePayments} from "./NativePayments.sol";

/// An any-amount pool of the chain's own coin.
contract NativeAmountPool is AmountPool, NativePayments {
    constructor(AmountPoolSettings memory settings) AmountPool(settings) {}
}
