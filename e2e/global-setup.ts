import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder, startStack } from "./stack.ts";

/** Starts the stack that the tests share, unless `SLOTPOOL_URL` names one that already runs. */
export default async function startSharedStack() {
  // Every program that a test starts inherits this, and so leaves the user's own data folder alone.
  const home = await scratchFolder();
  process.env.XDG_DATA_HOME = home;
  const url = new URL(process.env.SLOTPOOL_URL);
  if (await fetch(url).then(Boolean, () => false)) return () => rm(home, { recursive: true });

  const data = await scratchFolder();
  process.env.SLOTPOOL_DENY_LIST = join(data, "deny.txt");
  await writeFile(process.env.SLOTPOOL_DENY_LIST, "");
  const args = ["--deny-list", process.env.SLOTPOOL_DENY_LIST];
  const stack = await startStack({ port: url.port, data, args, stderr: ["pipe", "inherit"] });
  // Tests stop the mining and roll the chain back, which must not happen to the accounts' deployment.
  await stack.awaitAccounts();
  return async () => {
    await stack.stop();
    for (const folder of [data, home]) await rm(folder, { recursive: true });
  };
}
