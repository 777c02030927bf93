import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { Bucket } from "../../src/jobs/s3/bucket.js";
import { compilers, startService } from "../http/service.js";
import { expectValid, loadCase } from "../support/index.js";
import { type S3Server, startS3 } from "../support/s3.js";
import { describeRedis, embedded, type Environment, type Form, open, withRedis } from "./forms.js";

const abcHash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/** Overwrites the stored blob "abc". */
type Damage = (environment: Environment) => Promise<unknown>;

function contract(form: Form, damage: Damage) {
  it("stores a slice of a larger buffer under its SHA-256", async () => {
    const { blobs } = await open(await form());
    expect(await blobs.get(abcHash)).toBeUndefined();
    expect(await blobs.put(new TextEncoder().encode("xabcx").subarray(1, 4))).toBe(abcHash);
    expect(await blobs.get(abcHash)).toEqual(Buffer.from("abc"));
  });

  it("keeps every byte value, in a large blob, and the empty blob", async () => {
    const { blobs } = await open(await form());
    for (const bytes of [Buffer.alloc(2 ** 20).map((_, i) => i), Buffer.alloc(0)]) {
      expect((await blobs.get(await blobs.put(bytes)))?.equals(bytes)).toBe(true);
    }
  });

  it("counts a blob once, however it is repeated, and remembers it when reopened", async () => {
    const environment = await form();
    const first = await open(environment);
    await Promise.all(["abc", "abc", "abc", "de"].map((text) => first.blobs.put(Buffer.from(text))));
    expect(await first.blobs.size()).toBe(5);
    await first.close();

    const { blobs } = await open(environment);
    expect(await blobs.size()).toBe(5);
    expect(await blobs.touch([abcHash])).toBe(true);
    expect(await blobs.touch([abcHash, "0".repeat(64)])).toBe(false);
  });

  it("takes a given time of use, unless the blob was used later", async () => {
    const environment = await form();
    const first = await open(environment);
    const longAgo = Date.now() - 60_000;
    const put = (text: string, usedAt?: number) => first.blobs.put(Buffer.from(text), usedAt);
    await Promise.all([put("1"), put("22", longAgo), put("4444", longAgo)]);
    await Promise.all([put("1", longAgo), put("22"), put("4444", longAgo)]);
    await first.close();

    const { blobs } = await open(environment);
    await blobs.sweep(longAgo + 1000);
    expect(await blobs.size()).toBe(3);
  });

  it("sweeps only what was neither touched nor put again", async () => {
    const { blobs } = await open(await form());
    const [touched, repeated, unused] = await Promise.all(
      ["1", "22", "4444"].map((text) => blobs.put(Buffer.from(text))),
    );
    await setTimeout(20);
    const before = Date.now();
    await setTimeout(20);
    await blobs.touch(["0".repeat(64), touched]);
    await blobs.put(Buffer.from("22"));

    await blobs.sweep(before);
    expect(await blobs.touch([touched, repeated])).toBe(true);
    expect(await blobs.get(unused)).toBeUndefined();
    expect(await blobs.size()).toBe(3);
  });

  it("never serves a damaged blob, and takes a sound copy in its place", async () => {
    const environment = await form();
    const { blobs } = await open(environment);
    await blobs.put(Buffer.from("abc"));
    await damage(environment);

    expect(await blobs.get(abcHash)).toBeUndefined();
    await blobs.put(Buffer.from("abc"));
    expect(await blobs.get(abcHash)).toEqual(Buffer.from("abc"));
    expect(await blobs.size()).toBe(3);
  });
}

describe("the blob store on disk", () => {
  contract(embedded, async ({ SHADEROPT_DATA_DIR }) =>
    writeFileSync(join(SHADEROPT_DATA_DIR, "blobs", abcHash), "abd"),
  );
});

describeRedis("the blob store in Redis", [], (form) => {
  contract(form, ({ REDIS_URL }) => withRedis(REDIS_URL, (redis) => redis.set(`shaderopt:blob:${abcHash}`, "abd")));
});

