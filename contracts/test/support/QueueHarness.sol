// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {Batch, IQueue} from "../../src/IQueue.sol";
import {OddToken} from "./OddToken.sol";
import {Payee} from "./Payee.sol";
import {vm} from "./Vm.sol";

/// What the tests of the pools and of the accounts share: the clock, the asset and the queue.
/// A harness works out every digest and signal by itself, so the contract is checked against a second implementation.
abstract contract QueueHarness {
    uint32 internal constant MAX_WAIT = 10 minutes;
    uint32 internal constant DEADLINE = 1 days;
    uint256 internal constant RING_SIZE = 16;
    bytes32 internal constant EMPTY_HISTORY = keccak256("slotpool.history");

    /// Past 2^32, so that a timestamp cut to 32 bits would show.
    uint256 internal constant START = 5_000_000_000;

    address internal constant RECIPIENT = address(0xA11CE);
    address internal constant RELAYER = address(0xB0B00);
    address internal constant CALLER = address(0xCA11E2);

    /// Unset if the asset is the chain's coin.
    OddToken internal token;
    uint256 internal openBatch;
    mapping(uint256 batch => uint256) internal sealedAt;

    /// The contract under test, as the queue that it is.
    function _queue() internal view virtual returns (IQueue);

    /// How many entries a batch has been given.
    function _count(uint256 batch) internal view virtual returns (uint256);

    /// Like `new`, but from the released artifact. foundry.toml says why. A native contract ignores the token that
    /// follows its settings in `arguments`.
    function _create(string memory name, bytes memory arguments) internal returns (address created) {
        string memory artifact = string.concat(".build/contracts/release/", name, ".sol/", name, ".json");
        bytes memory code = bytes.concat(vm.getCode(artifact), arguments);
        assembly ("memory-safe") {
            created := create(0, add(code, 32), mload(code))
            if iszero(created) {
                returndatacopy(code, 0, returndatasize())
                revert(code, returndatasize())
            }
        }
    }

    function _isNative() internal view returns (bool) {
        return address(token) == address(0);
    }

    /// In the contract's asset.
    function _balance(address owner) internal view returns (uint256) {
        return _isNative() ? owner.balance : token.balanceOf(owner);
    }

    function _wait(uint256 duration) internal {
        vm.warp(block.timestamp + duration);
    }

    /// Gives `depositor` an amount of the contract's asset to deposit.
    function _fund(address depositor, uint256 amount) internal {
        if (_isNative()) vm.deal(depositor, depositor.balance + amount);
        else token.fund(depositor, address(_queue()), amount);
    }

    function _giveCode(address account) internal returns (Payee) {
        vm.etch(account, type(Payee).runtimeCode);
        return Payee(payable(account));
    }

    function _seal() internal returns (uint256 batch) {
        _queue().seal();
        sealedAt[openBatch] = block.timestamp;
        return openBatch++;
    }

    function _toField(bytes memory data) internal pure returns (uint256) {
        return uint256(keccak256(data)) % FIELD_PRIME;
    }

    /// Runs a script of `contracts/test`. Its request and its answer are ABI-encoded.
    function _ask(string memory script, bytes memory request) internal returns (bytes memory) {
        string[] memory command = new string[](4);
        command[0] = "node";
        command[1] = "--import=tsx";
        command[2] = string.concat("contracts/test/", script);
        command[3] = request.length == 0 ? "" : vm.toString(request);
        return vm.ffi(command);
    }

    function _batch(uint256 number) internal view returns (Batch memory) {
        uint256[] memory numbers = new uint256[](1);
        numbers[0] = number;
        return _queue().batches(numbers)[0];
    }

    function _assertSame(Batch memory left, Batch memory right) internal pure {
        vm.assertEq(abi.encode(left), abi.encode(right));
    }

    function _noRecord(uint32 settled) internal pure returns (Batch memory) {
        return Batch({digest: 0, count: 0, sealedAt: 0, settled: settled});
    }

    /// Maps a fuzzed number into `low` to `high`, both included.
    function _between(uint256 seed, uint256 low, uint256 high) internal pure returns (uint256) {
        return low + seed % (high - low + 1);
    }

    /// The bits of the first `count` positions.
    function _first(uint256 count) internal pure returns (uint32) {
        return type(uint32).max >> (32 - count);
    }

    function _bit(uint256 position) internal pure returns (uint32) {
        return _first(position + 1) - _first(position);
    }

    function _has(uint32 bits, uint256 position) internal pure returns (bool) {
        return bits & _bit(position) != 0;
    }

    function _countBits(uint32 bits) internal pure returns (uint256 count) {
        for (; bits != 0; bits >>= 1) {
            count += bits & 1;
        }
    }
}

/// Makes a suite's asset a token, and not the chain's coin.
abstract contract WithToken is QueueHarness {
    constructor() {
        token = new OddToken();
    }
}
