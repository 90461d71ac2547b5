import { numberToHex, parseEther, parseGwei } from "viem";
import { generatePrivateKey } from "viem/accounts";
import { afterAll, expect, test } from "vitest";
import { nodeOf } from "../../protocol/accounts/keys.ts";
import { startAnvil } from "../anvil.ts";
import { planAccounts } from "./accounts-plan.ts";
import { adviseOnActionFee } from "./fee-advice.ts";
import { LOCAL_NETWORK } from "./networks.ts";

const { client, stop } = await startAnvil(["--base-fee", String(parseGwei("9"))]);
afterAll(stop);
const [from] = await client.getAddresses();

const node = [0, 1, 2].map((at) => ({ ...nodeOf(generatePrivateKey()), url: `https://node-${at}.example` }));
const [first] = node;
const withLast = (changes) => ({ node: [...node.slice(0, 2), { ...node[2], ...changes }] });
const planOf = (options, old = []) =>
  planAccounts(
    { accounts: ["0.001"], node, maxWait: 600, commitDeadline: 600, ...options },
    old,
    LOCAL_NETWORK,
    client,
  );

test.each([
  ["two nodes", { node: node.slice(1) }, "exactly three --node options, and not 2"],
  ["nodes with no accounts", { accounts: undefined }, "Give --accounts too"],
  ["a repeated address", withLast({ address: first.address }), "the same address"],
  ["a repeated URL", withLast({ url: "https://NODE-0.example:443" }), "the same URL"],
  ["a repeated public key", withLast({ publicKey: first.publicKey }), "the same public key"],
  [
    "a repeated public key whose unused top bit is set",
    withLast({ publicKey: numberToHex(BigInt(first.publicKey) | 0x80n, { size: 32 }) }),
    "the same public key",
  ],
  ["a public key of small order", withLast({ publicKey: `0x01${"00".repeat(31)}` }), "is of small order"],
  ["a deadline that leaves no time to prove", { commitDeadline: 599 }, "at least 600 seconds"],
  ["a token that is no address", { accounts: ["0.001:TUSD"] }, "is not a fee, with :address"],
  ["an address that is no token", { accounts: [`0.001:${first.address}`] }, "is not an ERC-20 token"],
  ["an ambiguous fee", { accounts: ["1,000"] }, "--accounts 1,000 is ambiguous"],
  ["one asset twice", { accounts: ["0.001", "0.002"] }, "its second for ETH"],
])("accounts with %s are refused", async (_, options, message) => {
  await expect(planOf(options)).rejects.toThrow(message);
});

test("an asset that has accounts gets no others, which would hide their balances", async () => {
  await expect(planOf({}, await planOf({}))).rejects.toThrow("its second for ETH");
});

// At 10 gwei, a full batch of about 700,000 gas costs about 0.007 ETH.
test.each([
  ["0.01", /a full batch costs a node about 0\.00[678]\d* ETH.*one action pays for itself/],
  ["0.001", /pays for itself from [4-6] actions\..*covers 1\d batches of one action a day.*allows 144\./],
  ["0.0001", /Even a full batch loses money: it needs a fee of 0\.000[45]\d* ETH/],
])("an action fee of %s is weighed against today's gas", async (fee, advice) => {
  const assumptions = { network: LOCAL_NETWORK, from, maxWait: 600, dailyLoss: parseEther("0.05") };
  const [planned] = await planOf({ accounts: [fee] });
  expect(await adviseOnActionFee(client, planned, assumptions)).toMatch(advice);
});
