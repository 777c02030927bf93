import { Busboy } from "@fastify/busboy";
import { blameSender, type Chunks } from "./chunks.js";

export interface Part {
  field: string;
  /** As it was sent, with any folders. */
  fileName?: string;
  /** To be read to its end before the next part is asked for. */
  chunks: Chunks;
}

interface OpenPart extends Omit<Part, "chunks"> {
  unread: Buffer[];
  ended: boolean;
}

/**
 * The parts of a multipart form. The parser is fed only when the reader has run out: piped, it would run ahead through
 * any number of small files.
 */
export async function* partsOf(body: Chunks, contentType: string): AsyncGenerator<Part> {
  const source = body[Symbol.asyncIterator]();
  const parts: OpenPart[] = [];
  let [finished, failure]: [boolean, unknown] = [false, undefined];
  let wake = (): void => undefined;
  const fail = (error: unknown): void => {
    failure ??= blameSender("The form", error);
    wake();
  };

  let parser: InstanceType<typeof Busboy>;
  try {
    // A part with no file name would otherwise be decoded as text.
    parser = new Busboy({ headers: { "content-type": contentType }, preservePath: true, isPartAFile: () => true });
  } catch (error) {
    throw blameSender("The form", error);
  }
  parser.on("error", fail).on("finish", () => {
    finished = true;
    wake();
  });
  parser.on("file", (field, stream, fileName) => {
    // Browsers and curl send a quotation mark so, and escape nothing else that a name may hold.
    const part: OpenPart = { field, fileName: fileName?.replaceAll("%22", '"') || undefined, unread: [], ended: false };
    parts.push(part);
    stream.on("data", (chunk: Buffer) => part.unread.push(chunk));
    stream.on("end", () => (part.ended = true)).on("error", fail);
  });

  async function feed(): Promise<void> {
    if (finished) fail(new Error("it ends within a part"));
    const next = await source.next();
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (failure || finished) resolve();
      else if (next.done) parser.end();
      else parser.write(next.value, () => resolve());
    });
    if (failure) throw failure as Error;
  }

  async function* chunksOf(part: OpenPart): Chunks {
    while (part.unread.length > 0 || !part.ended) {
      if (part.unread.length > 0) yield* part.unread.splice(0);
      else await feed();
    }
  }

  while (parts.length > 0 || !finished) {
    const part = parts.shift();
    if (part) yield { field: part.field, fileName: part.fileName, chunks: chunksOf(part) };
    else await feed();
  }
  if (failure) throw failure as Error;
}
