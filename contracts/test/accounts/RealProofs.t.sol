// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {AccountsSettings, Action, Change, IAccounts, Settlement, State} from "../../src/IAccounts.sol";
import {IQueue} from "../../src/IQueue.sol";
import {StoredKey, VerifyingKey} from "../../src/StoredKey.sol";
import {Call} from "../support/AccountsHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {Settle, SettleHarness} from "../support/SettleHarness.sol";
import {Trapdoor} from "../support/Trapdoor.sol";
import {vm} from "../support/Vm.sol";

/// A batch's actions, the first states of its opens, and the calldata that settles it.
struct ProvedBatch {
    Action[] actions;
    State[] firstStates;
    bytes data;
}

/// From protocol/accounts/vectors.json: a batch with one `open`, and its three signals.
struct Vector {
    address place;
    address owner;
    uint256 amount;
    Change change;
    uint120 batchSalt;
    uint256[] signals;
}

/// What proofs.fixture.ts makes for the story that it tells.
struct Story {
    VerifyingKey key;
    ProvedBatch[3] batches;
    Vector vector;
}

/// The contract against the real circuit, the nodes' collaborative prover and the client. Batch 0 opens three accounts,
/// and batch 1 moves money between them. Both hold bad input too. Batch 2 expires, and `ALICE` settles it alone.
contract AccountsRealProofsTest is SettleHarness {
    /// The contract is its first, so proofs can be made for it before it exists, in coin and in a token alike.
    address private constant DEPLOYER = address(0xDE9107);

    /// Encoded, so that each test can decode a copy to change.
    bytes private proved;

    function setUp() public {
        proved = _ask(
            "accounts/proofs.fixture.ts", abi.encode(block.chainid, vm.computeCreateAddress(DEPLOYER, 0))
        );
    }

    function test_B1_B3_B4_realProofsSettleCoinPastBadInputAndLetAnOwnerOut() public {
        _playAll();
    }

    function test_B1_B3_B4_realProofsSettleATokenPastBadInputAndLetAnOwnerOut() public {
        token = new OddToken();
        _playAll();
    }

    function test_B2_aRealProofHoldsForNoOtherOutcome() public {
        Story memory story = _start();
        _addAll(story.batches[1]);
        for (uint256 field; field < 4; ++field) {
            Settle memory settle = this.decodeSettle(story.batches[1].data);
            Settlement memory it = settle.settlement;
            // The last action is an overdraft of `BOB`.
            if (field == 0) it.paid |= _bit(7);
            if (field == 1) it.changes[7][0].newState.cipher += 1;
            if (field == 2) it.batchSalt ^= 1;
            if (field == 3) settle.caller = _node(2);
            _expectRefused(settle, IQueue.InvalidProof.selector);
        }
    }

    function test_B2_theKeysAndTheLogsGiveEveryBalanceAndTheHistoryHash() public {
        vm.recordLogs();
        _playAll();
        _add(_withdrawal(BOB, 1));
        _expiredBatch();
        _payee(BOB).refuse(true);
        _send(_cancel(BOB));

        (uint256[] memory balances, bytes32 history) = abi.decode(
            _ask("accounts/read.fixture.ts", abi.encode(vm.getRecordedLogs())), (uint256[], bytes32)
        );
        vm.assertEq(abi.encodePacked(balances), abi.encode(0, 0, 20));
        vm.assertEq(history, accounts.historyHash());
    }

    /// The trapdoor proves the vector's own signals, so this passes only if the contract works out the same.
    function test_theContractsAlphaAndGammaAreThoseOfTheVectors() public {
        Vector memory vector = abi.decode(proved, (Story)).vector;
        AccountsSettings memory settings = _settings();
        settings.nodes[0].account = vector.owner;
        _deploy(settings);
        vm.cloneAccount(address(accounts), vector.place);
        accounts = IAccounts(vector.place);
        _add(_opening(vector.owner, vector.amount, vector.change.oldState));

        Settle memory settle = _honestSettle(0);
        Settlement memory it = settle.settlement;
        (settle.caller, it.changes[0][1], it.batchSalt) = (vector.owner, vector.change, vector.batchSalt);
        (it.beta, it.proof) = (vector.signals[1], Trapdoor.prove(vector.signals));
        _sign(settle, _message(block.chainid, vector.place, 0, vector.signals[0]));
        _send(settle);
        _assertHolds(vector.owner, 0, ACTION_FEE);
    }

    /// It is external because only calldata can be sliced.
    function decodeSettle(bytes calldata data) external pure returns (Settle memory settle) {
        (settle.settlement, settle.signatures) = abi.decode(data[4:], (Settlement, bytes[2]));
        settle.caller = _node(settle.settlement.batch);
    }

    /// Deploys the contract, and settles batch 0.
    function _start() private returns (Story memory story) {
        story = abi.decode(proved, (Story));
        AccountsSettings memory settings = _settings();
        settings.settleKey = address(new StoredKey(story.key));
        vm.prank(DEPLOYER);
        _deploy(settings);
        _addAll(story.batches[0]);
        _send(Call(_node(0), 0, story.batches[0].data));
    }

    function _playAll() private {
        Story memory story = _start();
        _send(_reclaim(CALLER, 0, 3));
        _send(_reclaim(CALLER, 0, 4));
        _assertNotOpen(_owner(3));
        _assertOwes(150, 0);

        _addAll(story.batches[1]);
        _send(Call(_node(1), 0, story.batches[1].data));
        _assertOwes(94, 0);

        _addAll(story.batches[2]);
        _wait(DEADLINE + 1);
        _send(Call(ALICE, 0, story.batches[2].data));
        _send(_reclaim(CALLER, 2, 0));
        _assertHolds(ALICE, 9 + 74, 2 * ACTION_FEE);
        _assertHolds(BOB, 0, 0);
        _assertHolds(CAROL, 60, 0);
        _assertHolds(_owner(3), 7, 0);
        _assertOwes(20, 0);
    }

    function _addAll(ProvedBatch memory batch) private {
        for (uint256 i; i < batch.firstStates.length; ++i) {
            firstStates[_hash(batch.firstStates[i])] = batch.firstStates[i];
        }
        for (uint256 i; i < batch.actions.length; ++i) {
            _add(batch.actions[i]);
        }
        _sealedBatch();
    }
}
