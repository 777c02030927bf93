import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { messageOf, UsageError } from "./exit.js";

/** What a folder is searched for. A file that is named outright may be called anything. */
const extensions = [".spv", ".spirv", ".dxil"];

export interface Item {
  input: string;
  output: string;
}

export interface Plan {
  items: Item[];
  /** Whether the arguments name one file. A folder that happens to hold one does not count. */
  single: boolean;
}

function stat(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

/** The modules under a folder, relative to it. Links to folders are not followed, as they may form a cycle. */
function modulesIn(folder: string, outputFolder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory())
      return extensions.some((end) => entry.name.toLowerCase().endsWith(end)) ? [entry.name] : [];
    // The outputs of an earlier run are not inputs.
    return resolve(path) === outputFolder ? [] : modulesIn(path, outputFolder).map((name) => join(entry.name, name));
  });
}

function itemsOf(input: string, output: string): Item[] {
  if (!stat(input)?.isDirectory()) return [{ input, output: join(output, basename(input)) }];
  const names = modulesIn(input, resolve(output)).sort();
  if (names.length === 0)
    throw new UsageError(
      `${input} holds no ${new Intl.ListFormat("en", { type: "disjunction" }).format(extensions)} files`,
    );
  return names.map((name) => ({ input: join(input, name), output: join(output, name) }));
}

function plan(inputs: string[], output: string): Plan {
  for (const input of inputs) if (!stat(input)) throw new UsageError(`${input} does not exist`);
  const single = inputs.length === 1 && !stat(inputs[0])?.isDirectory();
  const intoFolder = stat(output)?.isDirectory() ?? (!single || output.endsWith("/") || output.endsWith(sep));
  if (single && !intoFolder) return { items: [{ input: inputs[0], output }], single };
  if (!intoFolder) throw new UsageError(`${output} is a file, and several modules need a folder`);

  const items = inputs.flatMap((input) => itemsOf(input, output));
  const sources = new Map<string, string>();
  for (const item of items) {
    const rival = sources.get(item.output);
    if (rival) throw new UsageError(`${rival} and ${item.input} would both be written to ${item.output}`);
    sources.set(item.output, item.input);
  }
  return { items, single };
}

/** Pairs each module that the arguments name with its output path, mirroring folders. */
export function planOutputs(inputs: string[], output: string): Plan {
  try {
    return plan(inputs, output);
  } catch (error) {
    throw new UsageError(messageOf(error), { cause: error });
  }
}
