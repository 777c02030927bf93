// Finds what a module needs written, since every table precedes its first use.
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { freshMark, type Value } from "../../ir/value.js";
import { Inst } from "../codes.js";
import { instructionOf } from "../instructions.js";
import { Metadata, MetadataOrder } from "../metadata.js";
import { addNote, locationOf, notesOf } from "../notes.js";
import { Callee, isInternal, type Program } from "../program.js";
import { isPlainData } from "./constants.js";

/** It wraps an instruction or a parameter, and so is numbered within its function. */
export function isLocal({ value }: Metadata): boolean {
  return value !== null && (value.block !== null || value.op === Op.Parameter);
}

export class Survey {
  readonly metadata = new MetadataOrder();
  readonly variables: Value[];
  readonly functions: Value[];
  /** Those that initializers and metadata hold. Each list has parts before wholes. */
  readonly moduleConstants: Value[] = [];
  readonly constantsOf = new Map<Func, Value[]>();

  private readonly used = new Set<Value>();
  private readonly initializers: Value[] = [];
  private found: Value[] = [];
  private seen = 0;

  /** The validator refuses unused declarations and internal variables. A reflection module consists of them. */
  constructor(
    private readonly program: Program,
    keepUnused: boolean,
  ) {
    for (const nodes of program.namedMetadata.values()) for (const node of nodes) this.metadata.add(node);
    for (const func of program.module.functions) this.visitFunction(func);

    this.seen = freshMark();
    this.found = this.moduleConstants;
    for (const variable of program.variables) if (keepUnused || !isInternal(variable)) this.visitOperand(variable);
    for (const value of program.functions) if (keepUnused || value.code === Callee.Defined) this.visitOperand(value);
    for (const { value } of this.metadata.numbers.keys()) if (value !== null) this.visitOperand(value);
    for (const initializer of this.initializers) this.visitOperand(initializer);
    this.variables = program.variables.filter((variable) => this.used.has(variable));
    this.functions = program.functions.filter((value) => this.used.has(value));
  }

  private visitFunction(func: Func): void {
    const { types, module } = this.program;
    this.seen = freshMark();
    this.constantsOf.set(func, (this.found = []));
    this.visitNotes(func.value);
    for (const block of func.blocks) {
      for (let value = block.first; value !== null; value = value.next) {
        const { op, args } = value;
        types.numberOf(value.type);
        for (let i = 0; i < args.length; i++) if (args[i].block === null) this.visitOperand(args[i]);
        if (op === Op.Access || op === Op.Variable)
          this.visitOperand(module.constants.index(Number(op === Op.Variable)));
        if (value.has(Flag.Precise | Flag.NonUniform)) this.attachMarks(value);
        if (value.annotations !== null || value.location !== null) this.visitNotes(value);
      }
      if (!block.isSwitch) continue;
      for (const bits of block.cases) this.visitOperand(module.constants.splat(block.terminator.args[0].type, bits));
    }
  }

  private visitOperand(value: Value): void {
    if (value.mark === this.seen || value.op === Op.Parameter) return;
    value.mark = this.seen;
    const { types, module } = this.program;
    types.numberOf(value.op === Op.Function ? types.pointer(value.type) : value.type);
    if (value.op === Op.Function || value.op === Op.Global) {
      if (!this.used.has(value)) this.initializers.push(...value.args);
      this.used.add(value);
      return;
    }
    if (value.op === Op.Access) this.visitOperand(module.constants.index(0));
    if (!isPlainData(value)) for (const arg of value.args) this.visitOperand(arg);
    this.found.push(value);
  }

  /** A mark may have passed to an instruction that came without its metadata. */
  private attachMarks(value: Value): void {
    const code = instructionOf(value);
    if (!(code === Inst.Call ? value.has(Flag.Precise) : code === Inst.Gep && value.has(Flag.NonUniform))) return;
    const key = this.program.attachmentKey(code === Inst.Call ? "dx.precise" : "dx.nonuniform");
    if (notesOf(value, "attachment").some((attachment) => attachment.key === key)) return;
    const node = Metadata.tuple([Metadata.of(this.program.module.constants.index(1))]);
    addNote(value, { kind: "attachment", key, node });
  }

  private visitNotes(value: Value): void {
    const location = locationOf(value);
    this.metadata.add(location?.scope ?? null);
    this.metadata.add(location?.inlinedAt ?? null);
    for (const { node } of notesOf(value, "attachment")) this.metadata.add(node);
    for (const { operands } of notesOf(value, "debug"))
      for (const node of operands) if (!isLocal(node)) this.metadata.add(node);
  }
}
