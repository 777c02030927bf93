// Which capabilities a module still needs. The grammar omits many uses, so only those listed here are ever dropped.
import { Flag } from "../ir/flags.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { readString } from "./binary.js";
import { Capability, Spv, StorageClass } from "./grammar/generated/enums.js";
import { enumerantName } from "./grammar/index.js";
import type { SpirvTarget } from "./target.js";

/** The capabilities that let each storage class hold 8-bit and 16-bit values, and the extension that brings them. */
const STORAGE = [
  {
    bits: 8,
    extension: "SPV_KHR_8bit_storage",
    capabilities: new Map([
      [Capability.StorageBuffer8BitAccess, [StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer]],
      [
        Capability.UniformAndStorageBuffer8BitAccess,
        [StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer],
      ],
      [Capability.StoragePushConstant8, [StorageClass.PushConstant]],
    ]),
  },
  {
    bits: 16,
    extension: "SPV_KHR_16bit_storage",
    capabilities: new Map([
      [Capability.StorageBuffer16BitAccess, [StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer]],
      [
        Capability.UniformAndStorageBuffer16BitAccess,
        [StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer],
      ],
      [Capability.StoragePushConstant16, [StorageClass.PushConstant]],
      [Capability.StorageInputOutput16, [StorageClass.Input, StorageClass.Output]],
    ]),
  },
];

/** Capabilities that only instructions need, with the ranges of their opcodes. */
const BY_OPCODE = new Map<Capability, [Spv, Spv]>([
  [Capability.ImageQuery, [Spv.OpImageQueryFormat, Spv.OpImageQuerySamples]],
  [Capability.DerivativeControl, [Spv.OpDPdxFine, Spv.OpFwidthCoarse]],
]);

const ARITHMETIC = [Capability.Int8, Capability.Int16, Capability.Int64, Capability.Float16, Capability.Float64];

/** The capability that arithmetic on this scalar or vector needs. */
export function arithmeticCapability(type: Type): Capability | undefined {
  if (type.isFloat) return type.bits === 16 ? Capability.Float16 : type.bits === 64 ? Capability.Float64 : undefined;
  if (type.bits === 8) return Capability.Int8;
  return type.bits === 16 ? Capability.Int16 : type.bits === 64 ? Capability.Int64 : undefined;
}

/** All that a module may do with a narrow value when it has only the storage capabilities. */
export function onlyMoves(op: Op): boolean {
  return op === Op.Load || op === Op.Store || (op >= Op.ZExt && op <= Op.FConvert);
}

/** What one sweep over the module finds. */
class Usage {
  readonly needed = new Set<Capability>();
  /** The widths of the narrow types that are declared at all. Unusual number formats count as both. */
  readonly narrowWidths = new Set<number>();
  /** By type id: the scalar types inside it that need a capability. */
  private readonly scalars: (readonly Type[] | undefined)[];

  constructor(
    module: Module,
    private readonly target: SpirvTarget,
  ) {
    this.scalars = new Array<undefined>(module.types.all.length).fill(undefined);
    for (const global of module.globals) this.visit(global);
    for (const func of module.functions) {
      for (const type of [func.returnType, ...func.value.type.members]) this.compute(type);
      for (const block of func.blocks)
        for (let value = block.first; value !== null; value = value.next) this.visit(value);
    }
  }

