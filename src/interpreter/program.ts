// Turns a module, a block at a time as runs reach it, into instructions on one file of registers.
import type { Bits } from "../ir/bits.js";
import type { Block } from "../ir/block.js";
import { Role, type Execution } from "../ir/execution.js";
import { Flag } from "../ir/flags.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { operations } from "../ir/operations.js";
import { Kind, type Type } from "../ir/types.js";
import { freshMark, type Value } from "../ir/value.js";
import { castPointer, chain, load, offsetBy, store } from "./accesses.js";
import { bitcast, laneWise, pack } from "./arithmetic.js";
import { copy, moveParts } from "./composites.js";
import { Pointer, Trait, type Datum } from "./datum.js";
import { Layout, MAX_OPEN_LENGTH } from "./layout.js";
import type { Compute, Run } from "./run.js";
import { buffer, flatten, formula, uninterpreted } from "./uninterpreted.js";

/** A module, with what is needed to run it. */
export interface Subject {
  readonly module: Module;
  readonly execution: Execution;
  /** For the variables that have no name of their own: one that is the same in both modules. */
  readonly names: ReadonlyMap<Value, string>;
}

export interface Instruction {
  readonly compute: Compute;
  /** Registers. */
  readonly result: number;
  readonly sources: readonly number[];
  /** Where the operands are gathered. */
  readonly operands: Datum[];
}

/** The part of a block up to a call or its terminator. */
export interface Stretch {
  readonly instructions: readonly Instruction[];
  readonly end: Value;
  /** The registers of the operands of `end`, less a callee. */
  readonly sources: readonly number[];
  /** After a call. */
  next: Stretch | null;
}

export interface Code {
  readonly first: Stretch;
  readonly phis: readonly Value[];
  /** Which operand of its phis each predecessor gives. Null if it has none. */
  readonly edges: ReadonlyMap<Block, number> | null;
  /** Which case of its switch each selector is. Null if it has none. */
  readonly cases: ReadonlyMap<Bits, number> | null;
}

interface Step {
  readonly args: readonly Value[];
  readonly compute: Compute;
}

/** A variable that is only loaded and stored whole needs no memory. */
function livesInRegister(variable: Value): boolean {
  const isPlain = (user: Value): boolean => user.op === Op.Load || (user.op === Op.Store && user.args[1] !== variable);
  return variable.op === Op.Variable && variable.users.every((user) => user.has(Flag.Debug) || isPlain(user));
}

export class Program {
  readonly layout: Layout;
  readonly registers: Datum[] = [];
  /** What is computed outside functions, operands first. It grows as blocks are compiled. */
  readonly prologue: Instruction[] = [];
  private readonly blocks = new Map<Block, Code>();
  private readonly inRegisters = new Set<Value>();
  private readonly mark = freshMark();

  constructor(private readonly subject: Subject) {
    const { module, execution } = subject;
    this.layout = new Layout(module.target.layout, execution);
    for (const type of module.types.all) {
      const length = type.kind === Kind.Array && type.count === 0 ? execution.lengthOf(type) : undefined;
      if (length === undefined) continue;
      const compute: Compute = ([count], run) =>
        void run.lengths.set(type, Math.min(Number(count ?? 0), MAX_OPEN_LENGTH));
      this.prologue.push(this.instruction(this.registers.push(undefined) - 1, { args: [length], compute }));
    }
    // An initializer that others can see is written at the start, whether or not the variable is used.
    for (const global of module.globals) {
      if (global.op === Op.Global && global.args.length > 0 && execution.homeOf(global).role !== Role.Private)
        this.register(global);
    }
  }

  codeOf(block: Block): Code {
    let code = this.blocks.get(block);
    if (code === undefined) this.blocks.set(block, (code = this.compile(block)));
    return code;
  }

  register(value: Value): number {
    if (value.mark === this.mark) return value.slot;
    if (value.op === Op.Parameter || (value.block !== null && !value.isConstant)) return this.allocate(value);

    const steps = new Map<Value, Step>();
    const pending = [value];
    for (let next = pending.at(-1); next !== undefined; next = pending.at(-1)) {
      if (next.mark === this.mark) {
        pending.pop();
      } else if (next.op === Op.Const || next.op === Op.Function || next.op === Op.TypeDeclaration) {
        this.registers[this.allocate(next)] = next.op === Op.Const ? next.bits : 0;
      } else if (!steps.has(next)) {
        steps.set(next, this.stepOf(next));
        for (const arg of steps.get(next)!.args) if (!steps.has(arg)) pending.push(arg);
      } else {
        this.prologue.push(this.instruction(this.allocate(next), steps.get(next)!));
      }
    }
    return value.slot;
  }

  private allocate(value: Value): number {
    value.mark = this.mark;
    return (value.slot = this.registers.push(undefined) - 1);
  }

  private instruction(result: number, { args, compute }: Step): Instruction {
    const sources = args.map((arg) => this.register(arg));
    return { compute, result, sources, operands: new Array<Datum>(args.length).fill(undefined) };
  }

