import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import getPort from "get-port";
import { expect, vi } from "vitest";
import { makeTempFolder } from "./folders.js";
import { pathOf } from "./tools.js";

const host = "127.0.0.1";
const [accessKey, secretKey] = ["test-access-key", "test/secret+key"];

function succeeds(request: () => Promise<Response>) {
  return vi.waitFor(async () => expect((await request()).status).toBe(200), { timeout: 50_000, interval: 200 });
}

export type S3Server = Awaited<ReturnType<typeof startS3>>;

/** Starts SeaweedFS on loopback, with one bucket and one identity. */
export async function startS3() {
  const folder = makeTempFolder();
  const identities = [
    { name: "test", credentials: [{ accessKey, secretKey }], actions: ["Admin", "Read", "Write", "List"] },
  ];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const flags: Record<string, string | number> = {
    dir: folder,
    ip: host,
    "ip.bind": host,
    "master.telemetry": "false",
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.minFreeSpace": 0,
    "filer.localSocket": join(folder, "filer.sock"),
    s3: "true",
    "s3.config": join(folder, "s3.json"),
    "s3.localSocket": join(folder, "s3.sock"),
    "s3.port.iceberg": 0,
  };
  const parts = ["master", "volume", "filer", "s3"];
  for (const part of parts) {
    for (const port of ["port", "port.grpc"]) flags[`${part}.${port}`] = await getPort({ host });
  }
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const server = spawn(pathOf("weed"), [`-logdir=${folder}`, "server", ...args], { cwd: folder, stdio: "ignore" });
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const ended = once(server, "close");

  const bucket = `http://${host}:${flags["s3.port"]}/blobs`;
  const client = new AwsClient({ service: "s3", accessKeyId: accessKey, secretAccessKey: secretKey, retries: 0 });
  await succeeds(() => client.fetch(bucket, { method: "PUT" }));
  // For 15 s, a new master holds up every write but the first while it makes the bucket's volumes.
  for (const body of ["first", "second"])
    await succeeds(() => client.fetch(`${bucket}/${body}`, { method: "PUT", body }));

  let prefixes = 0;
  return {
    client,
    /** The settings for an empty part of the bucket. */
    environment: () => ({
      SHADEROPT_S3_URL: `${bucket}/part ${++prefixes}`,
      SHADEROPT_S3_ACCESS_KEY: accessKey,
      SHADEROPT_S3_SECRET_KEY: secretKey,
    }),
    /** The URLs of the objects in the latest part. */
    async objects() {
      const listing = await (await client.fetch(`${bucket}?list-type=2&prefix=part%20${prefixes}/`)).text();
      return [...listing.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => `${bucket}/${key}`);
    },
    async stop() {
      kill();
      await ended;
      process.off("exit", kill);
      rmSync(folder, { recursive: true });
      for (const part of parts)
        rmSync(`/tmp/seaweedfs-${part}-grpc-${flags[`${part}.port.grpc`]}.sock`, { force: true });
    },
  };
}
