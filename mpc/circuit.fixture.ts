// A small circuit with each kind of gate, compiled as the build compiles `settle`.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { invert, mod } from "../protocol/field.ts";
import { compileCircuit } from "../tools/build/circom.ts";
import { encodeProgram } from "./program.ts";

export async function compileForParties(body) {
  const folder = await mkdtemp(join(tmpdir(), "slotpool-solver-"));
  try {
    const source = join(folder, "main.circom");
    await writeFile(
      source,
      `pragma circom 2.2.0;\ntemplate Main() {${body}}\ncomponent main {public [total]} = Main();`,
    );
    const [plain, optimised] = await Promise.all([
      compileCircuit(source, { optimisation: 1, outDir: join(folder, "plain"), symbols: true }),
      compileCircuit(source, { optimisation: 2, outDir: folder }),
    ]);
    const [r1cs, wasm] = [await readFile(optimised.r1cs), await readFile(optimised.wasm)];
    const symbols = await readFile(plain.r1cs.replace(/r1cs$/, "sym"), "utf8");
    return { r1cs, wasm, solver: encodeProgram(await readFile(plain.r1cs), symbols, r1cs) };
  } finally {
    await rm(folder, { recursive: true });
  }
}

export const small = await compileForParties(`
  signal input total;
  signal input in[3];
  signal products[2] <== [in[0] * in[1], (3 * in[1] - 1) * (in[2] + 2) - 7 * in[0]];
  signal sum <== products[0] - 5 * products[1] + 11;
  signal third <-- sum * in[2] / 3;
  3 * third === sum * in[2];
  signal square <== third * third;
  total === square * in[0];`);

/** The circuit's public signal for these inputs. */
export function totalOf([a, b, c]) {
  const sum = a * b - 5n * ((3n * b - 1n) * (c + 2n) - 7n * a) + 11n;
  return mod((sum * c * invert(3n)) ** 2n * a);
}
