// The provers' side of RealProofs.t.sol, whose `Story` it prints. The request and the answer are ABI-encoded.
import { keccak_256 } from "@noble/hashes/sha3.js";
import { decodeAbiParameters, encodeAbiParameters, type Hex, numberToHex, parseAbiParameters } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { localChannels } from "../../../mpc/channels.fixture.ts";
import { startParty } from "../../../mpc/party.ts";
import { readProgram } from "../../../mpc/program.ts";
import { settleTogether } from "../../../mpc/settle.ts";
import { type Action, sidesOf, toStruct } from "../../../protocol/accounts/action.ts";
import { encodeSettle, encodeSettleOwn, settlementMessage } from "../../../protocol/accounts/calls.ts";
import { randomSalt } from "../../../protocol/accounts/cipher.ts";
import { settleInClear, type Task } from "../../../protocol/accounts/settlement.ts";
import {
  deposit,
  falseOpening,
  keyOf,
  opening,
  shareOf,
  transfer,
  withdrawal,
} from "../../../protocol/accounts/task.fixture.ts";
import vectors from "../../../protocol/accounts/vectors.json" with { type: "json" };
import { mod } from "../../../protocol/field.ts";
import { toVerifyingKey } from "../../../protocol/proof.ts";
import { stopThreads, withKernel } from "../../../prover/engines.ts";
import { prove } from "../../../prover/groth16.ts";
import { readProvingKey } from "../../../prover/proving-key.ts";
import { buildCircuits, circuitFiles } from "../../../tools/build/circuits.ts";
import { readCircuit, readSolver } from "../../../tools/keys-folder.ts";

const REQUEST = parseAbiParameters("uint32 chainId, address place");
const STORY = parseAbiParameters([
  "Story story",
  "struct Story { Key key; ProvedBatch[3] batches; Vector vector; }",
  "struct Key { uint[2] alpha; uint[2][2] beta; uint[2][2] gamma; uint[2][2] delta; uint[2][] inputs; }",
  "struct ProvedBatch { Action[] actions; State[] firstStates; bytes data; }",
  "struct Action { uint8 kind; address owner; uint value; address receiver; uint120 salt; bytes32 publicKey; uint224 firstStateHash; }",
  "struct Vector { address place; address owner; uint amount; State[2] change; uint120 batchSalt; uint[] signals; }",
  "struct State { uint cipher; uint tag; }",
]);
const [ALICE, BOB, CAROL, DAVE] = [0, 1, 2, 3];
const NODES = [1, 2, 3].map((secret) => privateKeyToAccount(numberToHex(secret, { size: 32 })));

const [chainId, contract] = decodeAbiParameters(REQUEST, process.argv[2] as Hex);
await buildCircuits(["settle"]);
const circuit = await readCircuit(circuitFiles("settle"), "settle");
const program = readProgram(await readSolver(circuitFiles("settle"), "settle"));
const key = readProvingKey(circuit.zkey);

const opens = [
  opening(ALICE, 100n),
  opening(BOB, 50n),
  opening(CAROL, 0n),
  // A first state that is not empty, which the nodes must notice, and a second `open`, which they are told to drop.
  falseOpening(DAVE, 7n, "cipher"),
  opening(ALICE, 9n),
];
const moves = [
  transfer(ALICE, BOB, 30n),
  transfer(BOB, CAROL, 81n),
  transfer(BOB, CAROL, 80n),
  transfer(ALICE, CAROL, 2n ** 100n),
  // With this amount the money would move the other way.
  transfer(ALICE, CAROL, mod(-1n)),
  withdrawal(CAROL, 60n),
  deposit(ALICE, 4n),
  withdrawal(BOB, 1n),
];
const expired = [transfer(ALICE, BOB, 74n), withdrawal(ALICE, 74n)];

const accounts = new Map(opens.map(({ owner, publicKey, first }) => [owner, { publicKey, hidden: first }]));
const batches = [
  await settleAsNodes(0, opens, 0b10000),
  await settleAsNodes(1, moves, 0),
  await settleAlone(2, expired, 1),
];

const { opened, settled } = vectors;
const vector = {
  ...{ place: vectors.contract, owner: vectors.address, amount: settled.balance, change: [opened, settled] },
  ...{ batchSalt: settled.batchSalt, signals: [settled.alpha, settled.beta, settled.gamma] },
};
console.log(encodeAbiParameters(STORY, [{ key: toVerifyingKey(circuit.verificationKey), batches, vector }]));
await stopThreads();

/** Three parties prove a batch on their shares. Node `batch` is to send it, and the other two sign. */
async function settleAsNodes(batch: number, actions: Action[], dropped: number) {
  const task = taskFor(batch, NODES[batch].address, actions, dropped);
  const [settlement] = await withKernel((kernel) =>
    Promise.all(
      localChannels().map(async (channel, node) => {
        const shares = new Map(Array.from(accounts.keys(), (owner) => [owner, shareOf(owner, node)]));
        return settleTogether(await startParty(node, channel), { program, key, kernel }, task, shares);
      }),
    ),
  );
  const message = settlementMessage(task, settlement.alpha);
  const signatures = await Promise.all(
    [1, 2].map((step) => NODES[(batch + step) % 3].signTypedData(message)),
  );
  const data = encodeSettle(task, settlement, signatures);

  for (const [position, action] of actions.entries()) {
    for (const [side, owner] of sidesOf(action).entries()) {
      const hidden = settlement.outcome.states[position][side];
      if (hidden) accounts.set(owner, { ...accounts.get(owner), hidden });
    }
  }
  return toBatch(actions, data);
}

/** The owner of the withdrawal at `position` proves it with the whole key. */
async function settleAlone(batch: number, actions: Action[], position: number) {
  const task = taskFor(batch, actions[position].owner, [actions[position]], 0);
  const { outcome, statement } = settleInClear(task, keyOf);
  const { proof } = await prove(circuit, statement);
  const beta = statement.publicSignals[1];
  return toBatch(actions, encodeSettleOwn(task, { outcome, beta, proof }, actions, position));
}

function taskFor(batch: number, caller: Hex, actions: Action[], dropped: number): Task {
  return { chainId, contract, batch, caller, actions, dropped, batchSalt: randomSalt(), accounts };
}

function toBatch(actions: Action[], data: Hex) {
  const firstStates = actions.flatMap((action) => (action.kind === "open" ? [action.first] : []));
  return { actions: actions.map((action) => toStruct(keccak_256, action)), firstStates, data };
}
