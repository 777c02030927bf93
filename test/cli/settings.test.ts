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

  it("suggest the nearest name for an unknown one", () => {
    const warnings = unknownSettings({ SHADEROPT_WORKER: "2", SHADEROPT_STORE_MB: "5", HOME: "/" });
    expect(warnings).toEqual([expect.stringContaining('Did you mean "SHADEROPT_WORKERS"')]);
  });

  it("are all documented", () => {
    const page = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
    expect(settingNames.filter((name) => !page.includes(`| \`${name}\``))).toEqual([]);
  });
});
