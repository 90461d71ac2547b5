// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {IQueue} from "./IQueue.sol";
import {Payments} from "./Payments.sol";

/// Payments in one ERC-20 token, whose balances must change only by transfers.
/// @dev Every payment in or out holds one lock, so no call back can move money while another is under way.
abstract contract TokenPayments is Payments, ReentrancyGuardTransient {
    using SafeERC20 for IERC20;

    IERC20 public immutable token;

    constructor(IERC20 asset) {
        if (address(asset).code.length == 0) revert IQueue.TokenHasNoCode();
        token = asset;
    }

    /// It refuses a token that keeps a fee, which would leave the contract unable to pay the last of its debts.
    function _collect(uint256 amount, uint256 coins) internal override nonReentrant {
        if (msg.value != coins) revert IQueue.WrongValue();
        // Some tokens refuse to transfer nothing.
        if (amount == 0) return;
        uint256 expected = token.balanceOf(address(this)) + amount;
        token.safeTransferFrom(msg.sender, address(this), amount);
        if (token.balanceOf(address(this)) != expected) revert IQueue.WrongAmountReceived();
    }

    function _transfer(address to, uint256 amount) internal override nonReentrant {
        token.safeTransfer(to, amount);
    }

    function _forwardRefund(address recipient, uint256 refund) internal override nonReentrant {
        _sendCoin(recipient, refund);
    }
}
