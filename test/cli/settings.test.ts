import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { readSettings, settingNames, unknownSettings } from "../../src/cli/settings.js";

describe("settings", () => {
  it("default to the embedded form on loopback, also where a variable is empty", () => {
    expect(readSettings({ HOST: "", REDIS_URL: "" })).toMatchObject({
      host: "127.0.0.1",
      port: 8080,
      redisUrl: undefined,
    });
  });

  it("name every bad variable, and never quote a password", () => {
    const read = () => readSettings({ SHADEROPT_WORKERS: "0", REDIS_URL: "http://:secret@localhost" });
    expect(read).toThrow(/^REDIS_URL: expected a redis:\/\/ or rediss:\/\/ URL\nSHADEROPT_WORKERS: .*>=1$/);
  });

  it("take a Redis URL only as it is meant", () => {
    expect(readSettings({ REDIS_URL: "REDISS://:p@ss@db:1/2\r" }).redisUrl).toBe("rediss://:p%40ss@db:1/2");
    for (const REDIS_URL of ["redis://:100%@db", "redis://me:12/x@db", "redis://me:12#x@db"]) {
      expect(() => readSettings({ REDIS_URL })).toThrow("percent-encode");
    }
  });

  it("say what S3 still needs", () => {
    const SHADEROPT_S3_URL = "http://127.0.0.1:8333/blobs";
    expect(() => readSettings({ SHADEROPT_S3_URL, SHADEROPT_S3_ACCESS_KEY: "a" })).toThrow(
      "also set SHADEROPT_S3_SECRET_KEY and REDIS_URL",
    );
    expect(() => readSettings({ SHADEROPT_S3_URL: "http://a:b@127.0.0.1/blobs" })).toThrow("no credentials");
  });

  it("suggest the nearest name for an unknown one", () => {
    const warnings = unknownSettings({
      SHADEROPT_WORKER: "2",
      SHADEROPT_STORE_MB: "5",
      SHADEROPT_API_KEY: "k",
      HOME: "/",
    });
    expect(warnings).toEqual([expect.stringContaining('Did you mean "SHADEROPT_WORKERS"')]);
  });

  it("are all documented", () => {
    const page = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
    expect(settingNames.filter((name) => !page.includes(`| \`${name}\``))).toEqual([]);
  });
});
