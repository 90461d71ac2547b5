// The files of docs/ as pages of the site, so that every deployment has the guide of its own version.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Marked, Renderer } from "marked";
import type { Plugin } from "vite";
import { ROOT } from "../paths.ts";
import { findPublished } from "./published.ts";

/** The page in app/ that every document is put into. */
const TEMPLATE = "guide.html";

/** A heading's id as GitHub makes it, since the documents' links are written for that. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

const markdown = new Marked({
  renderer: {
    heading({ tokens, depth, text }) {
      return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
    link(link) {
      // The site has no page for a source file.
      if (link.href.startsWith("../")) return this.parser.parseInline(link.tokens);
      const href = link.href.replace(/^([\w-]+)\.md/, "$1.html");
      return Renderer.prototype.link.call(this, { ...link, href });
    },
    tablecell(cell) {
      // A screen reader would announce an empty heading.
      return Renderer.prototype.tablecell.call(this, { ...cell, header: cell.header && cell.text !== "" });
    },
    table(table) {
      // A wide table scrolls, which a keyboard can do only if it takes the focus.
      return Renderer.prototype.table.call(this, table).replace("<table>", '<table tabindex="0">');
    },
  },
});

function pageOf(template: string, text: string): string {
  const html = markdown.parse(text, { async: false });
  const title = html.match(/<h1.*?>(.*?)<\/h1>/)?.[1]?.replace(/<.*?>/g, "");
  return template.replace("<title>", () => `<title>${title} · `).replace("</main>", () => `${html}</main>`);
}

/** Every page and image, by its path in the site. */
async function renderDocs(template: string): Promise<Map<string, string | Buffer>> {
  const files = new Map<string, string | Buffer>();
  for (const source of await findPublished(["docs/*.md", "docs/images/*.png"])) {
    const [path, content] = [source.slice("docs/".length), await readFile(join(ROOT, source))];
    if (path.endsWith(".md")) files.set(path.replace(/md$/, "html"), pageOf(template, content.toString()));
    else files.set(path, content);
  }
  return files;
}

export const docsPages: Plugin = {
  name: "docs-pages",
  enforce: "post",
  async generateBundle(_, bundle) {
    const template = bundle[TEMPLATE];
    if (template?.type !== "asset") throw new Error(`The build made no ${TEMPLATE}.`);
    for (const [fileName, source] of await renderDocs(String(template.source))) {
      if (fileName === TEMPLATE) template.source = source;
      else this.emitFile({ type: "asset", fileName, source });
    }
  },
  configureServer({ middlewares }) {
    middlewares.use(async ({ url = "" }, response, next) => {
      if (!/^\/(images\/|[\w-]+\.html$)/.test(url)) return next();
      const files = await renderDocs(await readFile(join(ROOT, "app", TEMPLATE), "utf8"));
      if (files.has(url.slice(1))) response.end(files.get(url.slice(1)));
      else next();
    });
  },
};
