import type { FastifyRequest } from "fastify";
import { maxModuleBytes } from "../../engine/index.js";
import type { ServiceError } from "../../jobs/errors.js";
import type { Lease } from "../../jobs/memory-budget.js";
import { binary, withBody } from "./body.js";
import { badRequest, type Chunks, tooLarge } from "./chunks.js";
import { partsOf } from "./form.js";

export const moduleUpload = {
  description:
    "A compiled shader or SPIR-V assembly: the raw body, whatever its Content-Type, or the `module` part of a form. The body may be gzip.",
  content: {
    "application/octet-stream": { schema: binary },
    "multipart/form-data": { schema: { type: "object", properties: { module: binary }, required: ["module"] } },
  },
};

export function moduleTooLarge(): ServiceError {
  return tooLarge("The module", maxModuleBytes);
}

/** The chunks as one module. Undefined if that is over the limit; they are read to their end all the same. */
export async function collect(chunks: Chunks, lease: Lease): Promise<Buffer | undefined> {
  let held: Buffer[] | undefined = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxModuleBytes) held = undefined;
    else lease.take(chunk.length);
    held?.push(chunk);
  }
  return held && Buffer.concat(held);
}

export interface UploadedModule {
  bytes: Buffer;
  fileName?: string;
}

function badForm(fault: string): ServiceError {
  return badRequest(`${fault} Send the shader as the only part, named "module", and options as query parameters.`);
}

export function readModule(request: FastifyRequest, lease: Lease): Promise<UploadedModule> {
  const form = request.headers["content-type"];
  const read = async (chunks: Chunks, fileName?: string): Promise<UploadedModule> => {
    const bytes = await collect(chunks, lease);
    if (!bytes) throw moduleTooLarge();
    return { bytes, fileName };
  };
  return withBody(request, { what: "The module", bytes: maxModuleBytes, slack: form ? 2 ** 16 : 0 }, async (body) => {
    if (!form) return read(body);
    let module: UploadedModule | undefined;
    for await (const { field, fileName, chunks } of partsOf(body, form)) {
      if (field !== "module") throw badForm(`The form has a part named ${JSON.stringify(field)}.`);
      if (module) throw badForm("The form has more than one module, which is for /v1/batches.");
      module = await read(chunks, fileName);
    }
    if (!module) throw badForm("The form is empty.");
    return module;
  });
}
