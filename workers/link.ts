// The caller's end of a comlink worker.
import { type Remote, wrap } from "comlink";
import { unlessAborted } from "../sdk/abort.ts";

export class WorkerError extends Error {
  override name = "WorkerError";
}

export type WorkerLink<Api> = {
  /** Rejects if the worker ends first. On its own, a comlink call to a dead worker never settles. */
  call<T>(use: (worker: Remote<Api>) => Promise<T>): Promise<T>;
  end(reason: Error): void;
  ended: AbortSignal;
};

/** `sayStopped` gives the message for a worker that has crashed. */
export function linkWorker<Api>(worker: Worker, sayStopped: () => string): WorkerLink<Api> {
  const remote = wrap<Api>(worker);
  const life = new AbortController();
  const ended = life.signal;

  function end(reason: Error): void {
    worker.terminate();
    life.abort(reason);
  }

  worker.addEventListener("error", (event) => {
    // Otherwise the error would also end the worker that started this one.
    event.preventDefault();
    end(new WorkerError(sayStopped()));
  });
  return { end, ended, call: (use) => unlessAborted(ended, () => use(remote)) };
}
