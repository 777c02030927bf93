export const exitStatus = { done: 0, moduleFailed: 1, usage: 2 } as const;

/** The command cannot go on as it was given: bad arguments, bad settings or no server. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
