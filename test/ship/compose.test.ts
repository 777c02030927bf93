import { expect, it } from "vitest";
import { readSettings, unknownSettings } from "../../src/cli/settings.js";
import { describeWith } from "../support/index.js";
import { composeConfig, SECRETS } from "./compose.js";

describeWith(["docker-compose"], "the compose file", () => {
  it.each(Object.keys(SECRETS))("has no default for %s", async (name) => {
    await expect(composeConfig({ ...SECRETS, [name]: "" })).rejects.toThrow(`${name} is missing a value`);
  });

  it("publishes the API alone, on loopback, and keeps Redis's data", async () => {
    const { root, services } = await composeConfig(SECRETS);
    expect(services.api.ports).toMatchObject([{ host_ip: "127.0.0.1", published: "8080", target: 8080 }]);
    expect([services.worker.ports, services.redis.ports]).toEqual([undefined, undefined]);
    expect([services.api.build.context, services.worker.build.context]).toEqual([root, root]);
    expect(services.redis.volumes).toMatchObject([{ type: "volume", target: "/data" }]);
  });

  it("has room in Redis for the store, and waits for a drain", async () => {
    const { api, redis } = (await composeConfig(SECRETS)).services;
    const { storeMb, waitSeconds, jobSeconds } = readSettings(api.environment);
    const [, minutes, seconds] = /^(\d+)m(\d+)s$/.exec(api.stop_grace_period)!.map(Number);
    expect(60 * minutes + seconds).toBeGreaterThan(waitSeconds + jobSeconds);
    expect(1024 * Number(/--maxmemory (\d+)gb/.exec(redis.command.join(" "))![1])).toBeGreaterThan(storeMb);
  });

  it("takes its scale, its address and the service's settings from docker/.env", async () => {
    const settings = { WORKER_REPLICAS: "5", API_ADDRESS: "0.0.0.0:80", SHADEROPT_JOB_SECONDS: "7", PORT: "1" };
    const { api, worker } = (await composeConfig({ ...SECRETS, ...settings })).services;
    expect(worker.deploy.replicas).toBe(5);
    expect(api.ports).toMatchObject([{ host_ip: "0.0.0.0", published: "80" }]);
    for (const { environment } of [api, worker]) {
      expect(readSettings(environment)).toMatchObject({ jobSeconds: 7, port: api.ports[0].target });
      expect(unknownSettings(environment)).toEqual([]);
    }
  });
});
