// A private account's balance and history, as text and as JSON.
import { describeAmount } from "../../protocol/amount.ts";
import { type Account, type AccountView, type HistoryEntry, SlotpoolError } from "../../sdk/index.ts";
import { formatTable } from "../../tools/table.ts";
import { type Output, print } from "../output.ts";

/** The account as it is now. Throws if it cannot be read, since an old reading could show money that has left. */
export async function currentView(account: Account): Promise<AccountView> {
  const { status, ...view } = await account.view();
  if (status.state !== "current") throw new SlotpoolError("unreadable", status.problem);
  return view;
}

/** Prints what a command has done, and then the account. */
export function printAccount(
  output: Output,
  { address, contract }: Account,
  view: AccountView,
  { lines = [], ...done }: { lines?: string[]; transactions?: string[]; history?: object[] } = {},
): void {
  const { state, balance, available, credit, remedies } = view;
  const amounts = { balance: String(balance), available: String(available), credit: String(credit.amount) };
  const kinds = remedies.map(({ kind }) => kind);
  const document = {
    address,
    token: contract.token,
    state,
    ...amounts,
    remedies: kinds,
    transactions: [],
    ...done,
  };

  const sum = (amount: bigint): string => describeAmount(amount, contract);
  const leaving = available < balance ? `, of which ${sum(balance - available)} is on its way out` : "";
  const summary = {
    none: `${address} has no ${contract.symbol} account.`,
    opening: `The ${contract.symbol} account of ${address} is being opened.`,
    open: `The account of ${address} has ${sum(balance)}${leaving}.`,
    frozen: `The account of ${address} has ${sum(balance)}. It is frozen, because its withdrawal has expired.`,
  };
  const notes = [
    credit.amount > 0n && `${sum(credit.amount)} more could not be paid to the address at once.`,
    kinds.some((kind) => kind !== "seal") && "`slotpool account rescue` gets back what is owed to it.",
  ];
  print(output, document, [...lines, summary[state], ...notes].filter(Boolean).join("\n"));
}

export function printHistory(output: Output, account: Account, view: AccountView): void {
  const timeOf = (entry: HistoryEntry): string | undefined =>
    "time" in entry ? new Date(1000 * entry.time).toISOString().replace(".000", "") : undefined;
  const sum = (amount?: bigint): string | undefined =>
    amount === undefined ? undefined : describeAmount(amount, account.contract);
  const table = formatTable(view.history, [
    ["Time", timeOf],
    ["Action", ({ kind }) => kind],
    ["Other party", ({ party }) => party],
    ["Amount", ({ amount }) => sum(amount)],
    ["State", ({ state }) => state],
    ["Balance", ({ balance }) => sum(balance)],
  ]);
  const history = view.history.map((entry) => {
    const { index, kind, state, party, amount, balance } = entry;
    return {
      index,
      kind,
      state,
      time: timeOf(entry),
      party,
      amount: amount?.toString(),
      balance: balance?.toString(),
    };
  });
  printAccount(output, account, view, { history, lines: history.length > 0 ? [`${table}\n`] : [] });
}
