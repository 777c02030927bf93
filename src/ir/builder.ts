import type { Block } from "./block.js";
import type { Constants } from "./constants.js";
import { Flag } from "./flags.js";
import type { Func } from "./function.js";
import { listOfIndices } from "./lists.js";
import type { Module } from "./module.js";
import { Op } from "./op.js";
import type { Type, Types } from "./types.js";
import { NO_LITERALS, type Location, type Value } from "./value.js";

const SINGLE_INDICES = Array.from({ length: 16 }, (_, index): readonly number[] => listOfIndices([index]));

/** The path to one part. The common ones are shared. */
export function pathTo(index: number): readonly number[] {
  return index < SINGLE_INDICES.length ? SINGLE_INDICES[index] : [index];
}

/** Inserts new instructions at a cursor. */
export class Builder {
  readonly types: Types;
  readonly constants: Constants;
  private block!: Block;
  private cursor: Value | null = null;
  private location: Location | null = null;
  /** When set, it collects what is inserted. */
  log: Value[] | null = null;

  constructor(readonly module: Module) {
    this.types = module.types;
    this.constants = module.constants;
  }

  /** New instructions go before `value`, and take its source location. */
  before(value: Value): this {
    return this.at(value.block!, value, value.location);
  }

  /** New instructions go at the first place where they can use `value`. */
  after(value: Value): this {
    return this.at(value.block!, value.op === Op.Phi ? value.block!.body : value.next, value.location);
  }

  /** Before `cursor`, or at the end of the block. */
  at(block: Block, cursor: Value | null, location: Location | null = null): this {
    this.block = block;
    this.cursor = cursor;
    this.location = location;
    return this;
  }

  insert(value: Value): Value {
    value.location ??= this.location;
    this.block.insert(value, this.cursor);
    this.log?.push(value);
    return value;
  }

  emit(op: Op, type: Type, args: Value[], literals: readonly number[] = NO_LITERALS): Value {
    const value = this.module.create(op, type, args);
    if (literals.length > 0) value.literals = op === Op.Shuffle ? listOfIndices(literals) : literals;
    return this.insert(value);
  }

  extract(whole: Value, path: readonly number[]): Value {
    return path.length === 0 ? whole : this.emit(Op.Extract, whole.type.partAt(path)!, [whole], path);
  }

  insertPart(whole: Value, path: readonly number[], part: Value): Value {
    return path.length === 0 ? part : this.emit(Op.Insert, whole.type, [part, whole], path);
  }

  shuffle(a: Value, b: Value, mask: readonly number[]): Value {
    return this.emit(Op.Shuffle, this.types.vector(a.type.scalar, mask.length), [a, b], mask);
  }

  /** A pointer to the `pointee` that `indices` reach from `base`. */
  access(base: Value, indices: readonly Value[], pointee: Type): Value {
    if (indices.length === 0) return base;
    return this.emit(Op.Access, this.types.pointerLike(base.type, pointee), [base, ...indices]);
  }

  load(pointer: Value): Value {
    return this.emit(Op.Load, pointer.type.element!, [pointer]);
  }

  store(pointer: Value, value: Value): Value {
    return this.emit(Op.Store, this.types.void, [pointer, value]);
  }

  /** Goes at the head of `block`, wherever the cursor is. */
  phi(block: Block, type: Type, args: Value[] | null): Value {
    const phi = this.module.create(Op.Phi, type, args);
    block.insert(phi, block.first);
    this.log?.push(phi);
    return phi;
  }

  /** Goes at the head of the function, wherever the cursor is. */
  variable(func: Func, type: Type, flags = Flag.None): Value {
    const variable = this.module.create(Op.Variable, this.module.target.localPointer(type), null, flags);
    func.entry.insert(variable, func.entry.first);
    return variable;
  }
}
