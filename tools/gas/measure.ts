// Takes new pools through every operation with real proofs. It needs nothing of a chain but transactions and receipts.
import { createNote, type Note } from "../../protocol/fixed/note.ts";
import { hashNote } from "../../protocol/hashes/pedersen.ts";
import { buildContracts } from "../build/contracts.ts";
import { createPoolProver } from "../pool-prover.ts";
import { withProgress } from "../progress.ts";
import { type AmountPoolGas, measureAmountPool } from "./any-amount.ts";
import type { GasChain } from "./chain.ts";
import { type Asset, deployMeteredPool, type Kind } from "./pool.ts";
import { measurePool, type Notes, type PoolGas, type Run, type Sizes } from "./steps.ts";

/** The assets to measure, and the sizes for each kind of pool. */
export type Plan<Assets extends Asset> = { assets: readonly Assets[] } & Record<Kind, Sizes>;

export type Receipts<Assets extends Asset> = {
  fixed: Record<Assets, PoolGas>;
  amount: Record<Assets, AmountPoolGas>;
};

const TITLES: Record<Kind, string> = { fixed: "a fixed pool", amount: "an any-amount pool" };

export async function measurePools<Assets extends Asset>(
  chain: GasChain,
  plan: Plan<Assets>,
): Promise<Receipts<Assets>> {
  await buildContracts();
  const { chain: network, account } = chain.client;

  async function byAsset<Gas>(
    kind: Kind,
    measure: (run: Run, sizes: Sizes) => Promise<Gas>,
  ): Promise<Record<Assets, Gas>> {
    const measured = {} as Record<Assets, Gas>;
    for (const asset of plan.assets) {
      const prover = await createPoolProver();
      measured[asset] = await withProgress(`Measuring ${TITLES[kind]} (${asset})`, async () => {
        const pool = await deployMeteredPool(chain, kind, asset, prover);
        const place = { chainId: network.id, pool: pool.settings.address };
        return measure({ place, account: account.address, prover, pool }, plan[kind]);
      });
    }
    return measured;
  }
  return {
    fixed: await byAsset("fixed", measureFixedPool),
    amount: await byAsset("amount", measureAmountPool),
  };
}

async function measureFixedPool(run: Run, sizes: Sizes): Promise<PoolGas> {
  const { place, prover } = run;
  const notes: Notes<Note> = {
    create() {
      const note = createNote(place.chainId, place.pool);
      return { note, commitment: hashNote(note).commitment };
    },
    prove: ({ note, slot }, payment) => prover.proveWithdrawal(note, slot, payment),
  };
  return (await measurePool(run, sizes, notes)).gas;
}
