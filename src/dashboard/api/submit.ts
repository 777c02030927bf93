import type { FileWithPath } from "react-dropzone";
import { type Query, requestJson } from "./client.js";

/** Sends one module as a job, and several or a zip as a batch. Gives the page that shows it. */
export async function submit(files: readonly FileWithPath[], parameters: Query): Promise<string> {
  const [first] = files;
  const isAlone = files.length === 1;
  const collection = isAlone && !/\.zip$/i.test(first.name) ? "jobs" : "batches";
  const name = parameters.name || (isAlone ? first.name : commonFolder(files));
  const body = isAlone ? first : formOf(files);
  const { id } = await requestJson<{ id: string }>(
    `v1/${collection}`,
    { ...parameters, name },
    { method: "POST", body },
  );
  return `/${collection}/${id}`;
}

/** A browser gives a dropped folder's files as `/folder/a.spv`, and a lone file as `./a.spv`. */
function pathOf({ relativePath }: FileWithPath): string {
  return relativePath.replace(/^\.?\//, "");
}

function commonFolder(files: readonly FileWithPath[]): string | undefined {
  const [top] = pathOf(files[0]).split("/");
  return files.every((file) => pathOf(file).startsWith(`${top}/`)) ? top : undefined;
}

function formOf(files: readonly FileWithPath[]): FormData {
  const form = new FormData();
  for (const file of files) form.append("module", file, pathOf(file));
  return form;
}
