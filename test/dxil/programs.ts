// Random compute shaders in HLSL, dense in what the passes look for. Each is defined for any contents of its buffer.
import { Random, times } from "../random/random.js";

const VARIABLES = times(8, (i) => `v${i}`);
const CONSTANTS = [0, 1, 3, 8, 15, 16, 255, 256, 0xff00, 0xffff, 0xff0000, 0xffff0000, 0x80000000, 0xffffffff];

/** DXC's arguments for a Shader Model's minor version. */
export function flagsFor(minor: number) {
  return `-T cs_6_${minor}${minor >= 2 ? " -enable-16bit-types" : ""}`;
}

/** Every binding is meant for one buffer, so that any two accesses may overlap. */
export function generateHlsl(seed: number, statements: number, minor: number) {
  const writer = new Writer(new Random(seed, "hlsl"), minor);
  return `struct Record { uint a, b; float c; uint2 d; uint e[3]; };
    RWByteAddressBuffer words : register(u0);
    RWByteAddressBuffer other : register(u1);
    RWStructuredBuffer<Record> records : register(u2);
    groupshared uint board[64];
    static uint total = 7;

    [numthreads(64, 1, 1)]
    void main(uint id : SV_DispatchThreadID) {
      uint at = 32 * id;
      uint ${VARIABLES.map((name, i) => `${name} = words.Load(at + ${4 * i})`).join(", ")};
      uint table[4] = { v0, v1, 5, v3 };
      board[id] = v2;
      ${times(statements, () => writer.statement(2)).join("\n")}
      words.Store2(at, words.Load2(at) ^ uint2(v0 + v1 + v2 + v3 + total, v4 ^ v5 ^ v6 ^ v7));
    }`;
}

class Writer {
  private counters = 0;

  constructor(
    private readonly random: Random,
    private readonly minor: number,
  ) {}

  statement(depth: number): string {
    const { random } = this;
    const [x, y] = random.shuffled(VARIABLES);
    const value = () => this.expression(2);
    const body = () => `{ ${times(random.between(1, 3), () => this.statement(depth - 1)).join(" ")} }`;
    const nests = Number(depth > 0);
    return random.oneOf(
      [8, () => `${x} ${random.pick(["+=", "^=", "-="])} ${value()};`],
      [3, () => `${this.buffer()}.Store(${this.address()}, ${value()});`],
      [1, () => `${this.buffer()}.Store2(${this.address()}, uint2(${x}, ${value()}));`],
      [1, () => `{ uint3 t = ${this.buffer()}.Load3(${this.address()}); ${x} += t.x; ${y} ^= t.z; }`],
      [2, () => this.adjacent((address, name) => `${name} += words.Load(${address});`)],
      [2, () => this.adjacent((address, name) => `words.Store(${address}, ${name});`)],
      [2, () => `records[id].${random.pick(["a", "b", "d.x", "d.y", "e[1]"])} = ${value()};`],
      [1, () => `records[id].c = float(${x} & 4095);`],
      [1, () => `${random.pick([`table[${x} & 3]`, "table[1]", "board[id]", "total"])} = ${value()};`],
      [1, () => `{ uint2 t; asuint(asdouble(${x}, ${y} >> 2), t.x, t.y); ${x} += t.y; ${y} ^= t.x; }`],
      [Number(this.minor >= 2), () => `words.Store<uint16_t>(at + ${2 * random.below(16)}, uint16_t(${value()}));`],
      [2 * nests, () => `${random.pick(["", "[branch] "])}if (${this.condition()}) ${body()} else ${body()}`],
      [nests, () => `if (${this.condition()}) ${body()}`],
      [nests, () => `switch (${x} & 7) { case 0: case 5: ${body()} break; case 2: ${body()} break; default: break; }`],
      [nests, () => this.loop(`i${this.counters++}`, x, body())],
    );
  }

  private loop(counter: string, bound: string, body: string) {
    const steps = `${bound} ^= ${counter}; if (${this.condition()}) ${this.random.pick(["break", "continue"])}; ${body}`;
    return `[loop] for (uint ${counter} = 0; ${counter} < (id & 3); ${counter}++) { ${steps} }`;
  }

