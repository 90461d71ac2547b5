// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

/// A plain token, until a test gives it one of the habits that real tokens have.
contract OddToken {
    enum Habit {
        None,
        KeepsAFee,
        ReturnsNothing,
        ReturnsFalse,
        MovesAndReturnsFalse,
        /// It follows its `true` with 300 kB.
        ReturnsMuch,
        /// `transfer` calls its payee, and fails as that call does.
        CallsPayee
    }

    mapping(address owner => uint256) public balanceOf;
    mapping(address owner => mapping(address spender => uint256)) private allowance;
    mapping(address owner => bool) private blocked;
    Habit private habit;
    bytes private callback;

    /// The error that the call back met, if any.
    bytes public callbackError;

    function adopt(Habit adopted) external {
        habit = adopted;
    }

    function blocklist(address owner) external {
        blocked[owner] = true;
    }

    /// The next transfer first calls its caller with `data`, as a token with hooks lets a holder do.
    function callBackOnce(bytes calldata data) external {
        callback = data;
    }

    /// Mints `amount`, and approves `spender` for it.
    function fund(address owner, address spender, uint256 amount) external {
        balanceOf[owner] += amount;
        allowance[owner][spender] += amount;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        if (habit == Habit.CallsPayee) {
            (bool ok, bytes memory returned) = to.call("");
            assembly ("memory-safe") {
                if iszero(ok) { revert(add(returned, 32), mload(returned)) }
            }
        }
        return _move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return _move(from, to, amount);
    }

    function _move(address from, address to, uint256 amount) private returns (bool) {
        require(!blocked[to], "blocked");
        if (habit == Habit.ReturnsFalse) return false;

        bytes memory data = callback;
        if (data.length != 0) {
            delete callback;
            (bool ok, bytes memory returned) = msg.sender.call(data);
            if (!ok) callbackError = returned;
        }

        balanceOf[from] -= amount;
        balanceOf[to] += habit == Habit.KeepsAFee ? amount - 1 : amount;
        if (habit == Habit.MovesAndReturnsFalse) return false;
        if (habit != Habit.ReturnsNothing && habit != Habit.ReturnsMuch) return true;
        uint256 size = habit == Habit.ReturnsMuch ? 300_000 : 0;
        assembly {
            mstore(0, true)
            return(0, size)
        }
    }
}
