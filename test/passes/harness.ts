// Runs passes on the IR's text form, under a target that allows everything unless a test says otherwise.
import { expect } from "vitest";
import { resolveOptions, type Options } from "../../src/engine/options.js";
import { planFor } from "../../src/engine/presets.js";
import { Rounding } from "../../src/ir/float.js";
import { Module } from "../../src/ir/module.js";
import { Op } from "../../src/ir/op.js";
import { operations } from "../../src/ir/operations.js";
import { WordForm, type Target } from "../../src/ir/target.js";
import { parseInto } from "../../src/ir/text/parse.js";
import { printModule } from "../../src/ir/text/print.js";
import { Kind, Space, type Type } from "../../src/ir/types.js";
import { verifyModule } from "../../src/ir/verify.js";
import { PassManager } from "../../src/passes/manager.js";
import { verifyStructure } from "../../src/spirv/structure.js";

export type Setup = Omit<Options, "target"> & { device?: Options["target"]; target?: Partial<Target> };

function unused(): never {
  throw new Error("The text form has no debug information, specialization constants or bindings");
}

/** Without padding. */
function bytesOf(type: Type): number {
  if (type.kind === Kind.Struct) return type.members.reduce((sum, member) => sum + bytesOf(member), 0);
  return type.isComposite ? type.count * bytesOf(type.element!) : type.bits / 8;
}

export function parse(text: string, overrides: Partial<Target> = {}) {
  const module = new Module();
  module.target = {
    structured: true,
    selectsVectorsByScalar: true,
    debug: {
      sourceLine: unused,
      inlinedAt: () => (location) => location,
      framesAt: unused,
      valueOf: unused,
      withdraw: unused,
      partOf: unused,
      localized: () => null,
      forget() {},
      strip: unused,
    },
    layout: {
      stride: (type) => bytesOf(type.element!),
      memberOffset: (struct, member) => struct.members.slice(0, member).reduce((sum, type) => sum + bytesOf(type), 0),
      isDescriptorArray: () => false,
      integerAddress: () => null,
      missingCapability: () => undefined,
      rootAlignment: ({ op }) => (op === Op.Global ? 16 : 1),
      isFragment: ({ type }) => type.space === Space.Buffer && type.element!.bits < 32,
      wideType(_, bytes, alignment) {
        const { types } = module;
        if (alignment < Math.min(bytes, 4) || bytes === 6) return null;
        return bytes === 2 ? types.int(16) : types.vector(types.int(32), bytes / 4);
      },
      mayStraddleBounds: () => false,
      hasShortRange: ({ type }) => type.space === Space.Buffer,
      needsView: () => false,
      view: unused,
    },
    allow() {},
    supports: (op, { kind, bits }) =>
      op === Op.Select ? bits > 0 : op !== Op.Phi || (kind !== Kind.Pointer && kind !== Kind.Opaque),
    cost: () => undefined,
    missingCapability: () => undefined,
    wordForm: () => WordForm.None,
    onWords: unused,
    localPointer: (pointee) => module.types.pointer(pointee, Space.Local, 0),
    isFreelyIndexable: () => true,
    isBoundsChecked: ({ type }) => type.space === Space.Buffer,
    rounding: () => Rounding.NearestEven,
    flushesDenormals: () => false,
    permitsRelaxedMath: () => true,
    specialize: unused,
    verify: (func) => module.target.structured && verifyStructure(func),
    legalize() {},
    dropUnusedFeatures: () => [],
    describe: ({ op }) => operations[op].name,
    nameOf: () => undefined,
    ...overrides,
  };
  parseInto(module, text);
  verifyModule(module);
  return module;
}

/** Runs the named passes, or all for "", with the verifier after each. */
export function run(passes: string, text: string, { target, device, ...options }: Setup = {}) {
  const module = parse(text, target);
  const plan = planFor(resolveOptions({ ...options, target: device, passes: passes || undefined }));
  const manager = new PassManager(module, { ...plan, paranoid: true });
  manager.run();
  return { module, text: printModule(module), remarks: manager.context.remarks };
}

/** The passes turn `before` into `after`, names aside. */
export function expectRewrite(passes: string, before: string, after: string, setup: Setup = {}) {
  const result = run(passes, before, setup);
  expect(result.text).toBe(printModule(parse(after, setup.target)));
  return result;
}

export function expectUnchanged(passes: string, text: string, setup: Setup = {}) {
  return expectRewrite(passes, text, text, setup);
}
