// DXC and its validator. Starting them costs far more than a module does, so each function takes many.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTempFolder } from "./folders.js";
import { dxcDriver, ProgramFailed, runUnderWine } from "./tools.js";

interface Command {
  verb: "compile" | "assemble" | "validate" | "disasm";
  input: string | Uint8Array;
  args?: readonly string[];
}

interface Answer {
  /** Null where the command failed. */
  output: Buffer | null;
  message: string;
}

function runCommands(commands: readonly Command[]): Answer[] {
  if (commands.length === 0) return [];
  return withTempFolder((cwd) => {
    commands.forEach(({ input }, i) => writeFileSync(join(cwd, `${i}.in`), input));
    const script = commands.map(({ verb, args = [] }, i) => `${[verb, `${i}.in`, `${i}.out`, ...args].join("\t")}\n`);
    const lines = runUnderWine(dxcDriver(), { cwd, input: script.join("") })
      .toString()
      .split("\n");
    return commands.map((_, i) => {
      const { ok, message } = JSON.parse(lines[i]);
      const file = join(cwd, `${i}.out`);
      return { output: ok && existsSync(file) ? readFileSync(file) : null, message };
    });
  });
}

function outputOf({ output, message }: Answer) {
  if (output === null) throw new ProgramFailed(message);
  return output;
}

export interface Hlsl {
  source: string;
  /** DXC's arguments, such as `-T cs_6_6 -Od`. */
  flags: string;
}

export function compileHlsl(shaders: readonly Hlsl[]) {
  return runCommands(
    shaders.map(({ source, flags }) => ({ verb: "compile", input: source, args: flags.split(" ") })),
  ).map(outputOf);
}

/** Unsigned containers from listings, for code that no HLSL gives. */
export function assembleDxil(listings: readonly string[]) {
  return runCommands(listings.map((input) => ({ verb: "assemble", input }))).map(outputOf);
}

export interface Inspection {
  /** What the validator says against the module. */
  error?: string;
  /** The module as the validator signs it. */
  signed?: Buffer;
  /** DXC's disassembly; empty if it cannot read the module. */
  listing: string;
}

export function inspectDxil(modules: readonly Uint8Array[]): Inspection[] {
  const verbs = ["validate", "disasm"] as const;
  const answers = runCommands(modules.flatMap((input) => verbs.map((verb) => ({ verb, input }))));
  return modules.map((_, i) => {
    const [{ output: signed, message }, { output: listing }] = answers.slice(2 * i);
    return { ...(signed ? { signed } : { error: message || "refused" }), listing: listing?.toString("latin1") ?? "" };
  });
}
