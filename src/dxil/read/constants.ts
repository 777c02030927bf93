import type { Bits } from "../../ir/bits.js";
import { isZeroConstant } from "../../ir/constants.js";
import { UnsupportedModule } from "../../ir/errors.js";
import { MAX_TYPE_DEPTH } from "../../ir/limits.js";
import { Op } from "../../ir/op.js";
import { Kind, type Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { Records } from "../bitstream/records.js";
import { ConstantCode, Inst } from "../codes.js";
import { CASTS } from "../instructions.js";
import type { Scope } from "./scope.js";

/** The records of constant expressions that DXC folds away, or has no use for. */
const RARE_EXPRESSIONS = [10, 13, 14, 15, 16, 17, 19];

/** Appends the block's constants to the scope's values. */
export function readConstants(records: Records, scope: Scope): void {
  const first = scope.values.length;
  const pending: Pending[] = [];
  let type = scope.module.types.int(32);
  while (records.advance()) {
    if (records.code === ConstantCode.SetType) type = scope.type(records);
    else pending.push({ record: records.index, type, value: null, height: 0 });
  }
  const reader = new ConstantReader(records, scope, first, pending);
  for (const each of pending) scope.values.push(reader.resolve(each, 0));
}

interface Pending {
  readonly record: number;
  readonly type: Type;
  value: Value | null;
  /** How deeply other constants nest within it. */
  height: number;
}

/** A constant may refer to later ones, so each is built when it is first needed. */
class ConstantReader {
  /** One for each depth of reference. */
  private readonly cursors: Records[];

  constructor(
    records: Records,
    private readonly scope: Scope,
    private readonly first: number,
    private readonly pending: readonly Pending[],
  ) {
    this.cursors = [records];
  }

  resolve(constant: Pending, depth: number): Value {
    if (constant.value !== null) return constant.value;
    const records = (this.cursors[depth] ??= new Records(this.cursors[0].stream, this.cursors[0].block));
    records.seek(constant.record);
    return (constant.value = this.read(records, constant, depth));
  }

  private operand(records: Records, type: Type, user: Pending, depth: number): Value {
    const number = records.next();
    const constant = this.pending[number - this.first] as Pending | undefined;
    if (constant === undefined) return this.scope.value(records, number, type);
    if (depth >= MAX_TYPE_DEPTH || constant.height >= MAX_TYPE_DEPTH)
      records.fail("constants refer to each other in a circle, or nest too deeply");
    if (constant.type !== type) records.fail(`value ${number} does not have the type that is needed`);
    const value = this.resolve(constant, depth + 1);
    user.height = Math.max(user.height, constant.height + 1);
    return value;
  }

  private read(records: Records, constant: Pending, depth: number): Value {
    const { scope } = this;
    const { constants } = scope.module;
    const { type } = constant;
    const code: ConstantCode = records.code;
    if (type.kind === Kind.Void || type.kind === Kind.Function) records.fail("a constant cannot have this type");
    switch (code) {
      case ConstantCode.Null:
        return constants.zero(type);
      case ConstantCode.Undef:
        return constants.undef(type);
      case ConstantCode.Integer:
        if (!type.isInt && !type.isBool) records.fail("its type is not an integer");
        return constants.splat(type, readSigned(records, type.bits));
      case ConstantCode.Float:
        return type.isFloat ? constants.splat(type, records.wide()) : records.fail("its type is not a float");
      case ConstantCode.Aggregate:
        return this.aggregate(records, type, records.left, (part) => this.operand(records, part, constant, depth));
      case ConstantCode.Data:
      case ConstantCode.String:
      case ConstantCode.CString:
        return this.aggregate(records, type, records.left + Number(code === ConstantCode.CString), (part) => {
          if (part.bits === 0) records.fail("its elements are not numbers");
          return constants.splat(part, records.left > 0 ? records.wide() : 0);
        });
      case ConstantCode.Cast: {
        const cast = records.next();
        records.lookUp(CASTS, cast, "cast");
        return scope.opaque(Inst.Cast, type, [this.operand(records, scope.type(records), constant, depth)], [cast]);
      }
      case ConstantCode.Gep:
      case ConstantCode.InBoundsGep: {
        if (records.left % 2 === 1) records.next();
        const args: Value[] = [];
        while (records.left > 0) args.push(this.operand(records, scope.type(records), constant, depth));
        const gep = scope.gep(records, args, code === ConstantCode.InBoundsGep);
        return gep.type === type ? gep : records.fail("its indices do not lead to its type");
      }
      default:
        if (RARE_EXPRESSIONS.includes(code)) throw new UnsupportedModule("it computes with the address of a global");
        return records.fail("DXIL has no such constant");
    }
  }

  private aggregate(records: Records, type: Type, count: number, readPart: (type: Type) => Value): Value {
    if (count !== type.count || count === 0) records.fail(`its type does not have ${count} parts`);
    const { constants } = this.scope.module;
    const parts = Array.from({ length: count }, (_, i) => readPart(type.part(i)));
    // A function stands here for a pointer to it, which the pool would take for a part of the wrong type.
    if (parts.some(({ op }) => op === Op.Function)) return this.scope.module.create(Op.Aggregate, type, parts);
    const isZero = parts.every((part) => part.op !== Op.Aggregate && isZeroConstant(part));
    return isZero ? constants.zero(type) : constants.aggregate(type, parts);
  }
}

/** The sign is in the lowest bit. A negative zero stands for the least 64-bit number. */
function readSigned(records: Records, width: number): Bits {
  if (width <= 32) {
    const low = records.next();
    const magnitude = (low >>> 1) | (records.high() << 31);
    return low & 1 ? -magnitude | 0 : magnitude;
  }
  const encoded = BigInt(records.wide());
  return encoded === 1n ? 1n << 63n : encoded & 1n ? -(encoded >> 1n) : encoded >> 1n;
}
