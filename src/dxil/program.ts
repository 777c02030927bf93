// What a DXIL module holds besides the shared IR.
import { UnsupportedModule } from "../ir/errors.js";
import { Flag } from "../ir/flags.js";
import { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import type { RawRecord } from "./bitstream/records.js";
import { Attribute } from "./codes.js";
import { Metadata } from "./metadata.js";
import { addNote } from "./notes.js";
import { TypeTable } from "./types.js";

/** A function value's `code`. Only those that are defined are among the IR's functions. */
export const enum Callee {
  Defined = 1,
  External,
  /** A `dx.op`. Its first argument says which operation. */
  Operation,
  Intrinsic,
}

/** Positions in the `literals` of a function, which are its record less the type. */
export const enum FunctionField {
  IsDeclaration = 1,
  Attributes = 3,
}

/** Positions in the `literals` of a global variable, which are its record less the type. */
export const enum VariableField {
  /** Bit 0 says that it is constant, and bit 1 that the type is its pointee's. The address space is above them. */
  Flags,
  Initializer,
  Linkage,
}

const INTERNAL_LINKAGES = [3, 9];
const ATTRIBUTE_LIST = 2;
const ATTRIBUTE_GROUP = 3;
const WHOLE_FUNCTION = 0xffffffff;
const SHADER_FLAGS_TAG = 0;
const ENTRY_PROPERTIES = 4;
const NATIVE_LOW_PRECISION = 1n << 23n;

/** Statics and shared memory, whatever linkage DXC gave that. The validator refuses one that is not used. */
export function isInternal(variable: Value): boolean {
  return variable.type.space === Space.Shared || INTERNAL_LINKAGES.includes(variable.literals[VariableField.Linkage]);
}

export class Program {
  readonly module = new Module();
  readonly types = new TypeTable(this.module);
  /** The triple, the data layout, and names of sections and comdats. */
  readonly heading: RawRecord[] = [];
  readonly attributeGroups: RawRecord[] = [];
  readonly attributeLists: RawRecord[] = [];
  readonly variables: Value[] = [];
  readonly functions: Value[] = [];
  readonly functionsByName = new Map<string, Value>();
  readonly namedMetadata = new Map<string, Metadata[]>();
  /** The kinds of attachment, by name. */
  readonly attachmentKeys = new Map<string, number>();
  /** By id: the number that a value or block has in DXC's listing of the input. */
  readonly listed: number[] = [];

  /** Some instruction has a source location, or is a debug intrinsic. */
  hasDebugCode = false;

  // From the metadata.
  stage = "";
  /** The Shader Model's minor version. */
  minor = 0;
  /** The minor version of the validator whose rules the module follows. */
  validator = 0;

  private readonly absentOperands = new Map<Type, Value>();

  get isLibrary(): boolean {
    return this.stage === "lib";
  }

  /** Otherwise `i16` and `half` stand for minimum precision. */
  get hasNative16Bits(): boolean {
    return (this.shaderFlags & NATIVE_LOW_PRECISION) !== 0n;
  }

  /** Before Shader Model 6.2, raw buffers are reached by the operations for typed ones. */
  get hasRawAccesses(): boolean {
    return this.minor >= 2;
  }

  /** The node that a named one lists first. */
  named(name: string): Metadata | undefined {
    return this.namedMetadata.get(name)?.at(0);
  }

  attachmentKey(name: string): number {
    const keys = this.attachmentKeys;
    if (!keys.has(name)) keys.set(name, [...keys.values()].reduce((a, b) => Math.max(a, b), -1) + 1);
    return keys.get(name)!;
  }

  /** An `undef` that says that an operand is not given. The validator refuses most others. */
  absent(type: Type): Value {
    let absent = this.absentOperands.get(type);
    if (absent === undefined) this.absentOperands.set(type, (absent = this.module.create(Op.Undef, type, null)));
    return absent;
  }

  /** A library keeps them on its first entry, which has no function. */
  get shaderFlags(): bigint {
    const properties = this.named("dx.entryPoints")?.child(ENTRY_PROPERTIES);
    const flags = properties?.integer(0) === SHADER_FLAGS_TAG ? properties.child(1)?.value : undefined;
    return flags?.op === Op.Const ? BigInt(flags.bits) : 0n;
  }

  clearShaderFlags(mask: bigint): void {
    if ((this.shaderFlags & mask) === 0n) return;
    const { constants, types } = this.module;
    const flags = this.shaderFlags & ~mask;
    const entry = this.named("dx.entryPoints")!;
    // Equal nodes are shared, so the old ones are replaced rather than changed.
    const [tag, , ...others] = entry.child(ENTRY_PROPERTIES)!.operands;
    const properties = flags === 0n ? others : [tag, Metadata.of(constants.splat(types.int(64), flags)), ...others];
    entry.operands[ENTRY_PROPERTIES] = properties.length > 0 ? Metadata.tuple(properties) : null;
  }

  /** Does some function have the string attribute `key`, set to `value`? */
  hasAttribute(key: string, value: string): boolean {
    const text = ({ operands }: RawRecord): string => Buffer.from(operands).toString("latin1");
    return this.attributeGroups.some((group) => text(group).includes(`${key}\0${value}\0`));
  }

  /** The `dx.op` function of this name, declared now if the module lacks it. */
  declareOperation(name: string, type: Type, memory: Attribute | null): Value {
    let callee = this.functionsByName.get(name);
    if (callee === undefined) {
      callee = this.module.create(Op.Function, type, null, Flag.Pinned);
      callee.code = Callee.Operation;
      callee.literals = new Array<number>(14)
        .fill(0)
        .with(FunctionField.IsDeclaration, 1)
        .with(FunctionField.Attributes, this.attributeList(memory));
      addNote(callee, { kind: "name", name });
      this.functions.push(callee);
      this.functionsByName.set(name, callee);
    }
    if (callee.type !== type) throw new UnsupportedModule(`it declares ${name} with a type of its own`);
    return callee;
  }

  private attributeList(memory: Attribute | null): number {
    const { attributeGroups: groups, attributeLists: lists } = this;
    const contents = [WHOLE_FUNCTION, 0, Attribute.NoUnwind, ...(memory === null ? [] : [0, memory])];
    let id = groups.find(({ operands }) => operands.slice(1).join() === contents.join())?.operands[0];
    if (id === undefined) {
      id = groups.reduce((last, { operands }) => Math.max(last, operands[0]), 0) + 1;
      groups.push({ code: ATTRIBUTE_GROUP, operands: [id, ...contents] });
    }
    // Lists are numbered from one.
    const number = lists.findIndex(({ operands }) => operands.length === 1 && operands[0] === id) + 1;
    return number || lists.push({ code: ATTRIBUTE_LIST, operands: [id] });
  }
}
