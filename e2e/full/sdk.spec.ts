// The packed SDK, as another project gets it. The program under test is the example of docs/sdk.md.
import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { execa } from "execa";
import { glob } from "tinyglobby";
import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { preview } from "vite";
import { createGroth16Key } from "../../prover/development/keys.ts";
import { exportVerificationKey } from "../../prover/groth16.ts";
import { product } from "../../prover/product.fixture.ts";
import { createPhrase } from "../../sdk/index.ts";
import { startAccountsStack } from "../../tools/accounts-stack.ts";
import { PUBLIC_CIRCUITS, ROOT } from "../../tools/paths.ts";
import { connect, unusedAddress } from "../chain.ts";
import { scratchFolder } from "../stack.ts";

const MOST_MEGABYTES = 60;

/** Each expected error is missing, and so fails the check, if its type has become `any`. */
const WRONG_USES = `
import { createClient, SlotpoolError } from "slotpool-sdk";
const client = await createClient({ deployment: "" });
const me = await client.open({ phrase: "" });
const plan = await me.planWithdrawal({ to: "", notes: [] });
const account = await client.openAccount({ key: "" });
${[
  "createClient({ deployment: '', transport: 1 })",
  "client.deployment.pools[0]!.denomination satisfies string",
  "client.status().pools[0]!.pool.address satisfies number",
  "(await client.verifyReceipt('')) satisfies string",
  "(await me.notes())[0]!.amount satisfies string",
  "(await me.operations())[0]!.steps[0]!.fee satisfies string",
  "plan.steps[0]!.relayer!.quote.fee satisfies string",
  "me.send(plan, { accept: ['no-such-warning'] })",
  "me.planDeposit({ token: null, amount: 1, from: '' })",
  "client.openAccount({ address: '', token: null })",
  "(await account.view()).history[0]!.amount satisfies string | undefined",
  "(await account.operations())[0]!.payments[0]!.amount satisfies string",
  "account.contract.nodes[0].publicKey satisfies number",
  "account.planTransfer({ payments: [{ to: '', amount: 1 }] })",
  "account.send(await account.planOpen(), { until: 'never' })",
  "new SlotpoolError('no-such-code', '')",
]
  .map((line) => `// @ts-expect-error\n${line};`)
  .join("\n")}
