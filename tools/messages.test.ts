import { basename } from "node:path";
import { compileMessageOrThrow } from "@lingui/message-utils/compileMessage";
import { afterEach, expect, test } from "vitest";
import { describeAmount } from "../protocol/amount.ts";
import { languageOf } from "../protocol/catalog.ts";
import { plural, setLanguage, t } from "../protocol/text.ts";
import { findAllMessages, findMessages, readCatalogs } from "./messages.ts";

const { messages, faults } = await findAllMessages();
const catalogs = (await readCatalogs()).map(({ path, catalog }) => [basename(path, ".json"), catalog]);

afterEach(() => setLanguage(undefined));

test("no page has text that would stay in English", () => {
  expect(faults).toEqual([]);
});

test.each(catalogs)("%s has every message, and no other (`npm run messages`)", (_, catalog) => {
  expect(messages.filter((message) => !catalog[message])).toEqual([]);
  expect(Object.keys(catalog).filter((message) => !messages.includes(message))).toEqual([]);
});

test.each(catalogs)("%s shows every value of every message, whatever the count", (locale, catalog) => {
  const { translate } = languageOf({ locale, messages: catalog });
  for (const [message, translation] of Object.entries(catalog)) {
    compileMessageOrThrow(translation);
    for (const ending of [1, 2, 5]) {
      const places = [...message.matchAll(/\{(\d+)[,}]/g)].map(([, place]) => Number(place));
      const values = places.map((place) => 720 + 10 * place + ending);
      const numbers = translate(message, values).match(/7\d\d/g) ?? [];
      const isCounted = !message.includes("plural") || message.includes("#");
      if (isCounted) expect(new Set(numbers.map(Number)), translation).toEqual(new Set(values));
    }
  }
});

test("a message is looked up as it was collected, and its values stay text", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is source code
  const source = 'const f = () => [t`It\'s ${a} to ${b}.`, plural(n, "# note", "# notes")];';
  const [sentence, count] = findMessages("a.ts", source).messages;
  const say = () => [
    t`It's ${describeAmount(1500n, { decimals: 3, symbol: "X" })} to ${"{0}'#"}.`,
    plural(1022, "# note", "# notes"),
  ];
  expect(say()).toEqual(["It's 1.5 X to {0}'#.", "1,022 notes"]);

  const translations = { [sentence]: "{1}: {0}", [count]: "{0, plural, few {# ноты} other {# нот}}" };
  setLanguage(languageOf({ locale: "ru", messages: translations }));
  expect(say()).toEqual(["{0}'#: 1,5 X", "1\u00a0022 ноты"]);
});

test("text that is unmarked, or made too early, is found", () => {
  const source = 'const A = t`Early`;\nconst b = () => <p title="Plain">\nWords</p>;';
  expect(findMessages("a.tsx", source).faults.map((fault) => fault.split(":")[1])).toEqual(["1", "2", "2"]);
});

test("a sentence that a page's function returns unmarked is found", () => {
  const source =
    'function a() { return "Paid. It is gone."; }\nfunction b() { return `Not yet`; }\nfunction c() { return "paid"; }';
  expect(findMessages("app/a.ts", source).faults.map((fault) => fault.split(":")[1])).toEqual(["1", "2"]);
});
