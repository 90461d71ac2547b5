// Getting calls into blocks from a service's own account, several at a time, within a budget for losses. A transaction
// that was signed is never abandoned: the sender looks after it until its nonce is used, by it or by another.
import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import {
  type Abi,
  type Account,
  type Address,
  type BaseError,
  type Chain,
  type Client,
  getContractError,
  type Hex,
  keccak256,
  type RpcTransactionReceipt,
  size,
  type Transport,
} from "viem";
import { estimateGas, getBalance, getTransactionCount, sendRawTransaction } from "viem/actions";
import { type Market, readMarket } from "../sdk/chain/gas.ts";
import { type Bid, firstBid, higherBid, isBelow, isFarAbove, least, most } from "./bids.ts";
import type { Ledger } from "./ledger.ts";

export type Wallet = Client<Transport, Chain, Account>;

export type Call = {
  to: Address;
  data?: Hex;
  value?: bigint;
  /** An ABI with the errors that the call may revert with. It is used only to name them. */
  errors?: Abi;
};

/** A call, and what it may cost. Amounts are in wei. */
export type Order = Call & {
  /** What it is expected to take, as `simulate` gives it. */
  gas: bigint;
  /** What it may take on top, if the chain has moved on by the time that it is mined. */
  spareGas?: bigint;
  /** What it earns, less its `value`. */
  income?: bigint;
  /** What it did earn, if that can be less. */
  incomeIn?(receipt: RpcTransactionReceipt): bigint;
  /** The most that it may take from the day's budget. */
  maxLoss?: bigint;
  /** A loss that it may make even when the budget is spent, because it was promised. */
  allowance?: bigint;
  /** What calls that wait for it are expected to gain. That adds to the budget, or makes up for an overdrawn one. */
  gainAfter?: bigint;
  /** Names a series of calls, each of which reverts unless those before it succeed. */
  series?: string;
  /** Runs once its nonce is chosen, and before anything is signed. */
  onNonce?(nonce: number): Promise<unknown>;
  /** Once this gives false, a transaction that is stuck is cancelled. */
  isWanted?(): Promise<boolean>;
};

/** "replaced" means that no receipt of the call was found once its nonce was used. It can no longer be mined. */
export type Outcome = { status: "succeeded" | "reverted"; block: number } | { status: "replaced" };

export type Sender = {
  /** The account's address, in lower case. */
  address: Address;
  /** Runs a call from this account without sending it, and returns its gas. */
  simulate(call: Call): Promise<bigint>;
  /** Works towards using up a nonce that an earlier process signed for. It may have to be asked again. */
  cancel(nonce: number): Promise<void>;
  /** Signs and sends a call after those before it. If it rejects, nothing was signed. `mined` rejects only on a stop. */
  submit(order: Order): Promise<{ mined: Promise<Outcome> }>;
  /** Settles, repeats, raises and cancels the transactions in flight. It is a loop's task, and throws if one is stuck. */
  tend(): Promise<void>;
  /** Whether any transaction is in flight. */
  isSending(): boolean;
};

/** A service sends a transaction again if it is not mined after this many polls. */
export const POLLS_PER_REPEAT = 30;

export class TooDearError extends Error {
  override name = "TooDearError";
  constructor() {
    super("Gas costs more than the fees and today's budget for losses cover.");
  }
}

type SenderOptions = {
  ledger: Ledger;
  dataFee(bytes: number): Promise<bigint>;
  /** How long a transaction may stay unmined before it is sent again, at a higher price if that may help. */
  patienceMs: number;
  signal: AbortSignal;
  /** Is called after every few repeats that have not helped, when the RPC may not be passing the transaction on. */
  onStuck?(): void;
};

/** One nonce that is not used yet, and all that was signed for it. */
type Flight = {
  nonce: number;
  /** The caller's order, or the transfer to ourselves that cancels it. */
  order: Order;
  isCancel: boolean;
  dataFee: bigint;
  bid: Bid;
  signed: { hash: Hex; raw: Hex; order: Order }[];
  /** What the RPC made of the latest of them. It is "underpriced" if the RPC holds a better one for the nonce. */
  answer: "accepted" | "underpriced" | "refused";
  sentAt: number;
  repeats: number;
  /** When its nonce was first seen to be used. */
  usedAt?: number;
  day: number;
  reserved: bigint;
  settle(mined: Order | undefined, receipt?: RpcTransactionReceipt): void;
};

