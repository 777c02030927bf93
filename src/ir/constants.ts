import { isZero, wrap, type Bits } from "./bits.js";
import { Flag } from "./flags.js";
import type { Module } from "./module.js";
import { Op } from "./op.js";
import { Kind, type Type } from "./types.js";
import type { Value } from "./value.js";

/** A scalar's bits, an aggregate's parts by id, or one of two names. */
type Key = Bits | string;

function keyOf(constant: Value): Key {
  if (constant.op === Op.Const) return constant.bits;
  if (constant.op === Op.Aggregate) return aggregateKey(constant.args);
  return constant.op === Op.Zero ? "zero" : "undef";
}

function aggregateKey(parts: readonly Value[]): string {
  if (parts.every(isZeroConstant)) return "zero";
  let key = "";
  for (const part of parts) key += `${part.leader.id},`;
  return key;
}

export function isZeroConstant(value: Value): boolean {
  if (value.op === Op.Const) return isZero(value.bits);
  return value.op === Op.Zero || (value.op === Op.Aggregate && value.args.every(isZeroConstant));
}

/** One lane of a scalar or vector constant, where a scalar fills every lane. Undefined for anything else. */
export function laneBits(value: Value, lane: number): Bits | undefined {
  if (value.op === Op.Const) return value.bits;
  if (value.op === Op.Aggregate) return value.args[lane].op === Op.Const ? value.args[lane].bits : undefined;
  return value.op === Op.Zero && value.type.bits > 0 ? wrap(0, value.type.bits) : undefined;
}

/** The bits of a scalar constant, or of a vector constant whose lanes are all alike. */
export function splatBits(value: Value): Bits | undefined {
  if (value.op === Op.Const) return value.bits;
  if (!value.isConstant || value.type.bits === 0) return undefined;
  const bits = laneBits(value, 0);
  for (let lane = 1; lane < value.type.lanes; lane++) if (laneBits(value, lane) !== bits) return undefined;
  return bits;
}

/** A scalar integer constant as an index: -1 if it is not constant, and beyond any bound if it is negative. */
export function constantIndex(value: Value): number {
  if (value.op !== Op.Const) return -1;
  const index = Number(value.bits);
  return index < 2 ** (value.type.bits - 1) ? index : 2 ** 32;
}

/** A module's interned constants. They join no list: the writer declares those that it meets. */
export class Constants {
  /** By type id. */
  private readonly pools: (Map<Key, Value> | undefined)[] = [];

  constructor(private readonly module: Module) {}

  /** A scalar, or a vector with `bits` in every lane. `bits` may be negative or too wide. */
  splat(type: Type, bits: Bits): Value {
    const scalar = this.intern(Op.Const, type.scalar, wrap(bits, type.bits), null);
    return type.kind === Kind.Vector ? this.aggregate(type, new Array<Value>(type.lanes).fill(scalar)) : scalar;
  }

  fromLanes(type: Type, lanes: readonly Bits[]): Value {
    if (type.kind !== Kind.Vector) return this.splat(type, lanes[0]);
    const parts = lanes.map((bits) => this.splat(type.scalar, bits));
    return this.aggregate(type, parts);
  }

  index(index: number): Value {
    return this.splat(this.module.types.int(32), index);
  }

  bool(truth: boolean): Value {
    return this.splat(this.module.types.bool, Number(truth));
  }

  aggregate(type: Type, parts: readonly Value[]): Value {
    const tagged = parts.map((part, i) => this.retag(part, type.part(i)));
    return this.intern(Op.Aggregate, type, aggregateKey(tagged), tagged);
  }

  zero(type: Type): Value {
    return type.bits > 0 ? this.splat(type, 0) : this.intern(Op.Zero, type, "zero", null);
  }

  undef(type: Type): Value {
    return this.intern(Op.Undef, type, "undef", null);
  }

  /** One part of a composite constant. */
  part(constant: Value, index: number): Value {
    if (constant.op === Op.Aggregate) return constant.args[index];
    const type = constant.type.part(index);
    return constant.op === Op.Zero ? this.zero(type) : this.undef(type);
  }

  /** The same constant under a type that differs at most in its signedness tag. */
  retag(constant: Value, type: Type): Value {
    if (constant.type === type) return constant;
    if (constant.op === Op.Const) return this.splat(type, constant.bits);
    if (constant.op === Op.Aggregate) return this.aggregate(type, constant.args);
    return constant.op === Op.Zero ? this.zero(type) : this.undef(type);
  }

  /** Lets the pool answer with a constant that the input declared. */
  adopt(constant: Value): void {
    this.register(constant, keyOf(constant));
  }

  /** Makes a declared scalar equal to the pool's own, which the pool still answers with. */
  adoptSpelling(constant: Value): void {
    constant.leader = this.splat(constant.type, constant.bits).leader;
  }

  private intern(op: Op, type: Type, key: Key, parts: Value[] | null): Value {
    let constant = this.pool(type).get(key);
    if (constant === undefined) {
      constant = this.module.create(op, type, parts);
      if (op === Op.Const) constant.payload = key as Bits;
      this.register(constant, key);
    }
    return constant;
  }

  private register(constant: Value, key: Key): void {
    const { type } = constant;
    const pool = this.pool(type);
    const same = pool.get(key);
    const twin = type.isInt ? this.pool(this.module.types.withSign(type, !type.signed)).get(key) : undefined;
    constant.leader = (same ?? twin ?? constant).leader;
    if (same === undefined && !constant.has(Flag.Decorated | Flag.Marks)) pool.set(key, constant);
  }

  private pool(type: Type): Map<Key, Value> {
    while (this.pools.length <= type.id) this.pools.push(undefined);
    return (this.pools[type.id] ??= new Map<Key, Value>());
  }
}
