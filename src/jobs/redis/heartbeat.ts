import type { Redis } from "ioredis";

const intervalMs = 200;
/** With the interval, this keeps an answer to the caller within 2 s. */
const silenceMs = 1400;

/**
 * Drops connections to a Redis that is frozen or cut off, which fails their commands. A short timeout on each command
 * would also fail a large blob on a slow link, so `idle`, which carries nothing large, is pinged instead.
 * Returns a function that stops.
 */
export function watchHeartbeat(idle: Redis, busy: Redis): () => void {
  let beatsSilent: number | undefined;
  // Beats are counted, and not time, so that a stall of this process is not blamed on Redis.
  const timer = setInterval(() => {
    if (beatsSilent === undefined) {
      beatsSilent = 0;
      const answered = (): void => (beatsSilent = undefined);
      idle.ping().then(answered, answered);
    } else if (++beatsSilent * intervalMs === silenceMs) {
      for (const { stream } of [idle, busy]) stream.destroy(new Error(`No answer in ${silenceMs} ms`));
    }
  }, intervalMs);
  return () => clearInterval(timer);
}
