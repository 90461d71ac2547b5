// Turns a catalog of translations into a `Language`. A visitor who reads English downloads neither this nor Lingui.
import { setupI18n } from "@lingui/core";
import { compileMessage } from "@lingui/message-utils/compileMessage";
import type { Language } from "./text.ts";

/** `messages` gives the translation of each English message, both in ICU's syntax. */
export type Catalog = { locale: string; messages: Record<string, string> };

export function languageOf({ locale, messages }: Catalog): Language {
  const i18n = setupI18n({ locale, messages: { [locale]: messages } }).setMessagesCompiler(compileMessage);
  return {
    locale,
    translate: (message, values) => (messages[message] ? i18n._(message, { ...values }) : undefined),
  };
}
