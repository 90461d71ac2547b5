// The methods of a client that work with private accounts. It follows every contract of accounts alike, and no request
// for their events names an address.
import type { Address } from "viem";
import { type HiddenBalance, readBalance } from "../../protocol/accounts/cipher.ts";
import { accountKey, ownerSecret, publicKeyOf } from "../../protocol/accounts/keys.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { address as addressSchema } from "../../protocol/json.ts";
import { parsePhrase } from "../../protocol/phrase.ts";
import { encodeAccountKey, readAccountKeys } from "../../protocol/sharing.ts";
import { t } from "../../protocol/text.ts";
import { accountsSystem } from "../chain/accounts.ts";
import { historyCache } from "../chain/cache.ts";
import { createFollower } from "../chain/follower.ts";
import type { Context } from "../context.ts";
import { invalidInput, SlotpoolError } from "../errors.ts";
import type { Keys } from "../keys.ts";
import type { Pools } from "../pools.ts";
import { withRecordsOf } from "../records.ts";
import type { Signer } from "../signer.ts";
import { type Account, createAccount } from "./account.ts";
import { fetchKey } from "./recovery.ts";
import { type AccountSession, currentReading } from "./view.ts";

/** An address has one account for each asset. `token` is `null` for the chain's coin. */
export type AccountName = { address: string; token: string | null };

/** All that anyone can see of an account's balance. */
export type PublicAccount = { isOpen: boolean; hidden?: HiddenBalance };

export type AccountMethods = {
  /**
   * Reads an address's account, which need not be open yet, with a phrase or with the text of an exported key. A key
   * names its own address and asset. Throws if the account was opened under another key.
   */
  openAccount(
    request: (AccountName & { phrase: string }) | (Partial<AccountName> & { key: string }),
  ): Promise<Account>;
  findAccount(name: AccountName): Promise<PublicAccount>;
  /** Gives the key's text, from the nodes. Whoever gets an owner to sign these three requests can read the account for good. */
  recoverAccountKey(request: AccountName & { signer: Signer; onNode?(index: number): void }): Promise<string>;
};

export function accountMethods(client: Context & { pools: Pools; keys: Keys }): AccountMethods {
  const { deployment, hashes, pools, store } = client;
  const { chainId, accounts: contracts = [] } = deployment;
  const all = contracts.map((contract) => {
    const system = accountsSystem(contract, hashes.keccak);
    const cache = historyCache(store, chainId, system);
    const followed = pools.follow("accounts", (sources) =>
      createFollower(system, { ...sources, store: cache }),
    );
    return { contract, followed };
  });

  async function locate(
    { address, token }: Partial<AccountName>,
    at?: Address,
  ): Promise<Pick<AccountSession, "contract" | "followed" | "owner">> {
    const owner = addressSchema.safeParse(address).data;
    if (!owner) throw invalidInput("`address` must be the address that owns the account.");
    const found = all.find(({ contract }) =>
      at ? contract.address === at : contract.token === (token?.toLowerCase() ?? null),
    );
    if (!found)
      throw invalidInput(
        all.length > 0
          ? t`This deployment has no private accounts for this asset.`
          : t`This deployment has no private accounts.`,
      );
    await found.followed.started;
    return { ...found, owner };
  }

  async function sessionOfPhrase(request: AccountName & { phrase: string }): Promise<AccountSession> {
    const phrase = parsePhrase(request.phrase);
    const found = await locate(request);
    const place = { chainId, contract: found.contract.address };
    const secret = ownerSecret(phrase.seed, place, found.owner);
    const key = accountKey(secret, found.contract.nodes, place, found.owner);
    return {
      ...withRecordsOf(client, phrase, { isAccount: true }),
      ...found,
      key,
      publicKey: publicKeyOf(secret),
    };
  }

  async function sessionOfKey({
    key: text,
    address,
    token,
  }: Partial<AccountName> & { key: string }): Promise<AccountSession> {
    const contractAt = (at: Address): AccountsContract | undefined =>
      contracts.find((each) => each.address === at);
    const here = readAccountKeys(text).filter((each) => each.chainId === chainId && contractAt(each.pool));
    if (here.length === 0) throw invalidInput(t`This account key is for another chain or deployment.`);
    const [chosen, ...others] = here.filter(
      ({ owner, pool }) =>
        (address === undefined || owner === address.toLowerCase()) &&
        (token === undefined || contractAt(pool)?.token === (token?.toLowerCase() ?? null)),
    );
    if (!chosen) throw new SlotpoolError("wrong-key", t`This account key is for another address or asset.`);
    if (others.length > 0)
      throw invalidInput("This holds several account keys. Name the address and the asset.");
    return { ...client, ...(await locate({ address: chosen.owner }, chosen.pool)), key: chosen.key };
  }

  return {
    async openAccount(request) {
      const { phrase, key } = (request ?? {}) as { phrase?: unknown; key?: unknown };
      if ((typeof phrase === "string") === (typeof key === "string"))
        throw invalidInput("Give either a phrase or an account key, as text.");
      const account = createAccount(
        await (typeof key === "string"
          ? sessionOfKey({ ...request, key })
          : sessionOfPhrase(request as never)),
      );
      await account.view();
      return account;
    },

    async findAccount(name) {
      const found = await locate(name);
      // An account never closes, so an old reading serves.
      const hidden = (found.followed.latest() ?? currentReading(found)).state.accounts.get(found.owner)
        ?.latest.hidden;
      return { isOpen: hidden !== undefined, hidden };
    },

    async recoverAccountKey({ signer, onNode, ...name }) {
      const { contract, owner, followed } = await locate(name);
      const hidden = currentReading({ followed }).state.accounts.get(owner)?.latest.hidden;
      if (!hidden) throw new SlotpoolError("no-account", t`${owner} has no ${contract.symbol} account.`);
      const key = await fetchKey(client, contract, owner, signer, onNode);
      if (readBalance(key, hidden) === undefined)
        throw new SlotpoolError("node", t`The nodes' shares do not add up to the account's key.`);
      return encodeAccountKey({ chainId, pool: contract.address, owner, key });
    },
  };
}
