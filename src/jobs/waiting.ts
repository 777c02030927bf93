import type { EventEmitter } from "node:events";

/** How often a waiter reads anyway, since the news of an ending can be lost. */
const pollMs = 1000;

export interface Patience {
  seconds: number;
  signal: AbortSignal;
}

/** The job or batch at `path` once it has finished, or as it stands when patience runs out. */
export async function waitFor<Subject extends { finishedAt?: number }>(
  endings: EventEmitter,
  path: string,
  read: () => Promise<Subject>,
  { seconds, signal }: Patience,
): Promise<Subject> {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const remaining = deadline - performance.now();
    // Listening starts before the read, so that an ending between the two is not missed.
    let wake!: () => void;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    const timer = setTimeout(wake, Math.max(Math.min(remaining, pollMs), 0));
    endings.once(path, wake);
    signal.addEventListener("abort", wake);
    try {
      const subject = await read();
      if (subject.finishedAt !== undefined || remaining <= 0 || signal.aborted) return subject;
      await woken;
    } finally {
      clearTimeout(timer);
      endings.off(path, wake);
      signal.removeEventListener("abort", wake);
    }
  }
}
