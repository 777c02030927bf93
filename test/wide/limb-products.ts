// Random spellings of a 32-bit product from 16-bit limbs.
import { Listing, type Dice } from "./values.js";

type Operand = string | number;

/** Each step is spelled at random. With `flawAt`, that instruction gets a wrong operation or constant. */
export class LimbProduct extends Listing {
  constructor(
    private readonly dice: Dice,
    private readonly flawAt = -1,
  ) {
    super();
  }

  private op(name: string, ...operands: Operand[]) {
    if (this.lines.length === this.flawAt) {
      const other = { add: "or", or: "and", sub: "add", lshr: "ashr", ashr: "lshr", ult: "ule", ugt: "sgt" }[name];
      if (other) name = other;
      else operands = operands.map((each) => (typeof each === "number" ? Math.abs(each - 1) : each));
    }
    const ordered = /^(add|mul|and|or)$/.test(name) ? this.dice.shuffle(operands) : operands;
    const typed = ordered.map((each) => (typeof each === "number" ? `i32 ${each}` : each));
    return this.emit(name, /^[us][lg][te]$/.test(name) ? "bool" : "i32", ...typed);
  }

  private either(...spellings: (() => string)[]) {
    return this.dice.pick(...spellings)();
  }

  private half(x: string, index: number) {
    return this.emit("zext", "i32", this.emit("extract", "i16", `${this.emit("bitcast", "i16x2", x)} [${index}]`));
  }

  private low(x: Operand): Operand {
    if (typeof x === "number") return x & 0xffff;
    return this.either(
      () => this.op("and", x, 0xffff),
      () => this.op("ubitextract", x, 0, 16),
      () => this.emit("zext", "i32", this.emit("trunc", "i16", x)),
      () => this.half(x, 0),
    );
  }

  private high(x: Operand, isSigned = false): Operand {
    if (typeof x === "number") return isSigned ? x >> 16 : x >>> 16;
    return this.either(
      () => this.op(isSigned ? "ashr" : "lshr", x, 16),
      () => this.op(isSigned ? "sbitextract" : "ubitextract", x, 16, 16),
      ...(isSigned ? [] : [() => this.half(x, 1)]),
    );
  }

  private raised(x: Operand) {
    return this.dice.below(2) ? this.op("shl", x, 16) : this.op("mul", x, 0x10000);
  }

  private sum(...addends: Operand[]) {
    return this.dice.shuffle(addends).reduce((a, b) => this.op("add", a, b)) as string;
  }

  /** The wrapped sum and its carry. */
  private carrying(a: Operand, b: Operand) {
    if (this.dice.below(4) === 0) {
      const both = this.emit("addcarry", "{i32, i32}", a, b);
      return [0, 1].map((output) => this.emit("extract", "i32", `${both} [${output}]`));
    }
    const [sum, addend] = [this.op("add", a, b), this.dice.pick(a, b)];
    const carry = this.either(
      () => this.emit("select", "i32", this.op("ult", sum, addend), 1, 0),
      () => this.emit("select", "i32", this.op("uge", sum, addend), 0, 1),
      () => this.emit("zext", "i32", this.op("ugt", addend, sum)),
    );
    return [sum, carry];
  }

  private partials(a: Operand, b: Operand, isSigned = false) {
    const [x, y] = [a, b].map((word) => [this.low(word), this.high(word, isSigned)]);
    const [first, second] = this.dice.shuffle([this.op("mul", x[0], y[1]), this.op("mul", x[1], y[0])]);
    return [this.op("mul", x[0], y[0]), first, second, this.op("mul", x[1], y[1])];
  }

  private rowByRow([bottom, first, second, top]: string[], isSigned: boolean) {
    const row = this.sum(first, this.high(bottom));
    return this.sum(top, this.high(row, isSigned), this.high(this.sum(second, this.low(row)), isSigned));
  }

  highWord(a: Operand, b: Operand) {
    const partials = this.partials(a, b);
    const [bottom, first, second, top] = partials;
    return this.either(
      () => this.rowByRow(partials, false),
      () => this.sum(top, this.high(first), this.high(this.sum(second, this.low(first), this.high(bottom)))),
      () => {
        const column = this.sum(this.high(bottom), this.low(first), this.low(second));
        return this.sum(top, this.high(first), this.high(second), this.high(column));
      },
      () => {
        const [middle, carry] = this.carrying(first, second);
        return this.sum(top, this.high(middle), this.raised(carry), this.carrying(bottom, this.raised(middle))[1]);
      },
      () => {
        const [middle, carry] = this.carrying(this.sum(first, this.high(bottom)), second);
        return this.sum(top, this.high(middle), this.raised(carry));
      },
      () => {
        const [some, carry] = this.carrying(first, second);
        const [middle, another] = this.carrying(some, this.high(bottom));
        const carries = this.either(
          () => this.raised(this.op(this.dice.pick("or", "xor"), carry, another)),
          () => this.op("or", this.raised(carry), this.raised(another)),
        );
        return this.sum(top, this.op("or", carries, this.high(middle)));
      },
      () => {
        const lower = this.sum(this.high(bottom), this.low(first), this.low(second));
        const upper = this.sum(this.high(lower), this.high(first), this.high(second), this.low(top));
        return this.op("or", this.low(upper), this.raised(this.sum(this.high(upper), this.high(top))));
      },
      () => {
        const middle = this.sum(this.low(first), this.low(second));
        const wrapped = this.op("ult", this.high(this.op("mul", a, b)), this.low(middle));
        return this.sum(top, this.high(first), this.high(second), this.high(middle), this.emit("zext", "i32", wrapped));
      },
      () => {
        const [partly, carry] = this.carrying(bottom, this.raised(first));
        return this.sum(top, this.high(first), this.high(second), carry, this.carrying(partly, this.raised(second))[1]);
      },
    );
  }

  signedHighWord(a: Operand, b: Operand) {
    if (this.dice.below(2)) return this.rowByRow(this.partials(a, b, true), true);
    const ifNegative = (x: Operand, y: Operand) =>
      typeof x === "number"
        ? x >> 31 && y
        : this.either(
            () => this.op("and", this.op("ashr", x, 31), y),
            () => this.op("mul", this.op("lshr", x, 31), y),
            () => this.emit("select", "i32", this.op("slt", x, 0), y, 0),
          );
    return this.op("sub", this.op("sub", this.highWord(a, b), ifNegative(a, b)), ifNegative(b, a));
  }

  lowWord(a: Operand, b: Operand) {
    const [bottom, first, second] = this.partials(a, b);
    return this.either(
      () => this.sum(bottom, this.raised(this.sum(first, second))),
      () => this.sum(bottom, this.raised(first), this.raised(second)),
      () => this.op("or", this.low(bottom), this.raised(this.sum(first, second, this.high(bottom)))),
    );
  }
}
