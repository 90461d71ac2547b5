// The lists in force. Whatever goes wrong with one, no deposit is screened against less than its last good edition.
import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Address } from "viem";
import { ListError } from "../../protocol/address-list.ts";
import type { ListLabel } from "../../protocol/api.ts";
import { type Deployment, isLocal } from "../../protocol/deployment.ts";
import { isUrl } from "../../sdk/http.ts";
import { type Edition, nameOf, readList } from "./read-list.ts";

export type ListSettings = {
  /** Each list is a path or a URL. */
  deny: string[];
  allow: string[];
  /**
   * How often a URL is downloaded; a file is read whenever it has changed. It is also how long an address must stay off
   * a deny list in text form before its ban is lifted.
   */
  reloadSeconds: number;
  /** Screening pauses while a list has not been current for this long. */
  maxAgeSeconds: number;
  /** Allows an empty file until the list has held an address. It is for the local chain, which needs no list. */
  mayStartBlank?: boolean;
};

export type ActiveList = {
  kind: "deny" | "allow";
  label: ListLabel;
  addresses: ReadonlySet<Address>;
  freshAt: number;
};

export type Lists = {
  /** Reads each list that has changed or is due. Throws for as long as a list's last reading has failed, or looks cut off. */
  reload(): Promise<void>;
  /** Returns the lists to screen with now, and the removals that still wait. Throws if a list is too old. */
  current(): Promise<ActiveList[]>;
  /** Returns each list's name, and the seconds since it was last known to be current. */
  ages(): [string, number][];
};

/** Addresses that are gone from a deny list since a time in milliseconds, and are still banned under its older label. */
export type Removal = { label: ListLabel; addresses: Address[]; since: number };

/** Keeps each list's last good edition between runs. Without one, a service starts only once it can read every list. */
export type EditionStore = {
  load(id: string): Promise<{ edition: Edition; removals: Removal[] } | undefined>;
  replace(id: string, edition: Edition, removals: Removal[]): Promise<unknown>;
  update(id: string, change: { freshAt: number; removals?: Removal[] }): Promise<unknown>;
};

/** Why screening turns a depositor away. */
export type Exclusion = { verdict: "denied" | "not-allowed"; lists: ListLabel[] };

/** A list that could not be read is tried again after this long. */
const RETRY_SECONDS = 60;
/** The removal of up to this many addresses is never reported. */
const FEW_ADDRESSES = 10;

export const labelsOf = (lists: readonly ActiveList[]): ListLabel[] => lists.map(({ label }) => label);

/** Returns `undefined` for a depositor who passes. */
export function exclusionOf(depositor: Address, lists: readonly ActiveList[]): Exclusion | undefined {
  const naming = lists.filter(({ addresses }) => addresses.has(depositor));
  const denying = naming.filter(({ kind }) => kind === "deny");
  if (denying.length > 0) return { verdict: "denied", lists: labelsOf(denying) };
  const allowing = naming.length > 0 ? [] : lists.filter(({ kind }) => kind === "allow");
  return allowing.length > 0 ? { verdict: "not-allowed", lists: labelsOf(allowing) } : undefined;
}

/** Throws if a service would screen against no list, which only the local chain allows. */
export function checkHasList(service: string, deployment: Deployment, { deny, allow }: ListSettings): void {
  if (deny.length + allow.length > 0 || isLocal(deployment)) return;
  throw new Error(
    `Off the local chain, a ${service} does not start without a screening list. Give --deny-list or --allow-list.`,
  );
}

