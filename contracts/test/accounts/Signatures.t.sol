// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {Action, IAccounts} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {WithToken} from "../support/QueueHarness.sol";
import {Settle, SettleHarness} from "../support/SettleHarness.sol";
import {vm} from "../support/Vm.sol";

/// Who may settle, and what their signatures and their proof are good for.
abstract contract SignaturesTests is SettleHarness {
    /// Batch 1 is sealed, with one transfer.
    function setUp() public {
        _deployWithAccounts();
        _add(_transfer(ALICE, BOB, AMOUNT));
        _sealedBatch();
    }

    function test_eachNodeSettlesWithTheOtherTwo() public {
        for (uint256 node; node < 3; ++node) {
            _send(_honestSettle(_sealedBatch(), 0, node));
            _add(_transfer(ALICE, BOB, AMOUNT));
        }
        _assertAccount(BOB, HELD + 3 * AMOUNT, 0);
    }

    function test_aStrangerCannotSettleEvenIfTheNodesSign() public {
        Settle memory settle = _honestSettle(0);
        settle.caller = CALLER;
        _prove(settle);
        _expectRefused(settle, IAccounts.NotNode.selector);
    }

    /// Secrets 1 to 3 are the nodes', and 4 is a stranger's.
    function test_onlyTheNextTwoNodesInTheirOrderWillDo() public {
        for (uint256 node; node < 3; ++node) {
            Settle memory settle = _honestSettle(1, 0, node);
            bytes32 message = _message(block.chainid, address(accounts), 1, _alphaOf(settle));
            for (uint256 i; i < 16; ++i) {
                (uint256 first, uint256 second) = (i / 4 + 1, i % 4 + 1);
                if (first == _secretOf(node + 1) && second == _secretOf(node + 2)) continue;
                settle.signatures = [_signature(first, message), _signature(second, message)];
                _expectRefused(settle, IAccounts.WrongSignature.selector);
            }
        }
    }

    function test_noiseIsNoSignature(bytes memory noise, bool isFirst) public {
        Settle memory settle = _honestSettle(0);
        bytes[3] memory refused = [noise, "", new bytes(65)];
        for (uint256 i; i < refused.length; ++i) {
            settle.signatures[isFirst ? 0 : 1] = refused[i];
            _expectRefused(settle, IAccounts.WrongSignature.selector);
        }
    }

    function test_aSignatureHoldsOnlyForItsChainContractAndBatch() public {
        // Batch 2 has the same digest.
        _add(actionsOf[1][0]);
        Settle memory settle = _honestSettle(1, 0, 1);
        uint256 alpha = _alphaOf(settle);
        bytes32[3] memory messages = [
            _message(block.chainid + 1, address(accounts), 1, alpha),
            _message(block.chainid, CALLER, 1, alpha),
            _message(block.chainid, address(accounts), 2, alpha)
        ];
        for (uint256 i; i < messages.length; ++i) {
            _sign(settle, messages[i]);
            _expectRefused(settle, IAccounts.WrongSignature.selector);
        }
    }

    function test_oneNodeCannotDropWhatTheOthersKeptOrKeepWhatTheyDropped() public {
        (Settle memory keeps, Settle memory drops) = (_honestSettle(0), _honestSettle(1));
        (keeps.signatures, drops.signatures) = (drops.signatures, keeps.signatures);
        _expectRefused(keeps, IAccounts.WrongSignature.selector);
        _expectRefused(drops, IAccounts.WrongSignature.selector);
    }

    /// The proof does not say whose an `open` is, so it holds for another's with the same first state.
    function test_afterAReorgASignatureOpensNoOtherAddressesAccount() public {
        _send(_honestSettle(0));
        uint256 snapshot = vm.snapshotState();
        _add(_opening(CAROL, AMOUNT));
        Settle memory settle = _honestSettle(0);

        vm.revertToState(snapshot);
        Action memory other = _opening(_owner(3), AMOUNT, _hide(CAROL, 0, 0));
        _add(other);
        _sealedBatch();
        settle.settlement.actions[0] = other;
        _expectRefused(settle, IAccounts.WrongSignature.selector);
    }

    function test_aSettlementHoldsOnlyForItsCaller() public {
        Settle memory settle = _honestSettle(0);
        bytes32 message = _message(block.chainid, address(accounts), 1, _alphaOf(settle));
        settle.caller = _node(2);
        _sign(settle, message);
        _expectRefused(settle, IQueue.InvalidProof.selector);
        _prove(settle);
        _sign(settle, message);
        _expectRefused(settle, IAccounts.WrongSignature.selector);
    }

    function test_aProofHoldsOnlyForItsChainContractAndBatch() public {
        Settle memory settle = _honestSettle(1);
        _send(settle);
        _add(_transfer(ALICE, BOB, AMOUNT));
        settle.settlement.batch = _sealedBatch();
        _expectRefused(settle, IQueue.InvalidProof.selector);

        IAccounts real = accounts;
        accounts = IAccounts(CALLER);
        _prove(settle);
        accounts = real;
        _expectRefused(settle, IQueue.InvalidProof.selector);

        _prove(settle);
        vm.chainId(block.chainid + 1);
        _expectRefused(settle, IQueue.InvalidProof.selector);
        _prove(settle);
        _send(settle);
    }

    function _alphaOf(Settle memory settle) private view returns (uint256) {
        return _alpha(settle, _values(settle.settlement));
    }
}

/// forge-config: default.fuzz.runs = 8
contract NativeAccountsSignaturesTest is SignaturesTests {}

/// forge-config: default.fuzz.runs = 8
contract TokenAccountsSignaturesTest is SignaturesTests, WithToken {}
