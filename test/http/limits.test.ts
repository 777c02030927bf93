import { type ClientRequest, request } from "node:http";
import { expect, it } from "vitest";
import { eventually } from "../jobs/fixtures.js";
import { describeForms } from "../jobs/forms.js";
import { loadCase } from "../support/index.js";
import { compilers, expectProblem, startApi } from "./service.js";

describeForms("the service's limits", compilers, (form) => {
  const input = loadCase("byte-slabs");

  it("holds the queue to its limit under a burst, and has room again after a cancel", async () => {
    const service = await startApi(form, { SHADEROPT_MAX_QUEUED: "1" });
    const burst = await Promise.all(Array.from({ length: 12 }, () => service.post("/v1/jobs", input)));
    const accepted = burst.filter(({ status }) => status === 202);
    expect(accepted).toHaveLength(1);

    const refused = service.post("/v1/jobs", loadCase("narrow-bitcasts"));
    const { headers } = await expectProblem(refused, 429, "queue-full", "SHADEROPT_MAX_QUEUED");
    expect(headers["retry-after"]).toBe("1");
    expect(await service.backend.blobs.size()).toBe(input.length);

    await service.http.delete(accepted[0].headers.location);
    await service.submit(input);
  });

  it("refuses an upload while others fill the memory kept for them, and not once they have gone", async () => {
    const service = await startApi(form, { SHADEROPT_UPLOAD_MB: "1" });
    let slow!: ClientRequest;
    // The large upload is itself refused if it meets one of the small ones.
    (function begin() {
      slow?.destroy();
      slow = request(`${service.url}/v1/jobs`, { method: "POST" }, begin).on("error", () => undefined);
      slow.write(Buffer.alloc(2 ** 21));
    })();
    const { headers } = await eventually(() =>
      expectProblem(service.post("/v1/jobs", input), 503, "busy", "UPLOAD_MB"),
    );
    expect(headers["retry-after"]).toBe("1");
    slow.destroy();
    await eventually(() => service.submit(input));
  });

  it("refuses a job past the limit on records", async () => {
    const service = await startApi(form, { SHADEROPT_MAX_JOBS: "1" });
    await service.submit(input);
    await expectProblem(service.post("/v1/jobs", input), 503, "store-full", "SHADEROPT_MAX_JOBS");
  });

  it("refuses new work when the store is full, and still serves the cache", async () => {
    const { post, work, backend } = await startApi(form, { SHADEROPT_STORE_MB: "1" });
    work();
    await post("/v1/optimize", input).expect(200);
    await backend.blobs.put(Buffer.alloc(2 ** 20));
    const { headers } = await expectProblem(post("/v1/optimize?preset=none", input), 503, "store-full", "STORE_MB");
    expect(headers["retry-after"]).toBe("60");
    await post("/v1/optimize", input).expect(200);
  });
});
