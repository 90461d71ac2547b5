// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {ICommits, QueueSettings} from "../../src/ICommits.sol";
import {Batch} from "../../src/IQueue.sol";
import {StoredKey} from "../../src/StoredKey.sol";
import {OddToken} from "./OddToken.sol";
import {Payee} from "./Payee.sol";
import {Trapdoor} from "./Trapdoor.sol";
import {vm} from "./Vm.sol";

/// What the tests of both kinds of pool share: the parties, the clock, the asset and the queue.
/// A harness works out every digest and signal by itself, so the pool is checked against a second implementation.
abstract contract QueueHarness {
    uint256 internal constant COMMIT_FEE = 0.001 ether;
    uint32 internal constant MAX_WAIT = 10 minutes;
    uint32 internal constant TURN_LENGTH = 1 minutes;
    uint32 internal constant DEADLINE = 1 days;
    uint160 internal constant SEQUENCERS = 3;
    uint256 internal constant RING_SIZE = 16;
    uint256 internal constant LAST_BATCH = 2 ** 20 - 1;
    uint256 internal constant EMPTY_LEAF = uint256(keccak256("slotpool.empty")) % FIELD_PRIME;
    bytes32 internal constant EMPTY_HISTORY = keccak256("slotpool.history");

    /// Past 2^32, so that a timestamp cut to 32 bits would show.
    uint256 internal constant START = 5_000_000_000;

    address internal constant RECIPIENT = address(0xA11CE);
    address internal constant RELAYER = address(0xB0B00);
    address internal constant CALLER = address(0xCA11E2);

    /// Unset for a native pool.
    OddToken internal token;
    uint256 internal openBatch;
    mapping(uint256 batch => uint256) internal sealedAt;
    /// The pool's root after each committed batch.
    mapping(uint256 batch => uint256) internal rootOf;
    address[SEQUENCERS] internal keys = [address(0x5E0000), address(0x5E0001), address(0x5E0002)];

    /// The pool under test, as the queue that it is.
    function _queue() internal view virtual returns (ICommits);

    /// How many entries a batch has been given.
    function _count(uint256 batch) internal view virtual returns (uint256);

    function _queueSettings() internal returns (QueueSettings memory settings) {
        settings.commitFee = COMMIT_FEE;
        settings.sequencers = new address[](SEQUENCERS);
        settings.seatOwners = new address[](SEQUENCERS);
        for (uint160 seat; seat < SEQUENCERS; ++seat) {
            (settings.sequencers[seat], settings.seatOwners[seat]) = (_sequencer(seat), _owner(seat));
        }
        settings.maxWait = MAX_WAIT;
        settings.turnLength = TURN_LENGTH;
        settings.commitDeadline = DEADLINE;
        settings.slotKey = address(new StoredKey(Trapdoor.key(5)));
    }

    /// Like `new`, but from the released artifact. foundry.toml says why.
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

    /// In the pool's asset.
    function _balance(address owner) internal view returns (uint256) {
        return _isNative() ? owner.balance : token.balanceOf(owner);
    }

    function _sequencer(uint256 seat) internal view returns (address) {
        return keys[seat % SEQUENCERS];
    }

    function _owner(uint256 seat) internal pure returns (address) {
        return [address(0xC01D0), address(0xC01D1), address(0xC01D2)][seat % SEQUENCERS];
    }

    function _replace(uint256 seat, address key) internal {
        vm.prank(_owner(seat));
        _queue().replaceSequencer(seat, key);
        keys[seat] = key;
    }

    function _wait(uint256 duration) internal {
        vm.warp(block.timestamp + duration);
    }

    /// Gives `depositor` an amount of the pool's asset to deposit.
    function _fund(address depositor, uint256 amount) internal {
        if (_isNative()) vm.deal(depositor, depositor.balance + amount);
        else token.fund(depositor, address(_queue()), amount);
    }

    function _giveCode(address account) internal returns (Payee) {
        vm.etch(account, type(Payee).runtimeCode);
        return Payee(payable(account));
    }

    /// Skips to the last batch of all. Whatever was sealed before must be needed no more.
    function _openLastBatch(uint256 batchSize) internal {
        // The pool's first word is the open batch: from the top, its room, its number and its digest.
        vm.store(address(_queue()), 0, bytes32(batchSize * 2 ** 248 + LAST_BATCH * 2 ** 216));
        openBatch = LAST_BATCH;
        _wait(2 * DEADLINE);
    }

    function _seal() internal returns (uint256 batch) {
        _queue().seal();
        sealedAt[openBatch] = block.timestamp;
        return openBatch++;
    }

    function _slotSignals(
        uint256[32] memory leaves,
        uint256 oldRoot,
        uint256 newRoot,
        uint256 batch,
        address sender
    ) internal view returns (uint256[] memory signals) {
        signals = new uint256[](5);
        (signals[0], signals[1], signals[2]) = (oldRoot, newRoot, batch);
        bytes memory transcript = abi.encode(leaves, oldRoot, newRoot, batch, block.chainid, _queue(), sender);
        signals[3] = _toField(transcript);
        signals[4] = _evaluate(leaves, signals[3]);
    }

    function _evaluate(uint256[32] memory leaves, uint256 point) internal pure returns (uint256 sum) {
        uint256 power = 1;
        for (uint256 i; i < 32; ++i) {
            sum = addmod(sum, mulmod(leaves[i], power, FIELD_PRIME), FIELD_PRIME);
            power = mulmod(power, point, FIELD_PRIME);
        }
    }

    function _context(address recipient, address relayer, uint256 fee, uint256 refund)
        internal
        view
        returns (uint256)
    {
        return _toField(abi.encode(block.chainid, _queue(), recipient, relayer, fee, refund));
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

    function _acceptedBatch(uint256 root) internal view returns (Batch memory) {
        uint256[] memory roots = new uint256[](1);
        roots[0] = root;
        return _queue().acceptedBatches(roots)[0];
    }

    function _assertSame(Batch memory left, Batch memory right) internal pure {
        vm.assertEq(abi.encode(left), abi.encode(right));
    }

    function _noRecord(uint32 settled) internal pure returns (Batch memory) {
        return Batch({digest: 0, count: 0, sealedAt: 0, settled: settled});
    }

    function _afterCommit(bytes32 history, uint256 batch, uint32 accepted) internal view returns (bytes32) {
        return keccak256(abi.encode(history, batch, accepted, rootOf[batch]));
    }

    function _afterReplacement(bytes32 history, uint256 seat, address key) internal pure returns (bytes32) {
        return keccak256(abi.encode(history, seat, key));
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
