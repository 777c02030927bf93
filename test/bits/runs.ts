// Random runs of narrow loads and stores, shuffled among others that may touch the same bytes.
import { Dice } from "../wide/values.js";
import { BUFFERS, bufferModule, type BufferName } from "./buffers.js";

/** What the address of the buffers is a multiple of. */
export const ADDRESS_ALIGNMENT = 4;
const RUNS = 10;
/** Every load is mixed into a word that is stored here last, beyond what the runs reach. */
const DIGEST_INDEX = 255;

const lowestBit = (number: number) => number & -number;

class Runs {
  private readonly lines: string[] = [];
  private digest = "%v";

  constructor(
    private readonly dice: Dice,
    private readonly byAddress: boolean,
  ) {}

  body() {
    const { dice } = this;
    for (let i = 0; i < RUNS; i++) {
      const accesses = Array.from({ length: dice.pick(1, 1, 2, 3) }, () => this.run()).flat();
      for (const access of dice.below(3) ? dice.shuffle(accesses) : accesses) access();
    }
    const pointer = this.emit("OpAccessChain %p32 %words %u32_0", `%u32_${DIGEST_INDEX}`);
    return [...this.lines, `OpStore ${pointer} ${this.digest} Aligned 4`].join("\n");
  }

  private emit(...words: string[]) {
    this.lines.push(`%t${this.lines.length} = ${words.join(" ")}`);
    return `%t${this.lines.length - 1}`;
  }

  private word(op: string, ...operands: (string | number)[]) {
    return this.emit(op, "%u32", ...operands.map((each) => (typeof each === "number" ? `%u32_${each >>> 0}` : each)));
  }

  /** Accesses to neighbouring elements, each to be emitted when it is called. */
  private run() {
    const { dice } = this;
    const buffer = dice.pick<BufferName>("bytes", "bytes", "bytes", "shifted", "shorts", "shorts", "words");
    const { bits, start } = BUFFERS[buffer];
    const scale = dice.pick(0, 1, 2, 4, 4, 6, 8, 12, 16, 16);
    const base = this.word("OpIMul", dice.pick("%a", "%a", "%b"), scale);
    const first = dice.pick(0, 0, 0, 1, 2, 2, 4, 8, -4, -8) + (scale < 2 ? 8 : 0);
    const [isLoad, isWide, stored] = [dice.below(2) === 0, dice.below(8) === 0, dice.pick("%v", "%w", this.digest)];

    return Array.from({ length: dice.pick(1, 2, 2, 3, 4, 4, 4, 6, 8) }, (_, i) => () => {
      const index = this.index(base, scale, first + i);
      const pointer = this.emit(
        `OpAccessChain %p${bits} %${buffer} %u32_0`,
        isWide ? this.emit("OpUConvert %u64", index) : index,
      );
      const alignment = lowestBit(ADDRESS_ALIGNMENT | ((scale * bits) / 8) | (start + ((first + i) * bits) / 8));
      const operands = this.byAddress ? `Aligned ${dice.below(4) ? alignment : bits / 8}` : "";
      if (isLoad) this.load(pointer, bits, operands);
      else this.store(pointer, bits, this.word("OpShiftRightLogical", stored, (i * bits) % 32), operands);
    });
  }

  /** `base + offset`, in one of its spellings. */
  private index(base: string, scale: number, offset: number) {
    const below = offset & (lowestBit(scale | 4) - 1);
    return this.dice.pick(
      () => this.word("OpIAdd", base, offset),
      () => this.word("OpIAdd", offset, base),
      () => this.word("OpISub", base, -offset),
      () => this.word("OpBitwiseOr", this.word("OpIAdd", base, offset - below), below),
    )();
  }

  private load(pointer: string, bits: number, operands: string) {
    const loaded = this.emit(`OpLoad %u${bits}`, pointer, operands);
    const word = bits === 32 ? loaded : this.word(this.dice.pick("OpUConvert", "OpSConvert"), loaded);
    this.digest = this.word("OpIAdd", this.word("OpIMul", this.digest, 31), word);
  }

  private store(pointer: string, bits: number, word: string, operands: string) {
    const value = bits === 32 ? word : this.emit(`OpUConvert %u${bits}`, word);
    this.lines.push(`OpStore ${pointer} ${value} ${operands}`);
  }
}

/** Its accesses stay within 1 KB of the buffers' start while `%a` and `%b` are from 4 to 12. */
export function randomRuns(seed: number, byAddress: boolean) {
  return bufferModule({ body: new Runs(new Dice(seed), byAddress).body(), byAddress });
}
