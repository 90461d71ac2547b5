// Changes what the site and the relayer answer to one page.

/** `change` is given deployment.json, and gives the fields that are to differ. */
export const changeDeployment = (page, change) =>
  page.route("**/deployment.json", async (route) => {
    const deployment = await (await route.fetch()).json();
    await route.fulfill({ json: { ...deployment, ...change(deployment) } });
  });

/** Runs `code` first in a worker's script, which an init script does not reach. */
export const prependToScript = (page, url, code) =>
  page.route(url, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${code};${await response.text()}` });
  });

/** Holds back the requests for `url` that `isHeld` picks, until the function that it gives is called. */
export async function holdRequests(page, url, isHeld = (_request) => true) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(url, async (route) => {
    if (isHeld(route.request())) await released;
    await route.continue();
  });
  return release;
}

/** `change` is given each quote, and gives the fields that are to differ. */
export const changeQuotes = (page, change) =>
  page.route("**/quotes", async (route) => {
    const { quotes } = await (await route.fetch()).json();
    await route.fulfill({ json: { quotes: quotes.map((quote) => ({ ...quote, ...change(quote) })) } });
  });

/** A change that makes a quote expire too soon for a form to hold on to it. */
export const aboutToExpire = () => ({ expiresAt: Math.ceil(Date.now() / 1000) + 100 });

/** Fails one pool's quotes, so that the page soon asks for all of them again. Call it after `changeQuotes`. */
export const hurryQuotes = (page, { deployment }) =>
  page.route(`**/${deployment.pools.at(-1).address}/quotes`, (route) => route.abort());
