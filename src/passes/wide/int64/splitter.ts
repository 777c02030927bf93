import { activeBits } from "../../../analysis/known-bits.js";
import { regroup, type Bits } from "../../../ir/bits.js";
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import type { Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { substitute, type Context } from "../../context.js";
import { Draft } from "../draft.js";
import { WORD } from "../two-outputs.js";
import { countOrFind, extractField, insertField } from "./bit-operations.js";
import { divide } from "./division.js";
import { fromFloat, toFloat } from "./floats.js";
import { isWide, join, split, splitConstant } from "./halves.js";
import {
  addOrSubtract,
  bitwise,
  compare,
  extend,
  magnitude,
  multiply,
  negate,
  pair,
  prefer,
  select,
  shift,
  type Pair,
} from "./pairs.js";
import { escapes, fitsSignedWord, isSmallMemory, staysInRange } from "./webs.js";
import { Words } from "./words.js";

/**
 * Drafts one web of 64-bit instructions on pairs of words. Both words of every value are built, and those that no result
 * needs are then dropped: that is the whole analysis of which bits are used, around loops too.
 */
export class Splitter {
  readonly draft: Draft;
  readonly pairs = new Map<Value, Pair>();
  /** What stands for each value that is used outside the web. For a switch, its new selector. */
  private readonly results = new Map<Value, Value>();
  private readonly cases = new Map<Value, Bits[]>();

  constructor(
    private readonly web: readonly Value[],
    private readonly context: Context,
  ) {
    this.draft = new Draft(context.builder);
    for (const value of web) {
      if (value.op !== Op.Phi) for (const arg of value.args) this.admit(arg, value);
      context.builder.before(value);
      if (isWide(value.type)) this.record(value, this.wideResult(value));
      else this.results.set(value, this.narrowResult(value));
    }
    const members = new Set(web);
    for (const value of web) {
      if (value.op === Op.Phi) this.connectPhis(value);
      if (!escapes(value, members)) continue;
      context.builder.after(value);
      this.results.set(value, join(this.wordsFor(value.type), this.pairs.get(value)!, value.type));
    }
    this.draft.keepOnly(this.results.values());
  }

  /** Puts the draft in the place of the web. */
  commit(rule: string): void {
    this.context.rewrote(rule, this.web, this.draft.built);
    for (const [old, result] of this.results) {
      if (old.op === Op.Switch) {
        old.setArg(0, result);
        old.block!.cases = this.cases.get(old)!;
      } else {
        substitute(old, result);
      }
    }
    for (const old of this.web) if (old.op !== Op.Switch) old.erase();
  }

  private wordsFor({ lanes }: Type): Words {
    return new Words(this.context, Math.max(lanes, 1));
  }

  /** A value that is not wide, which may itself be a result of the web. */
  private current(value: Value): Value {
    return this.results.get(value) ?? value;
  }

  private record(value: Value, { low, high }: Pair): void {
    for (const word of [low, high]) if (word.block !== null) word.flags |= value.flags & Flag.NonUniform;
    const fitsWord = activeBits(value) <= WORD;
    this.pairs.set(value, { low, high: fitsWord ? this.context.module.constants.zero(high.type) : high });
  }

  /** Splits an operand that comes from outside the web, once, where it is defined. */
  private admit(value: Value, user: Value): void {
    if (!isWide(value.type) || this.pairs.has(value)) return;
    const { builder } = this.context;
    const { func } = user.block!;
    if (value.block !== null) builder.after(value);
    else if (!value.isConstant) builder.before(func.variables.at(-1)?.next ?? func.entry.first!);
    const w = this.wordsFor(value.type);
    const isExtension = value.op === Op.ZExt || value.op === Op.SExt;
    this.record(
      value,
      value.isConstant ? splitConstant(w, value) : isExtension ? this.wideResult(value) : split(w, value),
    );
  }

  private connectPhis(phi: Value): void {
    for (const arg of phi.args) this.admit(arg, phi);
    for (const half of ["low", "high"] as const) {
      const word = this.pairs.get(phi)![half];
      if (word.op === Op.Phi) word.setArgs(phi.args.map((arg) => this.pairs.get(arg)![half]));
    }
  }

  /** A count, position or index of any width, as a word. */
  private wordOf(value: Value): Value {
    if (isWide(value.type)) return this.pairs.get(value)!.low;
    return resize(this.wordsFor(value.type), Op.ZExt, this.current(value), WORD);
  }

  private wideResult(value: Value): Pair {
    const { op, type, args } = value;
    const { builder } = this.context;
    const w = this.wordsFor(type);
    const [a, b, c] = args.map((arg) => this.pairs.get(arg)!);
    const inEachLane = (arg: Value): Value =>
      type.lanes === 1
        ? this.wordOf(arg)
        : builder.emit(Op.Construct, w.type, new Array<Value>(type.lanes).fill(this.wordOf(arg)));
    switch (op) {
      case Op.Phi: {
        // Until it is connected, analyses must take a phi to be anything. One without operands would be nothing.
        const unknown = (): Value[] => args.map(() => builder.constants.undef(w.type));
        return {
          low: builder.phi(value.block!, w.type, unknown()),
          high: builder.phi(value.block!, w.type, unknown()),
        };
      }
      case Op.Copy:
        return a;
      case Op.Bitcast:
        return a ?? split(w, this.current(args[0]));
      case Op.ZExt:
      case Op.SExt:
        return extend(w, resize(w, op, this.current(args[0]), WORD), op === Op.SExt);
      case Op.FToU:
      case Op.FToS:
        return fromFloat(w, op, this.current(args[0]));
      case Op.Select:
        return select(w, this.current(args[0]), b, c);
      case Op.Not:
        return bitwise(w, op, a);
      case Op.And:
      case Op.Or:
      case Op.Xor:
        return bitwise(w, op, a, b);
      case Op.Add:
      case Op.Sub:
        return addOrSubtract(w, op, a, b);
      case Op.Neg:
        return negate(w, a);
      case Op.Abs:
        return magnitude(w, a);
      case Op.Sign: {
        const isNonZero = w.select(compare(w, Op.Ne, a, pair(w, 0, 0)), 1, 0);
        return pair(w, w.apply(Op.Or, w.sign(a.high), isNonZero), w.sign(a.high));
      }
      case Op.Mul:
        return multiply(w, a, b);
      case Op.UDiv:
      case Op.URem:
      case Op.SDiv:
      case Op.SRem:
      case Op.SMod:
        return divide(w, op, a, b);
      case Op.Shl:
      case Op.LShr:
      case Op.AShr:
        return shift(w, op, a, this.wordOf(args[1]));
      case Op.UMin:
      case Op.SMin:
        return prefer(w, op === Op.UMin ? Op.ULt : Op.SLt, a, b);
      case Op.UMax:
      case Op.SMax:
        return prefer(w, op === Op.UMax ? Op.UGt : Op.SGt, a, b);
      case Op.UClamp:
        return prefer(w, Op.ULt, prefer(w, Op.UGt, a, b), c);
      case Op.SClamp:
        return prefer(w, Op.SLt, prefer(w, Op.SGt, a, b), c);
      case Op.BitReverse:
        return bitwise(w, op, { low: a.high, high: a.low });
      case Op.BitCount:
      case Op.FindLsb:
      case Op.FindUMsb:
      case Op.FindSMsb:
        return extend(w, a ? countOrFind(w, op, a) : w.emit(op, w.type, this.current(args[0])), true);
      case Op.UBitExtract:
      case Op.SBitExtract:
        return extractField(w, a, inEachLane(args[1]), inEachLane(args[2]), op === Op.SBitExtract);
      case Op.BitInsert:
        return insertField(w, a, b, inEachLane(args[2]), inEachLane(args[3]));
      default:
        return { low: this.moveLanes(value, w, "low"), high: this.moveLanes(value, w, "high") };
    }
  }

  private moveLanes({ op, args, literals }: Value, w: Words, half: keyof Pair): Value {
    const index = op === Op.ExtractDynamic || op === Op.InsertDynamic ? args.length - 1 : -1;
    const operands = args.map((arg, i) => (i === index ? this.wordOf(arg) : this.pairs.get(arg)![half]));
    return this.context.builder.emit(op, w.type, operands, literals);
  }

  private narrowResult(value: Value): Value {
    const { op, type, args } = value;
    const [a, b] = args.map((arg) => this.pairs.get(arg));
    if (a === undefined) return this.withWordOperands(value);
    const w = this.wordsFor(args[0].type);
    switch (op) {
      case Op.Trunc:
        return resize(w, Op.ZExt, a.low, type.bits);
      case Op.Bitcast:
        return join(w, a, type);
      case Op.UToF:
      case Op.SToF:
        return toFloat(w, op, type, a);
      case Op.Switch:
        return this.selector(value, w, a);
      default:
        return b ? compare(w, op, a, b) : resize(w, Op.SExt, countOrFind(w, op, a), type.bits);
    }
  }

  /** The same instruction, where only a count or an index was wide. */
  private withWordOperands(value: Value): Value {
    const { builder, module, settings, target } = this.context;
    const isIndexed = (value.op === Op.Access || value.op === Op.Step) && !isSmallMemory(value);
    const isInRange = isIndexed && staysInRange(value, target);
    // An index is signed, and one that counts bytes may need all 32 bits.
    const staysWide = isInRange && value.type.element!.bits <= 8 && settings.int64 === "keep";
    const operands = value.args.map((arg) => {
      if (!isWide(arg.type)) return this.current(arg);
      const { low, high } = this.pairs.get(arg)!;
      const w = this.wordsFor(arg.type);
      if (!isIndexed || fitsSignedWord(arg)) return low;
      if (isInRange) return staysWide ? w.emit(Op.ZExt, arg.type, low) : low;
      // An index that is out of bounds must not wrap to one that is in them.
      return w.select(w.apply(Op.Eq, high, 0), low, -1);
    });
    return builder.insert(module.copy(value, operands));
  }

  /** A word to switch on. The cases keep their low words if that is all that tells them apart, and are else numbered. */
  private selector(terminator: Value, w: Words, selector: Pair): Value {
    const cases = terminator.block!.cases.map((bits) => regroup([bits], 2 * WORD, WORD) as number[]);
    if (cases.length > 0 && cases.every(([, high]) => high === cases[0][1])) {
      const lows = new Set(cases.map(([low]) => low));
      let noCase = 0;
      while (lows.has(noCase)) noCase++;
      this.cases.set(terminator, [...lows]);
      return w.select(w.apply(Op.Eq, selector.high, cases[0][1]), selector.low, noCase);
    }
    const numbers = cases.map((_, i) => i + 1);
    this.cases.set(terminator, numbers);
    return cases.reduce(
      (earlier, [low, high], i) => w.select(compare(w, Op.Eq, selector, pair(w, low, high)), numbers[i], earlier),
      w.value(0),
    );
  }
}

function resize(w: Words, extension: Op, value: Value, bits: number): Value {
  if (value.type.bits === bits) return value;
  const { types } = w.context.module;
  const type = bits === 1 ? w.truth : types.vector(types.int(bits), value.type.lanes);
  return w.emit(bits > value.type.bits ? extension : Op.Trunc, type, value);
}
