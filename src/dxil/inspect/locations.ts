// Source lines. DXC keeps them in a second copy of the program, in the ILDB part.
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { wholeNumber } from "../../ir/reflection.js";
import type { SourceLine } from "../../ir/target.js";
import type { Value } from "../../ir/value.js";
import type { Metadata } from "../metadata.js";
import { locationOf, nameOf } from "../notes.js";
import type { Program } from "../program.js";

/** By the record code of a subprogram or a lexical block: which operand is its file. */
const FILE_FIELDS: Record<number, number | undefined> = { 21: 4, 22: 2, 23: 2 };
const FILE_NAME = 1;

const instructionsOf = (func: Func): Value[] => func.instructions.filter((value) => !value.has(Flag.Debug));

/** Gives each function the locations of its namesake in `debug`, if the two have the same instructions. */
export function adoptLocations(program: Program, debug: Program): void {
  const namesakes = new Map(debug.module.functions.map((func) => [nameOf(func.value), func]));
  for (const func of program.module.functions) {
    const namesake = namesakes.get(nameOf(func.value));
    if (namesake === undefined) continue;
    namesakes.delete(nameOf(func.value));
    const [ours, theirs] = [func, namesake].map(instructionsOf);
    if (ours.length !== theirs.length || ours.some(({ op }, i) => op !== theirs[i].op)) continue;
    ours.forEach((value, i) => (value.location = theirs[i].location));
  }
}

export function sourceLine(value: Value): SourceLine | undefined {
  const { scope, line } = locationOf(value) ?? {};
  const field = scope && FILE_FIELDS[scope.code];
  const file = field ? scope.child(field)?.child(FILE_NAME) : undefined;
  return file !== undefined && wholeNumber(line) ? { file: textOf(file), line: line! } : undefined;
}

/** Strings are read a byte to a character, and DXC writes UTF-8. */
export function textOf(node: Metadata | undefined): string {
  return Buffer.from(node?.text ?? "", "latin1").toString();
}
