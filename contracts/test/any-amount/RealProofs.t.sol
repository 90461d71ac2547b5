// SPDX-License-Identifier: GPL-3.0-only
pragma solidity 0.8.39;

import {FIELD_PRIME, Proof} from "../../src/Groth16.sol";
import {AmountPoolSettings, IAmountPool, Spend} from "../../src/IAmountPool.sol";
import {ICommits} from "../../src/ICommits.sol";
import {IQueue} from "../../src/IQueue.sol";
import {StoredKey, VerifyingKey} from "../../src/StoredKey.sol";
import {AmountHarness, Commit} from "../support/AmountHarness.sol";
import {OddToken} from "../support/OddToken.sol";
import {vm} from "../support/Vm.sol";

struct SlotProof {
    uint256 newRoot;
    Proof proof;
}

/// What proofs.fixture.ts makes for the story that it tells.
struct Story {
    VerifyingKey spendKey;
    VerifyingKey slotKey;
    uint256 viewKey;
    /// Those of `ORIGIN`'s deposits and of `THIEF`'s.
    uint256[2] commitments;
    /// The list with only `THIEF`.
    uint256 listRoot;
    SlotProof commit;
    SlotProof alone;
    SlotProof late;
    /// A part of each deposit, under the empty list.
    Spend[2] parts;
    /// A part of `ORIGIN`'s change, under the root of `alone` and the list with `THIEF`.
    Spend spendOfChange;
    /// All of `THIEF`'s change, under the root of `late`.
    Spend exit;
}

struct FoundNote {
    uint256 index;
    address origin;
    uint256 held;
    bool isSpent;
}

