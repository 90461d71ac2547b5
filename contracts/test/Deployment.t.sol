// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {IPool, PoolSettings} from "../src/IPool.sol";
import {ICommits} from "../src/ICommits.sol";
import {IQueue} from "../src/IQueue.sol";
import {StoredKey, VerifyingKey} from "../src/StoredKey.sol";
import {FixedHarness} from "./support/FixedHarness.sol";
import {BASE_PRIME, Trapdoor} from "./support/Trapdoor.sol";
import {vm} from "./support/Vm.sol";

contract DeploymentTest is FixedHarness {
    function test_aPoolShowsTheSettingsItWasGiven() public {
        PoolSettings memory settings = _settings();
        _deploy(settings);
        vm.assertEq(
            abi.encode(
                pool.denomination(),
                pool.commitFee(),
                pool.maxWait(),
                pool.turnLength(),
                pool.commitDeadline()
            ),
            abi.encode(DENOMINATION, COMMIT_FEE, MAX_WAIT, TURN_LENGTH, DEADLINE)
        );
        vm.assertEq(abi.encode(pool.sequencers()), abi.encode(settings.queue.sequencers));
        vm.assertEq(abi.encode(pool.seatOwners()), abi.encode(settings.queue.seatOwners));
        vm.assertTrue(pool.withdrawKeyHash() == keccak256(settings.withdrawKey.code));
        vm.assertTrue(pool.slotKeyHash() == keccak256(settings.queue.slotKey.code));
    }

    function test_aPoolNeedsADenomination() public {
        PoolSettings memory settings = _settings();
        settings.denomination = 0;
        _expectRefused(settings, IPool.ZeroDenomination.selector);
    }

    function test_aPoolNeedsSequencersThatAreRealAndDistinct() public {
        PoolSettings memory settings = _settings();
        settings.queue.sequencers[2] = settings.queue.sequencers[0];
        _expectRefused(settings, ICommits.InvalidSequencers.selector);
        settings.queue.sequencers[2] = address(0);
        _expectRefused(settings, ICommits.InvalidSequencers.selector);
        (settings.queue.sequencers, settings.queue.seatOwners) = (new address[](0), new address[](0));
        _expectRefused(settings, ICommits.InvalidSequencers.selector);
    }

    function test_eachSeatNeedsAnOwner() public {
        PoolSettings memory settings = _settings();
        settings.queue.seatOwners[1] = address(0);
        _expectRefused(settings, ICommits.InvalidSequencers.selector);
        settings.queue.seatOwners = new address[](1);
        settings.queue.seatOwners[0] = _owner(0);
        _expectRefused(settings, ICommits.InvalidSequencers.selector);
    }

    function test_aPoolNeedsAWaitAndATurnLength() public {
        PoolSettings memory settings = _settings();
        settings.queue.maxWait = 0;
        _expectRefused(settings, IQueue.InvalidTiming.selector);
        (settings.queue.maxWait, settings.queue.turnLength) = (MAX_WAIT, 0);
        _expectRefused(settings, IQueue.InvalidTiming.selector);
    }

    function test_allTurnsFitInHalfTheDeadline(uint16 turnLength) public {
        vm.assume(turnLength != 0);
        PoolSettings memory settings = _settings();
        settings.queue.turnLength = turnLength;
        settings.queue.commitDeadline = 6 * settings.queue.turnLength;
        _deploy(settings);
        settings.queue.commitDeadline -= 1;
        _expectRefused(settings, IQueue.InvalidTiming.selector);
    }

    function test_eachKeyMustHaveItsCircuitsNumberOfInputs() public {
        PoolSettings memory settings = _settings();
        (address withdrawKey, address slotKey) = (settings.withdrawKey, settings.queue.slotKey);
        (settings.withdrawKey, settings.queue.slotKey) = (slotKey, slotKey);
        _expectRefused(settings, IQueue.WrongKeySize.selector);
        (settings.withdrawKey, settings.queue.slotKey) = (withdrawKey, withdrawKey);
        _expectRefused(settings, IQueue.WrongKeySize.selector);
    }

    function test_aKeyThatAnyoneCouldForgeProofsForIsRefused() public {
        VerifyingKey memory key = Trapdoor.key(3);
        key.delta = Trapdoor.g2Times1();
        _expectRefused(key, StoredKey.ForgeableKey.selector);
        key.delta[1] = [BASE_PRIME - key.delta[1][0], BASE_PRIME - key.delta[1][1]];
        _expectRefused(key, StoredKey.ForgeableKey.selector);
    }

    /// Copying half of gamma's x takes delta off the curve, so the later check is the one to refuse it.
    function test_halfOfACoordinateInCommonDoesNotMakeAKeyForgeable() public {
        for (uint256 half; half < 2; ++half) {
            VerifyingKey memory key = Trapdoor.key(3);
            key.delta[0][half] = key.gamma[0][half];
            vm.expectRevert(StoredKey.MalformedKey.selector);
            this.store{gas: 10_000_000}(key);
        }
    }

    function test_aKeyWithAPointOffItsCurveIsRefused() public {
        for (uint256 part; part < 8; ++part) {
            VerifyingKey memory key = Trapdoor.key(3);
            uint256[2] memory coordinates =
                part < 4 ? key.inputs[part] : [key.alpha, key.beta[1], key.gamma[1], key.delta[1]][part - 4];
            coordinates[1] += 1;
            vm.expectRevert(StoredKey.MalformedKey.selector);
            // A precompile that rejects its input uses up all the gas that it was given.
            this.store{gas: 10_000_000}(key);
        }
    }

    function test_noKeyCanBeStoredOnAChainWithoutThePairing() public {
        VerifyingKey memory key = Trapdoor.key(3);
        vm.mockCall(address(0x08), "", "");
        _expectRefused(key, StoredKey.MalformedKey.selector);
    }

    function test_noKeyCanBeStoredIfThePairingFailsWithAnAnswer() public {
        VerifyingKey memory key = Trapdoor.key(3);
        vm.mockCallRevert(address(0x08), "", abi.encode(1));
        _expectRefused(key, StoredKey.MalformedKey.selector);
    }

    // Forge ends a test at an expected revert of `new`, so these give each attempt a call of its own.
    function create(PoolSettings calldata settings) external {
        _create("NativePool", abi.encode(settings));
    }

    function store(VerifyingKey calldata key) external {
        new StoredKey(key);
    }

    function _expectRefused(PoolSettings memory settings, bytes4 reason) private {
        vm.expectRevert(reason);
        this.create(settings);
    }

    function _expectRefused(VerifyingKey memory key, bytes4 reason) private {
        vm.expectRevert(reason);
        this.store(key);
    }
}