/** Resolves once every list has an edition, read now or stored before. `now` is in milliseconds. */
export async function openLists(
  store: EditionStore | undefined,
  settings: ListSettings,
  now: () => number,
  signal?: AbortSignal,
): Promise<Lists> {
  async function follow(source: string, kind: ActiveList["kind"]) {
    const id = createHash("sha256").update(source).digest("hex");
    const serially = pLimit(1);
    const isFile = !isUrl(source);
    const stored = await store?.load(id);
    let edition = stored?.edition;
    let addresses: ReadonlySet<Address> = new Set(edition?.addresses);
    let removals = kind === "deny" ? (stored?.removals ?? []) : [];
    /** What the store holds. */
    let saved = { sha256: edition?.sha256, freshAt: edition?.freshAt, removals };
    let problem: unknown;
    /** The file's stamp at the last reading, and when the next reading is due even if that stays the same. */
    let [version, dueAt] = ["", 0];
    let isParsed = false;

    const labelOf = ({ sha256, date }: Edition): ListLabel => ({ name: nameOf(source), sha256, date });

    /**
     * Puts an edition in force. A text that is cut between two lines looks whole, so what is missing from one stays
     * banned until a reading one period later lacks it too. JSON and XML show where they end.
     */
    function adopt(next: Edition, readAt: number): void {
      if (next.sha256 !== edition?.sha256) {
        const listed = new Set(next.addresses);
        const newest = edition && { label: labelOf(edition), addresses: edition.addresses, since: readAt };
        const waiting = newest && kind === "deny" && next.format === "text" ? [...removals, newest] : [];
        removals = waiting
          .map((removal) => ({
            ...removal,
            addresses: removal.addresses.filter((each) => !listed.has(each)),
          }))
          .filter((removal) => removal.addresses.length > 0);
        addresses = listed;
      }
      const waits = ({ since }: Removal): boolean => readAt < since + 1000 * settings.reloadSeconds;
      if (!removals.every(waits)) removals = removals.filter(waits);
      edition = next;
    }

    async function save(edition: Edition): Promise<void> {
      const { sha256, freshAt } = edition;
      if (sha256 !== saved.sha256) await store?.replace(id, edition, removals);
      else if (removals !== saved.removals) await store?.update(id, { freshAt, removals });
      else if (freshAt !== saved.freshAt) await store?.update(id, { freshAt });
      saved = { sha256, freshAt, removals };
    }

    async function reload(): Promise<void> {
      const stamp = isFile ? await stampOf(source) : "";
      const readAt = now();
      if (stamp === version && readAt < dueAt) return;
      // The first reading parses even what is stored, which an older version may have read differently.
      const known = isParsed ? edition : undefined;
      version = stamp;
      try {
        const mayBeBlank = settings.mayStartBlank && addresses.size === 0 && removals.length === 0;
        const next = await readList(source, { signal, mayBeBlank, known });
        if (!known && !isDeepStrictEqual(next.addresses, edition?.addresses))
          [addresses, saved.sha256] = [new Set(next.addresses), undefined];
        isParsed = true;
        adopt(next, readAt);
        await save(next);
        [problem, dueAt] = [undefined, (removals[0]?.since ?? readAt) + 1000 * settings.reloadSeconds];
      } catch (error) {
        [problem, dueAt] = [error, now() + 1000 * Math.min(RETRY_SECONDS, settings.reloadSeconds)];
      }
    }

    await reload();
    if (!edition) throw problem;
    const list = (): ActiveList => {
      const current = edition as Edition;
      return { kind, label: labelOf(current), addresses, freshAt: current.freshAt };
    };
    return {
      isFile,
      reload: () => serially(reload),
      list,
      removals: () => removals.map((removal) => ({ ...list(), ...activeOf(removal) })),
      problem: () => problem,
      /** Returns a warning while most of the list waits to be removed: a write that was never finished looks like that. */
      warning(): string | undefined {
        const lost = removals.reduce((sum, removal) => sum + removal.addresses.length, 0);
        if (lost <= Math.max(addresses.size, FEW_ADDRESSES)) return undefined;
        const until = new Date((removals[0] as Removal).since + 1000 * settings.reloadSeconds).toISOString();
        return `The list ${nameOf(source)} has lost ${lost} of its ${lost + addresses.size} addresses, and may be cut off. They stay banned until ${until}.`;
      },
    };
  }

  const followed = await Promise.all(
    (["deny", "allow"] as const).flatMap((kind) => settings[kind].map((source) => follow(source, kind))),
  );
  const ageOf = ({ freshAt }: ActiveList): number => (now() - freshAt) / 1000;

  return {
    async reload() {
      await Promise.all(followed.map(({ reload }) => reload()));
      const problem = followed.map(({ problem }) => problem()).find(Boolean);
      if (problem instanceof ListError)
        throw new ListError(`${problem.message} Its last good edition stands.`);
      if (problem) throw problem;
      const warning = followed.map(({ warning }) => warning()).find(Boolean);
      if (warning) throw new ListError(warning);
    },
    async current() {
      // An operator who has just edited a file expects the very next batch to follow it.
      await Promise.all(followed.map(({ isFile, reload }) => isFile && reload()));
      const lists = followed.map(({ list }) => list());
      const stale = lists.find((list) => ageOf(list) > settings.maxAgeSeconds);
      if (!stale) return [...lists, ...followed.flatMap(({ removals }) => removals())];
      throw new ListError(
        `The list ${stale.label.name} is too old: it was last current at ${new Date(stale.freshAt).toISOString()}. Screening is paused.`,
      );
    },
    ages: () => followed.map(({ list }) => [list().label.name, ageOf(list())]),
  };
}

const sets = new WeakMap<Removal, ReadonlySet<Address>>();

/** Returns a removal's label and addresses. The set is made once, since a removal can hold most of a large list. */
function activeOf(removal: Removal): Pick<ActiveList, "label" | "addresses"> {
  const addresses = sets.get(removal) ?? new Set(removal.addresses);
  sets.set(removal, addresses);
  return { label: removal.label, addresses };
}

/** Returns a text that changes whenever the file is changed or replaced. */
function stampOf(path: string): Promise<string> {
  return stat(path).then(
    ({ ino, size, ctimeMs }) => [ino, size, ctimeMs].join(),
    () => "missing",
  );
}