/// The pool against the real circuits. In batch 0, a stranger's deposit is refused, and those of `ORIGIN` and `THIEF`
/// are accepted. A part of each is withdrawn, and their change waits in batch 1 until it expires.
contract AmountRealProofsTest is AmountHarness {
    address private constant THIEF = address(0x7A1EF);
    /// The pool is its first contract, so proofs can be made for it before it exists, in coin and in a token alike.
    address private constant DEPLOYER = address(0xDE9107);
    uint256 private constant HELD = 5 ether;

    /// Encoded, so that each test can decode a copy to change.
    bytes private proved;

    function setUp() public {
        bytes memory parties = abi.encode(_sequencer(0), CALLER, ORIGIN, THIEF, RECIPIENT, RELAYER);
        bytes memory place = abi.encode(block.chainid, vm.computeCreateAddress(DEPLOYER, 0));
        proved =
            _ask("any-amount/proofs.fixture.ts", bytes.concat(place, parties, abi.encode(HELD, AMOUNT, FEE)));
    }

    function test_realNotesOfCoinArePaidInPartsAndByAnExit() public {
        _playAll(_start());
    }

    function test_realNotesOfATokenArePaidInPartsAndByAnExit() public {
        token = new OddToken();
        _playAll(_start());
    }

    function test_A2_noMoreLeavesARealNoteThanItsProofSaysAndItPaysOnce() public {
        Spend memory spend = _start().parts[0];
        spend.amount += 1;
        _expectRefused(spend, IQueue.InvalidProof.selector);
        spend.amount -= 1;
        _withdraw(spend);
        _expectRefused(spend, ICommits.AlreadySpent.selector);
        spend.nullifierHash += FIELD_PRIME;
        _expectRefused(spend, ICommits.NullifierOutOfField.selector);
    }

    function test_A3_realChangeCannotBeDroppedOrSwappedForAnothers() public {
        Spend[2] memory parts = _start().parts;
        parts[1].change = parts[0].change;
        _expectRefused(parts[1], IQueue.InvalidProof.selector);
        parts[1].change = 0;
        _expectRefused(parts[1], IQueue.InvalidProof.selector);
    }

    function test_A4_aRealOriginThatIsListedAfterItsCommitIsPaidOnlyAtItsOwnAddress() public {
        Story memory story = _start();
        uint256 snapshot = vm.snapshotState();
        _listThief(story);
        _expectRefused(story.parts[1], IAmountPool.ListNotUsable.selector);
        story.parts[1].listRoot = story.listRoot;
        _expectRefused(story.parts[1], IQueue.InvalidProof.selector);

        vm.revertToState(snapshot);
        story = _story();
        _takeParts(story);
        _commitLate(story.late, false);
        story.exit.recipient = RECIPIENT;
        _expectRefused(story.exit, IQueue.InvalidProof.selector);
        (story.exit.recipient, story.exit.isExit, story.exit.listRoot) = (THIEF, false, story.listRoot);
        _expectRefused(story.exit, IQueue.InvalidProof.selector);
    }

    function test_A6_theViewKeyAndTheLogsGiveEveryNote() public {
        vm.recordLogs();
        Story memory story = _start();
        _playAll(story);
        (FoundNote[] memory found, bytes32 history) = abi.decode(
            _ask("any-amount/restore.fixture.ts", abi.encode(story.viewKey, vm.getRecordedLogs())),
            (FoundNote[], bytes32)
        );

        FoundNote[] memory notes = new FoundNote[](5);
        notes[0] = FoundNote({index: 1, origin: ORIGIN, held: HELD, isSpent: true});
        notes[1] = FoundNote({index: 16, origin: ORIGIN, held: HELD - AMOUNT, isSpent: true});
        notes[2] = FoundNote({index: 32, origin: ORIGIN, held: HELD - 2 * AMOUNT, isSpent: false});
        notes[3] = FoundNote({index: 2, origin: THIEF, held: HELD, isSpent: true});
        notes[4] = FoundNote({index: 17, origin: THIEF, held: HELD - AMOUNT, isSpent: true});
        vm.assertEq(abi.encode(found), abi.encode(notes));
        vm.assertEq(history, pool.historyHash());
    }

    /// Deploys the pool, and commits batch 0.
    function _start() private returns (Story memory story) {
        story = _story();
        AmountPoolSettings memory settings = _settings();
        settings.spendKey = address(new StoredKey(story.spendKey));
        settings.queue.slotKey = address(new StoredKey(story.slotKey));
        vm.prank(DEPLOYER);
        _deploy(settings);

        _addEntries(1, 0);
        _deposit(ORIGIN, story.commitments[0], HELD);
        _deposit(THIEF, story.commitments[1], HELD);
        Commit memory commit = _honestCommit(_sealedBatch(0, 0), 6);
        (commit.newRoot, commit.proof) = (story.commit.newRoot, story.commit.proof);
        _send(commit);
    }

    function _playAll(Story memory story) private {
        _takeParts(story);
        _expectRefused(story.spendOfChange, ICommits.UnknownRoot.selector);
        _commitLate(story.alone, true);
        _withdraw(story.spendOfChange);
        _commitLate(story.late, false);
        _withdraw(story.exit);
        _reclaim(0, 0);
        _reclaim(1, 2);

        vm.assertEq(_balance(RECIPIENT), 3 * (AMOUNT - FEE - COMMIT_FEE));
        vm.assertEq(_balance(RELAYER), 3 * FEE);
        vm.assertEq(_balance(THIEF), HELD - AMOUNT);
        vm.assertEq(_balance(CALLER), 2 * COMMIT_FEE);
        vm.assertEq(_balance(address(pool)), HELD - 2 * AMOUNT + COMMIT_FEE);
    }

    /// Pays both parts in one call. A deposit joins their change, the batch expires, and `THIEF` is listed.
    function _takeParts(Story memory story) private {
        Spend[] memory spends = new Spend[](2);
        for (uint256 i; i < spends.length; ++i) {
            spends[i] = story.parts[i];
            _addEntry(spends[i].change, 0);
        }
        pool.withdrawMany(spends, RELAYER);
        _expiredBatch(1, 0);
        _listThief(story);
    }

    function _listThief(Story memory story) private {
        address[] memory added = new address[](1);
        added[0] = THIEF;
        for (uint256 seat; seat < SEQUENCERS; ++seat) {
            vm.prank(_sequencer(seat));
            pool.postList(story.listRoot, added, new address[](0));
        }
    }

    function _commitLate(SlotProof memory slot, bool isAlone) private {
        vm.prank(CALLER);
        pool.commitLate(1, entriesOf[1], isAlone, slot.newRoot, slot.proof);
    }

    function _story() private view returns (Story memory) {
        return abi.decode(proved, (Story));
    }
}
