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

function refusalOf(status: number, type: string | null, text: string): Error {
  if (type?.startsWith("application/problem+json")) return new Refusal(JSON.parse(text) as Problem);
  return new Error(`The server, or a proxy before it, answered with status ${status}.`);
}

export async function request(path: string, query?: Query, init?: RequestInit): Promise<Response> {
  const response = await fetch(urlOf(path, query), init).catch((cause: unknown) => {
    throw new Error("The server could not be reached.", { cause });
  });
  if (response.ok) return response;
  throw refusalOf(response.status, response.headers.get("content-type"), await response.text());
}

export async function requestJson<T>(path: string, query?: Query, init?: RequestInit): Promise<T> {
  return (await request(path, query, init)).json() as Promise<T>;
}

/** Posts files. `fetch` cannot tell how much of a body has gone. */
export async function upload<T>(
  path: string,
  query: Query,
  body: Blob,
  onProgress: (share: number) => void,
): Promise<T> {
  const post = new XMLHttpRequest();
  post.open("POST", urlOf(path, query));
  post.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
  onProgress(0);
  await new Promise((resolve) => {
    post.onloadend = resolve;
    post.send(body);
  });
  const { status, responseText } = post;
  if (status === 0) throw new Error("The server could not be reached, or a file has changed since it was chosen.");
  if (status >= 300) throw refusalOf(status, post.getResponseHeader("content-type"), responseText);
  return JSON.parse(responseText) as T;
}
