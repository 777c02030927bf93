// Reads the IR's text form:
//
//   @words = global *buffer [0 i32] !restrict            `[0 T]` is an array of unknown length
//   func @main(%a: i32, %v: f32x4) i32 {                 the first function is the one that must stay
//   entry:                                               optional for the first block
//     %c = ult bool %a, 7                                a bare constant has the type that its place implies
//     branch %c to then, done merge done                 also: continue BLOCK, unroll, dontunroll, dontflatten
//   then:
//     %x = extract f32 %v [2]
//     %s = opaque.1 i32 %x, f32 0.5 !convergent          the number tells opaque operations apart
//     jump to done
//   done:
//     %r = phi i32 entry 0, then %s
//     return %r
//   }
import { wrap, type Bits } from "../bits.js";
import { Block, LoopHint } from "../block.js";
import { Flag } from "../flags.js";
import { fromNumber, round, Rounding, toReal } from "../float.js";
import { Func } from "../function.js";
import type { Module } from "../module.js";
import { Op } from "../op.js";
import { Domain, operations, opsByName } from "../operations.js";
import { Kind, Space, type Type } from "../types.js";
import type { Value } from "../value.js";
import { FLAG_NAMES, SPACE_NAMES } from "./print.js";

/** Adds what `text` declares to an empty module that has its target. */
export function parseInto(module: Module, text: string): void {
  const parser = new Parser(module);
  for (const line of text.split("\n")) parser.line(line);
  parser.finish();
}

const SCALAR = /^(bool|[if]\d+)(?:x(\d+))?$/;

class Parser {
  private tokens: string[] = [];
  private source = "";
  private readonly values = new Map<string, Value>();
  private readonly aggregates = new Map<string, Type>();
  private readonly labels = new Map<string, Block>();
  private readonly phis = new Map<Value, Block[]>();
  private func: Func | null = null;

  constructor(private readonly module: Module) {}

  line(text: string): void {
    this.source = text;
    this.tokens = text.replace(/;.*/, "").match(/[%@!]?[\w.+-]+|\S/g) ?? [];
    if (this.tokens.length === 0) return;
    if (this.accept("func")) this.beginFunction();
    else if (this.accept("}")) this.endFunction();
    else if (this.tokens[1] === ":") this.func!.blocks.push(this.label(this.tokens.splice(0)[0]));
    else this.instruction();
    if (this.tokens.length > 0) this.fail(`unexpected "${this.tokens[0]}"`);
  }

  finish(): void {
    for (const [name, { op }] of this.values) if (op === Op.Forward) this.fail(`${name} is never defined`);
  }

  private fail(reason: string): never {
    throw new Error(`${reason} in: ${this.source.trim()}`);
  }

  private next(): string {
    return this.tokens.shift() ?? this.fail("the line ends early");
  }

  private accept(token: string): boolean {
    return this.tokens[0] === token && this.tokens.shift() !== undefined;
  }

  private list<T>(item: (index: number) => T, closer?: string): T[] {
    const items: T[] = [];
    if (closer !== undefined && this.accept(closer)) return items;
    do items.push(item(items.length));
    while (this.accept(","));
    if (closer !== undefined && !this.accept(closer)) this.fail(`expected "${closer}"`);
    return items;
  }

  private type(): Type {
    const { types, target } = this.module;
    const token = this.next();
    if (token === "void") return types.void;
    if (token === "*") {
      const space: Space = SPACE_NAMES.indexOf(this.next());
      return space === Space.Local ? target.localPointer(this.type()) : types.pointer(this.type(), space, 1000 + space);
    }
    if (token === "opaque") return this.aggregate("opaque", () => types.create(Kind.Opaque));
    if (token === "{") {
      const members = this.list(() => this.type(), "}");
      const isPair = members.length === 2 && members[0] === members[1];
      return this.aggregate(`{${members.map(({ id }) => id).join()}`, () =>
        isPair ? types.pair(members[0]) : types.struct(members),
      );
    }
    if (token === "[") {
      const [count, element] = [Number(this.next()), this.type(), this.next()];
      return this.aggregate(`[${count} ${element.id}`, () => types.sequence(Kind.Array, element, count));
    }
    const [, name, lanes = "1"] = SCALAR.exec(token) ?? this.fail(`"${token}" is not a type`);
    const bits = Number(name.slice(1));
    return types.vector(
      name === "bool" ? types.bool : name[0] === "i" ? types.int(bits) : types.float(bits),
      Number(lanes),
    );
  }

  private aggregate(key: string, make: () => Type): Type {
    if (!this.aggregates.has(key)) this.aggregates.set(key, make());
    return this.aggregates.get(key)!;
  }

  private named(name: string): Value {
    if (!this.values.has(name)) this.values.set(name, this.module.create(Op.Forward, this.module.types.void, null));
    return this.values.get(name)!;
  }

  private define(name: string | null, op: Op, type: Type): Value {
    const value = name === null ? this.module.create(op, type, null) : this.named(name);
    if (name !== null && value.op !== Op.Forward) this.fail(`${name} is defined twice`);
    value.op = op;
    value.type = type;
    value.flags = operations[op].effects;
    return value;
  }

  private label(name: string): Block {
    if (!this.labels.has(name)) this.labels.set(name, new Block(this.module.nextId++, this.func!));
    return this.labels.get(name)!;
  }

  private flags(value: Value): void {
    while (this.tokens[0]?.startsWith("!"))
      value.flags |= FLAG_NAMES.get(this.next().slice(1)) ?? this.fail("unknown flag");
  }

