// Notices work that takes long. It never gives up on any: a slow worker and a dead one look the same from outside.

/** Settles as `work` does. */
export type SlowWatch = <T>(work: Promise<T>) => Promise<T>;

/** `onChange` hears whether any of the watched work has been under way for longer than `ms`. */
export function watchSlow(ms: number, onChange: (isSlow: boolean) => void): SlowWatch {
  const late = new Set<Promise<unknown>>();
  return (work) => {
    const timer = setTimeout(() => {
      late.add(work);
      onChange(true);
    }, ms);
    return work.finally(() => {
      clearTimeout(timer);
      if (late.delete(work)) onChange(late.size > 0);
    });
  };
}
