// What a sequencer's transactions would cost now. Answers are kept for a while, so that visitors' requests do not each
// cause requests to the RPC.
import type { Address, Client } from "viem";
import type { Pool } from "../../protocol/deployment.ts";
import { findDataFee, measureGas, readMarket, type Work } from "../../sdk/chain/gas.ts";

/** `dataFee` is what a rollup takes outside gas, in wei. */
export type Cost = { gas: bigint; dataFee: bigint };

export type GasMeter = {
  /** The price of a unit of gas, in wei. */
  price(): Promise<bigint>;
  dataFee(bytes: number): Promise<bigint>;
  costOf(pool: Pool, work: Work): Promise<Cost>;
  /** Has the gas measured again, unless that was just done. A fork may have changed the rules. */
  remeasure(): void;
};

const POLLS_PER_PRICE = 5;
/** Once a price has stood for twice this many polls, as it does for months on some chains, it is asked only this often. */
const POLLS_PER_STEADY_PRICE = 30;
const POLLS_PER_MEASURE = 600;

export function createGasMeter(
  rpc: Client,
  { chainId, account, pollMs }: { chainId: number; account: Address; pollMs: number },
): GasMeter {
  const answers = new Map<string, { at: number; answer: Promise<unknown> }>();

  /** Returns the answer under `key`, and asks again once it is this many polls old. A failure is not kept. */
  function keep<T>(key: string, polls: number, ask: () => Promise<T>): Promise<T> {
    const kept = answers.get(key);
    if (kept && Date.now() < kept.at + polls * pollMs) return kept.answer as Promise<T>;
    const answer = ask();
    answers.set(key, { at: Date.now(), answer });
    answer.catch(() => answers.delete(key));
    return answer;
  }

  async function dataFee(bytes: number): Promise<bigint> {
    const ask = await keep("oracle", POLLS_PER_MEASURE, () => findDataFee(rpc));
    return keep(`data ${bytes}`, POLLS_PER_PRICE, () => ask(bytes));
  }

  /** The latest price, and when it was first and last seen. */
  let stood = { price: 0n, from: 0, to: 0 };
  function price(): Promise<bigint> {
    const isSteady = stood.to - stood.from >= 2 * POLLS_PER_STEADY_PRICE * pollMs;
    return keep("price", isSteady ? POLLS_PER_STEADY_PRICE : POLLS_PER_PRICE, async () => {
      const { price } = await readMarket(rpc);
      stood = { price, from: price === stood.price ? stood.from : Date.now(), to: Date.now() };
      return price;
    });
  }

  return {
    dataFee,
    price,
    async costOf(pool, work) {
      const measure = (): Promise<bigint> => measureGas(rpc, { chainId, pool, from: account }, work);
      // All pools of the chain's own coin take the same.
      const key = `gas ${pool.token && pool.address} ${JSON.stringify(work)}`;
      const [gas, fee] = await Promise.all([keep(key, POLLS_PER_MEASURE, measure), dataFee(work.bytes)]);
      return { gas, dataFee: fee };
    },
    remeasure() {
      for (const [key, { at }] of answers)
        if (Date.now() > at + POLLS_PER_PRICE * pollMs) answers.delete(key);
    },
  };
}
