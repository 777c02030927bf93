// The classes of the instructions that passes leave opaque.
import type { Behaviour, Code, InstructionClass, MemorySpace } from "../../ir/inspection.js";
import type { Module } from "../../ir/module.js";
import { PackedLayout } from "../../ir/packed-layout.js";
import { wholeNumber } from "../../ir/reflection.js";
import type { SourceLine } from "../../ir/target.js";
import { Kind, Space, type Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { Spv, StorageClass } from "../grammar/generated/enums.js";
import { instructionSpec } from "../operands.js";
import type { SpirvTarget } from "../target.js";
import type { ReflectedTypes } from "./types.js";

const SPACES: Record<Space, MemorySpace> = {
  [Space.Local]: "private",
  [Space.Private]: "private",
  [Space.Shared]: "shared",
  [Space.Constant]: "constant",
  [Space.Output]: "output",
  [Space.Buffer]: "buffer",
  [Space.Unknown]: "other",
};

/** Whether it is `integer` or `float` depends on its type. */
const ARITHMETIC = "arithmetic";
type Class = InstructionClass | typeof ARITHMETIC;

/** For what the grammar's classes lump together or leave out. The first match wins. */
const BY_NAME: readonly (readonly [RegExp, Class])[] = [
  [/^OpAtomic/, "atomic"],
  [/AccessChain|^OpArrayLength$|Variable|^OpImageTexelPointer$/, "address"],
  [/^Op(Sub)?[Gg]roup/, "subgroup"],
  [/^OpCooperative\w+(Load|Store)/, "memory"],
  [/^OpCooperative\w+MulAdd|^Op(S|U|SU)Dot|^OpFma/, ARITHMETIC],
  [/^OpPhi$|^OpDemote/, "control"],
];

const BY_CATEGORY: Record<string, Class | undefined> = {
  Arithmetic: ARITHMETIC,
  Bit: "bitwise",
  Relational_and_Logical: "comparison",
  Conversion: "conversion",
  Composite: "composite",
  Memory: "memory",
  Image: "image",
  Derivative: "subgroup",
  Barrier: "barrier",
  Function: "call",
  "Control-Flow": "control",
};

/** In the extended sets. */
const TRANSCENDENTAL =
  /^(native_|half_)?(a?(sin|cos|tan)|exp|log|pow|(r|inverse)?sqrt|cbrt|erf|[lt]gamma|length|distance|normalize)/i;

export class SpirvCode implements Code {
  readonly layout: PackedLayout;
  private readonly target: SpirvTarget;
  private readonly classes = new Map<Spv, Class>();

  constructor(
    readonly module: Module,
    types: ReflectedTypes,
  ) {
    const target = (this.target = module.target as SpirvTarget);
    const isAddress = ({ kind, storage }: Type): boolean =>
      kind === Kind.Pointer &&
      (storage === StorageClass.PhysicalStorageBuffer ||
        (!target.structured && storage === StorageClass.CrossWorkgroup));
    this.layout = new PackedLayout({
      scalarBytes: (type) => (type.isBool ? 4 : isAddress(type) ? 8 : type.bits / 8),
      lengthOf: ({ kind, count, declaration }) =>
        kind === Kind.Array && declaration !== null ? (types.dimension(declaration.origin).length ?? 0) : count,
      statedBytes: ({ kind, declaration }) =>
        kind === Kind.Array || kind === Kind.Struct ? wholeNumber(types.sizeOf(declaration?.origin ?? 0)) : undefined,
    });
  }

  behaviourOf(value: Value): Behaviour | null {
    const code: Spv = value.code;
    const isExtended = code === Spv.OpExtInst || code === Spv.OpExtInstWithForwardRefsKHR;
    const found = isExtended ? this.extendedClass(value) : this.coreClass(code);
    if (found === null) return null;
    if (found === ARITHMETIC) return { class: isIntegral(value.type) ? "integer" : "float" };
    const pointer = value.args.at(0)?.type;
    if ((found !== "atomic" && found !== "memory") || pointer?.kind !== Kind.Pointer) return { class: found };

    const isLoad = value.type.kind !== Kind.Void;
    const type = isLoad ? value.type : (pointer.element ?? value.type);
    const access = found === "atomic" ? found : isLoad ? "load" : "store";
    return { class: found, type, access: { space: this.spaceOf(pointer), access, bytes: this.layout.of(type).size } };
  }

  spaceOf({ space }: Type): MemorySpace {
    return SPACES[space];
  }

  sourceLine({ location }: Value): SourceLine | undefined {
    return location === null ? undefined : this.target.debug.sourceLine(location);
  }

  private coreClass(code: Spv): Class {
    if (!this.classes.has(code)) {
      const { name, category } = instructionSpec(code);
      this.classes.set(code, BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? BY_CATEGORY[category] ?? "other");
    }
    return this.classes.get(code)!;
  }

  private extendedClass({ args, literals }: Value): Class | null {
    const set = this.target.sets.get(args[0].id);
    if (set?.nonSemantic) return null;
    const name = set?.grammar?.instruction(literals[1])?.name ?? "";
    if (/^v(load|store)/.test(name)) return "memory";
    return TRANSCENDENTAL.test(name) ? "transcendental" : /^(Unp|P)ack/.test(name) ? "conversion" : ARITHMETIC;
  }
}

/** A cooperative matrix names its scalar first. */
function isIntegral(type: Type): boolean {
  return type.isInt || (type.kind === Kind.Opaque && type.declaration?.args.at(0)?.type.isInt === true);
}
