// The command-line arguments that the benchmarks and the corpus check have in common.
import { readdirSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";

/** npm starts scripts in the package's folder, and says where the user was. */
export const userPath = (path: string) => resolve(process.env.INIT_CWD ?? ".", path);

export const commaList = (text: string) => text.split(",");

/** Parses a comma-separated list whose items must be among `valid`. */
export function listOf<T extends string>(valid: readonly T[]) {
  return (text: string) => {
    const items = commaList(text) as T[];
    if (items.every((item) => valid.includes(item))) return items;
    throw new InvalidArgumentError(`Choose from ${valid.join(", ")}.`);
  };
}

export function positiveInteger(text: string) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1.");
}

export type Query = Record<string, string>;

export const optimizerOptions = new Option(
  "--options <query>",
  "the optimizer's options, as in a URL: preset=size&skip=gvn",
)
  .argParser((text): Query => Object.fromEntries(new URLSearchParams(text)))
  .default({}, "none");

export interface CorpusFlags {
  sets?: string[];
  every: number;
  match?: RegExp;
  options: Query;
}

export function corpusCommand(name: string) {
  return new Command(name)
    .argument("<folder>", "a folder with a subfolder of .spv or .dxil files for each set", userPath)
    .option("--sets <names>", "only these subfolders", commaList)
    .option("--every <n>", "only every nth module of each set", positiveInteger, 1)
    .option("--match <regexp>", "only modules whose file names match", (text) => new RegExp(text))
    .addOption(optimizerOptions);
}

export interface CorpusSet {
  name: string;
  files: string[];
}

export const isDxilSet = ({ files }: CorpusSet) => files[0].endsWith(".dxil");

/** The modules that a parsed `corpusCommand` selects. Selecting none is an error, lest an empty run pass. */
export function selectedSets(command: Command): CorpusSet[] {
  const folder: string = command.processedArgs[0];
  const { sets, every, match } = command.opts<CorpusFlags>();
  const list = (path: string) => {
    try {
      return readdirSync(path, { withFileTypes: true });
    } catch (error) {
      command.error((error as Error).message);
    }
  };
  const subfolders = list(folder).filter((entry) => !entry.isFile());
  const selected = (sets ?? subfolders.map(({ name }) => name).sort())
    .map((name) => ({
      name,
      files: list(join(folder, name))
        .filter((entry) => /\.(spv|dxil)$/.test(entry.name) && (match?.test(entry.name) ?? true))
        .map((entry) => join(folder, name, entry.name))
        .sort()
        .filter((_, index) => index % every === 0),
    }))
    .filter(({ files }) => files.length > 0);
  if (selected.length === 0) command.error(`No module is selected in the subfolders of ${folder}`);
  const mixed = selected.find(({ files }) => new Set(files.map((file) => extname(file))).size > 1);
  if (mixed) command.error(`The set ${mixed.name} holds both SPIR-V and DXIL`);
  return selected;
}
