// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IQueue} from "./IQueue.sol";
import {Payments} from "./Payments.sol";

/// Payments in the chain's own coin. There is no `receive`, so coin sent without a commitment bounces.
abstract contract NativePayments is Payments {
    function _collect(uint256 amount, uint256 coins) internal view override {
        if (msg.value != amount + coins) revert IQueue.WrongValue();
    }

    /// A payee that refuses undoes only the call that pays it, and can still be paid later.
    function _transfer(address to, uint256 amount) internal override {
        _sendCoin(to, amount);
    }

    /// A withdrawal of coin takes no gas money, because its recipient is paid in coin already.
    function _forwardRefund(address, uint256) internal pure override {
        revert IQueue.WrongValue();
    }
}
