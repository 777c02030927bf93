import { ShaderoptError } from "../ir/errors.js";
import { Rounding } from "../ir/float.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { operations } from "../ir/operations.js";
import type { Target, WordForm } from "../ir/target.js";
import { Kind, Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { InvalidIr } from "../ir/verify.js";
import { Inst } from "./codes.js";
import { DxilDebugInfo } from "./debug-info.js";
import { Feature, featureOfType, featuresIn, namesOf, shaderFlagsOf } from "./features.js";
import { instructionFor } from "./instructions.js";
import { BufferLayout } from "./layout.js";
import { lift } from "./lift.js";
import { lower } from "./lower.js";
import { nameOf } from "./notes.js";
import { Dx, intrinsicsByOp } from "./operations.js";
import { Printer } from "./print.js";
import type { Program } from "./program.js";
import type { CheckedOperand } from "./ranges.js";
import { Resources } from "./resources.js";
import { compareUsage, surveyUsage, type Losses, type Usage } from "./usage.js";
import { copyOnWords, wordFormOf } from "./word-forms.js";

const NO_REFACTORING = 1n << 1n;

/** What one DXIL module may do, as its Shader Model and its shader flags say. */
export class DxilTarget implements Target {
  readonly structured = false;
  readonly selectsVectorsByScalar = false;
  readonly debug: DxilDebugInfo;
  readonly layout: BufferLayout;

  private readonly resources: Resources;
  private readonly printer: Printer;
  private readonly declared: Feature;
  /** The features whose types passes may compute with. Minimum precision is not among them. */
  private readonly exact: Feature;
  private readonly flushesSingles: boolean;
  private before: Usage[] = [];
  private checked: CheckedOperand[] = [];
  private losses: Losses | null = null;

  constructor(
    readonly program: Program,
    debugParts: number,
  ) {
    this.debug = new DxilDebugInfo(program, debugParts);
    this.layout = new BufferLayout(program.module.types);
    this.resources = new Resources(program);
    this.printer = new Printer(program);
    this.declared = featuresIn(program.shaderFlags);
    this.exact = program.hasNative16Bits ? this.declared : this.declared & ~Feature.LowPrecision;
    this.flushesSingles = program.hasAttribute("fp32-denorm-mode", "ftz");
  }

  /** Notes what the module uses as it came, and then readies it for the passes. */
  lift(): void {
    this.before = surveyUsage(this.program, this.resources);
    this.checked = lift(this.program, this.resources);
  }

  /** DXC's flags choose the 16-bit types for a whole module, and there is no 8-bit arithmetic to allow. */
  allow(): void {}

  supports(op: Op, type: Type): boolean {
    const { kind, bits } = type;
    // A vector is only the lanes of one buffer access.
    if (kind === Kind.Vector) return movesLanes(op) && this.supports(Op.Const, type.scalar);
    if (kind === Kind.Struct) return operations[op].evaluateSecond !== null && this.supports(op, type.members[0]);
    if (bits === 0 || bits === 8) return false;
    if (op === Op.Phi || op === Op.Select) return true;
    if ((featureOfType(type) & ~this.exact) !== 0) return false;
    if (bits === 64 && type.isFloat && (op === Op.FDiv || (op >= Op.UToF && op <= Op.FToS)))
      return (this.declared & Feature.DoubleExtensions) !== 0;
    if (instructionFor(op) !== Inst.None || movesLanes(op) || op === Op.Not || op === Op.Neg || op === Op.FNeg)
      return true;
    return intrinsicsByOp.get(op)?.widths.includes(bits) ?? false;
  }

  /** One `pack4x8` does three inserts. */
  cost(op: Op, _result: Type, _operand: Type, existing?: Value): number | undefined {
    return op === Op.BitInsert && existing?.code === Dx.Pack4x8 ? 1 / 3 : undefined;
  }

  missingCapability(): undefined {
    return undefined;
  }

  wordForm(opaque: Value): WordForm {
    return wordFormOf(opaque);
  }

  onWords(opaque: Value, type: Type, args: Value[]): Value {
    return copyOnWords(opaque, type, args, this.program);
  }

  localPointer(pointee: Type): Type {
    return this.program.types.pointer(pointee);
  }

  isFreelyIndexable(): boolean {
    return true;
  }

  isBoundsChecked({ type }: Value): boolean {
    return type.space === Space.Buffer;
  }

  /** Direct3D lets a conversion to half round toward zero, and its other 16-bit results need not be the nearest. */
  rounding(bits: number): Rounding {
    return bits === 16 ? Rounding.Exact : Rounding.NearestEven;
  }

  flushesDenormals(bits: number): boolean {
    return bits === 32 && this.flushesSingles;
  }

  permitsRelaxedMath(): boolean {
    return (this.program.shaderFlags & NO_REFACTORING) === 0n;
  }

  specialize(): void {
    throw new ShaderoptError("invalid-option", "DXIL has no specialization constants. Leave out the spec option.");
  }

  verify(func: Func): void {
    if (func.flow.irreducible) throw new InvalidIr(func.entry.terminator, "its function has a loop with two ways in");
  }

  /** Also brings the shader flags into line, as the validator demands whichever passes ran. */
  legalize(): Losses {
    if (this.losses !== null) return this.losses;
    const { program } = this;
    lower(program, this.checked);
    this.losses = compareUsage(program, this.before, surveyUsage(program, this.resources));
    program.clearShaderFlags(shaderFlagsOf(this.losses.module));
    return this.losses;
  }

  dropUnusedFeatures(): string[] {
    return namesOf((this.losses?.module ?? Feature.None) & this.declared);
  }

  describe(value: Value): string {
    return this.printer.line(value);
  }

  nameOf(value: Value): string | undefined {
    // A library's names are mangled as in "\x01?main@@YAXXZ".
    return nameOf(value)?.replace(/^\x01\?([^@]+)@.*/s, "$1");
  }
}

function movesLanes(op: Op): boolean {
  return op === Op.Const || op === Op.Undef || op === Op.Construct || op === Op.Extract;
}
