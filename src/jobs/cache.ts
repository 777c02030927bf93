import type { Backend } from "./backend.js";
import type { Outcome, Task } from "./job.js";

/** The cached outcome for a result key, if all its bytes are still there. Finding it renews them. */
export async function cachedOutcome({ queue, blobs }: Backend, key: string, task: Task): Promise<Outcome | undefined> {
  const result = await queue.cachedResult(key);
  if (!result || !(await blobs.touch([...task.inputs, ...Object.values(result.outputs)]))) return undefined;
  return { state: "succeeded", result, cached: true };
}
