// Web storage, which a browser may forbid or have filled. A write tells whether it was kept.
type Area = "localStorage" | "sessionStorage";

export type Stored<T> = { read(): T | undefined; write(value: T | undefined): boolean };

/** A value that is kept as JSON. One that `parse` refuses counts as missing. */
export function stored<T>(area: Area, key: string, parse: (json: unknown) => T): Stored<T> {
  return {
    read() {
      try {
        const text = readText(area, key);
        return text === null ? undefined : parse(JSON.parse(text));
      } catch {
        return undefined;
      }
    },
    write: (value) => writeText(area, key, JSON.stringify(value)),
  };
}

export function readText(area: Area, key: string): string | null {
  try {
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

export function writeText(area: Area, key: string, text: string | undefined): boolean {
  try {
    if (text === undefined) window[area].removeItem(key);
    else window[area].setItem(key, text);
    return true;
  } catch {
    return false;
  }
}
