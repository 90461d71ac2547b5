// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {ICommits, QueueSettings} from "../../src/ICommits.sol";
import {Batch, IQueue} from "../../src/IQueue.sol";
import {StoredKey} from "../../src/StoredKey.sol";
import {QueueHarness} from "./QueueHarness.sol";
import {Trapdoor} from "./Trapdoor.sol";
import {vm} from "./Vm.sol";

/// What the tests of both kinds of pool add to the queue: the seats and the tree.
abstract contract CommitsHarness is QueueHarness {
    uint256 internal constant COMMIT_FEE = 0.001 ether;
    uint32 internal constant TURN_LENGTH = 1 minutes;
    uint160 internal constant SEQUENCERS = 3;
    uint256 internal constant LAST_BATCH = 2 ** 20 - 1;
    uint256 internal constant EMPTY_LEAF = uint256(keccak256("slotpool.empty")) % FIELD_PRIME;

    /// The pool's root after each committed batch.
    mapping(uint256 batch => uint256) internal rootOf;
    address[SEQUENCERS] internal keys = [address(0x5E0000), address(0x5E0001), address(0x5E0002)];

    /// The pool under test.
    function _commits() internal view virtual returns (ICommits);

    function _queue() internal view override returns (IQueue) {
        return _commits();
    }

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

    function _sequencer(uint256 seat) internal view returns (address) {
        return keys[seat % SEQUENCERS];
    }

    function _owner(uint256 seat) internal pure returns (address) {
        return [address(0xC01D0), address(0xC01D1), address(0xC01D2)][seat % SEQUENCERS];
    }

    function _replace(uint256 seat, address key) internal {
        vm.prank(_owner(seat));
        _commits().replaceSequencer(seat, key);
        keys[seat] = key;
    }

    /// Skips to the last batch of all. Whatever was sealed before must be needed no more.
    function _openLastBatch(uint256 batchSize) internal {
        // The pool's first word is the open batch: from the top, its room, its number and its digest.
        vm.store(address(_commits()), 0, bytes32(batchSize * 2 ** 248 + LAST_BATCH * 2 ** 216));
        openBatch = LAST_BATCH;
        _wait(2 * DEADLINE);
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
        bytes memory transcript =
            abi.encode(leaves, oldRoot, newRoot, batch, block.chainid, _commits(), sender);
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
        return _toField(abi.encode(block.chainid, _commits(), recipient, relayer, fee, refund));
    }

    function _acceptedBatch(uint256 root) internal view returns (Batch memory) {
        uint256[] memory roots = new uint256[](1);
        roots[0] = root;
        return _commits().acceptedBatches(roots)[0];
    }

    function _afterCommit(bytes32 history, uint256 batch, uint32 accepted) internal view returns (bytes32) {
        return keccak256(abi.encode(history, batch, accepted, rootOf[batch]));
    }

    function _afterReplacement(bytes32 history, uint256 seat, address key) internal pure returns (bytes32) {
        return keccak256(abi.encode(history, seat, key));
    }
}
