import type { Problem } from "./types.js";

export type Query = Record<string, string | string[] | number | undefined>;

/** The server said no, and why. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** Beside the page, wherever a proxy has put that. Empty values are left out. */
export function urlOf(path: string, query: Query = {}): string {
  const url = new URL(path, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) if (value !== "") url.searchParams.append(name, String(value));
  }
  return url.href;
}

/** An id comes from the address bar, and must stay one part of the path. */
export const jobPath = (id: string): string => `v1/jobs/${encodeURIComponent(id)}`;
export const batchPath = (id: string): string => `v1/batches/${encodeURIComponent(id)}`;

export async function request(path: string, query?: Query, init?: RequestInit): Promise<Response> {
  const response = await fetch(urlOf(path, query), init).catch((cause: unknown) => {
    const lost = init?.body ? ", or a file has changed since it was chosen" : "";
    throw new Error(`The server could not be reached${lost}.`, { cause });
  });
  if (response.ok) return response;
  if (response.headers.get("content-type")?.startsWith("application/problem+json")) {
    throw new Refusal((await response.json()) as Problem);
  }
  throw new Error(`The server, or a proxy before it, answered with status ${response.status}.`);
}

export async function requestJson<T>(path: string, query?: Query, init?: RequestInit): Promise<T> {
  return (await request(path, query, init)).json() as Promise<T>;
}
