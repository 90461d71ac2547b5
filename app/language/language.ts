// The language of the pages: the visitor's choice, or else the first of the browser's that has a catalog.
import * as z from "zod/mini";
import type { Catalog } from "../../protocol/catalog.ts";
import { setLanguage } from "../../protocol/text.ts";
import { stored } from "../runtime/stored.ts";

/** Each language is named in that language. */
export const LANGUAGES = { en: "English", es: "Español", zh: "简体中文", ru: "Русский" };

export type LanguageCode = keyof typeof LANGUAGES;

/** English has no `catalog`. */
export type Translation = { code: LanguageCode; catalog?: Catalog };

export const ENGLISH: Translation = { code: "en" };

const CODES = Object.keys(LANGUAGES) as LanguageCode[];

export const chosenLanguage = stored("localStorage", "slotpool language", z.enum(CODES).parse);

const codeOf = (locale: string): LanguageCode | undefined =>
  CODES.find((code) => code === new Intl.Locale(locale).language);

export function firstLanguage(): LanguageCode {
  return chosenLanguage.read() ?? navigator.languages.map(codeOf).find(Boolean) ?? "en";
}

/** Downloads a language, and makes it that of this thread. If it rejects, the language is as it was. */
export async function loadLanguage(code: LanguageCode): Promise<Translation> {
  if (code === "en") {
    setLanguage(undefined);
    document.documentElement.lang = code;
    return ENGLISH;
  }
  const catalogs = import.meta.glob("./*.json", { import: "default" });
  const [{ languageOf }, messages] = await Promise.all([
    import("../../protocol/catalog.ts"),
    (catalogs[`./${code}.json`] as () => Promise<Catalog["messages"]>)(),
  ]);
  // Mexico writes its numbers otherwise than Spain.
  const catalog = { locale: navigator.languages.find((each) => codeOf(each) === code) ?? code, messages };
  setLanguage(languageOf(catalog));
  document.documentElement.lang = code === "zh" ? "zh-Hans" : code;
  return { code, catalog };
}
