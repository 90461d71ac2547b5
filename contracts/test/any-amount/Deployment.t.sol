// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME} from "../../src/Groth16.sol";
import {AmountPoolSettings, IAmountPool, List} from "../../src/IAmountPool.sol";
import {IQueue} from "../../src/IQueue.sol";
import {AmountHarness} from "../support/AmountHarness.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {vm} from "../support/Vm.sol";

abstract contract DeploymentTests is AmountHarness {
    function test_aPoolShowsTheSettingsItWasGiven() public {
        AmountPoolSettings memory settings = _settings();
        _deploy(settings);
        vm.assertEq(
            abi.encode(pool.minDeposit(), pool.maxDeposit(), pool.listLife(), pool.commitFee(), pool.root()),
            abi.encode(MIN_DEPOSIT, MAX_DEPOSIT, LIST_LIFE, COMMIT_FEE, EMPTY_ROOT)
        );
        vm.assertEq(pool.spendKeyHash(), keccak256(settings.spendKey.code));
        vm.assertEq(pool.slotKeyHash(), keccak256(settings.queue.slotKey.code));
    }

    function test_eachSeatStartsWithTheEmptyListAndTheFirstCountsAsTheLastToPost() public {
        _deploy(_settings());
        (List[] memory lists, uint256 last) = pool.lists();
        vm.assertEq(lists.length, SEQUENCERS);
        for (uint256 seat; seat < SEQUENCERS; ++seat) {
            vm.assertEq(abi.encode(lists[seat]), abi.encode(EMPTY_LIST, START));
        }
        vm.assertEq(last, 0);
    }

    function test_theRangeHoldsSomeAmountAndOnlyAmountsThatFitInATag() public {
        AmountPoolSettings memory settings = _settings();
        uint256[2][3] memory refused = [[uint256(0), 5], [uint256(6), 5], [uint256(1), 2 ** 93]];
        for (uint256 i; i < refused.length; ++i) {
            (settings.minDeposit, settings.maxDeposit) = (refused[i][0], refused[i][1]);
            _expectRefused(settings, IAmountPool.InvalidRange.selector);
        }

        (settings.minDeposit, settings.maxDeposit) = (2 ** 93 - 1, 2 ** 93 - 1);
        _deploy(settings);
        _deposit(address(type(uint160).max), 7, 2 ** 93 - 1);
        vm.assertTrue(entriesOf[0][0].tag < FIELD_PRIME);
        _send(_honestCommit(_sealedBatch(0, 0), 1));
        _withdraw(_honestExit(0, 2 ** 93 - 1));
        vm.assertEq(_balance(address(pool)), 0);
    }

    function test_aListNeedsALife() public {
        AmountPoolSettings memory settings = _settings();
        settings.listLife = 0;
        _expectRefused(settings, IQueue.InvalidTiming.selector);
    }

    function test_theSpendKeyMustHaveItsCircuitsNumberOfInputs() public {
        AmountPoolSettings memory settings = _settings();
        settings.spendKey = settings.queue.slotKey;
        _expectRefused(settings, IQueue.WrongKeySize.selector);
    }

    // Forge ends a test at an expected revert of `new`, so this gives each attempt a call of its own.
    function deploy(AmountPoolSettings calldata settings) external {
        _deploy(settings);
    }

    function _expectRefused(AmountPoolSettings memory settings, bytes4 reason) private {
        vm.expectRevert(reason);
        this.deploy(settings);
    }
}

contract NativeDeploymentTest is DeploymentTests {}

contract TokenDeploymentTest is DeploymentTests, WithToken {}
