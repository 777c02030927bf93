import { ServiceError } from "../../jobs/errors.js";

export type Chunks = AsyncIterable<Buffer, void>;

export function badRequest(detail: string): ServiceError {
  return new ServiceError({ code: "bad-request", detail });
}

export function tooLarge(what: string, limit: number): ServiceError {
  return new ServiceError({
    code: "limit-exceeded",
    detail: `${what} is over the size limit of ${limit / 2 ** 20} MiB.`,
  });
}

/** Passes the chunks on, after telling `count` the size of each. It may throw. */
export async function* metered(chunks: Chunks, count: (bytes: number, total: number) => void): Chunks {
  let total = 0;
  for await (const chunk of chunks) {
    count(chunk.length, (total += chunk.length));
    yield chunk;
  }
}

/** The first four bytes as Latin-1, and all the chunks, those included. */
export async function peek(chunks: Chunks): Promise<[magic: string, all: Chunks]> {
  const rest = chunks[Symbol.asyncIterator]();
  const first: Buffer[] = [];
  let magic = "";
  while (magic.length < 4) {
    const next = await rest.next();
    if (next.done) break;
    first.push(next.value);
    magic += next.value.toString("latin1", 0, 4 - magic.length);
  }
  async function* all(): Chunks {
    yield* first;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [magic, all()];
}

/** Turns a library's complaint about what it reads into one for the sender. Our own pass through. */
export function blameSender(what: string, error: unknown): ServiceError {
  return error instanceof ServiceError ? error : badRequest(`${what} cannot be read: ${(error as Error).message}.`);
}