  private operand(implied: Type): Value {
    if (/^[%@]/.test(this.tokens[0])) return this.named(this.next());
    return this.constant(SCALAR.test(this.tokens[0]) || "[{*".includes(this.tokens[0]) ? this.type() : implied);
  }

  private constant(type: Type): Value {
    const { constants } = this.module;
    const token = this.next();
    if (token === "(") {
      const parts = this.list((i) => this.constant(type.part(i)), ")");
      return constants.aggregate(type, parts);
    }
    if (token === "undef") return constants.undef(type);
    return token === "zero" ? constants.zero(type) : constants.splat(type, this.bits(token, type));
  }

  /** Hexadecimal gives the bits of a float. */
  private bits(token: string, type: Type): Bits {
    if (token === "true" || token === "false") return Number(token === "true");
    if (!type.isFloat || token.startsWith("0x")) return wrap(BigInt(token), type.bits);
    return (
      round(toReal(fromNumber(Number(token), 64)!, 64)!, type.bits, Rounding.NearestEven) ??
      this.fail(`${token} is out of range`)
    );
  }

  private beginFunction(): void {
    const { module } = this;
    const [name] = [this.next(), this.next()];
    const parameters = this.list(() => this.define(this.tokens.splice(0, 2)[0], Op.Parameter, this.type()), ")");
    const type = module.types.create(Kind.Function);
    type.members = parameters.map((parameter) => parameter.type);
    type.element = this.tokens[0].startsWith("!") || this.tokens.length === 1 ? module.types.void : this.type();
    this.func = new Func(module, this.define(name, Op.Function, type));
    this.func.parameters.push(...parameters);
    this.flags(this.func.value);
    this.next();
    if (module.functions.push(this.func) === 1)
      module.globals.push(module.create(Op.EntryPoint, module.types.void, [this.func.value]));
  }

  private endFunction(): void {
    for (const block of this.func!.blocks) for (const next of new Set(block.successors)) next.predecessors.push(block);
    for (const [phi, parents] of this.phis)
      phi.args = phi.block!.predecessors.map((block) => phi.args[parents.indexOf(block)]);
    this.finishLocals();
    this.labels.clear();
    this.phis.clear();
    this.func = null;
  }

  private finishLocals(): void {
    for (const [name, { op }] of this.values) {
      if (name.startsWith("%") && op === Op.Forward) this.fail(`${name} is never defined`);
      if (name.startsWith("%")) this.values.delete(name);
    }
  }

  private instruction(): void {
    const name = this.tokens[1] === "=" ? this.tokens.splice(0, 2)[0] : null;
    const [opName, code = "0"] = this.next().split(".");
    const op = opsByName.get(opName) ?? this.fail(`"${opName}" is not an operation`);
    const value = this.define(
      name,
      op,
      name !== null || op === Op.Call || op === Op.Opaque ? this.type() : this.module.types.void,
    );
    value.code = Number(code);

    const args: Value[] = [];
    const parents: Block[] = [];
    const isBare = this.tokens.length === 0 || /^(to$|!)/.test(this.tokens[0]);
    if (!isBare) {
      this.list((i) => {
        if (op === Op.Phi) parents.push(this.label(this.next()));
        args.push(this.operand(this.impliedType(value, args, i)));
      });
    }
    value.initArgs(args);
    if (this.accept("[")) value.literals = this.list(() => Number(this.next()), "]");
    if (this.accept("align")) value.payload = Number(this.next());
    if (op === Op.Phi) this.phis.set(value, parents);

    if (this.func === null) {
      if (value.type.space !== Space.Private && value.type.space !== Space.Shared)
        value.flags |= Flag.Pinned | Flag.Resource;
      this.module.globals.push(value);
    } else {
      if (this.func.blocks.length === 0) this.func.blocks.push(this.label("entry"));
      this.func.blocks.at(-1)!.insert(value, null);
      if (this.accept("to")) this.exits(value.block!);
    }
    this.flags(value);
  }

  private impliedType({ op, type }: Value, earlier: readonly Value[], index: number): Type {
    const { types } = this.module;
    const { evaluate, gives, uniform } = operations[op];
    if (evaluate !== null && index > 0)
      return index < uniform || op <= Op.AShr ? earlier[0].type : op === Op.Scale ? type.scalar : types.int(32);
    if (evaluate !== null) return gives === Domain.None && type.bits > 0 ? type : types.int(32);
    if (op === Op.Branch || (op === Op.Select && index === 0)) return types.bool;
    if (op === Op.Phi || op === Op.Select || op === Op.Shuffle || (op === Op.Insert && index === 1)) return type;
    if (op === Op.Construct || op === Op.Insert) return type.part(index);
    if (op === Op.Variable || op === Op.Global) return type.element!;
    if (op === Op.Store) return earlier[0]?.type.element ?? type;
    return op === Op.Return ? this.func!.returnType : types.int(32);
  }

  private exits(block: Block): void {
    const cases: Bits[] = [];
    block.successors = this.list((i) => {
      if (i > 0 && block.isSwitch) cases.push(this.bits(this.next(), block.terminator.args[0].type));
      return this.label(this.next());
    });
    block.cases = cases;
    if (!this.accept("merge")) return;
    block.header = {
      merge: this.label(this.next()),
      continueTarget: this.accept("continue") ? this.label(this.next()) : null,
      loopHint: this.accept("unroll")
        ? LoopHint.Unroll
        : this.accept("dontunroll")
          ? LoopHint.DontUnroll
          : LoopHint.None,
      dontFlatten: this.accept("dontflatten"),
      literals: [],
    };
  }
}
