// The commands of the fixed pools, against the shared stack. Each reaches it through a proxy that a test can watch and disturb.
import { appendFile, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { expect, test } from "@playwright/test";
import { keccak256, parseEther } from "viem";
import { closeServer, listen } from "../services/http.ts";
import { connect, newPhrase, unusedAddress } from "./chain.ts";
import { failureOf, jsonOf, scratchFolder, slotpool } from "./stack.ts";

const STACK = process.env.SLOTPOOL_URL;
let chain, cwd, proxy, deployment, paths, intercept;

test.beforeAll(async () => {
  [chain, cwd] = await Promise.all([connect(), scratchFolder()]);
  proxy = await listen(getRequestListener(forward), 0);
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const served = await (await fetch(`${STACK}/deployment.json`)).json();
  deployment = { ...served, rpcUrl: `${url}/rpc`, apiUrl: `${url}/api` };
});

test.beforeEach(async () => {
  [paths, intercept] = [[], () => undefined];
  await write("deployment.json", JSON.stringify(deployment));
  for (const name of ["depositor", "sender"]) await write(name, `${(await chain.fundedKey()).key}\n`);
});

test.afterAll(() => Promise.all([closeServer(proxy), rm(cwd, { recursive: true })]));

async function forward(request) {
  const { pathname } = new URL(request.url);
  const body = request.method === "POST" ? await request.text() : undefined;
  paths.push(pathname);
  const onward = () => fetch(STACK + pathname, { method: request.method, body });
  const answer = await intercept(pathname, body && JSON.parse(body), onward);
  return answer ? Response.json(answer) : onward();
}

/** The RPC takes each transaction after the first `count`, and never passes it on. */
function dropTransactionsAfter(count) {
  let seen = 0;
  intercept = (_, call) =>
    call?.method === "eth_sendRawTransaction" &&
    ++seen > count && { id: call.id, result: keccak256(call.params[0]) };
}

const write = (name, text) => writeFile(join(cwd, name), text);

function start(command) {
  const pools = command.startsWith("phrase")
    ? ""
    : ` --deployment deployment.json --circuits ${STACK}/circuits`;
  return slotpool(`${command}${pools} --json`.split(" "), { cwd });
}

async function succeeds(command, warning = "") {
  const running = start(command);
  const printed = await jsonOf(running);
  expect((await running).stderr).toContain(warning);
  return printed;
}

const stops = (command) => failureOf(start(command));

test("random notes go in and out with no sequencer's API, and a damaged note hides no other", async () => {
  const deposit = "deposit notes.txt --key-file depositor";
  expect((await succeeds(`${deposit} --amount 1`)).transactions).toHaveLength(1);
  const saved = await readFile(join(cwd, "notes.txt"), "utf8");
  expect((await stat(join(cwd, "notes.txt"))).mode & 0o777).toBe(0o600);
  expect(await stops(`${deposit} --amount 1`)).toContain("may hold money");
  expect(await readFile(join(cwd, "notes.txt"), "utf8")).toBe(saved);
  expect(await succeeds(`${deposit} --resume`)).toEqual({ file: "notes.txt", transactions: [] });
  await chain.commitAll();

  await appendFile(join(cwd, "notes.txt"), (await chain.newNote()).text.slice(0, -1));
  const to = unusedAddress();
  const withdraw = `withdraw notes.txt --to ${to} --key-file depositor`;
  expect(await stops(withdraw)).toMatch(/The sender has deposited here.*--link/);
  expect(await stops(`${withdraw} --link --all --token TUSD`)).toContain("No TUSD is spendable.");
  await succeeds(`${withdraw} --link`, "An observer could guess the deposit");
  expect(await chain.balance(to)).toBe(chain.pool.denomination);
  expect(await succeeds("status notes.txt", "typing mistake")).toEqual({
    ...{ number: 1, name: "1", pool: chain.pool.address, state: "spent", reclaims: 0 },
    ...{ amount: String(chain.pool.denomination), unfinished: [], unreadable: [] },
  });
  expect(new Set(paths)).toEqual(new Set(["/rpc"]));
});

test("a phrase's deposit that is cut short is finished, and its notes go through the relayer at a fee that was accepted", {
  tag: "@long",
}, async () => {
  const { phrase } = await succeeds("phrase words.txt --show");
  expect(await stops("phrase words.txt")).toContain("may hold money");
  expect(await succeeds("phrase words.txt --show")).toEqual({ file: "words.txt", phrase });

  const deposit = "deposit words.txt --key-file depositor";
  dropTransactionsAfter(1);
  expect(await stops(`${deposit} --amount 1.1 --timeout 5`)).toMatch(/may still arrive.*status/);
  intercept = () => undefined;
  expect((await succeeds("status words.txt")).unfinished).toMatchObject([
    { kind: "deposit", done: 1, pending: 1 },
  ]);
  expect(await stops(`${deposit} --amount 1.1`)).toMatch(/unfinished.*--resume.*--give-up/);
  expect(await stops("deposit words.txt --key-file sender --resume")).toContain("you pay twice");
  expect((await succeeds(`${deposit} --resume`)).transactions).toHaveLength(1);
  await chain.commitAll();
  await (await connect(STACK, (pools) => pools[1])).commitAll();

  const to = unusedAddress();
  const withdraw = `withdraw words.txt --to ${to}`;
  const askForSmallNotes = (fee) => async (path, _, onward) =>
    path === `/api/pools/${deployment.pools[1].address}/quotes` && {
      quotes: (await (await onward()).json()).quotes.map((quote) => ({
        ...quote,
        fee: String(parseEther(fee)),
      })),
    };
  expect(await stops(withdraw)).toContain("2 notes are spendable");
  const names = (await succeeds("status words.txt")).notes.map(({ name }) => name);
  expect(await stops(`${withdraw} --note 1`)).toContain(`one of ${names.join(", ")}`);
  intercept = askForSmallNotes("0.1");
  expect(await stops(`${withdraw} --all --link --high-fee`)).toContain("leaves out 1 of the 2 notes");
  intercept = askForSmallNotes("0.05");
  expect(await stops(`${withdraw} --all --link`)).toMatch(/50% of the note.*--high-fee/);
  intercept = () => undefined;
  const { transactions } = await succeeds(`${withdraw} --all`);
  const receipts = await Promise.all(
    transactions.map((hash) => chain.client.getTransactionReceipt({ hash })),
  );
  expect(receipts.map(({ to }) => to)).toEqual(deployment.pools.slice(0, 2).map(({ address }) => address));
  expect(await chain.balance(to)).toBeGreaterThan(parseEther("1.09"));
});

test("a withdrawal that Ctrl-C ends may still arrive, and goes on to the same recipient only", {
  tag: "@long",
}, async () => {
  await write("note.txt", (await chain.deposit()).text);
  await chain.commitAll();
  const to = unusedAddress();
  const withdraw = "withdraw note.txt --key-file sender --to";
  dropTransactionsAfter(0);
  const running = start(`${withdraw} ${to}`);
  running.stderr.on("data", (text) => String(text).includes("Waiting") && running.kill("SIGINT"));
  expect(await failureOf(running)).toMatch(/may still arrive.*status/);

  intercept = () => undefined;
  expect(await succeeds("status note.txt")).toMatchObject({ state: "withdrawing" });
  expect(await stops(`${withdraw} ${unusedAddress()}`)).toMatch(/has already left this device.*--link/);
  expect((await succeeds(`${withdraw} ${to}`, "Going on")).transactions).toHaveLength(1);
  expect(await chain.balance(to)).toBe(chain.pool.denomination);
});

test("a phrase finds a refused deposit though another pool is unreadable, and a stranger reclaims it only with --link", async () => {
  const phrase = newPhrase();
  const note = await chain.deposit({
    from: chain.deployment.demo.deniedAccount,
    note: await chain.noteOf(phrase, 1, chain.deployment.demo.deniedAccount),
  });
  await write("phrase.txt", phrase);
  await chain.commitAll();
  const pools = [...deployment.pools, { ...deployment.pools[0], address: unusedAddress() }];
  await write("deployment.json", JSON.stringify({ ...deployment, pools, rpcUrl: `${STACK}/gone` }));

  const reclaim = `reclaim phrase.txt --key-file sender --rpc ${STACK}/rpc`;
  expect(await stops(reclaim)).toMatch(/Another address made this deposit.*--link/);
  const done = await succeeds(`${reclaim} --link`, "Leaving out the pool");
  expect(done).toEqual({ reclaimed: [expect.stringMatching(/^0x/)], sealed: [] });
  expect(await chain.status(note)).toMatchObject({ state: "reclaimed" });
});
