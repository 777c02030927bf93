import type { Logger } from "pino";
import type { Backend } from "../backend.js";
import { openRedisBackend } from "../redis/backend.js";
import { S3BlobStore } from "./blob-store.js";
import { Bucket, type S3Settings } from "./bucket.js";

/** The Redis form, with its blobs in S3. */
export function openS3Backend(redisUrl: string, s3: S3Settings, log: Logger): Promise<Backend> {
  return openRedisBackend(redisUrl, log, (redis) => new S3BlobStore(new Bucket(s3), redis));
}
