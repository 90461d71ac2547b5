// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

/// Tells forge's invariant fuzzer to make only these moves of one handler.
abstract contract InvariantRun {
    /// The shape in which forge asks which functions to call.
    struct Target {
        address addr;
        bytes4[] selectors;
    }

    address private target;
    bytes4[] internal moves;

    function targetContracts() public view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = target;
    }

    function targetSelectors() public view returns (Target[] memory targets) {
        targets = new Target[](1);
        targets[0] = Target({addr: target, selectors: moves});
    }

    function _target(address handler) internal {
        target = handler;
    }
}
