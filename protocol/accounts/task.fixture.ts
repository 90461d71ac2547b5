// Tasks whose keys and balances a test chooses.
import { keccak256, numberToHex, toHex } from "viem";
import { mod } from "../field.ts";
import { hideBalance, sealAmount } from "./cipher.ts";

export const addressOf = (number) => numberToHex(0x10000 + number, { size: 20 });

const elementOf = (text) => mod(BigInt(keccak256(toHex(text))));
export const shareOf = (owner, node) => elementOf(`${owner} ${node}`);
export const keyOf = (owner) => mod(shareOf(owner, 0) + shareOf(owner, 1) + shareOf(owner, 2));

const PUBLIC_KEY = numberToHex(9, { size: 32 });

export const opening = (who, value) => {
  const owner = addressOf(who);
  return { kind: "open", owner, value, publicKey: PUBLIC_KEY, first: hideBalance(keyOf(owner), 0n, 0n) };
};
export const deposit = (who, value) => ({ kind: "deposit", owner: addressOf(who), value });
export const withdrawal = (who, value) => ({ kind: "withdrawal", owner: addressOf(who), value });
export const transfer = (
  from,
  to,
  amount,
  salt = BigInt.asUintN(120, elementOf(`${from} ${to} ${amount}`)),
) => {
  const owner = addressOf(from);
  return {
    kind: "transfer",
    owner,
    receiver: addressOf(to),
    salt,
    value: sealAmount(keyOf(owner), salt, amount),
  };
};

/** Account n is open with `balances[n]`. */
export function taskOf(balances, actions, changes = {}) {
  const accounts = new Map(
    balances.map((balance, who) => {
      const hidden = hideBalance(keyOf(addressOf(who)), BigInt(1000 + who), balance);
      return [addressOf(who), { publicKey: PUBLIC_KEY, hidden }];
    }),
  );
  for (const { kind, owner, publicKey, first } of actions)
    if (kind === "open") accounts.set(owner, { publicKey, hidden: first });
  const place = { chainId: 31337, contract: addressOf(9000), caller: addressOf(9001) };
  return { ...place, batch: 0, actions, dropped: 0, batchSalt: 2n ** 119n + 5n, accounts, ...changes };
}

/** An `open` whose first state is not that of an empty account under its key. */
export const falseOpening = (who, value, part) => {
  const action = opening(who, value);
  return { ...action, first: { ...action.first, [part]: mod(action.first[part] + 1n) } };
};
