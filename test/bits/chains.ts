// Random chains of every spelling of bit movement, in the IR's text form.
import { Dice, Listing } from "../wide/values.js";

interface Shape {
  bits: number;
  lanes: number;
}

interface Named extends Shape {
  name: string;
}

const WIDTHS = [8, 16, 32, 64];
const typeOf = ({ bits, lanes }: Shape, kind = "i") => `${kind}${bits}${lanes > 1 ? `x${lanes}` : ""}`;
const times = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const mask = (from: number, width: number) => ((1n << BigInt(width)) - 1n) << BigInt(from);

class Chain {
  private readonly listing = new Listing();
  private readonly values: Named[] = [];
  private readonly dice: Dice;
  readonly parameters: string;

  constructor(seed: number) {
    this.dice = new Dice(seed);
    for (const name of ["%a", "%b"])
      this.values.push({ name, bits: this.width(), lanes: this.dice.pick(1, 1, 2, 3, 4) });
    this.parameters = this.values.map((value) => `${value.name}: ${typeOf(value)}`).join(", ");
  }

  body() {
    const { dice, values } = this;
    for (let links = 2 + dice.below(8); links > 0; links--)
      values.push(this.link(dice.below(4) ? values.at(-1)! : this.any()));
    const last = values.at(-1)!;
    const float = this.listing.emit(dice.pick("utof", "stof"), typeOf({ ...last, bits: 32 }, "f"), last.name);
    return this.listing.using(dice.below(4) ? last.name : float, ...(dice.below(3) ? [] : [this.any().name]));
  }

  private link(value: Named): Named {
    const { dice } = this;
    return dice.pick(
      () => this.resize(value, this.width()),
      () => this.bitcast(value),
      () => this.bitcast(value),
      () => this.moveLanes(value),
      () => this.shift(value),
      () =>
        this.apply(
          dice.pick("and", "and", "or", "xor"),
          value,
          this.constant(value, () => mask(...this.field(value))),
        ),
      () =>
        this.apply(
          dice.pick("udiv", "urem", "mul", "sdiv"),
          value,
          this.constant(value, () => mask(this.place(value), 1)),
        ),
      () => this.apply(dice.pick("ubitextract", "sbitextract"), value, ...this.field(value)),
      () => this.apply("bitinsert", value, this.like(value).name, ...this.field(value)),
      () => this.joinFields(value),
      () => this.replicate(value),
      () => this.splitAndJoin(value),
    )();
  }

  private emit(op: string, shape: Shape, ...operands: (string | number | bigint)[]) {
    return { ...shape, name: this.listing.emit(op, typeOf(shape), ...operands) };
  }

  private apply(op: string, value: Named, ...operands: (string | number | bigint)[]) {
    return this.emit(op, value, value.name, ...operands);
  }

  private any() {
    return this.dice.pick(...this.values);
  }

  private width() {
    return this.dice.pick(...WIDTHS, 32);
  }

  /** Mostly on a byte, where the spellings meet. */
  private place({ bits }: Shape) {
    return this.dice.below(3) ? 8 * this.dice.below(bits / 8) : this.dice.below(bits);
  }

  private field(shape: Shape): [from: number, width: number] {
    const from = this.place(shape);
    return [from, Math.min(shape.bits - from, this.dice.pick(8, 8, 16, 32, 64, this.dice.below(shape.bits)))];
  }

  private constant({ lanes }: Shape, lane: () => number | bigint) {
    return lanes === 1 || this.dice.below(2) ? lane() : `(${times(lanes, lane).join(", ")})`;
  }

  private resize(value: Named, bits: number, extension = this.dice.pick("zext", "sext")) {
    return bits === value.bits
      ? value
      : this.emit(bits < value.bits ? "trunc" : extension, { ...value, bits }, value.name);
  }

  private lane(value: Named) {
    if (value.lanes === 1) return value;
    return this.emit("extract", { ...value, lanes: 1 }, `${value.name} [${this.dice.below(value.lanes)}]`);
  }

