// Keeps NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100 true. The two share their opcodes, but where the
// first takes the id of a constant the second takes a literal.
import { Flag } from "../ir/flags.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import type { DebugInfo, SourceLine } from "../ir/target.js";
import { Kind, Space } from "../ir/types.js";
import type { Location, Value } from "../ir/value.js";
import { readString } from "./binary.js";
import { Dbg, Spv } from "./grammar/generated/enums.js";
import type { ExtendedSet } from "./operands.js";
import { holeFor, isHole, Marker, withMarker } from "./payload.js";
import { stripDebugInfo } from "./strip.js";

type Operand = Value | number;

/** What follows the set and the opcode. */
function operandsOf({ literals, args }: Value): Operand[] {
  let next = 1;
  return literals.slice(2).map((word) => (isHole(word) ? args[next++] : word));
}

function is(value: Operand | undefined, opcode: Dbg): value is Value {
  return typeof value === "object" && value.has(Flag.Debug) && value.literals[1] === opcode;
}

function frameOf(location: Location | null): Value | undefined {
  return location?.markers[Marker.DebugScope]?.args[2];
}

function numberOf(operand: Operand | undefined): number {
  return typeof operand === "object" ? (operand.op === Op.Const ? Number(operand.bits) : 0) : (operand ?? 0);
}

export class SpirvDebugInfo implements DebugInfo {
  private none: Value | undefined;

  constructor(
    private readonly module: Module,
    private readonly sets: ReadonlyMap<number, ExtendedSet>,
  ) {}

  sourceLine({ markers }: Location): SourceLine | undefined {
    const line = markers[Marker.Line];
    if (line !== null) return { file: readString(line.args[0].literals, 0), line: line.literals[1] };
    const range = markers[Marker.DebugLine];
    if (range === null) return undefined;
    const [source, first] = operandsOf(range);
    const file = is(source, Dbg.DebugSource) ? source.args[1] : undefined;
    return file?.code === Spv.OpString ? { file: readString(file.literals, 0), line: numberOf(first) } : undefined;
  }

  inlinedAt(call: Value): (location: Location | null) => Location | null {
    const callScope = call.location?.markers[Marker.DebugScope] ?? null;
    // Maps each of the callee's own DebugInlinedAt, and null for none, to one that goes on to this call.
    const chains = new Map<Operand | undefined, Value>();
    const extend = (inlinedAt: Operand | undefined): Value => {
      const missing: Value[] = [];
      let link = inlinedAt;
      for (; is(link, Dbg.DebugInlinedAt) && !chains.has(link); link = operandsOf(link)[2]) missing.push(link);
      if (!chains.has(link)) {
        const line = this.numberLike(callScope!, this.sourceLine(call.location!)?.line ?? 0);
        chains.set(link, this.global(callScope!, Dbg.DebugInlinedAt, [line, ...operandsOf(callScope!)]));
      }
      return missing.reduceRight((outer, old) => {
        chains.set(old, this.global(old, Dbg.DebugInlinedAt, [...operandsOf(old).slice(0, 2), outer]));
        return chains.get(old)!;
      }, chains.get(link)!);
    };

    const scopes = new Map<Value, Value>();
    let last: Location | null = null;
    let lastMapped = call.location;
    return (location) => {
      if (location === last) return lastMapped;
      last = location;
      // Code that has no place of its own is charged to the call.
      const scope = location?.markers[Marker.DebugScope] ?? null;
      if (scope === null || callScope === null) return (lastMapped = location ?? call.location);
      if (!scopes.has(scope)) {
        const [lexical, inlinedAt] = operandsOf(scope);
        scopes.set(scope, this.instruction(Op.Opaque, scope, Dbg.DebugScope, [lexical, extend(inlinedAt)]));
      }
      return (lastMapped = withMarker(location, Marker.DebugScope, scopes.get(scope)!, null));
    };
  }

  framesAt(location: Location | null): (Value | null)[] {
    const frames = new Set<Value>();
    let link: Operand | undefined = frameOf(location);
    for (; is(link, Dbg.DebugInlinedAt) && !frames.has(link); link = operandsOf(link)[2]) frames.add(link);
    return [...frames, null];
  }

