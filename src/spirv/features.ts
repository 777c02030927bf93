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

/** The number types that need a capability. A set of them is a bit mask, by position here. */
const ARITHMETIC = [Capability.Int8, Capability.Int16, Capability.Float16, Capability.Int64, Capability.Float64];
const BYTES = 0b00001;
const SHORTS = 0b00110;
const ALL_NUMBERS = 0b11111;

const BUFFERS = [StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer];

/** Each capability that lets memory hold narrow numbers: which, and where. */
const STORAGE: [Capability, number, StorageClass[]][] = [
  [Capability.StorageBuffer8BitAccess, BYTES, BUFFERS],
  [Capability.UniformAndStorageBuffer8BitAccess, BYTES, [...BUFFERS, StorageClass.Uniform]],
  [Capability.StoragePushConstant8, BYTES, [StorageClass.PushConstant]],
  [Capability.StorageBuffer16BitAccess, SHORTS, BUFFERS],
  [Capability.UniformAndStorageBuffer16BitAccess, SHORTS, [...BUFFERS, StorageClass.Uniform]],
  [Capability.StoragePushConstant16, SHORTS, [StorageClass.PushConstant]],
  [Capability.StorageInputOutput16, SHORTS, [StorageClass.Input, StorageClass.Output]],
];

const STORAGE_EXTENSIONS = new Map([
  ["SPV_KHR_8bit_storage", BYTES],
  ["SPV_KHR_16bit_storage", SHORTS],
]);

/** Capabilities that only instructions need, with the ranges of their opcodes. */
const BY_OPCODE: [Capability, Spv, Spv][] = [
  [Capability.ImageQuery, Spv.OpImageQueryFormat, Spv.OpImageQuerySamples],
  [Capability.DerivativeControl, Spv.OpDPdxFine, Spv.OpFwidthCoarse],
];

const DROPPABLE = [
  ...ARITHMETIC,
  ...STORAGE.map(([capability]) => capability),
  ...BY_OPCODE.map(([capability]) => capability),
];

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

/** The narrow numbers that the storage capabilities allow in `storage`, or anywhere. */
function storable(target: SpirvTarget, storage?: StorageClass): number {
  let numbers = 0;
  for (const [capability, allowed, classes] of STORAGE) {
    if (target.declares(capability) && (storage === undefined || classes.includes(storage))) numbers |= allowed;
  }
  return numbers;
}

export function mayStore(bits: number, target: SpirvTarget): boolean {
  return (storable(target) & (bits === 8 ? BYTES : bits === 16 ? SHORTS : 0)) !== 0;
}

/** What one sweep over the module finds. */
class Usage {
  /** The number types that appear at all, and those that need their arithmetic capability. */
  private declared = 0;
  private computed = 0;
  readonly debugValues: Value[] = [];
  private readonly opcodes = new Set<Spv>();
  /** By type id: the number types inside it; -1 until asked. */
  private readonly numbers: Int8Array;
  private readonly pointersSeen: Uint8Array;

  constructor(
    module: Module,
    private readonly target: SpirvTarget,
  ) {
    this.numbers = new Int8Array(module.types.all.length).fill(-1);
    this.pointersSeen = new Uint8Array(module.types.all.length);
    for (const global of module.globals) this.visit(global);
    for (const func of module.functions) {
      for (const type of [func.returnType, ...func.value.type.members]) this.computed |= this.numbersIn(type);
      for (const value of func.instructions) this.visit(value);
    }
    this.computed |= this.declared & ~storable(target);
  }

  needs(capability: Capability): boolean {
    if (ARITHMETIC.includes(capability)) return (this.computed & (1 << ARITHMETIC.indexOf(capability))) !== 0;
    const [, numbers] = STORAGE.find(([each]) => each === capability) ?? [];
    if (numbers !== undefined) return this.mentions(numbers);
    const [, first, last] = BY_OPCODE.find(([each]) => each === capability) ?? [];
    // Each of those implies Shader, and may be all that declares it.
    return (
      first === undefined ||
      !this.target.declares(Capability.Shader) ||
      [...this.opcodes].some((code) => code >= first && code <= last!)
    );
  }

  isOnlyMoved(type: Type): boolean {
    return (this.numbersIn(type) & ~this.computed) !== 0;
  }

  mentions(numbers: number): boolean {
    return ((this.declared | this.computed) & numbers) !== 0;
  }