  private adjacent(access: (address: string, variable: string) => string) {
    const { random } = this;
    const base = random.pick(["at", "at + 12", "at - 8", "id * 4", "2036"]);
    const accesses = times(random.between(2, 5), (i) => access(`${base} + ${4 * i}`, random.pick(VARIABLES)));
    return random.shuffled([...accesses, random.chance(0.3) ? this.statement(0) : ""]).join(" ");
  }

  private buffer() {
    return this.random.pick(["words", "words", "other"]);
  }

  private address() {
    const { random } = this;
    return random.chance(0.8) ? `at + ${4 * random.below(8)}` : `at + (${random.pick(VARIABLES)} & 28)`;
  }

  private condition() {
    const { random } = this;
    const cast = random.pick(["", "int"]);
    return `${cast}(${random.pick(VARIABLES)}) ${random.pick(["<", ">=", "!="])} ${cast}(${this.expression(1)})`;
  }

  private expression(depth: number): string {
    const { random, minor } = this;
    const variable = () => random.pick(VARIABLES);
    if (depth === 0) return random.chance(0.9) ? variable() : `${random.pick(CONSTANTS)}u`;
    const e = () => this.expression(depth - 1);
    const count = () => random.pick([8, 16, 24, random.between(1, 31)]);
    const constant = () => `${random.pick(CONSTANTS)}u`;
    const wide = (type: string) => `${type}64_t(${type}(${variable()})) * ${type}64_t(${type}(${e()}))`;
    const lane = () => random.pick(["x", "y", "z", "w"]);
    const divisor = () => `(${variable()} >> 20 | 1)`;
    return random.oneOf(
      [3, variable],
      [6, () => `(${e()} ${random.pick(["+", "-", "*", "&", "|", "^"])} ${e()})`],
      [3, () => `((${e()} ${random.pick([">>", "<<"])} ${count()}) & ${constant()})`],
      [2, () => `((${e()} & 255) << ${count()} | (${e()} & ${constant()}))`],
      [1, () => `uint(int(${e()} << ${count()}) >> ${count()})`],
      [1, () => `(${e()} ${random.pick([">>", "<<"])} (${variable()} & 31))`],
      [1, () => `(${random.pick(["~", "-"])}${e()})`],
      [1, () => ((x, y) => `(${x} / ${y} + ${x} % ${y} * 3)`)(variable(), divisor())],
      [1, () => `${random.pick(["min", "max"])}(${e()}, ${e()})`],
      [1, () => `uint(${random.pick(["min", "max"])}(int(${e()}), int(${e()})))`],
      [1, () => `${random.pick(["countbits", "reversebits", "firstbitlow"])}(${e()})`],
      [1, () => `(${this.condition()} ? ${e()} : ${e()})`],
      [1, () => `uint(${wide(random.pick(["uint", "int"]))} >> 32)`],
      [1, () => `uint((uint64_t(${e()}) << 32 | ${e()}) >> ${count() + random.pick([0, 8, 32])})`],
      [1, () => `asuint(float(${e()} >> 24) * 0.5 + abs(float(int(${e()}) >> 24)))`],
      [2, () => `${this.buffer()}.Load(${this.address()})`],
      [1, () => `records[id].${random.pick(["a", "b", "d.y", "e[0]", "e[2]"])}`],
      [1, () => random.pick([`table[${variable()} & 3]`, "table[1]", "board[id]", "total"])],
      [Number(minor >= 2), () => `uint(${random.pick(["uint16_t", "int16_t"])}(${e()}) + int16_t(${e()} >> 16))`],
      [Number(minor >= 2), () => `uint(words.Load<uint16_t>(at + ${2 * random.below(16)}))`],
      [
        2 * Number(minor >= 6),
        () => `uint(${random.pick(["pack_u8", "pack_clamp_u8"])}(int4(${times(4, e).join(", ")})))`,
      ],
      [2 * Number(minor >= 6), () => `uint(unpack_${random.pick(["u8u32", "s8s32"])}(${e()}).${lane()})`],
    );
  }
}
