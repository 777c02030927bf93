// LLVM's type table. It keeps the input's entries and their numbers, and grows when a rewrite needs another type.
import { UnsupportedModule } from "../ir/errors.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Kind, Space, type Type } from "../ir/types.js";
import { sameLiterals, type Value } from "../ir/value.js";
import { AddressSpace, TypeCode } from "./codes.js";
import { addNote } from "./notes.js";

const FLOAT_CODES: Record<number, TypeCode> = { 16: TypeCode.Half, 32: TypeCode.Float, 64: TypeCode.Double };

export function typeCodeOf(type: Type): TypeCode | undefined {
  return type.declaration?.code;
}

/** LLVM's own vectors occur only at the edges of library functions. They are opaque, so that passes leave them be. */
export function isNativeVector(type: Type): boolean {
  return typeCodeOf(type) === TypeCode.Vector;
}

export class TypeTable {
  /** Each has its record as `code` and `literals`, and its number as `payload`. */
  readonly entries: Value[] = [];
  /** By name, or else by record. */
  private readonly known = new Map<string, Type>();

  constructor(private readonly module: Module) {}

  /** Appends a record, whose operands must name earlier ones. */
  add(code: TypeCode, operands: number[], name?: string): Type {
    const type = this.build(code, operands);
    const entry = this.module.create(Op.TypeDeclaration, type, null);
    entry.code = code;
    entry.literals = operands;
    entry.payload = this.entries.length;
    if (name !== undefined) addNote(entry, { kind: "name", name });
    this.entries.push(entry);
    type.declaration ??= entry;
    if (code >= TypeCode.Vector) this.known.set(keyOf(code, operands, name), type);
    return type;
  }

  numberOf({ signless: type }: Type): number {
    if (type.declaration === null) this.declare(type);
    return type.declaration!.payload as number;
  }

  /** Thread memory holds locals, statics and whatever a caller passes, all under one pointer type. */
  pointer(pointee: Type, storage: number = AddressSpace.Thread): Type {
    return this.module.types.pointer(pointee, storage === AddressSpace.Shared ? Space.Shared : Space.Unknown, storage);
  }

  struct(members: readonly Type[], name?: string): Type {
    return this.find(name === undefined ? TypeCode.Struct : TypeCode.NamedStruct, members, name);
  }

  signature(result: Type, parameters: readonly Type[]): Type {
    return this.find(TypeCode.Function, [result, ...parameters]);
  }

  vector(lane: Type, count: number): Type {
    return this.sequence(TypeCode.Vector, lane, count);
  }

  private sequence(code: TypeCode, element: Type, count: number): Type {
    const operands = [count, this.numberOf(element)];
    return this.known.get(keyOf(code, operands, undefined)) ?? this.add(code, operands);
  }

  private find(code: TypeCode, parts: readonly Type[], name?: string): Type {
    const operands = [0, ...parts.map((part) => this.numberOf(part))];
    const type = this.known.get(keyOf(code, operands, name)) ?? this.add(code, operands, name);
    if (name !== undefined && !sameLiterals(type.declaration!.literals, operands))
      throw new UnsupportedModule(`it gives ${name} members of its own`);
    return type;
  }

  private declare(type: Type): void {
    if (type.kind === Kind.Void) this.add(TypeCode.Void, []);
    else if (type.kind === Kind.Bool || type.kind === Kind.Int) this.add(TypeCode.Integer, [type.bits]);
    else if (type.kind === Kind.Float) this.add(FLOAT_CODES[type.bits], []);
    // An array that a pass made shares the entry of the table's own, and so does a pointer to it.
    else if (type.kind === Kind.Pointer)
      type.declaration = this.add(TypeCode.Pointer, [this.numberOf(type.element!), type.storage]).declaration;
    else if (type.kind === Kind.Array)
      type.declaration = this.sequence(TypeCode.Array, type.element!, type.count).declaration;
    if (type.declaration === null) throw new Error("a value has a type that DXIL lacks");
  }

  private build(code: TypeCode, operands: readonly number[]): Type {
    const { types } = this.module;
    const part = (number: number): Type => this.entries[number].type;
    switch (code) {
      case TypeCode.Void:
        return types.void;
      case TypeCode.Half:
        return types.float(16);
      case TypeCode.Float:
        return types.float(32);
      case TypeCode.Double:
        return types.float(64);
      case TypeCode.Integer:
        return operands[0] === 1 ? types.bool : types.int(operands[0]);
      case TypeCode.Pointer:
        return this.pointer(part(operands[0]), operands[1]);
      case TypeCode.Array:
        return types.sequence(Kind.Array, part(operands[1]), operands[0]);
      case TypeCode.Vector:
        return Object.assign(types.create(Kind.Opaque), { element: part(operands[1]), count: operands[0] });
      case TypeCode.Struct:
      case TypeCode.NamedStruct:
        return types.struct(operands.slice(1).map(part));
      case TypeCode.Function:
        return Object.assign(types.create(Kind.Function), {
          element: part(operands[1]),
          members: operands.slice(2).map(part),
        });
      default:
        return types.create(Kind.Opaque);
    }
  }
}

function keyOf(code: TypeCode, operands: readonly number[], name: string | undefined): string {
  return name === undefined ? `${code} ${operands.join()}` : `%${name}`;
}
