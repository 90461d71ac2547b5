import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";
import { contentPolicy, HEADERS_FILE, headersFile } from "./tools/build/content-policy.ts";
import { docsPages } from "./tools/build/docs.ts";

const inRepo = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** For a site whose endpoints share its origin. Hot reload needs inline scripts, and so goes without. */
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: contentPolicy() } },
  ],
  generateBundle() {
    this.emitFile({ type: "asset", fileName: HEADERS_FILE, source: headersFile() });
  },
};

/** circomlibjs's entry point also loads ethers and megabytes of constants that the benchmark never uses. */
const UNUSED_UNLESS_IMPORTED = /node_modules\/(circomlibjs|ethers|@ethersproject)\//;

export default defineConfig({
  root: inRepo("app"),
  publicDir: inRepo("public"),
  base: "./",
  plugins: [react({ jsxImportSource: "#jsx" }), tailwindcss(), contentSecurityPolicy, docsPages],
  build: {
    outDir: inRepo(".build/site"),
    emptyOutDir: true,
    assetsInlineLimit: 0,
    // The benchmark is a page of its own, so that no wallet, sync or warm-up runs while it measures.
    rolldownOptions: {
      input: [inRepo("app/index.html"), inRepo("app/benchmark.html"), inRepo("app/guide.html")],
    },
  },
  worker: {
    format: "es",
    rolldownOptions: {
      treeshake: { moduleSideEffects: [{ test: UNUSED_UNLESS_IMPORTED, sideEffects: false }] },
    },
  },
  // Vite would find the workers' packages late, and reload the page with a note in progress.
  optimizeDeps: { entries: ["*.html", "../workers/*.ts"] },
});
