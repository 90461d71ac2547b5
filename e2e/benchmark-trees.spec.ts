import { expect } from "@playwright/test";
import { test } from "./benchmark.ts";
import { slotpool } from "./stack.ts";

test("a Poseidon path is proved as a Bulletproof, shown beside the paper's time, and submitted", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await page.goto("/benchmark.html");
  await page.getByRole("tab", { name: "Trees" }).click();
  await bench.customise({ Trees: ["Poseidon 8:1"], "Proof systems": ["Bulletproofs"], "Warm runs": ["1"] });
  await app.button("Start the custom run").click();

  const { rows } = await bench.result();
  expect(rows).toMatchObject([
    { name: "poseidon-8to1", system: "bulletproofs", levels: 10, hashConstraints: 4050, verified: true },
  ]);
  await expect(page.getByRole("region", { name: /^Bulletproofs/ })).toContainText("5.25 s");
  await bench.submit();
});

test("the CLI says which trees Plonk proves, when it is given none of them", { tag: "@long" }, async () => {
  const { stderr } = await slotpool("bench paths --path blake2s --system plonk".split(" "));
  expect(stderr).toContain("prove Poseidon's trees only");
});
