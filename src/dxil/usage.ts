// What the rest of a container says about the code, compared before and after the passes.
import { UnsupportedModule } from "../ir/errors.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Space } from "../ir/types.js";
import { freshMark, type Value } from "../ir/value.js";
import { Inst } from "./codes.js";
import { Feature, FeatureCounter } from "./features.js";
import { nameOf } from "./notes.js";
import { byOpcode, Dx, FIRST_OPERAND, opcodeOf } from "./operations.js";
import { Callee, isInternal, type Program } from "./program.js";
import type { Resources } from "./resources.js";

export interface Usage {
  /** Under the rules of later validators, those of its callees too. */
  features: Feature;
  /** What must not vanish, because a part that is not rebuilt lists it, or the validator insists on it. */
  readonly fixtures: Set<number | Value>;
  /** From some block, no path leads to an end. */
  readonly mayNeverEnd: boolean;
}

/** How an operation is a fixture. */
const enum Fixed {
  Never,
  /** Each function must keep one. */
  InLibraries,
  Always,
  /** Each call must stay. */
  EachInLibraries,
  EachOf64Bits,
  /** One for each component of each output. */
  EachOutput,
}

const FIXTURES = byOpcode(Fixed.InLibraries, [
  // These suit every stage and every Shader Model.
  ["6-59 62-63 65-75 101-102 124-134 139-140 160 216-217", Fixed.Never],
  // These set flags that other things set too, or must occur.
  ["137-138 168 173-178 213 225", Fixed.Always],
  ["80 244-246", Fixed.EachInLibraries],
  [`${Dx.AtomicBinOp} ${Dx.AtomicCompareExchange}`, Fixed.EachOf64Bits],
  [`${Dx.StoreOutput} ${Dx.StorePatchConstant} ${Dx.StoreVertexOutput} ${Dx.StorePrimitiveOutput}`, Fixed.EachOutput],
]);

/** For each function that is defined, in order. Its instructions must all be LLVM's own. */
export function surveyUsage(program: Program, resources: Resources): Usage[] {
  const { functions } = program.module;
  const usages = new Map(functions.map((func) => [func, usageOf(func, program, resources)]));
  const pending = program.validator >= 8 ? [...functions] : [];
  for (let callee = pending.pop(); callee !== undefined; callee = pending.pop()) {
    const { features } = usages.get(callee)!;
    for (const { block } of callee.value.users) {
      const caller = block && usages.get(block.func)!;
      if (caller === null || (features & ~caller.features) === 0) continue;
      caller.features |= features;
      pending.push(block!.func);
    }
  }
  return [...usages.values()];
}

function usageOf(func: Func, program: Program, resources: Resources): Usage {
  const counter = new FeatureCounter(program, resources);
  const fixtures = new Set<number | Value>();
  const { isLibrary } = program;
  for (const block of func.blocks) {
    for (let value = block.first; value !== null; value = value.next) {
      const opcode = opcodeOf(value);
      counter.add(value, opcode);
      const fixture = value.op === Op.Opaque ? fixtureOf(value, opcode, isLibrary) : null;
      if (fixture !== null) fixtures.add(fixture);
      if (isLibrary) addListedGlobals(value, fixtures);
    }
  }
  return { features: counter.features, fixtures, mayNeverEnd: mayNeverEnd(func) };
}

function fixtureOf(value: Value, opcode: Dx, isLibrary: boolean): number | Value | null {
  const isAtomic = value.code === Inst.AtomicRmw || value.code === Inst.CompareExchange;
  switch (isAtomic ? Fixed.EachOf64Bits : opcode === Dx.None ? Fixed.Never : FIXTURES[opcode]) {
    case Fixed.InLibraries:
      return isLibrary ? opcode : null;
    case Fixed.Always:
      return opcode;
    case Fixed.EachInLibraries:
      return isLibrary ? value : null;
    case Fixed.EachOf64Bits:
      return value.args.at(-1)!.type.bits === 64 ? value : null;
    case Fixed.EachOutput: {
      const [element, , column] = value.args.slice(FIRST_OPERAND);
      return ((Number(element?.bits) * 4 + Number(column?.bits) + 1) << 9) | opcode;
    }
    default:
      return null;
  }
}

/** A library's runtime data lists each function's resources, shared memory and callees. */
function addListedGlobals({ args }: Value, fixtures: Set<number | Value>): void {
  for (let arg of args) {
    while (arg.block === null && (arg.op === Op.Access || arg.op === Op.Opaque)) [arg] = arg.args;
    const isListed =
      arg.op === Op.Global
        ? !isInternal(arg) || arg.type.space === Space.Shared
        : arg.op === Op.Function && (arg.code === Callee.Defined || arg.code === Callee.External);
    if (isListed) fixtures.add(arg);
  }
}

function mayNeverEnd({ flow }: Func): boolean {
  if (!flow.cyclic) return false;
  const ends = freshMark();
  const found = flow.order.filter((block) => block.successors.length === 0);
  for (const { predecessors } of found) {
    for (const block of predecessors) {
      if (block.mark === ends || !block.reachable) continue;
      block.mark = ends;
      found.push(block);
    }
  }
  return found.length < flow.order.length;
}

/** What the passes have made needless. */
export interface Losses {
  readonly module: Feature;
  readonly functions: readonly Feature[];
}

/** Throws `UnsupportedModule` for a change that the container's other parts cannot be made to follow. */
export function compareUsage(program: Program, before: readonly Usage[], after: readonly Usage[]): Losses {
  const functions = before.map((old, i) => {
    const { features, fixtures, mayNeverEnd } = after[i];
    const lost = old.features & ~features;
    const name = nameOf(program.module.functions[i].value);
    const refuse = (outcome: string): never => {
      const hint = "Remove the code that has no effect from the source, or compile it with -O3.";
      throw new UnsupportedModule(`optimizing ${name} would ${outcome}`, hint);
    };
    if (mayNeverEnd && !old.mayNeverEnd) refuse("show that a loop never ends, which the validator refuses");
    if (features & ~old.features) refuse("need a shader flag that it does not have");
    if ((program.isLibrary && lost >= Feature.LowPrecision) || [...old.fixtures].some((each) => !fixtures.has(each)))
      refuse("remove its last use of an output, a resource or an operation that the container lists");
    return lost;
  });
  const union = (usages: readonly Usage[]): Feature =>
    usages.reduce((all, { features }) => all | features, Feature.None);
  return { module: union(before) & ~union(after), functions };
}
