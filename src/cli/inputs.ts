// Finds and reads the modules that the arguments name.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { maxModuleBytes } from "../engine/index.js";
import { blamingUsage, messageOf, UsageError } from "./exit.js";
import type { Failed } from "./work.js";

/** What a folder is searched for. A file that is named outright may be called anything. */
const extensions = [".spv", ".spirv", ".spvasm", ".dxil"];

export interface Input {
  /** As the user would type it. */
  path: string;
  /** Its path under the folder that was named, or else its own name. With forward slashes. */
  name: string;
  size: number;
  /** What a pipe held, as it can be read only once. */
  content?: Buffer;
}

export function withSlashes(path: string): string {
  return path.replaceAll(sep, "/");
}

export function fromHere(path: string): string {
  return withSlashes(relative(".", path));
}

export function isFolder(path: string): boolean | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory();
}

/** The modules under a folder, relative to it. Links to folders are not followed, as they may form a cycle. */
function namesIn(folder: string, leftOut: string | undefined): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const { name } = entry;
    if (!entry.isDirectory()) return extensions.some((end) => name.toLowerCase().endsWith(end)) ? [name] : [];
    const path = join(folder, name);
    return resolve(path) === leftOut ? [] : namesIn(path, leftOut).map((inner) => `${name}/${inner}`);
  });
}

/** A file that cannot be examined fails later, and alone, when it is read. */
function sizeOf(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    return 0;
  }
}

function inputsAt(path: string, leftOut: string | undefined): Input[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${path} does not exist`);
  if (!stats.isDirectory()) {
    const content = stats.isFile() ? undefined : readFileSync(path);
    return [{ path, name: basename(path), size: content?.length ?? stats.size, content }];
  }
  const names = namesIn(path, leftOut).sort();
  if (names.length === 0) {
    throw new UsageError(`${path} holds no ${extensions.slice(0, -1).join(", ")} or ${extensions.at(-1)} files`);
  }
  return names.map((name) => ({ path: join(path, name), name, size: sizeOf(join(path, name)) }));
}

/** In the order of the arguments, and by name within each. The outputs of an earlier run are not inputs. */
export function findInputs(paths: string[], outputFolder?: string): Input[] {
  return blamingUsage(() => paths.flatMap((path) => inputsAt(path, outputFolder && resolve(outputFolder))));
}

export function fileFailure(error: unknown): Failed {
  return { error: { code: "file-error", detail: messageOf(error) } };
}

/** An oversized file is not read, nor sent: a server cuts such an upload off, which would look like an outage. */
export function readInput({ path, size, content }: Input): Buffer | Failed {
  if (size > maxModuleBytes) {
    const detail = `The file has ${size} bytes, and the limit is ${maxModuleBytes / 2 ** 20} MiB.`;
    return { error: { code: "limit-exceeded", detail } };
  }
  try {
    return content ?? readFileSync(path);
  } catch (error) {
    return fileFailure(error);
  }
}

/** Consecutive runs of inputs, each within both limits or else of one input. */
export function groupsOf<T extends Input>(inputs: readonly T[], most: { count: number; bytes: number }): T[][] {
  const groups: T[][] = [];
  let bytes = 0;
  for (const input of inputs) {
    const last = groups.at(-1);
    bytes += input.size;
    if (last && last.length < most.count && bytes <= most.bytes) {
      last.push(input);
    } else {
      groups.push([input]);
      bytes = input.size;
    }
  }
  return groups;
}
