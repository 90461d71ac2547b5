// What a command writes: its result to stdout, and everything else to stderr.

export type Output = { json?: boolean };

/** Writes a command's result to stdout. */
export function print({ json }: Output, document: unknown, text: string): void {
  console.log(json ? JSON.stringify(document) : text);
}

/** Writes one line to stderr. It may quote a server, whose control characters must not reach the terminal. */
export function warn(line: string): void {
  console.error(line.replace(/\p{Cc}+/gu, " "));
}
