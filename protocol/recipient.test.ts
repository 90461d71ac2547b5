import { getAddress } from "viem";
import { expect, test } from "vitest";
import { parseRecipient } from "./recipient.ts";

const address = "0x5aaeb6053f3e94c9b9a09f33669435e7ef1beaed";
const pool = { address: `0x${"11".repeat(20)}`, token: `0x${"22".repeat(20)}` };
const parse = (text) => parseRecipient(text, { chainId: 1, pools: [pool] });

test.each([
  address,
  getAddress(address),
  address.toUpperCase(),
  ` ${address}\u200b\n`,
  `ethereum:${address}`,
  `ethereum:${address}@1`,
  `Ethereum:pay-${getAddress(address)}@0x1`,
  `eth:${address}`,
])("%j is read", (text) => {
  expect(parse(text)).toBe(address);
});

test.each([
  [address.slice(0, -1), "not an address"],
  ["alice.eth", "not an address"],
  [getAddress(address).replace("5aA", "5aB"), "typing mistake"],
  [`0x${"0".repeat(40)}`, "Nobody owns"],
  ["0x000000000000000000000000000000000000dEaD", "Nobody owns"],
  [`ethereum:${address}@31337`, "another chain (31337)"],
  [`sep:${address}`, "another chain (11155111)"],
  [`eth:${address}@10`, "another chain (10)"],
  [`constructor:${address}`, "does not know"],
  [`ethereum:${address}@one`, "does not know"],
  [`ethereum:${address}@1/transfer?address=${address}`, "more than an address"],
  [`ethereum:${address}?value=1e18`, "more than an address"],
  [`eth:${getAddress(address).replace("5aA", "5aB")}`, "typing mistake"],
  [pool.address, "a pool or its token"],
  [pool.token, "a pool or its token"],
])("%s is refused as: %s", (text, message) => {
  expect(() => parse(text)).toThrow(message);
});
