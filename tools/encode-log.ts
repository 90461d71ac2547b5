import { type Abi, type AbiEvent, encodeAbiParameters, type Hex, toEventSelector } from "viem";
import type { ChainEvent } from "../protocol/pages.ts";

/** The log that a contract with this ABI emits for an event, for chains and stores that are filled without one. */
export function encodeLog(abi: Abi, event: ChainEvent): { topic: Hex; data: Hex } {
  const item = abi.find((each) => each.type === "event" && each.name === event.kind) as AbiEvent;
  const values = item.inputs.map(({ name }) => event[name as keyof ChainEvent]);
  return { topic: toEventSelector(item), data: encodeAbiParameters(item.inputs, values) };
}
