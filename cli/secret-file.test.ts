import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { encodeAccountKey } from "../protocol/sharing.ts";
import { readSecretFile, writeSecretFile } from "./secret-file.ts";

const phrase = `${"abandon ".repeat(11)}about`;
const address = `0x${"12".repeat(20)}`;
const accountKey = encodeAccountKey({ chainId: 1, pool: address, owner: address, key: 5n });

async function read(content) {
  const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "secret.txt"), content);
  return readSecretFile(join(folder, "secret.txt"));
}

test.each([
  ["UTF-8 with a byte order mark", `\ufeff${phrase}\r\n`],
  ["UTF-16, as PowerShell writes it", Buffer.from(`\ufeff${phrase}\r\n`, "utf16le")],
  ["one word to a line", phrase.replaceAll(" ", "\r\n")],
])("a phrase is read from %s", async (_, content) => {
  expect(await read(content)).toEqual({ phrase });
});

test("an empty file is called empty, and not a phrase that is too short", async () => {
  await expect(read("\n")).rejects.toThrow("The file is empty");
});

test("an account key is named as such to a pool's command", async () => {
  await expect(read(accountKey)).rejects.toThrow("This is an account key.");
});

test.each([phrase, `${phrase}x`, accountKey])(
  "a secret that is given in place of a path names no new file",
  async (path) => {
    await expect(writeSecretFile(path, "")).rejects.toThrow("That is a secret");
  },
);
