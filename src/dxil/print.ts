// Instructions, constants and types in LLVM's text form. Unnamed values have the numbers of DXC's listing of the input.
import { signed } from "../ir/bits.js";
import { Flag } from "../ir/flags.js";
import { toNumber } from "../ir/float.js";
import { Op } from "../ir/op.js";
import { operations } from "../ir/operations.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { AddressSpace, FAST, Inst, TypeCode } from "./codes.js";
import {
  CASTS,
  flagsOf,
  FLOAT_BINARIES,
  instructionOf,
  INTEGER_BINARIES,
  isInBounds,
  PREDICATES,
  selectorOf,
} from "./instructions.js";
import { nameOf, type Owner } from "./notes.js";
import { BUFFER_STORAGE, intrinsicsByOp, isBitfield } from "./operations.js";
import type { Program } from "./program.js";
import { isNativeVector, typeCodeOf } from "./types.js";

const FLOAT_NAMES: Record<number, string> = { 16: "half", 32: "float", 64: "double" };
const ATOMIC_OPERATIONS = ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"];
const MNEMONICS: Partial<Record<Inst, string>> = {
  [Inst.ExtractElement]: "extractelement",
  [Inst.InsertElement]: "insertelement",
  [Inst.ShuffleVector]: "shufflevector",
  [Inst.Select]: "select",
  [Inst.CompareExchange]: "cmpxchg",
  [Inst.Fence]: "fence",
  [Inst.Unreachable]: "unreachable",
};

/** Types and constants share their parts, so that a small module could spell one without end. */
const MAX_NESTED_PARTS = 4096;