describeRedis("the blob store in S3", ["seaweedfs", ...compilers], (redisForm) => {
  let s3: S3Server;
  beforeAll(async () => void (s3 = await startS3()));
  afterAll(() => s3.stop());
  afterEach(() => void vi.restoreAllMocks());
  const form = async () => ({ ...(await redisForm()), ...s3.environment() });
  const abc = Buffer.from("abc");
  const later = () => Date.now() + 1000;

  contract(form, async () => s3.client.fetch((await s3.objects())[0], { method: "PUT", body: "abd" }));

  it("leaves no object behind, even of an upload that lost a race or was never indexed", async () => {
    const { blobs } = await open(await form());
    await Promise.all([blobs.put(abc), blobs.put(abc)]);
    const { write } = Bucket.prototype;
    vi.spyOn(Bucket.prototype, "write").mockImplementationOnce(async function (this: Bucket, ...args) {
      await write.apply(this, args);
      throw new Error("The uploader died");
    });
    await expect(blobs.put(Buffer.from("de"))).rejects.toThrow("died");
    await blobs.sweep(later());
    expect(await s3.objects()).toHaveLength(1);

    vi.setSystemTime(Date.now() + 2 * 3_600_000);
    onTestFinished(() => void vi.useRealTimers());
    // The server checks the time of each signature.
    const { delete: remove } = Bucket.prototype;
    vi.spyOn(Bucket.prototype, "delete").mockImplementationOnce(function (this: Bucket, name) {
      vi.useRealTimers();
      return remove.call(this, name);
    });
    await blobs.sweep(0);
    expect(await s3.objects()).toEqual([]);
  });

  it("keeps a blob that is put again while a sweep is deleting it", async () => {
    const { blobs } = await open(await form());
    await blobs.put(abc);
    const { delete: remove } = Bucket.prototype;
    const deleting = vi.spyOn(Bucket.prototype, "delete").mockImplementationOnce(async function (this: Bucket, name) {
      expect(await blobs.touch([abcHash])).toBe(false);
      await blobs.put(abc);
      await remove.call(this, name);
    });
    await blobs.sweep(later());
    expect(deleting).toHaveBeenCalledOnce();
    expect([await blobs.get(abcHash), await blobs.size()]).toEqual([abc, 3]);
  });

  it("forgets a blob whose object is gone, but not for a wrong secret or bucket", async () => {
    const environment = await form();
    const { blobs } = await open(environment);
    await blobs.put(abc);
    const noBucket = environment.SHADEROPT_S3_URL.replace("blobs", "other");
    for (const mistake of [{ SHADEROPT_S3_SECRET_KEY: "wrong" }, { SHADEROPT_S3_URL: noBucket }]) {
      const misled = await open({ ...environment, ...mistake });
      await expect(misled.blobs.get(abcHash)).rejects.toMatchObject({
        failure: { code: "unavailable" },
        cause: { message: expect.stringMatching(/403 SignatureDoesNotMatch|404 NoSuchBucket/) },
      });
    }
    expect(await blobs.get(abcHash)).toEqual(abc);

    await s3.client.fetch((await s3.objects())[0], { method: "DELETE" });
    expect([await blobs.get(abcHash), await blobs.size()]).toEqual([undefined, 0]);
  });

  it("follows no redirect", async () => {
    const asked: unknown[] = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      response.writeHead(307, { location: "/elsewhere" }).end();
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const SHADEROPT_S3_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/blobs/`;
    const { blobs } = await open({ ...(await form()), SHADEROPT_S3_URL });
    await expect(blobs.put(abc)).rejects.toThrow("S3 store cannot be used");
    expect(asked).toEqual([expect.stringMatching(`^/blobs/${abcHash}`)]);
  });

  it("holds a service's modules, and Redis none", async () => {
    const environment = await form();
    const input = loadCase("byte-slabs");
    const { post } = await startService(async () => environment);
    expectValid(input, (await post("/v1/optimize", input).accept("application/octet-stream").expect(200)).body);
    expect(await s3.objects()).toHaveLength(3);
    expect(await withRedis(environment.REDIS_URL, (redis) => redis.keys("shaderopt:blob*"))).toEqual([]);
  });
});
