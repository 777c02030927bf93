import supertest from "supertest";
import { expect } from "vitest";
import { createLog } from "../../src/cli/log.js";
import { readSettings } from "../../src/cli/settings.js";
import { buildApp } from "../../src/http/app.js";
import { serveQueueView } from "../../src/http/queue-view/index.js";
import { JobService } from "../../src/jobs/service.js";
import { JobWorker } from "../../src/jobs/worker.js";
import { closing, type Environment, type Form, open } from "../jobs/forms.js";

export const compilers = ["glslang", "spirv-tools"] as const;

/** The API on a loopback port. Nothing runs its jobs until `work` is called. */
export async function startApi(form: Form, overrides: Environment = {}) {
  const environment = { ...(await form()), SHADEROPT_WORKERS: "1", ...overrides };
  const settings = readSettings(environment);
  const logged: string[] = [];
  const log = createLog(settings.logLevel, { write: (line) => logged.push(line) });
  let worker: JobWorker | undefined;
  closing({ close: async () => worker?.close() });
  const backend = await open(environment);
  const app = await buildApp(
    { jobs: new JobService(backend, settings), waitSeconds: settings.waitSeconds },
    log,
    settings,
  );
  if (backend.dispatcher) serveQueueView(app, backend.dispatcher);
  closing({ close: async () => app.close() });
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  const http = supertest(url);

  return {
    app,
    url,
    http,
    backend,
    logged,
    work: () => void (worker = new JobWorker(backend, settings, log)),
    post: (path: string, module: Uint8Array) => http.post(path).type("application/octet-stream").send(module),
    /** Queues a module and gives its job's URL. */
    async submit(module: Uint8Array, query = "") {
      return (await this.post(`/v1/jobs${query}`, module).expect(202)).headers.location;
    },
    job: async (path: string, wait = 0) => (await http.get(path).query({ wait }).expect(200)).body,
  };
}

export async function startService(form: Form, overrides?: Environment) {
  const service = await startApi(form, overrides);
  service.work();
  return service;
}

export async function expectProblem(request: supertest.Test, status: number, code: string, detail: string | RegExp) {
  const response = await request;
  expect(response.body).toMatchObject({ status, code, title: expect.any(String), detail: expect.any(String) });
  expect(response.body.detail).toMatch(detail);
  expect([response.status, response.type]).toEqual([status, "application/problem+json"]);
  return response;
}
