// The `dx.op` calls that can do on words what they do on 64-bit integers.
import { constantIndex } from "../ir/constants.js";
import { WordForm } from "../ir/target.js";
import type { Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Inst } from "./codes.js";
import { nameOf } from "./notes.js";
import { byOpcode, Dx, FIRST_OPERAND, memoryAttributeOf, opcodeOf } from "./operations.js";
import { Callee, type Program } from "./program.js";

const FORMS = byOpcode(WordForm.None, [
  ["31", WordForm.Count],
  ["32", WordForm.SearchUp],
  ["33", WordForm.SearchDown],
  ["34", WordForm.SearchDownSigned],
  ["48-49", WordForm.MultiplyAdd],
  [`${Dx.AtomicBinOp} ${Dx.AtomicCompareExchange}`, WordForm.Atomic],
  ["115", WordForm.AllWords],
  ["117-118 120 122-123", WordForm.EachWord], // reads of another lane, and bitwise reductions
]);

/** By a wave operation's kind (sum, product, least, greatest), and then by whether it is unsigned. */
const REDUCTIONS = [
  [WordForm.Sum, WordForm.Sum],
  [WordForm.None, WordForm.None],
  [WordForm.SMin, WordForm.UMin],
  [WordForm.SMax, WordForm.UMax],
];

export function wordFormOf(value: Value): WordForm {
  if (value.code === Inst.AtomicRmw || value.code === Inst.CompareExchange) return WordForm.Atomic;
  if (takesLiterals(value)) return WordForm.Needless;
  const opcode = opcodeOf(value);
  if (opcode !== Dx.WaveActiveOp && opcode !== Dx.WavePrefixOp) return FORMS[opcode] ?? WordForm.None;
  const [kind, isUnsigned] = value.args.slice(FIRST_OPERAND + 1).map(constantIndex);
  const form = REDUCTIONS[kind]?.[isUnsigned] ?? WordForm.None;
  return opcode === Dx.WaveActiveOp || form === WordForm.Sum ? form : WordForm.None;
}

/** The size in a lifetime marker and the number of a vector's lane are `i64`, and need no shader flag. */
function takesLiterals({ code, type, args }: Value): boolean {
  const isMarker = code === Inst.Call && args[0].code === Callee.Intrinsic;
  if (!isMarker && code !== Inst.ExtractElement && code !== Inst.InsertElement) return false;
  return type.bits !== 64 && args.every((arg) => arg.type.bits !== 64 || arg.isConstant);
}

/** The same operation, in its `i32` overload. */
export function copyOnWords(call: Value, type: Type, [wide, ...args]: Value[], program: Program): Value {
  const signature = program.types.signature(
    type,
    args.map((arg) => arg.type),
  );
  const name = nameOf(wide)!.replace(/i64$/, "i32");
  const callee = program.declareOperation(name, signature, memoryAttributeOf(opcodeOf(call)));
  const copy = program.module.copy(call, [callee, ...args]);
  copy.type = type;
  copy.annotations = null;
  return copy;
}