/** Quoted unless it is a plain identifier. */
export function quoted(text: string, always = false): string {
  if (!always && /^[a-z$._-][\w$.-]*$/i.test(text)) return text;
  const escape = (char: string): string => `\\${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return `"${text.replace(/[^ !#-[\]-~]/g, escape)}"`;
}

export class Printer {
  private depth = 0;
  private partsLeft = 0;

  constructor(private readonly program: Program) {}

  /** Those that have been built since reading are told apart from the input's. */
  label(owner: Owner & { id: number }): string {
    const name = nameOf(owner);
    const number = this.program.listed[owner.id] ?? -1;
    return name !== undefined ? quoted(name) : number >= 0 ? `${number}` : `new.${owner.id}`;
  }

  private list<T>(parts: readonly T[], print: (part: T) => string): string {
    if (this.depth === 0) this.partsLeft = MAX_NESTED_PARTS;
    else if ((this.partsLeft -= parts.length) < 0) return "...";
    this.depth++;
    const text = parts.map(print).join(", ");
    this.depth--;
    return text;
  }

  members(type: Type): string {
    return this.list(type.members, (member) => this.type(member));
  }

  type(type: Type): string {
    const { kind, bits, count, element, declaration } = type;
    const name = declaration && nameOf(declaration);
    if (typeof name === "string") return `%${quoted(name)}`;
    if (kind === Kind.Vector || isNativeVector(type)) return `<${count} x ${this.type(element!)}>`;
    switch (kind) {
      case Kind.Void:
        return "void";
      case Kind.Bool:
      case Kind.Int:
        return `i${bits}`;
      case Kind.Float:
        return FLOAT_NAMES[bits];
      case Kind.Array:
        return `[${count} x ${this.type(element!)}]`;
      case Kind.Struct:
        return `{ ${this.members(type)} }`;
      case Kind.Pointer:
        return `${this.type(element!)}${addressSpaceOf(type)}*`;
      case Kind.Function:
        return `${this.type(element!)} (${this.members(type)})`;
      default:
        return typeCodeOf(type) === TypeCode.Metadata ? "metadata" : "opaque";
    }
  }

  typed(value: Value): string {
    return `${this.type(value.type)}${value.op === Op.Function ? "*" : ""} ${this.operand(value)}`;
  }

  private allTyped(values: readonly Value[]): string {
    return this.list(values, (value) => this.typed(value));
  }

  operand(value: Value): string {
    const { op, type, args } = value;
    switch (op) {
      case Op.Const:
        return scalarText(value);
      case Op.Undef:
        return "undef";
      case Op.Zero:
        return type.kind === Kind.Pointer ? "null" : "zeroinitializer";
      case Op.Aggregate: {
        const parts = this.allTyped(args);
        return type.kind === Kind.Struct ? `{ ${parts} }` : type.kind === Kind.Array ? `[${parts}]` : `<${parts}>`;
      }
      case Op.Global:
      case Op.Function:
        return `@${this.label(value)}`;
      default: {
        const isExpression = value.block === null && op !== Op.Parameter && !value.has(Flag.Erased);
        return isExpression ? `(${this.instruction(value)})` : `%${this.label(value)}`;
      }
    }
  }

  /** An instruction with its result, or a global variable's declaration. */
  line(value: Value): string {
    const { op, type, args } = value;
    if (op === Op.Global) {
      const contents = args.length > 0 ? this.typed(args[0]) : this.type(type.element!);
      return `${this.operand(value)} =${addressSpaceOf(type)} global ${contents}`;
    }
    if (value.isConstant || op === Op.Function || op === Op.Parameter) return this.typed(value);
    if (type.kind === Kind.Pointer && type.storage === BUFFER_STORAGE) return this.bufferPlace(value);
    return type.kind === Kind.Void ? this.instruction(value) : `%${this.label(value)} = ${this.instruction(value)}`;
  }

  private instruction(value: Value): string {
    const { op, type, args, literals } = value;
    const code = instructionOf(value);
    switch (code) {
      case Inst.Call:
        return `call ${this.type(type)} ${this.operand(args[0])}(${this.allTyped(args.slice(1))})`;
      case Inst.Binary:
      case Inst.Compare:
        return `${mnemonicOf(value, code)} ${this.typed(args[0])}, ${this.operand(args[1])}`;
      case Inst.Cast:
        return `${CASTS[selectorOf(value)][0]} ${this.typed(args[0])} to ${this.type(type)}`;
      case Inst.ExtractValue: {
        // As it will be written, with the high word first.
        const isSwapped = args[0].op === Op.UMulWide || args[0].op === Op.SMulWide;
        return `extractvalue ${this.typed(args[0])}, ${isSwapped ? 1 - literals[0] : literals.join(", ")}`;
      }
      case Inst.InsertValue:
        return `insertvalue ${this.allTyped(args)}, ${literals.join(", ")}`;
      case Inst.Alloca:
        return `alloca ${this.type(type.element!)}`;
      case Inst.Gep: {
        const all = op === Op.Access ? args.toSpliced(1, 0, this.program.module.constants.index(0)) : args;
        return `getelementptr ${isInBounds(value) ? "inbounds " : ""}${this.type(args[0].type.element!)}, ${this.allTyped(all)}`;
      }
      case Inst.Load:
      case Inst.AtomicLoad:
      case Inst.Store:
      case Inst.AtomicStore:
        if (args[0].type.storage === BUFFER_STORAGE) return this.bufferAccess(value);
        return args.length > 1
          ? `store ${this.allTyped(args.toReversed())}`
          : `load ${this.type(type)}, ${this.typed(args[0])}`;
      case Inst.AtomicRmw:
        return `atomicrmw ${ATOMIC_OPERATIONS[literals[0]]} ${this.allTyped(args)}`;
      case Inst.Phi: {
        const from = (i: number): string =>
          value.block === null ? "" : `, %${this.label(value.block.predecessors[i])}`;
        return `phi ${this.type(type)} ${args.map((arg, i) => `[ ${this.operand(arg)}${from(i)} ]`).join(", ")}`;
      }
      case Inst.Branch:
      case Inst.Switch:
        return this.branch(value);
      case Inst.Return:
        return `ret ${args.length > 0 ? this.typed(args[0]) : "void"}`;
      default:
        return code in MNEMONICS ? `${MNEMONICS[code]} ${this.allTyped(args)}`.trimEnd() : this.lifted(value);
    }
  }

  private branch({ op, args, block }: Value): string {
    const targets = block?.successors.map((next) => `label %${this.label(next)}`) ?? [];
    if (op !== Op.Switch) return `br ${[...args.map((arg) => this.typed(arg)), ...targets].join(", ")}`;
    const cases = block?.cases.map(
      (bits, i) => `${this.type(args[0].type)} ${signed(bits, args[0].type.bits)}, ${targets[i + 1]}`,
    );
    return `switch ${this.typed(args[0])}${cases ? `, ${targets[0]} [ ${cases.join(" ")} ]` : ""}`;
  }

  /** As the call that it came from and will be again, less the operands that say nothing. */
  private bufferAccess({ op, type, args: [pointer, ...stored] }: Value): string {
    const name = `${this.program.hasRawAccesses ? "rawBuffer" : "buffer"}${op === Op.Load ? "Load" : "Store"}`;
    const place = pointer.op === Op.Offset ? [...pointer.args[0].args, pointer.args[1]] : pointer.args;
    const values = stored.flatMap((value) => (value.op === Op.Construct ? value.args : value));
    return `call ${this.type(type)} @dx.op.${name}(${this.allTyped([...place, ...values])})`;
  }

  /** DXIL has no such instruction, only operands of an access, so this is a comment. */
  private bufferPlace({ op, args }: Value): string {
    if (op === Op.Offset) return `${this.bufferPlace(args[0])}, byte ${this.operand(args[1])}`;
    const [handle, element] = args.map((arg) => this.operand(arg));
    return `; the address of buffer ${handle}${element === undefined ? "" : `, element ${element}`}`;
  }

  /** What exists only between lifting and lowering. */
  private lifted({ op, type, args }: Value): string {
    const intrinsic = intrinsicsByOp.get(op);
    if (intrinsic !== undefined) {
      const operands = this.allTyped(isBitfield(op) ? args.toReversed() : args);
      return `call ${this.type(type)} @dx.op.${intrinsic.family}(i32 ${intrinsic.opcode}, ${operands}) ; ${intrinsic.name}`;
    }
    if (op === Op.Not) return `xor ${this.typed(args[0])}, ${type.isBool ? "true" : -1}`;
    if (op === Op.Neg) return `sub ${this.type(type)} 0, ${this.operand(args[0])}`;
    if (op === Op.FNeg) return `fsub ${this.type(type)} -0.0, ${this.operand(args[0])}`;
    if (op === Op.PackDouble) return `call double @dx.op.makeDouble(${this.allTyped(args)})`;
    if (op === Op.UnpackDouble) return `call ${this.type(type)} @dx.op.splitDouble(${this.allTyped(args)})`;
    return `${operations[op].name} ${args.map((arg) => this.operand(arg)).join(", ")}`;
  }
}

function addressSpaceOf({ storage }: Type): string {
  return storage > AddressSpace.Thread ? ` addrspace(${storage})` : "";
}

function scalarText({ type, bits }: Value): string {
  if (type.isBool) return bits ? "true" : "false";
  if (type.isInt) return `${signed(bits, type.bits)}`;
  const number = toNumber(bits, type.bits);
  if (!Number.isFinite(number)) return `0x${bits.toString(16).toUpperCase()}`;
  return Number.isInteger(number) && Math.abs(number) < 1e21
    ? `${Object.is(number, -0) ? "-0" : number}.0`
    : `${number}`;
}

function mnemonicOf(value: Value, code: Inst): string {
  const { type } = value.args[0];
  const { isFloat } = isNativeVector(type) ? type.element! : type;
  const [selector, flags] = [selectorOf(value), flagsOf(value)];
  const fast = flags === FAST ? " fast" : "";
  if (code === Inst.Compare) return `${isFloat ? "fcmp" : "icmp"}${fast} ${PREDICATES[selector]![0]}`;
  if (isFloat) return `${FLOAT_BINARIES[selector]![0]}${fast}`;
  const [name] = INTEGER_BINARIES[selector];
  return `${name}${flags & 1 ? (/div|shr/.test(name) ? " exact" : " nuw") : ""}${flags & 2 ? " nsw" : ""}`;
}
