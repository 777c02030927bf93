import type { FastifyRequest } from "fastify";
import type { Upload } from "../../jobs/batch-draft.js";
import type { Lease, MemoryBudget } from "../../jobs/memory-budget.js";
import { binary, withBody } from "./body.js";
import { badRequest, type Chunks, peek, tooLarge } from "./chunks.js";
import { partsOf } from "./form.js";
import { collect, moduleTooLarge } from "./module.js";
import { itemName } from "./names.js";

const maxBatchBytes = 2 ** 30;
/** What a batch on its way in holds besides its current file: a group of modules, and a record for each item. */
const draftBytes = 2 ** 24;

export const batchUpload = {
  description: "Modules: a zip, or the files of a form, which may be zips too. The body may be gzip.",
  content: {
    "application/zip": { schema: binary },
    "multipart/form-data": { schema: { type: "object", properties: { module: { type: "array", items: binary } } } },
  },
};

function isZip(magic: string): boolean {
  return magic === "PK\x03\x04" || magic === "PK\x05\x06";
}

async function* filesOf(body: Chunks, form: string | undefined, lease: Lease): AsyncGenerator<Upload> {
  let unpacked = 0;
  const claim = (bytes: number): void => {
    if ((unpacked += bytes) > maxBatchBytes) throw tooLarge("The unpacked batch", maxBatchBytes);
  };
  for await (const part of form ? partsOf(body, form) : [{ field: "", fileName: undefined, chunks: body }]) {
    const [magic, chunks] = await peek(part.chunks);
    if (isZip(magic)) {
      yield* (await import("./zip.js")).unzip(chunks, lease, claim);
    } else if (part.fileName !== undefined) {
      const name = itemName(part.fileName);
      const bytes = await collect(chunks, lease);
      claim(bytes?.length ?? 0);
      yield bytes ? { name, bytes } : { name, bytes: new Uint8Array(), failure: moduleTooLarge().failure };
    } else if (form) {
      throw badRequest(`The part ${JSON.stringify(part.field)} has no file name. Options are query parameters.`);
    } else {
      throw badRequest("The body is neither a zip nor a multipart form. One module goes to /v1/jobs.");
    }
  }
}

/** Gives `use` the files of a request, one at a time as they arrive. */
export async function withFiles<T>(
  request: FastifyRequest,
  memory: MemoryBudget,
  use: (files: AsyncIterable<Upload>) => Promise<T>,
): Promise<T> {
  const lease = memory.lease();
  async function* files(body: Chunks): AsyncGenerator<Upload> {
    for await (const file of filesOf(body, request.headers["content-type"], lease)) {
      yield file;
      lease.release(draftBytes);
    }
  }
  try {
    lease.take(draftBytes);
    return await withBody(request, { what: "The batch", bytes: maxBatchBytes, slack: draftBytes }, (body) =>
      use(files(body)),
    );
  } finally {
    lease.release();
  }
}