  private visit(value: Value): void {
    const { op, type, args, code } = value;
    if (type.kind === Kind.Pointer) this.hold(type.element!, type.storage);
    else if (op === Op.TypeDeclaration) this.declare(value);
    else if (onlyMoves(op) && type.bits > 0) this.declareScalars(type);
    else this.compute(type);

    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      if (arg.isConstant || (!onlyMoves(op) && op !== Op.TypeDeclaration && !value.has(Flag.Debug)))
        this.compute(arg.type);
    }
    if (op !== Op.Opaque) return;
    for (const [capability, [first, last]] of BY_OPCODE) if (code >= first && code <= last) this.needed.add(capability);
  }

  private declare(declaration: Value): void {
    const { type, code, args } = declaration;
    this.declareScalars(type);
    if (type.kind !== Kind.Opaque && type.kind !== Kind.Function) return;
    for (const arg of args) this.compute(arg.type);
    if (code === Spv.OpTypeFloat || code === Spv.OpTypeInt) this.narrowWidths.add(8).add(16);
    // Memory behind an untyped pointer may hold anything.
    if (code === Spv.OpTypeUntypedPointerKHR) for (const capability of ARITHMETIC) this.needed.add(capability);
  }

  private declareScalars(type: Type): void {
    for (const scalar of this.scalarsIn(type)) {
      this.narrowWidths.add(scalar.bits);
      const { capabilities } = STORAGE.find(({ bits }) => bits === scalar.bits) ?? {};
      const mayDeclare = [...(capabilities?.keys() ?? [])].some((capability) => this.target.declares(capability));
      if (!mayDeclare) this.needed.add(arithmeticCapability(scalar)!);
    }
  }

  private hold(type: Type, storage: StorageClass): void {
    for (const scalar of this.scalarsIn(type)) {
      this.narrowWidths.add(scalar.bits);
      const { capabilities = [] } = STORAGE.find(({ bits }) => bits === scalar.bits) ?? {};
      const mayHold = [...capabilities].some(
        ([capability, classes]) => this.target.declares(capability) && classes.includes(storage),
      );
      if (!mayHold) this.needed.add(arithmeticCapability(scalar)!);
    }
  }

  private compute(type: Type): void {
    for (const scalar of this.scalarsIn(type)) {
      this.narrowWidths.add(scalar.bits);
      this.needed.add(arithmeticCapability(scalar)!);
    }
  }

  private scalarsIn(type: Type): readonly Type[] {
    return (this.scalars[type.id] ??= this.findScalars(type));
  }

  private findScalars(type: Type): readonly Type[] {
    if (type.bits > 0) return arithmeticCapability(type) === undefined ? [] : [type.scalar];
    if (!type.isComposite) return [];
    const parts = type.kind === Kind.Struct ? type.members : [type.element!];
    return [...new Set(parts.flatMap((part) => this.scalarsIn(part)))];
  }
}

/** Declares those of the `allowed` capabilities that rewrites have come to need. */
export function declareAllowedFeatures(module: Module, target: SpirvTarget, allowed: readonly Capability[]): void {
  const missing = allowed.filter((capability) => !target.declares(capability));
  if (missing.length === 0) return;
  const { needed } = new Usage(module, target);
  for (const capability of missing.filter((each) => needed.has(each))) {
    const declaration = module.create(Op.Opaque, module.types.void, null, Flag.Pinned);
    declaration.code = Spv.OpCapability;
    declaration.literals = [capability];
    module.globals.unshift(declaration);
    target.noteHeading(declaration);
  }
}

export function dropUnusedFeatures(
  module: Module,
  target: SpirvTarget,
  onDropped: (declaration: Value) => void,
): string[] {
  const droppable = [
    ...ARITHMETIC,
    ...BY_OPCODE.keys(),
    ...STORAGE.flatMap(({ capabilities }) => [...capabilities.keys()]),
  ];
  if (!droppable.some((capability) => target.declares(capability))) return [];

  const { needed, narrowWidths } = new Usage(module, target);
  // These imply Shader, and may be all that declares it.
  if (!target.declares(Capability.Shader)) for (const capability of BY_OPCODE.keys()) needed.add(capability);
  const unusedStorage = STORAGE.filter(({ bits }) => !narrowWidths.has(bits));
  const unused = new Set([
    ...[...ARITHMETIC, ...BY_OPCODE.keys()].filter((capability) => !needed.has(capability)),
    ...unusedStorage.flatMap(({ capabilities }) => [...capabilities.keys()]),
  ]);
  const isUnused = (global: Value): boolean =>
    global.code === Spv.OpCapability
      ? unused.has(global.literals[0])
      : global.code === Spv.OpExtension && unusedStorage.some(({ extension }) => extension === featureName(global));
  const dropped = module.globals.filter(isUnused);
  if (dropped.length > 0) module.globals = module.globals.filter((global) => !isUnused(global));
  dropped.forEach(onDropped);
  return [...new Set(dropped.map(featureName))];
}

/** Of an `OpCapability` or an `OpExtension`. */
export function featureName({ code, literals }: Value): string {
  return code === Spv.OpCapability ? enumerantName("Capability", literals[0]) : readString(literals, 0);
}
