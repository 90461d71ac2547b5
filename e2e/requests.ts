import { bytesToHex, numberToBytes } from "viem";

/** Every request of the tab and of its workers. */
export function recordRequests(context) {
  const requests = [];
  context.on("request", (request) => requests.push(request));
  return requests;
}

/** All that a server sees of a request, but for JSON-RPC's running number. */
export function describe(request) {
  const body = request.postData()?.replace(/"id":\d+,?/, "") ?? "";
  return `${request.method()} ${request.url()} ${body}`;
}

export const leavesDevice = (request) => !request.url().startsWith("blob:");

/** The ways in which a number of `size` bytes could be written in a request or a store. */
export function spellings(value, size) {
  const bytes = numberToBytes(value, { size });
  return [bytes, bytes.toReversed()]
    .flatMap((order) => [
      bytesToHex(order).slice(2),
      Buffer.from(order).toString("base64url").slice(0, 40),
      order.join(),
    ])
    .concat(value.toString(16), value.toString());
}

/** The texts that contain any of the needles, in any case. */
export const holding = (texts, needles) =>
  texts.filter((text) => needles.some((needle) => text.toLowerCase().includes(needle.toLowerCase())));
