// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Accounts} from "./Accounts.sol";
import {AccountsSettings} from "./IAccounts.sol";
import {IERC20, TokenPayments} from "./TokenPayments.sol";

/// Private accounts in one ERC-20 token.
contract TokenAccounts is Accounts, TokenPayments {
    /// The gas that one payout is given. Sixteen of them that use it all still fit in a transaction.
    uint256 private constant PAYOUT_GAS = 500_000;

    constructor(AccountsSettings memory settings, IERC20 asset) Accounts(settings) TokenPayments(asset) {}

    /// Transfers the token, or reverts. It is external because only a call can be undone by itself, so that a token
    /// which moves the money and then reports a failure does not pay twice.
    function payOut(address to, uint256 amount) external {
        if (msg.sender != address(this)) revert CallerIsNotPool();
        _transfer(to, amount);
    }

    /// Tries `payOut` with a fixed amount of gas, and copies nothing that it returns.
    function _offer(address to, uint256 amount) internal override returns (bool paid) {
        bytes memory data = abi.encodeCall(this.payOut, (to, amount));
        // A caller could otherwise turn payouts into credits: by holding the lock, from a token's hook, or by leaving
        // little gas, of which a call passes on only 63/64.
        if (_reentrancyGuardEntered()) revert ReentrancyGuardReentrantCall();
        if (gasleft() < PAYOUT_GAS + PAYOUT_GAS / 32) revert TooLittleGas();
        assembly ("memory-safe") {
            paid := call(PAYOUT_GAS, address(), 0, add(data, 32), mload(data), 0, 0)
        }
    }
}
