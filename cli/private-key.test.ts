import { expect, test } from "vitest";
import { parsePrivateKey } from "./private-key.ts";

const [key, other] = ["11", "22"].map((byte) => byte.repeat(32));
/** From `geth account import --lightkdf`. */
const keystore = JSON.stringify({
  address: "19e7e376e7c213b7e7e7e46cc70a5dd086daff2a",
  crypto: {
    cipher: "aes-128-ctr",
    ciphertext: "b03346df460473304df83642821b38cdf2274f0d49fbd093f18c97811e56a8cb",
    cipherparams: { iv: "751c1044681575a529692a9e83a4a8ee" },
    kdf: "scrypt",
    kdfparams: {
      dklen: 32,
      n: 4096,
      p: 6,
      r: 8,
      salt: "ccff6542de110826c291a50e992d34c95f13bb36834e58adca54b23ddacae9ce",
    },
    mac: "46bcd5c384cb905ac4f2b479b95db9967b9e2a4a94cdeb920646208d78e32742",
  },
  id: "0e4f05fd-44a4-4ce5-8a2f-0f5ec6fd8058",
  version: 3,
});
const PASSWORD = "pässword 1";

test.each([
  ["alone", ` 0x${key}\r\n`],
  ["on a line of a .env file", `PRIVATE_KEY=${key}`],
  [
    "among other variables",
    `# Ours\r\nRPC=http://a/?b=c\r\nSALT=${other}\r\nexport DEPLOYER_PK="0x${key}" # hot\r\n`,
  ],
  ["under Slotpool's own name", `PRIVATE_KEY=${other}\nSLOTPOOL_KEY='${key}'`],
  ["in geth's keystore", keystore],
  ["in an older keystore of ethers", keystore.replace("crypto", "Crypto")],
])("a key %s is read", (_, text) => {
  expect(parsePrivateKey(text, PASSWORD)).toBe(`0x${key}`);
});

test.each([
  [key.slice(1), PASSWORD, "64 hex digits"],
  ["f".repeat(64), PASSWORD, "64 hex digits"],
  [`A_KEY=${key}\nB_KEY=${other}`, PASSWORD, "Several variables"],
  [`TX_HASH=${key}`, PASSWORD, "No variable"],
  [keystore, undefined, "Give its password"],
  [keystore, "password 1", "The password is wrong"],
  [keystore.slice(0, -5), PASSWORD, "cut off"],
  [JSON.stringify({ privateKey: key }), PASSWORD, "not an Ethereum keystore"],
])(
  "a key that cannot be read is refused with its cause, and is not quoted (%#)",
  (text, password, message) => {
    expect(() => parsePrivateKey(text, password)).toThrow(message);
    expect(() => parsePrivateKey(text, password)).not.toThrow(/1111|2222/);
  },
);
