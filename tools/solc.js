#!/usr/bin/env node
// Gives npm's solc the two parts of the native command line that forge uses. `solcjs` rejects forge's flags.
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";

const require = createRequire(import.meta.url);

if (process.argv.includes("--version")) {
  // Loading the compiler to ask it would take a second.
  console.log(`Version: ${require("solc/package.json").version}`);
} else {
  cacheTableLookups();
  console.log(require("solc").compile(await text(process.stdin)));
}

/**
 * Makes WebAssembly tables remember their functions, as Emscripten does in builds that it optimises for speed. This
 * build looks one up for every call that might throw, which takes an eighth of its time. It has only one table.
 */
function cacheTableLookups() {
  const table = WebAssembly.Table.prototype;
  const { get, set } = table;
  const known = Array(2 ** 16);
  table.get = function (index) {
    known[index] ??= get.call(this, index);
    return known[index];
  };
  table.set = function (index, value) {
    known[index] = undefined;
    set.call(this, index, value);
  };
}
