import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { startAnvil } from "../anvil.ts";
import { ROOT } from "../paths.ts";
import { checkCreation } from "./creation.ts";
import { readDeployment } from "./deployment-file.ts";

const RELEASED = join(ROOT, "e2e/released");

test("the pools that version 1 deployed are known by their code, and pass for no other version", async ({
  onTestFinished,
}) => {
  const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const state = join(folder, "chain.json");
  await writeFile(state, brotliDecompressSync(await readFile(join(RELEASED, "data/chain.json.br"))));
  const { client, stop } = await startAnvil(["--load-state", state]);
  onTestFinished(stop);

  for (const pool of (await readDeployment(join(RELEASED, "deployment.json"))).pools) {
    expect(await checkCreation(client, pool)).toContain(pool.denomination.toString(16).padStart(64, "0"));
    await expect(checkCreation(client, { ...pool, version: 2 })).rejects.toThrow("Other code");
    await expect(checkCreation(client, { ...pool, firstBlock: pool.firstBlock + 1 })).rejects.toThrow(
      "No transaction of block",
    );
    await expect(checkCreation(client, { ...pool, firstBlock: 10_000 })).rejects.toThrow(
      "does not serve block",
    );
  }
});
