// Collects the text that is marked for translation. As a program, it adds what is new to each catalog, with an empty
// translation, and drops what is gone.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync, Visitor } from "rolldown/utils";
import { glob } from "tinyglobby";
import { messageOf, pluralMessageOf } from "../protocol/text.ts";
import { ROOT } from "./paths.ts";

const SOURCES = [
  "{app,protocol,sdk,workers}/**/*.{ts,tsx}",
  "!**/*.{test,fixture,d}.ts",
  // Its readers work from papers in English.
  "!app/benchmark/**",
];

/** Attributes whose value a person reads. */
const SPOKEN = /^(alt|aria-label|aside|detail|label|lead|placeholder|problem|purpose|title)$/;
const WORD = /[a-z]{3}/i;
const SENTENCE = /^[A-Z][a-z]+\W? /;

/** `faults` names each text that would stay in English. */
type Found = { messages: string[]; faults: string[] };

export function findMessages(path: string, source: string): Found {
  const found: Found = { messages: [], faults: [] };
  let functions = 0;

  function fault({ start }: { start: number }, why: string): void {
    found.faults.push(`${path}:${source.slice(0, start).split("\n").length}: ${why}`);
  }
  function add(node: { start: number }, message: string): void {
    if (functions === 0) fault(node, "Text outside a function is made before the language is known.");
    found.messages.push(message);
  }

  const functionKinds = ["FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression"];
  new Visitor({
    ...Object.fromEntries(functionKinds.map((kind) => [kind, () => void functions++])),
    ...Object.fromEntries(functionKinds.map((kind) => [`${kind}:exit`, () => void functions--])),
    TaggedTemplateExpression({ tag, quasi }) {
      if (tag.type === "Identifier" && tag.name === "t")
        add(tag, messageOf(quasi.quasis.map(({ value }) => value.cooked as string)));
    },
    CallExpression({ callee, arguments: [, ...forms] }) {
      if (callee.type !== "Identifier" || callee.name !== "plural") return;
      const [one, other] = forms.map((form) => form.type === "Literal" && String(form.value));
      if (one && other) add(callee, pluralMessageOf(one, other));
      else fault(callee, "`plural` takes two plain strings.");
    },
    ReturnStatement({ argument }) {
      const isText = argument?.type === "Literal" || argument?.type === "TemplateLiteral";
      if (isText && path.startsWith("app/") && SENTENCE.test(source.slice(argument.start + 1, argument.end)))
        fault(argument, "This text is not marked with `t`.");
    },
    JSXText(node) {
      if (WORD.test(node.value.replace("Slotpool", ""))) fault(node, "This text is not marked with `t`.");
    },
    JSXAttribute({ name, value }) {
      if (value?.type === "Literal" && SPOKEN.test(String(name.name)) && WORD.test(value.value))
        fault(value, "This text is not marked with `t`.");
    },
  }).visit(parseSync(path, source).program);
  return found;
}

/** Finds the messages in the order of the source, so that a translator reads each message among its neighbours. */
export async function findAllMessages(): Promise<Found> {
  const paths = (await glob(SOURCES, { cwd: ROOT })).sort();
  const found = await Promise.all(
    paths.map(async (path) => findMessages(path, await readFile(join(ROOT, path), "utf8"))),
  );
  return {
    messages: [...new Set(found.flatMap(({ messages }) => messages))],
    faults: found.flatMap(({ faults }) => faults),
  };
}

export async function readCatalogs(): Promise<{ path: string; catalog: Record<string, string> }[]> {
  const paths = await glob("app/language/*.json", { cwd: ROOT, absolute: true });
  return Promise.all(
    paths.map(async (path) => ({ path, catalog: JSON.parse(await readFile(path, "utf8")) })),
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { messages } = await findAllMessages();
  for (const { path, catalog } of await readCatalogs()) {
    const next = Object.fromEntries(messages.map((message) => [message, catalog[message] ?? ""]));
    await writeFile(path, `${JSON.stringify(next, null, 2)}\n`);
    console.log(`${path}: ${messages.filter((message) => !next[message]).length} to translate`);
  }
}
