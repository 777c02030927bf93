import { number } from "../format.js";
import { type Query, upload } from "./client.js";

/** One that was dropped has its path here, since `webkitRelativePath` cannot be set. */
export type ChosenFile = File & { relativePath?: string };

export interface Progress {
  step: "Preparing" | "Sending";
  /** How much of the step is done, from 0 to 1. */
  share: number;
}

/** The server's limit, which it would tell of only after all were prepared. */
const MAX_FILES = 10_000;
/** What file managers leave in a folder, and the server leaves out of a zip. */
const CLUTTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|\._.*)$/;
export const FILES_PER_TASK = 50;

export const withoutClutter = (files: Iterable<ChosenFile>): ChosenFile[] =>
  Array.from(files).filter(({ name }) => !CLUTTER.test(name));

/** Sends one module as a job, and several or a zip as a batch. Gives the page that shows it. */
export async function submit(
  files: readonly ChosenFile[],
  parameters: Query,
  onProgress: (progress: Progress) => void,
): Promise<string> {
  if (files.length === 0) throw new Error("There are no files in that.");
  if (files.length > MAX_FILES) {
    throw new Error(`A batch takes at most ${number(MAX_FILES)} files, and these are ${number(files.length)}.`);
  }
  const [first] = files;
  const isAlone = files.length === 1;
  const collection = isAlone && !/\.zip$/i.test(first.name) ? "jobs" : "batches";
  const name = parameters.name || (isAlone ? first.name : commonFolder(files));
  const body = isAlone ? first : await formOf(files, (share) => onProgress({ step: "Preparing", share }));
  const { id } = await upload<{ id: string }>(`v1/${collection}`, { ...parameters, name }, body, (share) =>
    onProgress({ step: "Sending", share }),
  );
  return `/${collection}/${id}`;
}

function pathOf({ relativePath, webkitRelativePath, name }: ChosenFile): string {
  return relativePath ?? (webkitRelativePath || name);
}

function commonFolder(files: readonly ChosenFile[]): string | undefined {
  const [top] = pathOf(files[0]).split("/");
  return files.every((file) => pathOf(file).startsWith(`${top}/`)) ? top : undefined;
}

/**
 * A multipart form, made a few files at a time. Given a `FormData`, Chromium makes blocking calls for every file in one
 * task, which freezes the page for many seconds. The blob only refers to the files, so it takes no memory for them.
 */
async function formOf(files: readonly ChosenFile[], onProgress: (share: number) => void): Promise<Blob> {
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const partOf = (file: ChosenFile): BlobPart[] => {
    const name = pathOf(file).replace(/["\r\n]/g, encodeURIComponent);
    return [`--${boundary}\r\nContent-Disposition: form-data; name="module"; filename="${name}"\r\n\r\n`, file, "\r\n"];
  };
  const groups: Blob[] = [];
  for (let at = 0; at < files.length; at += FILES_PER_TASK) {
    onProgress(at / files.length);
    await nextTask();
    groups.push(new Blob(files.slice(at, at + FILES_PER_TASK).flatMap(partOf)));
  }
  return new Blob([...groups, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/** Not by a timer, which a tab in the background runs only once a second. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}