const STUCK_REPEATS = 4;
/** The gas limit leaves this much room above an order's `gas`, since the chain moves on after a simulation. */
const LIMIT_PERCENT = 120n;
/** An amount so large that it limits nothing. */
export const NO_CAP = 2n ** 128n;

/** Runs a call without sending it, and returns its gas. If it reverts, `revertOf` names the error. */
export function simulate(
  rpc: Client,
  from: Address,
  { to, data, value, errors = [] }: Call,
): Promise<bigint> {
  return estimateGas(rpc, { account: from, to, data, value, prepare: false }).catch((error: BaseError) => {
    throw getContractError(error, { abi: errors, address: to, functionName: "call", args: [] });
  });
}

/** Makes the only user of `wallet`'s account. It stores no transaction: after a restart the chain says what is left to do. */
export function createSender(wallet: Wallet, options: SenderOptions): Sender {
  const { ledger, patienceMs, signal, onStuck } = options;
  const { address } = wallet.account;
  const inTurn = pLimit(1);
  /** By nonce. */
  let flights: Flight[] = [];
  let hasStarted = false;
  let gapSince: number | undefined;
  const waiting = new Set<(reason: unknown) => void>();
  signal.addEventListener("abort", () => {
    for (const reject of waiting) reject(signal.reason);
  });

  const countUsed = (blockTag: "latest" | "pending" = "latest"): Promise<number> =>
    getTransactionCount(wallet, { address, blockTag });
  const limitOf = ({ gas, spareGas = 0n }: Order): bigint => (gas * LIMIT_PERCENT) / 100n + spareGas;
  const fundsFor = ({ order, bid, dataFee }: Pick<Flight, "order" | "bid" | "dataFee">): bigint =>
    limitOf(order) * bid.price + dataFee + (order.value ?? 0n);

  /** The highest price of gas that an order can bear. `gain` is that of the calls in flight that depend on it. */
  async function capOf(flight: Pick<Flight, "order" | "dataFee" | "reserved">, gain = 0n): Promise<bigint> {
    const { gas, income = 0n, maxLoss = NO_CAP, allowance = 0n, gainAfter = 0n } = flight.order;
    const budget = (await ledger.budgetLeft()) + flight.reserved + most(gainAfter, gain);
    return (income + most(most(allowance, 0n), least(maxLoss, budget)) - flight.dataFee) / gas;
  }

  /** Books the most that a bid can lose, and signs it. */
  async function sign(flight: Flight, order: Order, bid: Bid): Promise<void> {
    const reserved = most(order.gas * bid.price + flight.dataFee - (order.income ?? 0n), flight.reserved);
    await ledger.book(flight.day, { reserved: reserved - flight.reserved });
    const { to, data, value } = order;
    const fees =
      bid.tip === undefined
        ? { gasPrice: bid.price }
        : { maxFeePerGas: bid.price, maxPriorityFeePerGas: least(bid.tip, bid.price) };
    const transaction = {
      chainId: wallet.chain.id,
      nonce: flight.nonce,
      to,
      data,
      value,
      gas: limitOf(order),
    };
    const raw = (await wallet.account.signTransaction?.({ ...transaction, ...fees })) as Hex;
    flight.signed.push({ hash: keccak256(raw), raw, order });
    Object.assign(flight, { order, bid, reserved });
  }

  /** Sends the latest transaction. An error proves nothing: the reply may be lost, or the RPC may have it already. */
  async function broadcast(flight: Flight): Promise<void> {
    const { hash, raw } = flight.signed.at(-1) as Flight["signed"][number];
    flight.sentAt = Date.now();
    try {
      await sendRawTransaction(wallet, { serializedTransaction: raw });
      flight.answer = "accepted";
    } catch (error) {
      const isKnown = await wallet
        .request({ method: "eth_getTransactionByHash", params: [hash] })
        .catch(() => null);
      const isUnderpriced = /underpriced|replace|(fee|price).* too low/i.test(
        (error as BaseError).details ?? "",
      );
      flight.answer = isKnown ? "accepted" : isUnderpriced ? "underpriced" : "refused";
    }
  }

  async function launch(
    start: Pick<Flight, "nonce" | "order" | "bid" | "dataFee" | "isCancel" | "settle">,
  ): Promise<void> {
    const flight: Flight = {
      ...start,
      signed: [],
      answer: "refused",
      sentAt: 0,
      repeats: 0,
      day: ledger.today(),
      reserved: 0n,
    };
    await sign(flight, start.order, start.bid);
    flights = [...flights, flight].sort((a, b) => a.nonce - b.nonce);
    await broadcast(flight);
  }

  /** What the process before this one left pending gets a while to be mined, since sending it again would waste gas. */
  async function awaitLeftovers(): Promise<void> {
    if (hasStarted) return;
    const deadline = Date.now() + patienceMs;
    while (Date.now() < deadline && (await countUsed("pending")) > (await countUsed())) {
      await setTimeout(patienceMs / 10, undefined, { signal });
    }
    hasStarted = true;
  }

  async function submit(order: Order): ReturnType<Sender["submit"]> {
    signal.throwIfAborted();
    const [market, used, balance, dataFee] = await Promise.all([
      readMarket(wallet),
      countUsed(),
      getBalance(wallet, { address }),
      options.dataFee(size(order.data ?? "0x")),
    ]);
    const cap = await capOf({ order, dataFee, reserved: 0n });
    if (cap < market.price) throw new TooDearError();
    const bid = firstBid(market, cap);
    const unmined = flights.filter(({ nonce }) => nonce >= used);
    if ([...unmined, { order, bid, dataFee }].reduce((sum, each) => sum + fundsFor(each), 0n) > balance)
      throw new Error("The account has too few coins for this transaction.");

    const nonce = Math.max(used, (flights.at(-1)?.nonce ?? -1) + 1);
    await order.onNonce?.(nonce);
    let settle: Flight["settle"] = () => {};
    const mined = new Promise<Outcome>((resolve, reject) => {
      waiting.add(reject);
      settle = (minedOrder, receipt) => {
        waiting.delete(reject);
        if (!receipt || minedOrder !== order) return resolve({ status: "replaced" });
        resolve({
          status: receipt.status === "0x1" ? "succeeded" : "reverted",
          block: Number(receipt.blockNumber),
        });
      };
    });
    mined.catch(() => {});
    await launch({ nonce, order, bid, dataFee, isCancel: false, settle }).catch((error: unknown) => {
      settle(undefined);
      throw error;
    });
    return { mined };
  }

  /** Books a flight whose nonce is used. A receipt can lag behind the nonce, so a missing one is waited for. */
  async function land(flight: Flight): Promise<void> {
    flight.usedAt ??= Date.now();
    let found: { order: Order; receipt: RpcTransactionReceipt & { l1Fee?: Hex } } | undefined;
    for (const { hash, order } of flight.signed.toReversed()) {
      const receipt = await wallet.request({ method: "eth_getTransactionReceipt", params: [hash] });
      found = receipt ? { order, receipt } : undefined;
      if (found) break;
    }
    if (!found && Date.now() < flight.usedAt + patienceMs / 3) return;

    const { order, receipt } = found ?? {};
    await ledger.book(flight.day, {
      reserved: -flight.reserved,
      cost:
        receipt && BigInt(receipt.gasUsed) * BigInt(receipt.effectiveGasPrice) + BigInt(receipt.l1Fee ?? 0),
      income: receipt?.status === "0x1" ? (order?.incomeIn?.(receipt) ?? order?.income) : 0n,
    });
    flights = flights.filter((each) => each !== flight);
    flight.settle(order, receipt);
  }

  const cancelOrder = async (): Promise<Order> => ({
    to: address,
    gas: await simulate(wallet, address, { to: address }),
  });

  /** Moves a flight's reservation to today. One that stayed with yesterday would not limit what is raised today. */
  async function moveToToday(flight: Flight): Promise<void> {
    const [before, today] = [flight.day, ledger.today()];
    if (before === today) return;
    await ledger.book(today, { reserved: flight.reserved });
    flight.day = today;
    await ledger.book(before, { reserved: -flight.reserved });
  }

  /** The highest price to which a flight may be raised. */
  async function limitOfRaise(flight: Flight, dependents: Flight[], market: Market): Promise<bigint> {
    const { order, dataFee } = flight;
    const gain = dependents.reduce(
      (sum, each) => sum + (each.order.income ?? 0n) - each.order.gas * market.price,
      0n,
    );
    // A cancellation needs no budget, but is not worth more than a few times the market's price.
    const cap = flight.isCancel ? 4n * market.price : await capOf(flight, gain);
    return least(
      cap,
      ((await getBalance(wallet, { address })) - dataFee - (order.value ?? 0n)) / limitOf(order),
    );
  }

  /** Sends an overdue transaction again: as it is, since an RPC may have dropped it, or at a higher price, or cancelled. */
  async function repeat(flight: Flight, market: Market): Promise<void> {
    await moveToToday(flight);
    const { bid, order, isCancel, answer, repeats } = flight;
    const later = flights.filter(({ nonce }) => nonce > flight.nonce);
    const dependents = later.filter(
      (each) => order.series !== undefined && each.order.series === order.series,
    );
    const isWanted = isCancel || ((await order.isWanted?.()) ?? true);
    const mayHelp =
      isBelow(bid, market) || answer === "underpriced" || (repeats > 0 && !isFarAbove(bid, market));
    const higher =
      isWanted && mayHelp && higherBid(bid, market, await limitOfRaise(flight, dependents, market));
    const isStuck = repeats >= STUCK_REPEATS && flight === flights[0];
    const isHopeless = !higher && (isBelow(bid, market) || (isStuck && (mayHelp || answer === "refused")));
    const isInTheWay = later.some((each) => !dependents.includes(each) && !isBelow(each.bid, market));

    if (higher) await sign(flight, order, higher);
    if (!isCancel && isHopeless && (isInTheWay || !isWanted)) {
      // The last goes first, so that none is mined between two cancellations, to revert at our cost.
      for (const each of [flight, ...dependents].reverse()) {
        await sign(each, await cancelOrder(), higherBid(each.bid, market, NO_CAP) as Bid);
        each.isCancel = true;
        await broadcast(each);
      }
    } else await broadcast(flight);
    if (++flight.repeats % STUCK_REPEATS === 0 && flight === flights[0]) onStuck?.();
  }

  /**
   * After a reorg, an RPC may lack transactions that came before those in flight. A lagging RPC only seems to, and by
   * any number, so one nonce is filled at a time.
   */
  async function fillGap(used: number): Promise<void> {
    gapSince = (flights[0]?.nonce ?? used) > used ? (gapSince ?? Date.now()) : undefined;
    if (gapSince === undefined || Date.now() < gapSince + patienceMs / 3) return;
    if ((await countUsed("pending")) <= used) await launchCancel(used);
  }

  async function launchCancel(nonce: number): Promise<void> {
    const [order, market, dataFee] = await Promise.all([
      cancelOrder(),
      readMarket(wallet),
      options.dataFee(0),
    ]);
    await launch({ nonce, order, bid: firstBid(market, NO_CAP), dataFee, isCancel: true, settle() {} });
  }

  async function cancel(nonce: number): Promise<void> {
    if (flights.length > 0) return;
    const used = await countUsed();
    if (used <= nonce) await launchCancel(used);
  }

  async function tend(): Promise<void> {
    if (flights.length === 0) return;
    const used = await countUsed();
    for (const flight of flights) {
      if (flight.nonce < used) await land(flight);
      else flight.usedAt = undefined;
    }
    await fillGap(used);
    const isOverdue = ({ nonce, sentAt }: Flight): boolean =>
      nonce >= used && Date.now() >= sentAt + patienceMs;
    const market = flights.some(isOverdue) && (await readMarket(wallet));
    for (const flight of flights) if (market && isOverdue(flight)) await repeat(flight, market);
    if ((flights[0]?.repeats ?? 0) >= STUCK_REPEATS)
      throw new Error("A transaction is not being mined, although it was sent again and again.");
  }

  return {
    address: address.toLowerCase() as Address,
    simulate: (call) =>
      (hasStarted ? Promise.resolve() : inTurn(awaitLeftovers)).then(() => simulate(wallet, address, call)),
    cancel: (nonce) => inTurn(() => awaitLeftovers().then(() => cancel(nonce))),
    submit: (order) => inTurn(() => awaitLeftovers().then(() => submit(order))),
    tend: () => inTurn(tend),
    isSending: () => flights.length > 0,
  };
}