`;

let scratch;
let packed;

test.beforeAll(async () => {
  scratch = await scratchFolder();
  const pack = await execa("npm", ["run", "-s", "pack:sdk", "--", "--pack-destination", scratch], {
    cwd: ROOT,
  });
  packed = join(scratch, pack.stdout.split("\n").at(-1));
});

test.afterAll(() => rm(scratch, { recursive: true }));

/** An empty project, into which the example is copied. */
async function createProject(name) {
  const cwd = join(scratch, name);
  const write = (path, text) => writeFile(join(cwd, path), text);
  const run = execa({ cwd, preferLocal: true });
  const { dependencies, devDependencies } = JSON.parse(await readFile(join(ROOT, "package.json"), "utf8"));
  const versions = { ...dependencies, ...devDependencies };
  await mkdir(cwd);
  await write("package.json", '{ "type": "module" }');
  await write("transfer.ts", /```ts\n(.*?)```/s.exec(await readFile(join(ROOT, "docs/sdk.md"), "utf8"))[1]);
  await write("wrong-uses.ts", WRONG_USES);

  function install(...names) {
    const specs = names.map((each) => (versions[each] ? `${each}@${versions[each]}` : each));
    return run("npm", ["install", "--prefer-offline", "--no-audit", ...specs]);
  }

  async function megabytes() {
    const paths = await glob("node_modules/**", { cwd, dot: true, absolute: true });
    const sizes = await Promise.all(paths.map(async (path) => (await stat(path)).size));
    return sizes.reduce((sum, size) => sum + size, 0) / 1e6;
  }

  /** Gives the compiler's errors, without those inside other people's packages. */
  async function compile(options) {
    const compilerOptions = { strict: true, skipLibCheck: false, target: "es2023", ...options };
    await write("tsconfig.json", JSON.stringify({ compilerOptions }));
    const { stdout, exitCode } = await run("tsc", ["--pretty", "false"], { reject: false });
    const errors = stdout.split("\n").filter((line) => /error TS\d+/.test(line));
    expect(exitCode === 0 || errors.length > 0, "the compiler ran").toBe(true);
    return errors.filter((line) => !/^node_modules\/(?!slotpool-sdk\/)/.test(line));
  }

  return { cwd, write, run, install, megabytes, compile };
}

/** A program that calls the example with a new account, and the check of what that program reports. */
async function prepareTransfer() {
  const chain = await connect();
  const [{ key }, to] = [await chain.fundedKey(), unusedAddress()];
  const main = `
    import { createPhrase } from "slotpool-sdk";
    import { createWalletClient, http } from "viem";
    import { privateKeyToAccount } from "viem/accounts";
    import { transfer } from "./transfer.js";

    const { state, via, received, fees } = await transfer({
      deployment: "${process.env.SLOTPOOL_URL}/deployment.json",
      phrase: createPhrase(),
      signer: createWalletClient({ account: privateKeyToAccount("${key}"), transport: http("${chain.deployment.rpcUrl}") }),
      to: "${to}",
      confirm: ({ kind }) => kind === "crowd",
    });
    console.log(JSON.stringify({ state, via, received: String(received[0]?.amount), fee: String(fees[0]?.amount) }));
  `;

  async function expectPaid(report) {
    const balance = await chain.balance(to);
    expect(balance).toBeGreaterThan(parseEther("0.097"));
    const fee = String(parseEther("0.1") - balance);
    expect(JSON.parse(report)).toEqual({ state: "done", via: "relayer", received: String(balance), fee });
  }
  return { main, expectPaid };
}

test("in an empty Node project the SDK is small, type-checks, pays privately and lets the process end", async () => {
  const project = await createProject("node");
  await project.install("viem");
  const viem = await project.megabytes();
  await project.install(packed);
  const size = (await project.megabytes()) - viem;
  console.log(`slotpool-sdk installs ${size.toFixed(1)} MB besides viem.`);
  expect(size).toBeLessThanOrEqual(MOST_MEGABYTES);
  const installed = Object.keys(JSON.parse(await readFile(join(project.cwd, "package-lock.json"))).packages);
  expect(installed.filter((path) => /circom|solc|foundry|assemblyscript|typescript/.test(path))).toEqual([]);

  const { main, expectPaid } = await prepareTransfer();
  await project.write("main.ts", main);
  await project.install("typescript", "@types/node");
  expect(await project.compile({ module: "nodenext", lib: ["es2023"], types: ["node"] })).toEqual([]);
  // The program never calls process.exit, so this returns only if the stopped client holds nothing open.
  await expectPaid((await project.run("node", ["main.js"])).stdout);

  const zkey = await createGroth16Key(product.r1cs);
  await project.write("product.wasm", product.wasm);
  await project.write("product.zkey", zkey);
  await project.write(
    "main.ts",
    `
    import { groth16 } from "slotpool-sdk/prover";
    const { proof, publicSignals } = await groth16.fullProve({ product: 15, factors: [3, 5] }, "product.wasm", "product.zkey");
    console.log([publicSignals, await groth16.verify(${JSON.stringify(await exportVerificationKey(zkey))}, publicSignals, proof)].join(" "));
    `,
  );
  expect(await project.compile({ module: "nodenext", lib: ["es2023"], types: ["node"] })).toEqual([]);
  expect((await project.run("node", ["main.js"])).stdout, "the prover alone").toBe("15 true");
});

test("the packed SDK opens a private account, and empties it by its own proof once the nodes are gone", async () => {
  const project = await createProject("accounts");
  await project.install("viem", packed);
  const stack = await startAccountsStack({ maxWait: 1, commitDeadline: 10_000 });
  try {
    const [key, [contract]] = [generatePrivateKey(), stack.deployment.accounts];
    await stack.client.setBalance({ address: privateKeyToAddress(key), value: parseEther("1") });
    await project.write(
      "step.js",
      `
      import { readFile } from "node:fs/promises";
      import { createClient, memoryStore } from "slotpool-sdk";
      import { createWalletClient, http } from "viem";
      import { privateKeyToAccount } from "viem/accounts";

      const signer = createWalletClient({ account: privateKeyToAccount("${key}"), transport: http("${stack.url}") });
      const client = await createClient({
        deployment: JSON.parse(await readFile(${JSON.stringify(join(stack.folder, "deployment.json"))})),
        circuits: "${pathToFileURL(PUBLIC_CIRCUITS)}",
        fetch: async (url, init) =>
          String(url).startsWith("file:") ? new Response(await readFile(new URL(url))) : fetch(url, init),
        store: memoryStore(),
        sequencers: [],
      });
      const account = await client.openAccount({ address: signer.account.address, token: null, phrase: "${createPhrase()}" });
      const { state, remedies: [remedy] } = await account.view();
      const plan = remedy ? account.planRemedy(remedy) : state === "none" ? account.planOpen({ amount: 7n }) : account.planWithdrawal();
      await account.send(await plan, { signer, until: state === "none" ? "settled" : "queued" });
      console.log((await plan).kind, String((await account.view()).balance));
      await client.stop();
      `,
    );
    /** Lets time pass, and then runs the program, which does whatever comes next. */
    async function stepAfter(seconds) {
      await stack.client.increaseTime({ seconds });
      await stack.client.mine({ blocks: 1 });
      return (await project.run("node", ["step.js"])).stdout;
    }

    const nodes = [0, 1, 2].map((index) => stack.spawn(index));
    await Promise.all(nodes.map(({ url }) => url));
    // The nodes seal by the chain's clock, which stands still without blocks.
    await stack.client.setIntervalMining({ interval: 1 });
    expect(await stepAfter(0)).toBe("open 7");
    await Promise.all(nodes.map((node) => node.stop("SIGKILL")));
    expect(await stepAfter(0)).toBe("withdrawal 7");
    expect(await stepAfter(contract.maxWait)).toBe("seal 7");
    expect(await stepAfter(contract.commitDeadline + 1)).toBe("settle 0");
    expect(await stack.client.getBalance(contract)).toBe(0n);
  } finally {
    await stack.close();
  }
});

test("in an empty Vite project the SDK type-checks, and its build pays privately from another origin", async ({
  page,
}) => {
  const project = await createProject("vite");
  const { main, expectPaid } = await prepareTransfer();
  await project.write("main.ts", main);
  await project.write("index.html", '<!doctype html><script type="module" src="/main.ts"></script>');
  await project.install("viem", packed, "typescript", "vite");
  const options = { module: "esnext", moduleResolution: "bundler", lib: ["es2023", "dom"], types: [] };
  expect(await project.compile({ ...options, noEmit: true })).toEqual([]);
  const { stderr } = await project.run("vite", ["build"]);
  expect(stderr).not.toContain("externalized for browser compatibility");

  const server = await preview({ root: project.cwd, preview: { host: "127.0.0.1", port: 0 } });
  try {
    const report = new Promise((resolve, reject) => {
      page.on("console", (message) => message.type() === "log" && resolve(message.text()));
      page.on("pageerror", reject);
    });
    const [text] = await Promise.all([report, page.goto(server.resolvedUrls.local[0])]);
    await expectPaid(text);
  } finally {
    await server.close();
  }
});
