// The site's deployment.json, whose answer also tells the true time.
import { type Deployment, deploymentSchema } from "../../protocol/deployment.ts";
import { offsetFrom, setClockOffset } from "../../sdk/clock.ts";
import { fetchDocument } from "../../sdk/files.ts";

const WATCH_MS = 2000;
const JUMP_MS = 10_000;

const fetchAndSetClock: typeof fetch = async (...request) => {
  const askedAt = Date.now();
  const response = await fetch(...request);
  setClockOffset(offsetFrom(response.headers, askedAt, Date.now()) ?? 0);
  return response;
};

export const fetchDeployment = (): Promise<Deployment> =>
  fetchDocument(fetchAndSetClock, new URL("deployment.json", location.href), deploymentSchema);

/** Asks the time again after the device's clock has been changed, and then calls `onSet`. */
export function watchClock(onSet: () => void): void {
  const startOfPage = (): number => Date.now() - performance.now();
  let known = startOfPage();
  async function look(): Promise<void> {
    const seen = startOfPage();
    if (Math.abs(seen - known) > JUMP_MS && (await fetchDeployment().catch(() => undefined))) {
      known = seen;
      onSet();
    }
    setTimeout(look, WATCH_MS);
  }
  void look();
}
