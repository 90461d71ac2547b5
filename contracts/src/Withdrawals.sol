// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Commits} from "./Commits.sol";
import {FIELD_PRIME, hashToField} from "./Groth16.sol";

/// The rules that a withdrawal from either kind of pool must keep, whatever its circuit.
abstract contract Withdrawals is Commits {
    uint256 internal constant MAX_WITHDRAWALS = 32;

    /// 1 once spent. Storing a `bool` would first read the rest of its word.
    mapping(uint256 nullifierHash => uint256) private _spent;

    function spent(uint256 nullifierHash) public view returns (bool) {
        return _spent[nullifierHash] != 0;
    }

    /// What `withdraw` asks first. In `withdrawMany`, `_isSkipped` asks the same.
    function _checkSpendable(uint256 treeRoot, uint256 nullifierHash) internal view {
        if (!isKnownRoot(treeRoot)) revert UnknownRoot();
        if (spent(nullifierHash)) revert AlreadySpent();
    }

    /// Marks a note spent, once `_checkSpendable` or `_isSkipped` has let it through. The caller checks its proof.
    function _markSpent(uint256 nullifierHash) internal {
        // A proof for h also holds for h + p, which `spent` would take for another note.
        if (nullifierHash >= FIELD_PRIME) revert NullifierOutOfField();
        _spent[nullifierHash] = 1;
    }

    /// The signal that binds a proof to this pool and to who is paid what.
    function _context(address recipient, address relayer, uint256 fee, uint256 refund)
        internal
        view
        returns (uint256)
    {
        if (recipient == address(0)) revert ZeroRecipient();
        if (fee != 0 && relayer == address(0)) revert ZeroRelayer();
        return hashToField(abi.encode(block.chainid, this, recipient, relayer, fee, refund));
    }

    /// Whether `withdrawMany` must pass a withdrawal over. It marks each note before it looks at the next, so a
    /// repeat within the call is passed over too. A recipient with code could refuse its payment or burn the gas,
    /// and so sink the others.
    function _isSkipped(uint256 treeRoot, uint256 nullifierHash, address recipient)
        internal
        view
        returns (bool)
    {
        return spent(nullifierHash) || !isKnownRoot(treeRoot) || recipient.code.length != 0;
    }

    function _payRecipient(address recipient, uint256 amount, uint256 refund) internal {
        if (refund != 0) _forwardRefund(recipient, refund);
        _pay(recipient, amount);
    }

    /// Ends a `withdrawMany`: pays the relayer, and returns the coin that no refund took.
    function _payRest(address relayer, uint256 fees, uint256 refunds) internal {
        _pay(relayer, fees);
        if (msg.value > refunds) _sendCoin(msg.sender, msg.value - refunds);
    }
}
