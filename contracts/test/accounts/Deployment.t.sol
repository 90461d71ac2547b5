// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AccountsSettings, IAccounts} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {StoredKey} from "../../src/StoredKey.sol";
import {Call} from "../support/AccountsHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {SettleHarness} from "../support/SettleHarness.sol";
import {Trapdoor} from "../support/Trapdoor.sol";
import {vm} from "../support/Vm.sol";

abstract contract DeploymentTests is SettleHarness {
    function test_theContractShowsTheSettingsItWasGiven() public {
        AccountsSettings memory settings = _settings();
        _deploy(settings);
        vm.assertEq(abi.encode(accounts.nodes()), abi.encode(settings.nodes));
        vm.assertEq(
            abi.encode(
                accounts.actionFee(), accounts.maxWait(), accounts.commitDeadline(), accounts.historyHash()
            ),
            abi.encode(ACTION_FEE, MAX_WAIT, DEADLINE, EMPTY_HISTORY)
        );
        vm.assertEq(accounts.settleKeyHash(), keccak256(settings.settleKey.code));
    }

    function test_eachNodeNeedsAnAddressAndAKeyOfItsOwn() public {
        for (uint256 i; i < 12; ++i) {
            AccountsSettings memory settings = _settings();
            (uint256 node, uint256 next, uint256 fault) = (i % 3, (i + 1) % 3, i / 3);
            if (fault < 2) settings.nodes[node].account = fault == 0 ? address(0) : _node(next);
            else settings.nodes[node].publicKey = fault == 2 ? bytes32(0) : settings.nodes[next].publicKey;
            _expectRefused(settings, IAccounts.InvalidNodes.selector);
        }
    }

    function test_theWaitAndTheDeadlineCannotBeZero() public {
        AccountsSettings memory settings = _settings();
        settings.maxWait = 0;
        _expectRefused(settings, IQueue.InvalidTiming.selector);
        (settings.maxWait, settings.commitDeadline) = (MAX_WAIT, 0);
        _expectRefused(settings, IQueue.InvalidTiming.selector);
    }

    function test_theKeyMustHaveItsCircuitsNumberOfInputs() public {
        AccountsSettings memory settings = _settings();
        settings.settleKey = address(new StoredKey(Trapdoor.key(4)));
        _expectRefused(settings, IQueue.WrongKeySize.selector);
    }

    function test_withoutAFeeNoOneIsSentOrCreditedOne() public {
        actionFee = 0;
        _giveCode(_node(0)).refuse(true);
        _deployWithAccounts();
        _add(_transfer(ALICE, BOB, AMOUNT));
        uint256 batch = _expiredBatch();
        _giveCode(ALICE);
        bytes32 history = accounts.historyHash();
        _send(_reclaim(CALLER, batch, 0));
        vm.assertEq(accounts.historyHash(), history);
    }

    /// Property B1.
    function test_coinSentWithoutAnActionBounces() public {
        _deploy(_settings());
        vm.deal(ALICE, 1);
        _expectRefused(Call(ALICE, 1, ""), 0);
    }

    // Forge ends a test at an expected revert of `new`, so this gives each attempt a call of its own.
    function deploy(AccountsSettings calldata settings) external {
        _deploy(settings);
    }

    function _expectRefused(AccountsSettings memory settings, bytes4 reason) internal {
        vm.expectRevert(reason);
        this.deploy(settings);
    }
}

contract NativeAccountsDeploymentTest is DeploymentTests {}

contract TokenAccountsDeploymentTest is DeploymentTests, WithToken {
    function test_theTokenMustHaveCode() public {
        token = OddToken(ALICE);
        _expectRefused(_settings(), IQueue.TokenHasNoCode.selector);
    }
}
