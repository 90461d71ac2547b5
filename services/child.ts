// Calling a function in a child process. Proving needs that: it blocks its thread for seconds, and never frees memory.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { execaNode, getEachMessage, sendMessage } from "execa";
import pLimit from "p-limit";

type Task = (request: never) => Promise<unknown>;
type Reply = { result: unknown } | { error: string };

type Child<T extends Task> = {
  /** Runs one call at a time. The process starts at the first call, and starts again if it has died. */
  call(request: Parameters<T>[0]): ReturnType<T>;
  stop(): void;
};

/** For `--import`, which lets a new process run TypeScript. */
export const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

/** `module` is the path of a TypeScript file that calls `serveParent`, and `flags` are for Node. */
export function createChild<T extends Task>(module: string, flags: string[] = []): Child<T> {
  const serially = pLimit(1);
  const spawn = () =>
    execaNode(module, {
      nodeOptions: [...flags, "--import", TSX],
      ipc: true,
      reject: false,
      buffer: { ipc: false },
    });
  let child: ReturnType<typeof spawn> | undefined;

  return {
    call: (request) =>
      serially(async () => {
        const running = child?.connected ? child : spawn();
        child = running;
        const [reply] = (await Promise.all([
          running.getOneMessage(),
          running.sendMessage({ request } as never),
        ]).catch(async (cause: unknown) => {
          running.kill();
          const { signal, stderr } = await running;
          throw new Error(`A child process ended early (${/.*Error.*/.exec(stderr)?.[0] ?? signal}).`, {
            cause,
          });
        })) as [Reply, unknown];
        if ("error" in reply) throw new Error(reply.error);
        return reply.result;
      }) as ReturnType<T>,
    stop: () => void child?.kill(),
  };
}

/** Makes one call in a new process, and then ends the process. */
export function callOnce<T extends Task>(
  module: string,
  request: Parameters<T>[0],
  flags?: string[],
): ReturnType<T> {
  const child = createChild<T>(module, flags);
  return child.call(request).finally(child.stop) as ReturnType<T>;
}

/** The child's side: answers each of the parent's calls with `task`. */
export async function serveParent(task: Task): Promise<void> {
  // A parent that is killed outright cannot end its children, but its channel closes.
  process.on("disconnect", () => process.exit());
  for await (const message of getEachMessage()) {
    const reply = await task((message as { request: never }).request).then(
      (result): Reply => ({ result }),
      (error: Error): Reply => ({ error: error.message }),
    );
    await sendMessage(reply as never);
  }
}
