// Text for people. It is written in English where it is used, and is looked up if a thread has been given a language.
// Lingui's own `t` is a Babel macro, which the SDK and the CLI run without, and it would put all the English on the
// first page. `npm run messages` collects every use of `t` and `plural` into the catalogs.

/** `translate` is given a message in ICU's syntax, whose values are numbered from 0. */
export type Language = {
  locale: string;
  translate(message: string, values: readonly Value[]): string | undefined;
};

type Value = string | number | bigint;

let language: Language | undefined;

/** With `undefined`, text is in English again. */
export function setLanguage(next: Language | undefined): void {
  language = next;
}

/** The locale for numbers, lists and dates, unless text is in English. */
export const currentLocale = (): string | undefined => language?.locale;

export const messageOf = (parts: readonly string[]): string =>
  parts.reduce((message, part, at) => `${message}{${at - 1}}${part}`);

export const pluralMessageOf = (one: string, other: string): string =>
  `{0, plural, one {${one}} other {${other}}}`;

/** A whole sentence or label. A translation may put its values in any order, and choose a plural by a number. */
export function t(parts: TemplateStringsArray, ...values: Value[]): string {
  return language?.translate(messageOf(parts), values) ?? String.raw({ raw: parts }, ...values);
}

/** A text that depends on a count, which stands in place of `#`. */
export function plural(count: number, one: string, other: string): string {
  return (
    language?.translate(pluralMessageOf(one, other), [count]) ??
    (count === 1 ? one : other).replace("#", count.toLocaleString("en"))
  );
}

/** As in "A, B, and C". */
export function listOf(
  items: readonly string[],
  type: "conjunction" | "disjunction" = "conjunction",
): string {
  return new Intl.ListFormat(currentLocale() ?? "en", { type }).format(items);
}
