import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeTempFolder } from "../support/folders.js";
import { pathOf } from "../support/tools.js";
import { checkout, execute } from "./programs.js";

export const KEY = "0123456789abcdef0123456789abcdef";
export const SECRETS = { SHADEROPT_API_KEYS: `farm:rw:${KEY}`, REDIS_PASSWORD: "fedcba9876543210" };

/** The compose file as Docker would run it, given a `docker/.env`. It is read from a copy, away from any real one. */
export async function composeConfig(settings: Record<string, string>) {
  const cwd = makeTempFolder();
  try {
    cpSync(join(checkout, "docker/compose.yaml"), join(cwd, "docker/compose.yaml"));
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
    writeFileSync(join(cwd, "docker/.env"), lines.join(""));
    const command = [pathOf("docker-compose"), "-f", "docker/compose.yaml", "config", "--format", "json"];
    return { root: cwd, ...JSON.parse(await execute(command, { cwd })) };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
