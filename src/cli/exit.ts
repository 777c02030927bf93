export const exitStatus = { done: 0, failed: 1, usage: 2 } as const;

/** The command cannot go on as it was given: bad arguments, bad settings or no server. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work`, whose every failure lies in what the user gave. */
export function blamingUsage<T>(work: () => T, subject?: string): T {
  try {
    return work();
  } catch (cause) {
    throw new UsageError(subject === undefined ? messageOf(cause) : `${subject}: ${messageOf(cause)}`, { cause });
  }
}