  private compile(block: Block): Code {
    const stretches: Stretch[] = [];
    let instructions: Instruction[] = [];
    const close = (end: Value, args: readonly Value[]): void => {
      const stretch = { instructions, end, sources: args.map((arg) => this.register(arg)), next: null };
      if (stretches.length > 0) stretches.at(-1)!.next = stretch;
      stretches.push(stretch);
      instructions = [];
    };
    for (let value: Value | null = block.body; value !== null; value = value.next) {
      const { op, args } = value;
      if (value.has(Flag.Debug) || value.isConstant) continue;
      if (this.isCall(value)) {
        close(value, args.slice(1));
      } else if (op === Op.Store && this.inRegisters.has(args[0])) {
        instructions.push(this.instruction(this.register(args[0]), { args: [args[1]], compute: copy }));
      } else {
        if (op < Op.Jump || op === Op.Exit)
          instructions.push(this.instruction(this.register(value), this.stepOf(value)));
        if (op >= Op.Jump) close(value, op === Op.Exit ? [] : args);
      }
    }
    const { phis } = block;
    for (const phi of phis) for (const value of [phi, ...phi.args]) this.register(value);
    const edges = phis.length > 0 ? positionsIn(block.predecessors) : null;
    return { first: stretches[0], phis, edges, cases: block.isSwitch ? positionsIn(block.cases) : null };
  }

  private isCall(value: Value): boolean {
    if (value.op === Op.Call) return value.args[0].func.blocks.length > 0;
    if (value.op !== Op.Opaque || value.args.at(0)?.op !== Op.Function) return false;
    const meaning = this.subject.execution.meaningOf(value);
    return meaning.kind === "neutral" && meaning.op === Op.Call;
  }

  private stepOf(value: Value): Step {
    const { op, type, args } = value;
    const arbitrary = (name: string, operands: readonly Value[]): Step => ({
      args: operands,
      compute: uninterpreted(value, {
        kind: "uninterpreted",
        name,
        args: operands,
        role: Role.Setting,
        isBarrier: false,
      }),
    });
    if (op === Op.Global) return { args, compute: this.global(value) };
    if (op === Op.Call) return arbitrary("a call to an imported function", args.slice(1));
    if (op === Op.Aggregate && type.kind === Kind.Opaque) return arbitrary("constant", args);
    if (op !== Op.Opaque && op !== Op.Exit) return { args, compute: this.neutral(value, op, args, value.literals) };

    const meaning = this.subject.execution.meaningOf(value);
    switch (meaning.kind) {
      case "neutral": {
        const step = {
          args: meaning.args,
          compute: this.neutral(value, meaning.op, meaning.args, meaning.literals ?? []),
        };
        return value.has(Flag.Effect) ? { args: step.args, compute: traced(step) } : step;
      }
      case "formula":
        return { args: meaning.args, compute: formula(type, meaning.compute) };
      case "tunable":
        return { args: [], compute: (_, run) => run.inputs.tunable(meaning.name, type, meaning.byDefault) };
      case "buffer":
        return { args: meaning.args, compute: buffer(meaning) };
      case "uninterpreted":
        return { args: meaning.args, compute: uninterpreted(value, meaning) };
    }
  }

  private neutral(value: Value, op: Op, args: readonly Value[], literals: readonly number[]): Compute {
    const { type, alignment } = value;
    const from = args.at(0)?.type ?? type;
    const { target } = this.subject.module;
    if (operations[op].evaluate !== null) return laneWise(op, value.flags, from, type, (bits) => target.rounding(bits));
    if (op >= Op.PackDouble && op <= Op.UnpackSnorm16) return pack(op, from, type);
    switch (op) {
      case Op.Bitcast:
        return type.bits > 0 && from.bits > 0 ? bitcast(from, type) : castPointer(from, type);
      case Op.Variable:
        if (!livesInRegister(value)) return variable(type.element!, (run) => new Pointer(run.ownMemory(), 0));
        this.inRegisters.add(value);
        return args.length > 0 ? copy : (_, run) => run.undefined(type.element!);
      case Op.Access:
      case Op.Step:
        return chain(
          from,
          args.slice(1).map((index) => index.type),
          op === Op.Step,
        );
      case Op.Offset:
        return offsetBy;
      case Op.Load:
        return this.inRegisters.has(args[0]) ? copy : (operands, run) => load(operands[0], type, alignment, run);
      case Op.Store:
        return (operands, run) => store(operands[0], from.element!, alignment, operands[1], run);
      case Op.CopyMemory:
        return ([to, source], run) =>
          store(to, from.element!, alignment, load(source, from.element!, alignment, run), run);
      default:
        return moveParts(op, type, literals);
    }
  }

  private global(global: Value): Compute {
    const { module, execution, names } = this.subject;
    const { name = names.get(global), role, mayAlias } = execution.homeOf(global);
    const pointee = global.type.element!;
    if (role === Role.Private) return variable(pointee, (run) => new Pointer(run.ownMemory(), 0));
    const isTable = module.target.layout.isDescriptorArray(global);
    const traits =
      (isTable ? Trait.Descriptors : 0) | (global.has(Flag.Volatile) || pointee.volatile ? Trait.Volatile : 0);
    const locate = (run: Run): Pointer => new Pointer(run.outsideMemory(name!, role, mayAlias && !isTable), 0, traits);
    return global.args.at(0)?.op === Op.Undef ? (_, run) => locate(run) : variable(pointee, locate);
  }
}

function positionsIn<T>(list: readonly T[]): Map<T, number> {
  return new Map(list.map((item, i) => [item, i]));
}

/** Its operand, if any, is its initializer. */
function variable(pointee: Type, locate: (run: Run) => Pointer): Compute {
  return (operands, run) => {
    const pointer = locate(run);
    if (operands.length > 0) store(pointer, pointee, 0, operands[0], run);
    return pointer;
  };
}

/** An access that is ordered against other invocations. */
function traced({ args, compute }: Step): Compute {
  return (operands, run) => {
    run.trace.push({
      name: "an ordered access",
      operands: flatten(operands[0], args[0].type, false, run, []),
      publishes: false,
    });
    return compute(operands, run);
  };
}
