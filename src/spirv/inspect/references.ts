import { Decoration, Spv } from "../grammar/generated/enums.js";
import { Form } from "../grammar/index.js";
import type { Outline } from "./outline.js";

/** The ids of the functions and global variables that an entry point or an export can come to. */
export function reachedIds(outline: Outline): Set<number> {
  const { words } = outline;
  const mentions = new Map<number, number[]>();
  const reached = new Set(outline.all(Spv.OpEntryPoint).map((at) => outline.word(at, 2)));
  let current: number[] | null = null;
  outline.walk((at, _, operands) => {
    const opcode = outline.opcode(at);
    if (opcode === Spv.OpFunction) {
      const id = outline.word(at, 2);
      mentions.set(id, (current = []));
      if (outline.notesOf(id).has(Decoration.LinkageAttributes)) reached.add(id);
    }
    if (current === null) return;
    const mention = (id: number): void => {
      const definition = outline.definition(id);
      if (isVariable(outline, definition) || outline.opcode(definition) === Spv.OpFunction) current!.push(id);
    };
    // Any word of an instruction that is not understood may be an id.
    if (operands === null) return outline.wordsFrom(at, 1).forEach(mention);
    if (opcode === Spv.OpExtInst && operands.sets.get(words[at + 3])!.debugInfo !== undefined) return;
    for (let i = 0; i < operands.count; i++) if (operands.specs[i].form === Form.Id) mention(words[operands.starts[i]]);
    if (opcode === Spv.OpFunctionEnd) current = null;
  });
  for (const id of reached) for (const other of mentions.get(id) ?? []) reached.add(other);
  return reached;
}

export function isVariable(outline: Outline, at: number): boolean {
  return outline.opcode(at) === Spv.OpVariable || outline.opcode(at) === Spv.OpUntypedVariableKHR;
}

/** Where the type of what a variable holds is declared. */
export function contentsOf(outline: Outline, variable: number): number {
  return outline.opcode(variable) === Spv.OpVariable
    ? outline.operand(outline.typeOf(variable), 3)
    : outline.operand(variable, 4);
}
