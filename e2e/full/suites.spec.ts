import { expect } from "@playwright/test";
import { PATHS } from "../../bench/suites/path-subjects.ts";
import { test } from "../benchmark.ts";
import { slotpool } from "../stack.ts";

const TABS = {
  Trees: {
    rows: PATHS.length,
    answer: /For a path among a billion leaves.*(proves fastest here|no clear difference)/,
    modules: [],
  },
  "Proof systems": {
    rows: 6,
    answer: /At 255 rounds, Groth16 has the smallest proof/,
    modules: ["bulletproofs", "stark"],
  },
  "On chain": {
    rows: 8,
    answer: /One MiMC permutation costs [\d,]+ gas/,
    modules: ["interpreter", "mimc", "mimc-host", "verifier"],
  },
};

for (const [title, { rows, answer, modules }] of Object.entries(TABS)) {
  test(`the tab ${title} runs its default, loads only its own wasm, answers, and is submitted`, async ({
    app,
    bench,
    page,
    context,
  }) => {
    const loaded = new Set();
    context.on("request", (request) => loaded.add(/assets\/(.+)-[\w-]{8}\.wasm$/.exec(request.url())?.[1]));
    await page.goto("/benchmark.html");
    await page.getByRole("tab", { name: title }).click();
    await expect(page.getByRole("heading", { level: 1 })).toContainText("?");
    expect([...loaded].filter(Boolean)).toEqual([]);

    await app.button("Run the benchmark").click();
    await expect(page.getByRole("progressbar", { name: "Measuring" })).toBeVisible({ timeout: 600_000 });
    const start = Date.now();
    const result = await bench.result();
    console.log(`${title} took ${Math.round((Date.now() - start) / 1000)} s.`);
    expect(result.rows.map(({ verified, failure, proveMs }) => [verified, failure, proveMs.length])).toEqual(
      Array(rows).fill([true, undefined, 7]),
    );
    expect([...loaded].filter(Boolean).sort()).toEqual(modules);
    await app.sees(answer);

    await bench.submit();
    await expect(page.getByRole("region", { name: "Other devices' medians" })).toContainText(
      /1 result|1 flagged/,
    );
    await app.isAccessible();
  });
}

test("the CLI varies the STARK's options, and declines those that it cannot take", async () => {
  const { stdout, stderr } = await slotpool(
    "bench systems --system stark --rounds 255 --runs 1 --queries 20,42 --blowup 8,12 --json".split(" "),
  );
  const [fewer, impossible, usual] = JSON.parse(stdout).rows;
  expect(fewer.securityBits).toBeLessThan(usual.securityBits);
  expect(fewer.proofBytes).toBeLessThan(usual.proofBytes);
  expect(impossible.failure).toContain("The blow-up must be one of");
  expect(stderr).toContain("blow-up 12");
});

test("the CLI repeats the compiled rows under each of V8's compilers", async () => {
  const { rows } = JSON.parse(
    (await slotpool("bench engines --engine compiled --runs 1 --json".split(" "))).stdout,
  );
  expect(rows.filter(({ verified }) => verified).map(({ engine }) => engine)).toEqual(
    ["compiled", "liftoff", "turbofan"].flatMap((engine) => [engine, engine]),
  );
});
