import { availableParallelism } from "node:os";
import { z } from "zod";
import { unknownName } from "../engine/options.js";
import type { AdmissionLimits } from "../jobs/admission.js";
import type { BackendSettings } from "../jobs/backend.js";
import type { PoolSettings } from "../jobs/pool/pool.js";
import { UsageError } from "./exit.js";

const count = z.coerce.number().int().min(1);
/** Timers overflow at 2^31 ms, so what sets one is held to a day. */
const timerSeconds = z.coerce.number().positive().max(86_400);
const port = z.coerce.number().int().min(0).max(65_535);

const environmentSchema = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: port.default(8080),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: "expected a redis:// or rediss:// URL" }).optional(),
  SHADEROPT_DATA_DIR: z.string().default(".shaderopt"),
  SHADEROPT_WORKERS: count.max(256).default(Math.min(availableParallelism(), 8)),
  SHADEROPT_WORKER_PORT: port.optional(),
  SHADEROPT_JOB_SECONDS: timerSeconds.default(120),
  SHADEROPT_JOB_MEMORY_MB: count.min(64).default(4096),
  SHADEROPT_WAIT_SECONDS: timerSeconds.default(60),
  SHADEROPT_UPLOAD_MB: count.default(256),
  SHADEROPT_MAX_QUEUED: count.default(20_000),
  SHADEROPT_MAX_JOBS: count.default(200_000),
  SHADEROPT_STORE_MB: count.default(2048),
  SHADEROPT_RETENTION_SECONDS: count.default(86_400),
});

export const settingNames = Object.keys(environmentSchema.shape);

export interface Settings extends BackendSettings, PoolSettings, AdmissionLimits {
  host: string;
  port: number;
  /** Where a worker serves its probes and metrics, if anywhere. */
  workerPort?: number;
  logLevel: string;
  /** Request bodies held in memory at once. */
  uploadMb: number;
  waitSeconds: number;
  retentionSeconds: number;
}

/** An empty variable counts as unset, as compose files and CI systems tend to leave them. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const parsed = environmentSchema.safeParse(
    Object.fromEntries(Object.entries(environment).filter(([, value]) => value)),
  );
  if (!parsed.success) {
    throw new UsageError(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("\n"));
  }
  const given = parsed.data;
  return {
    host: given.HOST,
    port: given.PORT,
    workerPort: given.SHADEROPT_WORKER_PORT,
    uploadMb: given.SHADEROPT_UPLOAD_MB,
    logLevel: given.LOG_LEVEL,
    redisUrl: given.REDIS_URL,
    dataDir: given.SHADEROPT_DATA_DIR,
    workers: given.SHADEROPT_WORKERS,
    jobSeconds: given.SHADEROPT_JOB_SECONDS,
    jobMemoryMb: given.SHADEROPT_JOB_MEMORY_MB,
    waitSeconds: given.SHADEROPT_WAIT_SECONDS,
    maxQueued: given.SHADEROPT_MAX_QUEUED,
    maxJobs: given.SHADEROPT_MAX_JOBS,
    storeMb: given.SHADEROPT_STORE_MB,
    retentionSeconds: given.SHADEROPT_RETENTION_SECONDS,
  };
}

/** Warnings, not errors: Kubernetes sets SHADEROPT_PORT and the like for a Service of that name. */
export function unknownSettings(environment: NodeJS.ProcessEnv): string[] {
  return Object.keys(environment)
    .filter((name) => name.startsWith("SHADEROPT_") && !settingNames.includes(name))
    .map((name) => unknownName("setting", name, settingNames));
}
