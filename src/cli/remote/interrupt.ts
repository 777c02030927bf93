const signals = ["SIGINT", "SIGTERM"] as const;
const chores = new Set<() => Promise<unknown>>();
let ending: Promise<unknown> | undefined;

/** With its listeners gone, a second signal ends the command at once. */
function interrupted(signal: NodeJS.Signals): void {
  for (const each of signals) process.off(each, interrupted);
  const done = Promise.allSettled(Array.from(chores, (chore) => chore()));
  ending = done.then(() => new Promise(() => process.kill(process.pid, signal)));
}

/**
 * Has `chore` done before a signal ends the command, until the returned function is called. After a signal, that
 * never resolves, so that no more work is begun.
 */
export function beforeInterrupt(chore: () => Promise<unknown>): () => Promise<unknown> {
  if (chores.size === 0) for (const signal of signals) process.on(signal, interrupted);
  chores.add(chore);
  return async () => {
    chores.delete(chore);
    if (chores.size === 0) for (const signal of signals) process.off(signal, interrupted);
    return ending;
  };
}
