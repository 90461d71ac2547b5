import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { execa } from "execa";
import { glob } from "tinyglobby";
import { ROOT } from "../../tools/paths.ts";
import { drive } from "../app.ts";
import { connect, unusedAddress } from "../chain.ts";
import { awaitAccounts, copyBuild, printedUrl, scratchFolder } from "../stack.ts";

/** A user installs Slotpool from `source` in a new project, with an empty cache folder. */
async function install(home, name, source, flags = []) {
  const project = join(home, name);
  const env = { XDG_CACHE_HOME: join(home, `${name}-cache`), XDG_DATA_HOME: join(home, "data") };
  await mkdir(project, { recursive: true });
  await writeFile(join(project, "package.json"), "{}");
  await writeFile(join(project, "deny.txt"), "# No one\n");
  await execa("npm", ["install", "--prefer-offline", "--no-audit", ...flags, source], { cwd: project });

  const slotpool = (args, options = {}) =>
    execa(join(project, "node_modules/.bin/slotpool"), args, { cwd: project, env, ...options });
  const installed = await listFiles(project);
  await Promise.all([slotpool(["--help"]), slotpool(["--help"])]);
  const cache = join(env.XDG_CACHE_HOME, "slotpool");
  const workspaces = await readdir(cache);
  expect(workspaces, "two first runs at once leave one workspace").toHaveLength(1);

  const data = join(env.XDG_DATA_HOME, "slotpool/local");
  return { project, installed, slotpool, data, build: join(cache, workspaces[0], ".build") };
}

/** Every file and folder, with the time of its last change. */
async function listFiles(cwd) {
  const paths = await glob("**", { cwd, dot: true, onlyFiles: false });
  return Promise.all(paths.sort().map(async (path) => `${path} ${(await stat(join(cwd, path))).ctimeMs}`));
}

async function depositAndWithdraw(page, url) {
  const chain = await connect(url);
  const app = drive(page, chain.pool);
  const recipient = unusedAddress();
  await page.goto(`${url}/#/${chain.pool.address}/deposit`);
  await expect(page.locator("body")).toHaveCSS("font-family", /^Inter/);
  await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.pay();
  await app.sees("Your deposit is in the pool");
  await chain.commitAll();

  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await expect(app.fact("Relayer's fee")).toBeVisible();
  expect(await chain.balance(recipient)).toBeGreaterThan(0n);
}

async function runMainJob(page, { project, installed, slotpool, data, build }, { hasAccounts }) {
  // The deny list is found only if a relative path starts from the user's own folder.
  const args = [
    "--port",
    "0",
    "--json",
    "--deny-list",
    "deny.txt",
    ...(hasAccounts ? [] : ["--no-accounts"]),
  ];
  const stack = slotpool(["local", ...args], {
    reject: false,
    stderr: "inherit",
  });
  try {
    const url = await printedUrl(stack);
    await depositAndWithdraw(page, url);
    if (hasAccounts) await awaitAccounts(url);
  } finally {
    stack.kill();
    await stack;
  }
  expect(existsSync(join(data, "chain.json"))).toBe(true);
  expect(await readdir(join(build, "../..")), "the nodes run in the stack's own workspace").toHaveLength(1);
  expect(await listFiles(project)).toEqual(installed);
  expect(
    installed.filter((file) => /^node_modules\/slotpool\/(?!node_modules).*\.(test|fixture|t)\./.test(file)),
  ).toEqual([]);
}

test("installed from the pack's file or from git, it runs the main job and writes only outside itself", async ({
  page,
}) => {
  const scratch = await scratchFolder();
  const pack = await execa("npm", ["pack", "--silent", "--pack-destination", scratch], { cwd: ROOT });

  // The pack holds the working tree, with hoisted dependencies. Git gives HEAD, with its dependencies inside the
  // package, as a global install has them.
  const installing = [
    install(scratch, "pack", join(scratch, pack.stdout)),
    install(scratch, "git", `git+${pathToFileURL(ROOT)}`, ["--install-strategy=shallow"]),
  ];
  const settled = Promise.allSettled(installing);
  try {
    const fromPack = await test.step("install the pack", () => installing[0]);
    // Each compiler must work in an installed package, but one circuit shows that for all three.
    await copyBuild(fromPack.build);
    for (const output of ["circuits/withdraw.r1cs", "circuits/withdraw.zkey", "contracts", "kernel.js"])
      await rm(join(fromPack.build, output), { recursive: true });
    await test.step("run the pack", () => runMainJob(page, fromPack, { hasAccounts: true }));

    // The second install builds only the site. It finds the first one's chain in the data folder, as an upgrade does.
    const fromGit = await test.step("install from git", () => installing[1]);
    await copyBuild(fromGit.build, fromPack.build);
    await test.step("run from git", () => runMainJob(page, fromGit, { hasAccounts: false }));
  } finally {
    await settled;
    await rm(scratch, { recursive: true });
  }
});
