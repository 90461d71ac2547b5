// Changes what the relayer's quotes say to one page.

/** `change` gives the fields that are to differ. */
export const changeQuotes = (page, change) =>
  page.route("**/quotes", async (route) => {
    const { quotes } = await (await route.fetch()).json();
    await route.fulfill({ json: { quotes: quotes.map((quote) => ({ ...quote, ...change(quote) })) } });
  });

/** Too soon for a form to hold on to the quote. */
export const aboutToExpire = () => ({ expiresAt: Math.ceil(Date.now() / 1000) + 100 });

/** While one pool's quotes fail, all are asked for again soon. It must follow `changeQuotes`. */
export const hurryQuotes = (page, { deployment }) =>
  page.route(`**/${deployment.pools.at(-1).address}/quotes`, (route) => route.abort());
