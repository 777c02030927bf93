// 64-bit integers in memory, for a target that has no vector of two words to put in their place.
import { indicesOf, isVolatile, usersThrough } from "../../../analysis/aliasing.js";
import { traceLanes, WHOLE } from "../../../analysis/lanes.js";
import { pathTo } from "../../../ir/builder.js";
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import { Kind, Space, type Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { eraseWithOperands, substitute, type Context } from "../../context.js";
import { WORD } from "../two-outputs.js";
import { isWide, join, split, splitConstant, substituteParts } from "./halves.js";
import type { Pair } from "./pairs.js";
import { Words } from "./words.js";

const HALVES = ["low", "high"] as const;
const BYTES = 8;

/** Each variable that only one invocation sees becomes two of the same shape: one of low words, and one of high. */
export function splitVariables(context: Context): void {
  const { module } = context;
  const parts = new Map<Value, Value[]>();
  context.func = null;
  for (const global of module.globals)
    if (global.op === Op.Global && isSplittable(global)) parts.set(global, splitVariable(global, context));
  module.globals = module.globals.flatMap((global) => parts.get(global) ?? global);
  for (const func of module.functions) {
    context.func = func;
    if (func.blocks.length > 0) for (const local of func.variables.filter(isSplittable)) splitVariable(local, context);
  }
}

function holdsWide(type: Type): boolean {
  while (type.kind === Kind.Array) type = type.element!;
  return type.kind === Kind.Int && isWide(type);
}

function isSplittable(variable: Value): boolean {
  const { type, args } = variable;
  if (!holdsWide(type.element!) || type.space === Space.Shared) return false;
  if (variable.has(Flag.Pinned | Flag.Volatile | Flag.Decorated) || !args.every(isPlainConstant)) return false;
  return usersThrough(variable).every(
    (user) =>
      user.op === Op.Access ||
      ((user.op === Op.Load || user.op === Op.Store) && isWide(user.args[0].type.element!) && !isVolatile(user)),
  );
}

function isPlainConstant({ isConstant, args }: Value): boolean {
  return isConstant && args.every(isPlainConstant);
}

function splitVariable(variable: Value, context: Context): Value[] {
  const { builder, module } = context;
  const { types, constants } = module;
  const w = new Words(context, 1);
  const shapeOf = (type: Type): Type =>
    type.kind === Kind.Array ? types.sequence(Kind.Array, shapeOf(type.element!), type.count) : w.type;
  const halfOf = (constant: Value, type: Type, half: keyof Pair): Value => {
    if (type === w.type) return splitConstant(w, constant)[half];
    if (constant.op !== Op.Aggregate) return constant.op === Op.Zero ? constants.zero(type) : constants.undef(type);
    const parts = constant.args.map((part) => halfOf(part, type.element!, half));
    return constants.aggregate(type, parts);
  };

  const shape = shapeOf(variable.type.element!);
  const halves = HALVES.map((half) => {
    const initializers = variable.args.map((constant) => halfOf(constant, shape, half));
    const part = module.copy(variable, initializers);
    part.type = types.pointerLike(variable.type, shape);
    part.annotations = null;
    variable.block?.insert(part, variable);
    return part;
  });
  context.rewrote("variable", [variable], halves);

  const users = usersThrough(variable);
  for (const access of users.filter(({ op }) => op !== Op.Access)) {
    builder.before(access);
    const [low, high] = halves.map((half) => builder.access(half, indicesOf(access.args[0]), w.type));
    if (access.op === Op.Load) {
      substitute(access, join(w, { low: builder.load(low), high: builder.load(high) }, access.type));
    } else {
      const words = split(w, access.args[1]);
      builder.store(low, words.low);
      builder.store(high, words.high);
    }
  }
  for (const user of users) user.erase();
  variable.erase();
  return halves;
}

/** Is it a load or store of 64-bit integers at an offset in bytes, where words can be reached just as well? */
export function isWideAtOffset(access: Value): boolean {
  const { op, args } = access;
  if ((op !== Op.Load && op !== Op.Store) || args[0].op !== Op.Offset) return false;
  return isWide(args[0].type.element!) && !isVolatile(access);
}

/** One access of two words for each lane. */
export function splitAccess(access: Value, context: Context): void {
  const { builder } = context;
  const [pointer, stored] = access.args;
  const { scalar, lanes } = pointer.type.element!;
  const w = new Words(context, 1);
  const both = builder.types.vector(w.type, 2);
  const places = Array.from({ length: lanes }, (_, lane) => {
    const offset = w.apply(Op.Add, pointer.args[1], lane * BYTES);
    return builder.emit(Op.Offset, builder.types.pointerLike(pointer.type, both), [pointer.args[0], offset]);
  });
  const align = (value: Value): Value => Object.assign(value, { payload: WORD / 8 });

  if (access.op === Op.Load) {
    const loaded = places.map((place) => {
      const words = align(builder.load(place));
      const [low, high] = [0, 1].map((index) => builder.extract(words, pathTo(index)));
      return join(w, { low, high }, scalar);
    });
    if (lanes === 1) substitute(access, loaded[0]);
    else substituteParts(access, loaded, context);
  } else {
    const traced = lanes === 1 ? [null] : traceLanes(stored);
    places.forEach((place, lane) => {
      const { source, index } = traced[lane] ?? { source: stored, index: lanes === 1 ? WHOLE : lane };
      const { low, high } = split(w, builder.extract(source, index === WHOLE ? [] : pathTo(index)));
      align(builder.store(place, builder.emit(Op.Construct, both, [low, high])));
    });
  }
  eraseWithOperands(access);
}
