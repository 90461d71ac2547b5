// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IAccounts} from "./IAccounts.sol";
import {Queue} from "./Queue.sol";

/// How money leaves private accounts. No payee can make a payment revert: what it does not take at once is credited,
/// for it alone to collect.
abstract contract Credits is IAccounts, Queue {
    struct Credit {
        uint256 amount;
        uint256 fees;
    }

    uint256 public immutable actionFee;

    uint256 public total;
    mapping(address owner => Credit) public credits;

    constructor(uint256 fee) {
        actionFee = fee;
    }

    function collect(bool isFees) external {
        Credit memory credit = credits[msg.sender];
        if ((isFees ? credit.fees : credit.amount) == 0) revert NothingToCollect();
        if (isFees) {
            _setCredit(msg.sender, credit.amount, 0);
            _sendCoin(msg.sender, credit.fees);
        } else {
            _setCredit(msg.sender, 0, credit.fees);
            total -= credit.amount;
            _transfer(msg.sender, credit.amount);
        }
    }

    /// Sends `amount` of the asset, which is never 0, and returns true. Or it sends nothing, and returns false.
    function _offer(address to, uint256 amount) internal virtual returns (bool);

    /// Pays `amount` of the asset, or else credits it.
    function _payOut(address to, uint256 amount) internal {
        if (amount == 0) return;
        if (_offer(to, amount)) total -= amount;
        else _setCredit(to, credits[to].amount + amount, credits[to].fees);
    }

    /// Pays one action's fee back, or else credits it.
    function _returnFee(address to) internal {
        if (actionFee == 0 || _offerCoin(to, actionFee)) return;
        _setCredit(to, credits[to].amount, credits[to].fees + actionFee);
    }

    /// Tries to send coin, and returns whether it did. An address with code could burn all the gas, so it is paid only
    /// if it is the caller.
    function _offerCoin(address to, uint256 amount) internal returns (bool) {
        return (to.code.length == 0 || to == msg.sender) && _trySendCoin(to, amount);
    }

    function _setCredit(address owner, uint256 amount, uint256 fees) private {
        credits[owner] = Credit(amount, fees);
        historyHash = keccak256(abi.encode(historyHash, owner, amount, fees));
        emit CreditChanged(owner, amount, fees);
    }
}
