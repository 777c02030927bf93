import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { maxModuleBytes } from "../../src/engine/index.js";
import { partsOf } from "../../src/http/upload/form.js";
import { embedded } from "../jobs/forms.js";
import { describeWith, loadCase } from "../support/index.js";
import { compilers, expectProblem, startApi } from "./service.js";
import { formOf, zipOf } from "./zips.js";

describeWith(compilers, "reading a batch", () => {
  const input = loadCase("byte-slabs");
  const directoryEntry = (zip: Buffer) => zip.indexOf("PK\x01\x02", 0, "latin1");

  async function itemsOf(body: Uint8Array | FormData) {
    const { url, job } = await startApi(embedded);
    const response = await fetch(`${url}/v1/batches`, { method: "POST", body: body as BodyInit });
    expect(response.status, await response.text()).toBe(202);
    const { items } = await job(response.headers.get("location") as string);
    return items.map(({ name, error }: { name: string; error?: { detail: string } }) =>
      error ? [name, error.detail] : name,
    );
  }

  it("reads zips as file managers make them", async () => {
    const nothing = new Uint8Array();
    const zip = zipOf({
      "é.spv": input,
      "dir/": nothing,
      "dir\\b.spv": input,
      "./c.spv": input,
      "__MACOSX/._é.spv": nothing,
      "dir/.DS_Store": nothing,
    });
    const utf8Flag = directoryEntry(zip) + 9;
    expect(zip[utf8Flag]).toBe(8);
    zip[utf8Flag] = 0;
    const names = ["é.spv", "dir/b.spv", "c.spv"];
    expect(await itemsOf(zip)).toEqual(names);
    expect(await itemsOf(gzipSync(zip))).toEqual(names);
    expect(await itemsOf(formOf({ "all.zip": zip, "more/d.spv": input }))).toEqual([...names, "more/d.spv"]);
  });

  it("fails only the file that is damaged, encrypted, larger than it says or too large", async () => {
    const [flipped, encrypted, lying] = [
      zipOf({ a: input, b: input }, 0),
      zipOf({ a: input, b: input }),
      zipOf({ a: input, b: input }),
    ];
    flipped[200] ^= 1;
    encrypted[directoryEntry(encrypted) + 8] |= 1;
    lying.writeUInt32LE(8, directoryEntry(lying) + 24);
    const cases = {
      checksum: flipped,
      encrypted,
      "too many bytes": lying,
      "64 MiB": formOf({ a: Buffer.alloc(maxModuleBytes + 1), b: input }),
    };
    for (const [reason, body] of Object.entries(cases)) {
      expect(await itemsOf(body)).toEqual([["a", expect.stringContaining(reason)], "b"]);
    }
  });

  it("refuses names that could leave a folder, or that clash", async () => {
    const { url, post, backend } = await startApi(embedded);
    for (const name of ["../a.spv", "a/../../b.spv", "..\\a.spv", "a/.. /b", "/etc/a.spv", "C:a.spv", "a\0.spv"]) {
      await expectProblem(
        post("/v1/batches", zipOf({ "fine.spv": input, [name]: input })),
        400,
        "bad-request",
        /^The file name .* (leads out|is an absolute|holds a control)/,
      );
    }
    const response = await fetch(`${url}/v1/batches`, { method: "POST", body: formOf({ "../a.spv": input }) });
    expect(await response.json()).toMatchObject({ status: 400, detail: expect.stringContaining("leads out") });
    await expectProblem(post("/v1/batches", zipOf({ "a/b": input, "a\\b": input })), 400, "bad-request", "Two files");
    expect((await backend.queue.counts()).stored).toBe(0);
  });

  it("refuses a zip that unpacks to far more than its size, before unpacking it", async () => {
    const { post, backend } = await startApi(embedded);
    await expectProblem(
      post("/v1/batches", zipOf({ a: input, b: Buffer.alloc(2 ** 25) })),
      413,
      "limit-exceeded",
      "100 times",
    );
    const vast = zipOf({ a: input });
    vast.writeUInt32LE(2 ** 31, directoryEntry(vast) + 24);
    await expectProblem(post("/v1/batches", vast), 413, "limit-exceeded", "1024 MiB");
    expect(await backend.blobs.size()).toBe(0);
  });

  it("says what is wrong with anything else", async () => {
    const { http, post } = await startApi(embedded);
    await expectProblem(post("/v1/batches", input), 400, "bad-request", "neither a zip");
    await expectProblem(post("/v1/batches", zipOf({})), 400, "bad-request", "no files");
    await expectProblem(
      post("/v1/batches", zipOf({ a: input }).subarray(0, -30)),
      400,
      "bad-request",
      "zip cannot be read",
    );
    await expectProblem(http.post("/v1/batches").field("preset", "size"), 400, "bad-request", "query parameters");
  });
});

// Bytes that look like the start of a boundary, cut anywhere, are where streaming parsers go wrong.
const content = fc
  .array(fc.constantFrom("\r", "\n", "\r\n-", "\r\n--bound", "-", "x", "\0\xff"))
  .map((bits) => bits.join(""));
const type = "multipart/form-data; boundary=boundary";

async function parse(text: string, step: number) {
  const bytes = Buffer.from(text, "latin1");
  const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, i) =>
    bytes.subarray(i * step, (i + 1) * step),
  );
  const found = [];
  for await (const part of partsOf(Readable.from(chunks), type))
    found.push((await buffer(part.chunks)).toString("latin1"));
  return found;
}

it("gives each part of a form exactly, however the body is cut up, and fails if it is cut short", async () => {
  const property = fc.asyncProperty(
    fc.array(content, { minLength: 1 }),
    fc.integer({ min: 1, max: 200 }),
    fc.nat(),
    async (files, step, cut) => {
      const parts = files.map(
        (file) => `--boundary\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n${file}\r\n`,
      );
      const form = `${parts.join("")}--boundary--`;
      expect(await parse(`${form}\r\n`, step)).toEqual(files);
      await expect(parse(form.slice(0, cut % form.length), step)).rejects.toThrow("cannot be read");
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