  private visit(value: Value): void {
    const { op, type, args } = value;
    const moves = onlyMoves(op);
    if (type.kind === Kind.Pointer) this.hold(type);
    else if (op === Op.TypeDeclaration) this.declare(value);
    else if (moves && type.bits > 0) this.declared |= this.numbersIn(type);
    else this.computed |= this.numbersIn(type);

    if (op === Op.TypeDeclaration) return;
    // A cast of a pointer counts as computing with what it points to.
    if (op === Op.Offset || (op === Op.Opaque && value.code === Spv.OpBitcast)) {
      this.computed |= this.numbersBehind(type) | this.numbersBehind(args[0].type);
    }
    if (op === Op.DebugValue) this.debugValues.push(value);
    if (op === Op.Opaque) this.opcodes.add(value.code);
    const onlyConstants = moves || value.has(Flag.Debug);
    for (let i = 0; i < args.length; i++)
      if (!onlyConstants || args[i].isConstant) this.computed |= this.numbersIn(args[i].type);
  }

  private declare({ type, code, args }: Value): void {
    this.declared |= this.numbersIn(type);
    if (type.kind !== Kind.Opaque && type.kind !== Kind.Function) return;
    for (const arg of args) this.computed |= this.numbersIn(arg.type);
    // Unusual number formats rely on the storage capabilities, and memory behind an untyped pointer may hold anything.
    if (code === Spv.OpTypeFloat || code === Spv.OpTypeInt) this.declared |= (BYTES | SHORTS) & storable(this.target);
    if (code === Spv.OpTypeUntypedPointerKHR) this.computed = ALL_NUMBERS;
  }

  private hold(pointer: Type): void {
    if (this.pointersSeen[pointer.id] === 1) return;
    this.pointersSeen[pointer.id] = 1;
    const numbers = this.numbersIn(pointer.element!);
    this.declared |= numbers;
    if (numbers !== 0) this.computed |= numbers & ~storable(this.target, pointer.storage);
  }

  private numbersIn(type: Type): number {
    const known = this.numbers[type.id];
    return known >= 0 ? known : (this.numbers[type.id] = this.findNumbers(type));
  }

  private findNumbers(type: Type): number {
    const capability = arithmeticCapability(type);
    if (capability !== undefined) return 1 << ARITHMETIC.indexOf(capability);
    const parts = type.kind === Kind.Struct ? type.members : type.isComposite ? [type.element!] : [];
    return parts.reduce((numbers, part) => numbers | this.numbersBehind(part), 0);
  }

  /** As the validator looks: through a pointer too, unless that was declared ahead and so may lead in a circle. */
  private numbersBehind(type: Type): number {
    if (type.kind !== Kind.Pointer) return this.numbersIn(type);
    return type.declaration?.args.length === 2 ? 0 : this.numbersBehind(type.element!);
  }
}

/** Declares those of the `allowed` capabilities that rewrites have come to need. */
export function declareAllowedFeatures(module: Module, target: SpirvTarget, allowed: readonly Capability[]): void {
  const missing = allowed.filter((capability) => !target.declares(capability));
  if (missing.length === 0) return;
  const usage = new Usage(module, target);
  for (const capability of missing.filter((each) => usage.needs(each))) {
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
  if (!DROPPABLE.some((capability) => target.declares(capability))) return [];
  const usage = new Usage(module, target);
  const isUnused = (global: Value): boolean => {
    if (global.code === Spv.OpCapability) return !usage.needs(global.literals[0]);
    const numbers = global.code === Spv.OpExtension ? STORAGE_EXTENSIONS.get(featureName(global)) : undefined;
    return numbers !== undefined && !usage.mentions(numbers);
  };
  const dropped = module.globals.filter(isUnused);
  if (dropped.length > 0) module.globals = module.globals.filter((global) => !dropped.includes(global));
  dropped.forEach(onDropped);
  // A value that may only be moved may not be shown to a debugger either.
  for (const note of dropped.length > 0 ? usage.debugValues : [])
    if (usage.isOnlyMoved(note.args[2].type)) target.debug.withdraw(note);
  return [...new Set(dropped.map(featureName))];
}

/** Of an `OpCapability` or an `OpExtension`. */
export function featureName({ code, literals }: Value): string {
  return code === Spv.OpCapability ? enumerantName("Capability", literals[0]) : readString(literals, 0);
}
