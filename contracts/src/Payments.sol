// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {IQueue} from "./IQueue.sol";

/// How a contract takes and pays its asset, and how it checks that a depositor could be paid back.
abstract contract Payments {
    /// How `probeRefund` ends if its payment went through.
    error RefundReceived();
    error CallerIsNotPool();

    /// Pays `depositor` as a reclaim would, and then always reverts, which undoes the payment and all that the
    /// depositor did with it. It is external because only a call can be undone by itself.
    function probeRefund(address depositor, uint256 amount) external {
        if (msg.sender != address(this)) revert CallerIsNotPool();
        _pay(depositor, amount);
        revert RefundReceived();
    }

    /// Reverts unless the caller can receive `amount`, which the contract must hold by now.
    function _checkRefund(uint256 amount) internal {
        if (msg.sender.code.length == 0) {
            // A caller with no code that did not send the transaction is a contract in its constructor. It
            // would take any payment now, whatever its code does later.
            if (msg.sender != tx.origin) revert IQueue.CannotReceiveRefund();
            return;
        }
        // Like a reclaim, the probe gets all the gas. If it runs out, it has no outcome, and so has failed.
        (, bytes32 outcome,) = LowLevelCall.callReturn64Bytes(
            address(this), abi.encodeCall(this.probeRefund, (msg.sender, amount))
        );
        // An error with no arguments is its four-byte selector.
        // forge-lint: disable-next-line(unsafe-typecast)
        if (LowLevelCall.returnDataSize() != 4 || bytes4(outcome) != RefundReceived.selector) {
            revert IQueue.CannotReceiveRefund();
        }
    }

    /// Takes exactly `amount` of the asset from the caller, and `coins` of the chain's coin on top, or reverts.
    function _collect(uint256 amount, uint256 coins) internal virtual;

    /// Sends `amount` of the asset, which is never 0, or reverts.
    function _transfer(address to, uint256 amount) internal virtual;

    /// Passes the native coin that came with a withdrawal, which is never 0, on to its recipient, or reverts.
    function _forwardRefund(address recipient, uint256 refund) internal virtual;

    function _pay(address to, uint256 amount) internal {
        if (amount != 0) _transfer(to, amount);
    }

    function _sendCoin(address to, uint256 amount) internal {
        if (!_trySendCoin(to, amount)) revert IQueue.PaymentFailed();
    }

    /// Returns whether the payee took the coin. Its answer is never copied, so a huge one costs no gas here.
    function _trySendCoin(address to, uint256 amount) internal returns (bool paid) {
        assembly ("memory-safe") {
            paid := call(gas(), to, amount, 0, 0, 0, 0)
        }
    }
}
