// What opaque instructions do. The grammar does not say, so whatever is not listed here is unknown.
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import { Kind } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Glsl, Spv } from "./grammar/generated/enums.js";
import { FIRST_EXTENSION_OPCODE, type InstructionSpec } from "./grammar/index.js";
import type { ExtendedSet } from "./operands.js";

/** For core opcodes only: extensions put instructions of any behaviour in any class. */
const BY_CLASS: Record<string, Flag | undefined> = {
  Arithmetic: Flag.None,
  Bit: Flag.None,
  Composite: Flag.None,
  Conversion: Flag.None,
  Relational_and_Logical: Flag.None,
  Derivative: Flag.Convergent,
  "Non-Uniform": Flag.Convergent,
};

/** The first match wins. */
export const BY_NAME: [RegExp, Flag][] = [
  [/^OpSampledImage$/, Flag.BlockLocal],
  [/^OpImage(Sparse)?Sample(Proj)?(Dref)?ImplicitLod$|^OpImageQueryLod$/, Flag.Reads | Flag.Convergent],
  [/^OpImage(Sparse)?(Sample(Proj)?(Dref)?ExplicitLod|Fetch|(Dref)?Gather)$/, Flag.Reads],
  // A storage image may be coherent or volatile.
  [/^OpImage(Sparse)?Read$/, Flag.Reads | Flag.Effect],
  [/^OpImage(Query[A-Za-z]+|SparseTexelsResident|TexelPointer)?$/, Flag.None],
  [/^OpRayQueryGet\w+KHR$/, Flag.Reads],
  [/^Op(InBounds)?(Ptr)?AccessChain$|^OpPtr(Equal|NotEqual|Diff)$|^Op(ArrayLength|Nop|SizeOf)$/, Flag.None],
  [/^Op(S|U|SU)Dot(AccSat)?$|^OpFmaKHR$|^OpCooperativeMatrixLength(KHR|NV)$/, Flag.None],
  [/^Op(CreateTensor(Layout|View)|Tensor(Layout|View)(Set[A-Za-z]+|Slice))NV$/, Flag.None],
  [/^OpCooperativeMatrix(MulAddKHR|MulAddNV|ConvertUseEXT|TransposeNV)$/, Flag.Convergent],
  [/^OpCooperativeMatrixLoad(KHR|NV)$/, Flag.Reads | Flag.Convergent | Flag.Effect],
];

const known = new Map<InstructionSpec, Flag>();

export function coreEffects(value: Value, spec: InstructionSpec): Flag {
  let effects = known.get(spec);
  if (effects === undefined) {
    const ofClass = value.code < FIRST_EXTENSION_OPCODE ? BY_CLASS[spec.category] : undefined;
    effects = BY_NAME.find(([pattern]) => pattern.test(spec.name))?.[1] ?? ofClass ?? Flag.Unknown;
    known.set(spec, effects);
  }
  // All the lanes that share a cooperative matrix must work on it together.
  return isCooperative(value) || value.args.some(isCooperative) ? effects | Flag.Convergent : effects;
}

function isCooperative({ type, op }: Value): boolean {
  const code: Spv | undefined = type.declaration?.code;
  return (
    op !== Op.TypeDeclaration && (code === Spv.OpTypeCooperativeMatrixKHR || code === Spv.OpTypeCooperativeMatrixNV)
  );
}

export function extendedEffects(value: Value, set: ExtendedSet, opcode: number): Flag {
  if (set.nonSemantic) return Flag.Effect;
  if (set.name === "GLSL.std.450" && opcode >= Glsl.InterpolateAtCentroid && opcode <= Glsl.InterpolateAtOffset) {
    return Flag.Reads | Flag.Convergent;
  }
  const isMath = ["GLSL.std.450", "OpenCL.std", "SPV_AMD_shader_trinary_minmax"].includes(set.name);
  const onNumbers = value.args.every(({ type }) => type.kind !== Kind.Pointer && type.kind !== Kind.Opaque);
  return isMath && onNumbers ? Flag.None : Flag.Unknown;
}
