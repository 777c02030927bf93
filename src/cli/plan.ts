// Decides where each optimized module goes.
import { join, sep } from "node:path";
import { blamingUsage, UsageError } from "./exit.js";
import { findInputs, type Input, isFolder } from "./inputs.js";
import { print } from "./terminal.js";

export interface Item extends Input {
  output: string;
}

export interface Plan {
  items: Item[];
  /** Whether the arguments name one file. A folder that happens to hold one does not count. */
  single: boolean;
}

const assemblyExtension = /\.spvasm$/i;

function binaryName(path: string): string {
  return path.replace(assemblyExtension, ".spv");
}

/** Assembly beside a binary of the same name is most often that binary's listing, and both would have one output. */
function withoutListings(inputs: Input[]): Input[] {
  const paths = new Set(inputs.map(({ path }) => path));
  return inputs.filter(({ path }) => {
    const isListing = assemblyExtension.test(path) && paths.has(binaryName(path));
    if (isListing) print(`warning: ${path} is left out in favour of ${binaryName(path)}`);
    return !isListing;
  });
}

function plan(paths: string[], output: string): Plan {
  const inputs = findInputs(paths, output);
  const single = paths.length === 1 && !isFolder(paths[0]);
  const intoFolder = isFolder(output) ?? (!single || output.endsWith("/") || output.endsWith(sep));
  if (!intoFolder) {
    if (!single) throw new UsageError(`${output} is a file, and several modules need a folder`);
    if (assemblyExtension.test(output)) throw new UsageError(`The output is a binary: name it ${binaryName(output)}`);
    return { items: [{ ...inputs[0], output }], single };
  }

  const items = withoutListings(inputs).map((input) => ({ ...input, output: join(output, binaryName(input.name)) }));
  const sources = new Map<string, string>();
  for (const item of items) {
    const rival = sources.get(item.output);
    if (rival) throw new UsageError(`${rival} and ${item.path} would both be written to ${item.output}`);
    sources.set(item.output, item.path);
  }
  return { items, single };
}

/** Pairs each module that the arguments name with its output path, mirroring folders. */
export function planOutputs(paths: string[], output: string): Plan {
  return blamingUsage(() => plan(paths, output));
}
