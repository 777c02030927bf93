import type { Logger } from "pino";
import type { Backend } from "../backend.js";
import { openRedisBackend } from "../redis/backend.js";
import { connect } from "../redis/connection.js";
import { S3BlobStore } from "./blob-store.js";
import { Bucket, type S3Settings } from "./bucket.js";

/** The Redis form, with its blobs in S3. */
export async function openS3Backend(redisUrl: string, s3: S3Settings, log: Logger): Promise<Backend> {
  const [backend, index] = await Promise.all([openRedisBackend(redisUrl, log), connect(redisUrl, log)]);
  return {
    ...backend,
    blobs: new S3BlobStore(new Bucket(s3), index),
    async close() {
      await backend.close();
      index.disconnect();
    },
  };
}
