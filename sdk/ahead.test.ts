// The order in which proofs are begun, taken and stopped, on a prover whose proofs end when a test says so.
import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { unlessAborted } from "./abort.ts";
import { openAhead } from "./ahead.ts";

const circuit = {};
const statementOf = (root) => ({ signals: { root }, publicSignals: [root] });

function start({ isReady = async () => true } = {}) {
  const calls = [];
  const prove = (_, { signals }, { signal = new AbortController().signal, onStage }) =>
    unlessAborted(
      signal,
      () => new Promise((finish, fail) => calls.push({ root: signals.root, signal, onStage, finish, fail })),
    );
  let poll;
  const ahead = openAhead({
    prover: { prove, isReady },
    stopped: new AbortController().signal,
    subscribe(listener) {
      poll = listener;
    },
  } as never);
  const settled = async (_) => void (await settle());
  return {
    ahead,
    calls,
    roots: () => calls.map(({ root }) => root),
    poll: () => settled(poll()),
    follow: (root, signal = undefined) =>
      settled(ahead.follow(async () => [{ circuit, statement: statementOf(root) }] as never, signal)),
    finish: (proof) => settled(calls.at(-1).finish(proof)),
    ask: (root, watch = {}, key = circuit) => ahead.prover.prove(key as never, statementOf(root), watch),
  };
}

test("a proof is handed out once, and only for its own circuit and statement", async () => {
  const { ahead, calls, follow, finish, ask } = start();
  await follow(1n);
  await finish("ahead");
  ahead.end();
  const proofs = [ask(2n), ask(1n, {}, {}), ask(1n), ask(1n)];
  for (const call of calls) call.finish("anew");
  expect(await Promise.all(proofs)).toEqual(["anew", "anew", "ahead", "anew"]);
});

test("terms that keep changing stop no proof, and only the last of them are proved next", async () => {
  const { calls, roots, follow, finish } = start();
  for (const root of [1n, 2n, 3n]) await follow(root);
  await finish("stale");
  await finish("wanted");
  expect(roots()).toEqual([1n, 3n]);
  expect(calls.some(({ signal }) => signal.aborted)).toBe(false);
});

test("a stale proof gives way to a real one, and none is begun beside that", async () => {
  const { calls, roots, follow, poll, ask } = start();
  await follow(1n);
  void ask(2n);
  await poll();
  expect(roots()).toEqual([1n, 2n]);
  expect(calls[0].signal.aborted).toBe(true);
});

test("a proof under way is joined with its true stages, and a cancellation stops it", async () => {
  const { calls, roots, follow, ask } = start();
  const [form, click] = [new AbortController(), new AbortController()];
  const stages = [];
  await follow(1n, form.signal);
  calls[0].onStage("prove");
  form.abort();
  const joined = ask(1n, { signal: click.signal, onStage: (...stage) => stages.push(stage) });
  calls[0].onStage("verify");
  expect(stages).toEqual([["witness", true], ["prove", false], ["verify"]]);
  expect(calls[0].signal.aborted).toBe(false);

  click.abort(new Error("Cancelled"));
  await expect(joined).rejects.toThrow("Cancelled");
  expect([calls[0].signal.aborted, roots()]).toEqual([true, [1n]]);
});

test.each(["before", "after"])("a proof that fails %s it is asked for is made anew, once", async (when) => {
  const { ahead, calls, roots, follow, finish, poll, ask } = start();
  await follow(1n);
  if (when === "before") calls[0].fail(new Error("Out of memory"));
  await poll();
  await poll();
  ahead.end();
  const proof = ask(1n);
  calls[0].fail(new Error("Out of memory"));
  await poll();
  await finish("anew");
  expect([await proof, roots()]).toEqual(["anew", [1n, 1n]]);
});

test("nothing is proved ahead until the prover has its code", async () => {
  let hasCode = false;
  const { roots, follow, poll } = start({ isReady: async () => hasCode });
  await follow(1n);
  expect(roots()).toEqual([]);
  hasCode = true;
  await poll();
  expect(roots()).toEqual([1n]);
});

test("an attempt chooses its list as was foreseen, and the next one draws anew", () => {
  const { ahead } = start();
  const foreseen = ahead.peekDraw(1n);
  expect(ahead.takeDraw(1n)).toBe(foreseen);
  expect([ahead.takeDraw(1n), ahead.takeDraw(1n)]).not.toEqual([foreseen, foreseen]);
});
