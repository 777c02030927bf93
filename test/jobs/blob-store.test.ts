import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { describeForms, open, withRedis } from "./forms.js";

const abcHash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

describeForms("the blob store", [], (form) => {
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
    if (environment.REDIS_URL) await withRedis(environment.REDIS_URL, (r) => r.set(`shaderopt:blob:${abcHash}`, "abd"));
    else writeFileSync(join(environment.SHADEROPT_DATA_DIR, "blobs", abcHash), "abd");

    expect(await blobs.get(abcHash)).toBeUndefined();
    await blobs.put(Buffer.from("abc"));
    expect(await blobs.get(abcHash)).toEqual(Buffer.from("abc"));
    expect(await blobs.size()).toBe(3);
  });
});
