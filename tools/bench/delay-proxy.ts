import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A TCP proxy to a port on loopback, which holds everything back by `delayMs` in each direction. */
export async function startDelayProxy(
  port: number,
  delayMs: number,
): Promise<{ url: string; close(): void }> {
  function forward(from: Socket, to: Socket): void {
    // Timers of one length fire in the order in which they were set.
    from.on("data", (chunk) => setTimeout(() => to.write(chunk), delayMs));
    from.on("close", () => setTimeout(() => to.end(), delayMs));
    from.on("error", () => {});
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port, noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
