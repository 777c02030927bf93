// Operations that passes know only by their `WordForm`, such as those across a subgroup, done on words.
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import { WordForm } from "../../../ir/target.js";
import type { Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { WORD } from "../two-outputs.js";
import { isWide, join, split, twoWords } from "./halves.js";
import { addOrSubtract, multiply, pair, type Pair } from "./pairs.js";
import { Words, type Word } from "./words.js";

const HALF = WORD / 2;
const SIGN = 2 ** (WORD - 1);

/** The operation, with a word in place of its 64-bit operand. */
type OnWord = (word: Word) => Value;

export function hasWordForm(opaque: Value, { target }: Context): boolean {
  const form = target.wordForm(opaque);
  if (form <= WordForm.Needless || opaque.has(Flag.Decorated)) return false;
  const operands = opaque.args.filter(({ type }) => isWide(type));
  return form === WordForm.TwoWords || operands.length === (form === WordForm.MultiplyAdd ? 3 : 1);
}

/** Builds what stands for `opaque`. */
export function opaqueOnWords(opaque: Value, context: Context): Value {
  const { builder, target } = context;
  const form = target.wordForm(opaque);
  const withOperand = (operand: (wide: Value) => Value, type: Type): Value => {
    const args = opaque.args.map((arg) => (isWide(arg.type) ? operand(arg) : arg));
    return builder.insert(target.onWords(opaque, isWide(opaque.type) ? type : opaque.type, args));
  };
  if (form === WordForm.TwoWords) {
    const both = twoWords(context)!;
    const result = withOperand((wide) => builder.emit(Op.Bitcast, both, [wide]), both);
    return isWide(opaque.type) ? builder.emit(Op.Bitcast, opaque.type, [result]) : result;
  }

  const operands = opaque.args.filter(({ type }) => isWide(type));
  const w = new Words(context, operands[0].type.lanes);
  const pairs = operands.map((operand) => split(w, operand));
  const onWord: OnWord = (word) => withOperand(() => w.value(word), w.type);
  return isWide(opaque.type)
    ? join(w, wideResult(w, form, pairs, onWord), opaque.type)
    : narrowResult(w, form, pairs[0], onWord);
}

function wideResult(w: Words, form: WordForm, [a, b, c]: Pair[], onWord: OnWord): Pair {
  if (form === WordForm.MultiplyAdd) return addOrSubtract(w, Op.Add, multiply(w, a, b), c);
  if (form === WordForm.EachWord) return pair(w, onWord(a.low), onWord(a.high));
  if (form === WordForm.Sum) {
    // No subgroup has lanes enough for a sum of half words to lose a carry.
    const bottom = onWord(w.apply(Op.And, a.low, 2 ** HALF - 1));
    const middle = onWord(w.apply(Op.LShr, a.low, HALF));
    const raised = pair(w, w.apply(Op.Shl, middle, HALF), w.apply(Op.LShr, middle, HALF));
    return addOrSubtract(w, Op.Add, pair(w, bottom, onWord(a.high)), raised);
  }
  // Only the lanes that have the winning high word compete with their low one, which is unsigned in any case.
  const high = onWord(a.high);
  const loser = form === WordForm.UMin || form === WordForm.SMin ? -1 : 0;
  const bias = form === WordForm.SMin || form === WordForm.SMax ? SIGN : 0;
  const low = w.select(w.apply(Op.Eq, a.high, high), a.low, loser);
  return pair(w, w.apply(Op.Xor, onWord(w.apply(Op.Xor, low, bias)), bias), high);
}

function narrowResult(w: Words, form: WordForm, { low, high }: Pair, onWord: OnWord): Value {
  // The -1 that says that no bit was found stays as it is.
  const search = (isInFirst: Value, first: Value, inSecond: Value): Value =>
    w.select(isInFirst, onWord(first), w.apply(Op.Or, inSecond, WORD));
  switch (form) {
    case WordForm.SearchUp:
      return search(w.apply(Op.Ne, low, 0), low, onWord(high));
    case WordForm.SearchDown:
      return search(w.apply(Op.Ne, high, 0), high, onWord(low));
    case WordForm.SearchDownSigned: {
      const differing = w.apply(Op.Xor, low, w.sign(high));
      const inLow = w.select(w.apply(Op.SLt, differing, 0), 0, onWord(differing));
      return search(w.apply(Op.Ne, high, w.sign(high)), high, inLow);
    }
    default:
      return w.apply(form === WordForm.Count ? Op.Add : Op.And, onWord(low), onWord(high));
  }
}
