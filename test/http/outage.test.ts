import { expect, it, onTestFinished } from "vitest";
import { eventually } from "../jobs/fixtures.js";
import { withRedis } from "../jobs/forms.js";
import { describeWith, loadCase, startRedis } from "../support/index.js";
import { compilers, expectProblem, startService } from "./service.js";

async function redisFor(port?: number) {
  const server = await startRedis({ port });
  onTestFinished(() => server.stop());
  return server;
}

describeWith([...compilers, "redis"], "without a working Redis", () => {
  const input = loadCase("byte-slabs");

  it.each(["before", "after"])("answers 503 when Redis stops %s the start, and recovers by itself", async (when) => {
    const redis = await redisFor();
    if (when === "before") await redis.stop();
    const { http, post } = await startService(async () => ({ REDIS_URL: redis.url }));
    await redis.stop();

    const { headers } = await expectProblem(post("/v1/optimize", input).timeout(2000), 503, "unavailable", "Redis");
    expect(headers["retry-after"]).toBe("2");
    await expectProblem(http.get("/readyz"), 503, "unavailable", "Redis");
    await http.get("/healthz").expect(200);

    await redisFor(redis.port);
    await eventually(() => http.get("/readyz").expect(200));
    await post("/v1/optimize", input).expect(200);
  });

  it("answers 503 when Redis is out of memory, and logs none of the shader", async () => {
    const { url } = await redisFor();
    const { post, logged } = await startService(async () => ({ REDIS_URL: url }));
    await withRedis(url, (redis) => redis.config("SET", "maxmemory", "1"));
    await expectProblem(post("/v1/optimize", input), 503, "store-full", "maxmemory");
    expect(logged.join("")).toContain("OOM");
    expect(logged.join("")).not.toMatch(/GLSL\.std|"args"/);
    await withRedis(url, (redis) => redis.config("SET", "maxmemory", "0"));
  });
});
