import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { z } from "zod";
import { unknownName } from "../engine/options.js";
import type { AccessSettings } from "../http/access/index.js";
import { type ApiKey, parseKeys } from "../http/access/keys.js";
import type { AdmissionLimits } from "../jobs/admission.js";
import type { BackendSettings } from "../jobs/backend.js";
import type { PoolSettings } from "../jobs/pool/pool.js";
import type { S3Settings } from "../jobs/s3/bucket.js";
import { messageOf, UsageError } from "./exit.js";

const count = z.coerce.number().int().min(1);
/** Timers overflow at 2^31 ms, so what sets one is held to a day. */
const timerSeconds = z.coerce.number().positive().max(86_400);
const port = z.coerce.number().int().min(0).max(65_535);
const webUrl = z.url({ protocol: /^https?$/, error: "expected an http:// or https:// URL", abort: true });

// Normalized, because ioredis takes REDISS:// for a URL without TLS.
const redisUrl = z
  .url({ protocol: /^rediss?$/, normalize: true, abort: true, error: "expected a redis:// or rediss:// URL" })
  .refine((url) => !/%(?![0-9a-f]{2})|#|\/\/.*[/?].*@/i.test(url), "percent-encode any of / ? # % in the password");

const origins = z
  .string()
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .pipe(z.array(webUrl.transform((url) => new URL(url).origin)));

const bucketUrl = webUrl.refine((url) => !/[?#]|\/\/[^/]*@/.test(url), "expected no credentials and no query");

function keysFrom(read: (value: string) => string): z.ZodType<ApiKey[], string> {
  return z.string().transform((value, context) => {
    try {
      return parseKeys(read(value));
    } catch (error) {
      // Not Node's message, which quotes the path: a key may have been put in its place.
      const { code } = error as NodeJS.ErrnoException;
      context.addIssue(code ? `cannot be read (${code})` : messageOf(error));
      return z.NEVER;
    }
  });
}

const environmentSchema = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: port.default(8080),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  REDIS_URL: redisUrl.optional(),
  SHADEROPT_API_KEYS: keysFrom((text) => text).optional(),
  SHADEROPT_API_KEYS_FILE: keysFrom((path) => readFileSync(path, "utf8")).optional(),
  SHADEROPT_ALLOWED_ORIGINS: origins.default([]),
  SHADEROPT_REQUESTS_PER_MINUTE: count.default(120_000),
  SHADEROPT_S3_URL: bucketUrl.optional(),
  SHADEROPT_S3_REGION: z.string().trim().default("us-east-1"),
  SHADEROPT_S3_ACCESS_KEY: z.string().trim().optional(),
  SHADEROPT_S3_SECRET_KEY: z.string().trim().optional(),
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

export interface Settings extends AccessSettings, BackendSettings, PoolSettings, AdmissionLimits {
  port: number;
  /** Where a worker serves its probes and metrics, if anywhere. */
  workerPort?: number;
  logLevel: string;
  /** Request bodies held in memory at once. */
  uploadMb: number;
  waitSeconds: number;
}

function s3Settings(given: z.infer<typeof environmentSchema>): S3Settings | undefined {
  const { SHADEROPT_S3_URL: url, SHADEROPT_S3_ACCESS_KEY: accessKey, SHADEROPT_S3_SECRET_KEY: secretKey } = given;
  if (!url && !accessKey && !secretKey) return undefined;
  if (url && accessKey && secretKey && given.REDIS_URL) {
    return { url, region: given.SHADEROPT_S3_REGION, accessKey, secretKey };
  }
  const needed = ["SHADEROPT_S3_URL", "SHADEROPT_S3_ACCESS_KEY", "SHADEROPT_S3_SECRET_KEY", "REDIS_URL"] as const;
  throw new UsageError(`To keep blobs in S3, also set ${needed.filter((name) => !given[name]).join(" and ")}`);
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
  if (given.SHADEROPT_API_KEYS && given.SHADEROPT_API_KEYS_FILE) {
    throw new UsageError("Set SHADEROPT_API_KEYS or SHADEROPT_API_KEYS_FILE, not both");
  }
  return {
    host: given.HOST,
    port: given.PORT,
    workerPort: given.SHADEROPT_WORKER_PORT,
    uploadMb: given.SHADEROPT_UPLOAD_MB,
    logLevel: given.LOG_LEVEL,
    keys: given.SHADEROPT_API_KEYS ?? given.SHADEROPT_API_KEYS_FILE ?? [],
    allowedOrigins: given.SHADEROPT_ALLOWED_ORIGINS,
    requestsPerMinute: given.SHADEROPT_REQUESTS_PER_MINUTE,
    redisUrl: given.REDIS_URL,
    s3: s3Settings(given),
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

/** The command's own, which the shell that starts a server may well hold. */
const clientKey = "SHADEROPT_API_KEY";

/** Warnings, not errors: Kubernetes sets SHADEROPT_PORT and the like for a Service of that name. */
export function unknownSettings(environment: NodeJS.ProcessEnv): string[] {
  return Object.keys(environment)
    .filter((name) => name.startsWith("SHADEROPT_") && !settingNames.includes(name) && name !== clientKey)
    .map((name) => unknownName("setting", name, settingNames));
}
