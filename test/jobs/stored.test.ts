// What a release has stored opens whole in every later one. The files under stored/ are never to be written again.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ClassicLevel } from "classic-level";
import { expect, it } from "vitest";
import { sha256 } from "../../src/jobs/blob-store.js";
import { startApi } from "../http/service.js";
import { describeForms, type Environment, withRedis } from "./forms.js";

interface Stored {
  level?: Record<string, string>;
  commands?: [string, ...string[]][];
  /** In base64. */
  blobs: Record<string, string>;
  /** What the API said of this store, by URL. */
  answers: Record<string, { state?: string }>;
}

async function restore(
  { level = {}, commands = [], blobs }: Stored,
  { REDIS_URL, SHADEROPT_DATA_DIR: folder }: Environment,
) {
  const files = Object.entries(blobs).map(([name, text]) => [name, Buffer.from(text, "base64")] as const);
  if (REDIS_URL) {
    return withRedis(REDIS_URL, (redis) =>
      Promise.all([
        ...commands.map(([name, ...args]) => redis.call(name, args)),
        ...files.map((file) => redis.set(...file)),
      ]),
    );
  }
  mkdirSync(join(folder, "blobs"));
  for (const [name, bytes] of files) writeFileSync(join(folder, "blobs", name), bytes);
  const db = new ClassicLevel(join(folder, "jobs"));
  await db.batch(Object.entries(level).map(([key, value]) => ({ type: "put", key, value })));
  await db.close();
}

describeForms("a store of format version 1", [], (form) => {
  it("gives its jobs, batches and results, and its unfinished work is finished", async () => {
    const environment = await form();
    const file = `stored/version-1-${environment.REDIS_URL ? "redis" : "embedded"}.json`;
    const stored: Stored = JSON.parse(readFileSync(join(import.meta.dirname, file), "utf8"));
    await restore(stored, environment);
    const { http, job, work } = await startApi(async () => environment);
    for (const [url, answer] of Object.entries(stored.answers))
      expect((await http.get(url)).body).toMatchObject(answer);

    const [succeeded, , , queued, batch] = Object.keys(stored.answers);
    work();
    expect((await job(queued, 30)).state).toBe("succeeded");
    expect((await job(batch, 30)).counts).toMatchObject({ succeeded: 2, failed: 1 });
    const [module, report] = await Promise.all(["module", "report"].map((part) => http.get(`${succeeded}/${part}`)));
    expect(sha256(module.body)).toBe(report.body.output.sha256);
    await http.get(`${succeeded}/diff`).expect(200);
  });
});