  valueOf(declare: Value, value: Value, location: Location | null): Value {
    const [source, , ...rest] = operandsOf(declare);
    const note = this.instruction(Op.DebugValue, declare, Dbg.DebugValue, [source, value, ...rest]);
    // The scope says which inlined copy of the variable is meant.
    const sameFrame = location !== null && frameOf(location) === frameOf(declare.location);
    note.location = sameFrame ? location : declare.location;
    return note;
  }

  withdraw(note: Value): void {
    note.setArg(2, this.module.optimizedOut());
  }

  partOf(declare: Value, variable: Value, index: number): Value {
    const [source, , expression, ...indices] = operandsOf(declare);
    const operands = [source, variable, expression, ...indices, this.module.constants.index(index)];
    const part = this.instruction(Op.DebugDeclare, declare, Dbg.DebugDeclare, operands);
    part.location = declare.location;
    return part;
  }

  localized(global: Value, variable: Value): Value | null {
    const described = global.users.find((user) => is(user, Dbg.DebugGlobalVariable));
    const definition = variable.block!.func.value.users.find((user) => is(user, Dbg.DebugFunctionDefinition));
    if (described === undefined || definition === undefined) return null;

    const [name, type, source, line, column, , , , flags] = operandsOf(described);
    const scope = definition.args[1];
    const local = this.global(described, Dbg.DebugLocalVariable, [name, type, source, line, column, scope, flags]);
    const expression = this.global(described, Dbg.DebugExpression, []);
    const declare = this.instruction(Op.DebugDeclare, described, Dbg.DebugDeclare, [local, variable, expression]);
    const marker = this.instruction(Op.Opaque, described, Dbg.DebugScope, [scope]);
    declare.location = withMarker(null, Marker.DebugScope, marker, null);
    return declare;
  }

  forget(declaration: Value): void {
    for (const user of declaration.users) {
      if (!user.has(Flag.Debug)) continue;
      if (user.block !== null) {
        user.erase();
        continue;
      }
      if (this.none?.args[0] !== user.args[0]) {
        this.none = this.instruction(Op.Opaque, user, Dbg.DebugInfoNone, []);
        this.module.globals.unshift(this.none);
      }
      user.setArg(user.args.indexOf(declaration), this.none);
    }
  }

  /** Mends a declaration or note that passes have left where, or as, it may not be. */
  legalize(note: Value): void {
    const block = note.block!;
    const isDefinition: boolean = is(note, Dbg.DebugFunctionDefinition);
    const { entry } = block.func;
    if (isDefinition && block !== entry) entry.take(note, entry.terminator);
    if (note.op !== Op.DebugDeclare) return;

    // An inlined parameter has become its argument, and only one of the two sets can declare part of a variable.
    const subject = note.args[2];
    const isExpressible = note.args.length === 4 || this.sets.get(note.args[0].id)!.debugInfo === "shader";
    if (isExpressible && (subject.op === Op.Variable || subject.op === Op.Parameter)) return;
    if (subject.type.kind !== Kind.Pointer || subject.type.space === Space.Buffer)
      block.insert(this.valueOf(note, subject, note.location), note);
    note.erase();
  }

  strip(): number {
    return stripDebugInfo(this.module, this.sets);
  }

  private numberLike(sibling: Value, number: number): Operand {
    return this.sets.get(sibling.args[0].id)!.debugInfo === "shader" ? this.module.constants.index(number) : number;
  }

  /** A new instruction of the same set as `sibling`. */
  private instruction(op: Op, sibling: Value, opcode: Dbg, operands: Operand[]): Value {
    const set = sibling.args[0];
    const args = operands.filter((operand) => typeof operand !== "number");
    const value = this.module.create(op, sibling.type, [set, ...args], Flag.Debug);
    const words = operands.map((operand) => (typeof operand === "number" ? operand : holeFor(operand.type)));
    value.code = Spv.OpExtInst;
    value.literals = [holeFor(set.type), opcode, ...words];
    return value;
  }

  private global(sibling: Value, opcode: Dbg, operands: Operand[]): Value {
    const value = this.instruction(Op.Opaque, sibling, opcode, operands);
    this.module.globals.push(value);
    return value;
  }
}
