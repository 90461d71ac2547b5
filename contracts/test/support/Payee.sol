// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

/// A party with code: it plays a trick when it is paid, or calls back in.
contract Payee {
    enum Trick {
        None,
        Refuses,
        BurnsGas,
        /// These two answer with 100 kB.
        RefusesAtLength,
        AcceptsAtLength
    }

    Trick public trick;
    address private callee;
    bytes private callback;

    /// The error that the call back met, if any.
    bytes public callbackError;

    function play(Trick played) external {
        trick = played;
    }

    function refuse(bool refusing) external {
        trick = refusing ? Trick.Refuses : Trick.None;
    }

    function callBackOnce(bytes calldata data) external {
        callback = data;
    }

    /// Calls back to `target`, for a payment that comes through a token.
    function callOnce(address target, bytes calldata data) external {
        (callee, callback) = (target, data);
    }

    receive() external payable {
        if (trick != Trick.None) _playTrick();
        bytes memory data = callback;
        if (data.length == 0) return;
        delete callback;
        (bool ok, bytes memory returned) = (callee == address(0) ? msg.sender : callee).call(data);
        if (!ok) callbackError = returned;
    }

    function _playTrick() private view {
        require(trick != Trick.Refuses);
        (bool burns, bool accepts) = (trick == Trick.BurnsGas, trick == Trick.AcceptsAtLength);
        assembly {
            if burns { invalid() }
            if accepts { return(0, 100000) }
            revert(0, 100000)
        }
    }
}
