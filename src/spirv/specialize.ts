// Turns specialization constants, and whatever is computed from them alone, into ordinary constants.
import { wrap, type Bits } from "../ir/bits.js";
import { constantIndex, isZeroConstant } from "../ir/constants.js";
import { ShaderoptError } from "../ir/errors.js";
import { evaluate } from "../ir/evaluate.js";
import { Flag } from "../ir/flags.js";
import { fromNumber, round, Rounding, toReal } from "../ir/float.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import type { Type } from "../ir/types.js";
import { isWellTyped } from "../ir/typing.js";
import { NO_LITERALS, type Value } from "../ir/value.js";
import { BuiltIn, Decoration, ExecutionMode, Spv } from "./grammar/generated/enums.js";
import { opOfCore } from "./opcodes.js";
import { annotationsOf, findDecoration, isHole, keepAnnotations, ungroupedAnnotationsOf } from "./payload.js";

export function specialize(
  module: Module,
  values: Readonly<Record<string, string>>,
  onFixed: (old: Value, constant: Value) => void,
): void {
  const given = resolve(module, values);
  for (const global of module.globals) {
    if (global.op === Op.TypeDeclaration && global.code === Spv.OpTypeArray) fixLength(global);
    if (global.op !== Op.Opaque) continue;
    const constant = given.get(global) ?? derive(module, global);
    if (constant === null) continue;
    onFixed(global, constant);
    become(module, global, constant);
  }
  if (module.globals.flatMap(workgroupSizes).some(isZeroConstant)) {
    throw new ShaderoptError("invalid-option", "These spec values leave the workgroup with a size of 0.");
  }
}

function workgroupSizes(global: Value): Value[] {
  if (global.code === Spv.OpExecutionModeId && global.literals[1] === ExecutionMode.LocalSizeId)
    return global.args.slice(1);
  return findDecoration(global, Decoration.BuiltIn)?.literals[1] === BuiltIn.WorkgroupSize && global.op !== Op.Global
    ? global.args
    : [];
}

function fixLength({ type, args, id }: Value): void {
  const length = constantIndex(args[1]);
  if (length === 0 || length >= 2 ** 32) {
    throw new ShaderoptError("invalid-option", `These spec values leave array type %${id} without a positive length.`);
  }
  type.count = Math.max(length, 0);
}

/** The constant for each declaration that the request names. Several declarations may share one id. */
function resolve(module: Module, values: Readonly<Record<string, string>>): Map<Value, Value> {
  const declared = module.globals.flatMap((value) => {
    if (value.code === Spv.OpDecorationGroup) return [];
    const id = findDecoration(value, Decoration.SpecId)?.literals[1];
    return id === undefined ? [] : [{ value, id: String(id), name: module.target.nameOf(value) }];
  });
  const given = new Map<Value, Value>();
  for (const [key, text] of Object.entries(values)) {
    const ids = new Set(declared.filter(({ id, name }) => id === key || name === key).map(({ id }) => id));
    if (ids.size !== 1) {
      const known = declared.map(({ id, name }) => (name ? `${id} (${name})` : id)).join(", ") || "none";
      const problem = ids.size === 0 ? "no specialization constant" : "several specialization constants named";
      throw new ShaderoptError("invalid-option", `The module has ${problem} ${JSON.stringify(key)}. It has: ${known}.`);
    }
    for (const { value, id } of declared.filter(({ id }) => ids.has(id))) {
      const bits = parseScalar(text, value.type);
      if (bits === undefined) {
        const problem = `${JSON.stringify(text)} does not fit specialization constant ${key}`;
        throw new ShaderoptError("invalid-option", `${problem}, which is ${typeText(value.type)}.`);
      }
      const constant = module.constants.splat(value.type, bits);
      if ((given.get(value) ?? constant) !== constant) {
        throw new ShaderoptError("invalid-option", `Specialization constant ${id} is given two different values.`);
      }
      given.set(value, constant);
    }
  }
  return given;
}

function typeText(type: Type): string {
  if (type.bits === 0) return "of a type that cannot be specialized here";
  return type.isBool
    ? "true or false"
    : `a ${type.bits}-bit ${type.isFloat ? "float" : type.signed ? "signed integer" : "unsigned integer"}`;
}

function parseScalar(text: string, type: Type): Bits | undefined {
  if (type.isBool) return /^(true|1)$/i.test(text) ? 1 : /^(false|0)$/i.test(text) ? 0 : undefined;
  if (type.isFloat) {
    const digits = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?$/i.exec(text)?.[1];
    const double = digits === undefined ? undefined : fromNumber(Number(digits), 64);
    return double === undefined ? undefined : round(toReal(double, 64)!, type.bits, Rounding.NearestEven);
  }
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|\d+)u?$/i.exec(text) ?? [];
  if (!type.isInt || digits === undefined) return undefined;
  const number = sign === "-" ? -BigInt(digits) : BigInt(digits);
  // Hexadecimal gives the bits themselves, and so may set the sign.
  const reading =
    type.signed && (sign === "-" || !/x/i.test(digits))
      ? BigInt.asIntN(type.bits, number)
      : BigInt.asUintN(type.bits, number);
  return reading === number ? wrap(number, type.bits) : undefined;
}

/** The value of a composite or an operation whose operands have all become constant. */
function derive(module: Module, { code, type, args, literals }: Value): Value | null {
  const isComposite = code === Spv.OpSpecConstantComposite;
  if ((!isComposite && code !== Spv.OpSpecConstantOp) || !args.every((arg) => arg.isConstant)) return null;
  let op: Op = isComposite ? Op.Construct : opOfCore[literals[0]];
  if ((op === Op.ZExt || op === Op.SExt) && type.bits < args[0].type.bits) op = Op.Trunc;
  if (op < Op.Add || op > Op.Select || !module.target.supports(Op.Const, type)) return null;

  const computation = module.create(op, type, [...args]);
  computation.literals = literals
    .slice(1)
    .filter((word) => !isHole(word))
    .map((word) => word | 0);
  computation.erase();
  const constant = isWellTyped(computation) ? evaluate(module, computation, args) : null;
  return constant && module.constants.retag(constant, type);
}

/** In place, so that it keeps its name, and a workgroup size its `BuiltIn`. */
function become(module: Module, value: Value, constant: Value): void {
  keepAnnotations(
    value,
    ({ code, literals }) => code !== Spv.OpDecorate || literals[0] !== Decoration.SpecId,
    ungroupedAnnotationsOf(value),
  );
  if (annotationsOf(value).every(({ code }) => code === Spv.OpName)) value.flags &= ~(Flag.Pinned | Flag.Decorated);

  value.op = constant.op;
  value.code = constant.code;
  value.payload = constant.payload;
  value.literals = NO_LITERALS;
  value.setArgs([...constant.args]);
  module.constants.adopt(value);
}
