// Works out a circuit's wires from inputs that are shared or public. A wire that depends only on public ones stays in
// the clear, and all products of secrets at one level share a round.
import { mod } from "../protocol/field.ts";
import { FIELD, multiply } from "./arithmetic.ts";
import { add, constant, map, type Party, type Share } from "./party.ts";
import type { Program, Sum } from "./program.ts";

/** A public element, or a share of a secret one. Which of the two is the same for all parties. */
export type Value = bigint | Share;

export type Solver = {
  /** Sets inputs by name, and solves every wire that follows from those set so far. An array may have gaps, for later. */
  solve(inputs: Record<string, bigint | readonly (Value | undefined)[]>): Promise<void>;
  /** The wires of one of the main component's signals, which must have been solved. */
  read(name: string): Value[];
  /** The wires of the keys' circuit, once all inputs are set. It checks nothing: wrong inputs give an invalid proof. */
  witness(): Value[];
};

export const isPublic = (value: Value): value is bigint => typeof value === "bigint";

export function toShare(party: Party, value: Value): Share {
  return isPublic(value) ? constant(party, FIELD, value) : value;
}

export function createSolver(party: Party, { wireCount, levels, signals, witness }: Program): Solver {
  const wires = Array<Value | undefined>(wireCount).fill(undefined);
  wires[0] = 1n;

  /** Returns `undefined` while a wire is missing. */
  function evaluate(sum: Sum): Value | undefined {
    let [clear, own, previous, isSecret] = [0n, 0n, 0n, false];
    for (const { wire, coefficient } of sum) {
      const value = wires[wire];
      if (value === undefined) return undefined;
      if (isPublic(value)) clear += coefficient * value;
      else {
        own += coefficient * value[0];
        previous += coefficient * value[1];
        isSecret = true;
      }
    }
    if (!isSecret) return mod(clear);
    const offset = constant(party, FIELD, clear);
    return [mod(own + offset[0]), mod(previous + offset[1])];
  }

  function plus(a: Value, b: Value): Value {
    if (b === 0n) return a;
    return isPublic(a) && isPublic(b) ? FIELD.add(a, b) : add(FIELD, toShare(party, a), toShare(party, b));
  }

  function times(factor: bigint, value: Value): Value {
    return isPublic(value) ? mod(factor * value) : map(value, (part) => mod(factor * part));
  }

  async function solveLevel({ products, linear }: Program["levels"][number]): Promise<void> {
    const secret: { out: number; factors: [Share, Share]; rest: Value }[] = [];
    for (const { out, ...gate } of products) {
      if (wires[out] !== undefined) continue;
      const [a, b, rest] = [evaluate(gate.a), evaluate(gate.b), evaluate(gate.rest)];
      if (a === undefined || b === undefined || rest === undefined) continue;
      if (isPublic(a)) wires[out] = plus(times(a, b), rest);
      else if (isPublic(b)) wires[out] = plus(times(b, a), rest);
      else secret.push({ out, factors: [a, b], rest });
    }
    if (secret.length > 0) {
      const results = await multiply(
        party,
        FIELD,
        secret.map(({ factors }) => factors),
      );
      for (const [at, { out, rest }] of secret.entries()) wires[out] = plus(results[at] as Share, rest);
    }
    for (const { out, rest } of linear) wires[out] ??= evaluate(rest);
  }

  function valuesAt(places: readonly number[] | undefined): Value[] {
    const values = places?.map((wire) => wires[wire]);
    if (!values || values.includes(undefined))
      throw new RangeError("A wire is unknown, or has not been solved.");
    return values as Value[];
  }

  return {
    async solve(inputs) {
      for (const [name, given] of Object.entries(inputs)) {
        const [places = [], values] = [signals[name], typeof given === "bigint" ? [given] : given];
        if (places.length !== values.length) throw new RangeError(`The input ${name} has the wrong length.`);
        for (const [at, wire] of places.entries()) wires[wire] = values[at];
      }
      for (const level of levels) await solveLevel(level);
    },
    read: (name) => valuesAt(signals[name]),
    witness: () => valuesAt(witness),
  };
}
