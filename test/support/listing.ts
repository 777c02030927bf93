// A module as spirv-dis prints it, and descriptions of its instructions that do not depend on how ids are numbered.
import { hash } from "node:crypto";
import { spirvDis } from "./shaders.js";

export interface Instruction {
  result: string | undefined;
  op: string;
  operands: string[];
  /** Between OpFunction and OpFunctionEnd, both included. */
  inFunction: boolean;
}

/** How a module falls short. `what` is the same for faults of one kind, and `where` points at this one. */
export interface Fault {
  what: string;
  where: string;
}

export const isId = (operand: string) => operand.startsWith("%");

export function textOf({ result, op, operands }: Instruction) {
  return [...(result ? [result, "="] : []), op, ...operands].join(" ");
}

// Quoted strings may hold spaces, escaped quotes and line breaks.
const linePattern = /(?:[^"\n]+|"(?:[^"\\]+|\\[^])*")+/g;
const tokenPattern = /"(?:[^"\\]+|\\[^])*"|\S+/g;
const annotationPattern = /^Op(Member)?(Name|Decorate)/;

export class Listing {
  readonly version: string;
  readonly instructions: Instruction[] = [];
  readonly #definitions = new Map<string, Instruction>();
  readonly #annotations = new Map<string, Instruction[]>();

  constructor(module: Uint8Array) {
    const text = spirvDis(module, ["--raw-id"]);
    this.version = /^; Version: (.*)$/m.exec(text)![1];
    let inFunction = false;
    for (const line of text.match(linePattern)!) {
      if (line.startsWith(";")) continue;
      const tokens = line.includes('"') ? line.match(tokenPattern)! : line.split(" ");
      const result = tokens[1] === "=" ? tokens.splice(0, 2)[0] : undefined;
      const op = tokens.shift()!;
      if (op === "OpFunction") inFunction = true;
      this.#add({ result, op, operands: tokens, inFunction });
      if (op === "OpFunctionEnd") inFunction = false;
    }
  }

  definitionOf(id: string) {
    return this.#definitions.get(id);
  }

  /** The names and decorations of an id and its members, those that come through decoration groups too. */
  annotationsOf(id: string): readonly Instruction[] {
    return this.#annotations.get(id) ?? [];
  }

  #add(instruction: Instruction) {
    this.instructions.push(instruction);
    const { result, op, operands } = instruction;
    if (result) this.#definitions.set(result, instruction);
    else if (annotationPattern.test(op)) this.#annotate(instruction);
    else if (op === "OpGroupDecorate" || op === "OpGroupMemberDecorate") this.#applyGroup(op, operands);
  }

  #annotate(annotation: Instruction) {
    const target = annotation.operands[0];
    this.#annotations.set(target, [...this.annotationsOf(target), annotation]);
  }

  #applyGroup(op: string, [group, ...targets]: string[]) {
    const step = op === "OpGroupMemberDecorate" ? 2 : 1;
    for (const decoration of this.annotationsOf(group).filter(({ op }) => op !== "OpName")) {
      for (let i = 0; i < targets.length; i += step) {
        const operands = [...targets.slice(i, i + step), ...decoration.operands.slice(1)];
        this.#annotate({ ...decoration, op: step === 2 ? "OpMemberDecorate" : decoration.op, operands });
      }
    }
  }
}

interface DescriberOptions {
  /** Tells apart ids whose definitions look alike. Those that get a label and lie in a function are only their label. */
  labels?: ReadonlyMap<string, number>;
  withNames?: boolean;
  withAliasing?: boolean;
}

/** Pointers, debug information and decorations can refer in circles, so only this many such links are followed. */
const maxLinks = 3;
const linkPattern = /^Op(TypePointer|ExtInst|DecorateId)/;

/** Returns a function that gives equal digests to instructions that are the same but for the numbering of ids. */
export function describer(listing: Listing, { labels, withNames = true, withAliasing = true }: DescriberOptions = {}) {
  const known = Array.from({ length: maxLinks + 1 }, () => new Map<string, string>());

  function spell(op: string, operands: string[], links: number): string {
    const left = linkPattern.test(op) ? links - 1 : links;
    return [op, ...operands.map((operand) => (!isId(operand) ? operand : left < 0 ? "%" : digest(operand, left)))].join(
      " ",
    );
  }

  function digest(id: string, links: number): string {
    const definition = listing.definitionOf(id);
    if (!definition) return "%undefined";
    const label = labels?.get(id);
    if (label !== undefined && definition.inFunction) return `%${label}`;

    let result = known[links].get(id);
    if (result === undefined) {
      const annotations = listing
        .annotationsOf(id)
        .filter(({ op }) => withNames || !op.endsWith("Name"))
        .filter(({ operands }) => withAliasing || !/^(Aliased|Restrict)$/.test(operands.at(-1)!))
        .map(({ op, operands }) => spell(op, operands.slice(1), links));
      result = hash(
        "sha1",
        [label, spell(definition.op, definition.operands, links), ...new Set(annotations.sort())].join("\n"),
      );
      known[links].set(id, result);
    }
    return result;
  }

  return ({ result, op, operands }: Instruction) => spell(op, result ? [result, ...operands] : operands, maxLinks);
}

export type Described = [description: string, instruction: Instruction];

/** The first of `these` that `those` lack. Repeats count. */
export function firstMissing(these: readonly Described[], those: readonly Described[]) {
  const spare = new Map<string, number>();
  for (const [description] of those) spare.set(description, (spare.get(description) ?? 0) + 1);
  return these.find(([description]) => {
    const left = spare.get(description) ?? 0;
    spare.set(description, left - 1);
    return left <= 0;
  })?.[1];
}

export function versionFault(input: { version: string }, output: { version: string }): Fault | undefined {
  if (input.version === output.version) return undefined;
  return { what: "changed the version", where: `${input.version} to ${output.version}` };
}

/** A fault such as "lost OpName", shown in the ids of the module that has the instruction. */
export function faultAt(verb: string, instruction: Instruction | undefined): Fault | undefined {
  return instruction && { what: `${verb} ${instruction.op}`, where: textOf(instruction) };
}