  /** Some earlier value, brought to this shape. */
  private like({ bits, lanes }: Shape): Named {
    const other = this.any();
    if (other.lanes === lanes) return this.resize(other, bits);
    if (lanes === 1) return this.resize(this.lane(other), bits);
    return this.emit("construct", { bits, lanes }, ...times(lanes, () => this.resize(this.lane(other), bits).name));
  }

  private bitcast(value: Named) {
    const size = value.bits * value.lanes;
    const shapes = WIDTHS.map((bits) => ({ bits, lanes: size / bits })).filter(({ lanes }) =>
      [1, 2, 3, 4].includes(lanes),
    );
    const shape = this.dice.pick(...shapes);
    if (shape.bits !== value.bits) return this.emit("bitcast", shape, value.name);
    if (typeOf(value) === "i32x2") {
      return this.emit("bitcast", { bits: 64, lanes: 1 }, this.listing.emit("packdouble", "f64", value.name));
    }
    if (typeOf(value) === "i64") {
      return this.emit("unpackdouble", { bits: 32, lanes: 2 }, this.listing.emit("bitcast", "f64", value.name));
    }
    return value.bits === 8
      ? value
      : this.emit("bitcast", value, this.listing.emit("bitcast", typeOf(value, "f"), value.name));
  }

  private moveLanes(value: Named) {
    const { dice } = this;
    const shape = { ...value, lanes: dice.pick(2, 3, 4, 4) };
    const scalar = () => this.like({ ...value, lanes: 1 }).name;
    if (value.lanes === 1) {
      const parts = times(shape.lanes - 1, () => (dice.below(2) ? this.shift(value).name : scalar()));
      return this.emit("construct", shape, ...dice.shuffle([value.name, ...parts]));
    }
    const picks = times(shape.lanes, () => dice.below(2 * value.lanes)).join(", ");
    return dice.pick(
      () => this.lane(value),
      () => this.emit("shuffle", shape, value.name, `${this.like(value).name} [${picks}]`),
      () => this.emit("insert", value, scalar(), `${value.name} [${dice.below(value.lanes)}]`),
    )();
  }

  private shift(value: Named) {
    return this.apply(
      this.dice.pick("shl", "lshr", "ashr"),
      value,
      this.constant(value, () => this.place(value)),
    );
  }

  /** A low field and a high one. Now and then they overlap by a bit, and a sum carries. */
  private joinFields(value: Named) {
    const { dice } = this;
    const at = this.place(value);
    const low = this.apply("and", value, mask(0, at + Number(dice.below(4) === 0)));
    const other = this.like(value);
    const high = dice.pick<[string, number | bigint]>(
      ["shl", at],
      ["mul", mask(at, 1)],
      ["and", mask(at, value.bits - at)],
    );
    const [first, second] = dice.shuffle([low, this.apply(high[0], other, high[1])]);
    return this.apply(dice.pick("or", "add", "xor"), first, second.name);
  }

  /** A product that makes shifted copies of a field, which may overlap. */
  private replicate(value: Named) {
    const factor = times(3, () => mask(this.place(value), 1)).reduce((a, b) => a | b);
    return this.apply("mul", this.apply("and", value, mask(0, this.dice.pick(4, 7, 8))), factor);
  }

  /** Takes each lane apart into narrower integers, and puts those back, perhaps in another order. */
  private splitAndJoin(value: Named) {
    const { dice } = this;
    const width = Math.max(8, value.bits / dice.pick(2, 4));
    const places = times(value.bits / width, (i) => i * width);
    const pieces = places.map((at) => this.resize(this.apply(dice.pick("lshr", "ashr"), value, at), width));
    const placed = (dice.below(2) ? pieces : dice.shuffle(pieces)).map((piece, i) =>
      this.apply("shl", this.resize(piece, value.bits, dice.below(8) ? "zext" : "sext"), places[i]),
    );
    return dice.shuffle(placed).reduce((joined, { name }) => this.apply(dice.pick("or", "add"), joined, name));
  }
}

export function randomChain(seed: number) {
  const chain = new Chain(seed);
  return { parameters: chain.parameters, body: chain.body() };
}
