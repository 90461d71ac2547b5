import { test } from "./app.ts";

test("a browser with no WebAssembly is told so before it is asked for anything", async ({ app, page }) => {
  await page.addInitScript(() => delete window.WebAssembly);
  await app.open("deposit");
  await app.sees(/Slotpool could not start.*WebAssembly switched off/);
});

test("with site data blocked, the app starts and connects a wallet", { tag: "@long" }, async ({
  app,
  page,
}) => {
  await page.addInitScript(() => {
    for (const area of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, area, {
        get() {
          throw new DOMException("Access is denied for this document.", "SecurityError");
        },
      });
    }
  });
  await app.open("deposit");
  await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.button(/^Deposit \d/).waitFor();
});
