import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { ARRAY, fixed, literal } from "../../src/dxil/bitstream/abbreviation.js";
import { parseBitstream, type BitBlock } from "../../src/dxil/bitstream/parse.js";
import { Records } from "../../src/dxil/bitstream/records.js";
import { BitWriter } from "../../src/dxil/bitstream/writer.js";
import { BlockId, ConstantCode, Inst, MetadataCode, TypeCode } from "../../src/dxil/codes.js";
import { disassemble, optimize, ShaderoptError } from "../../src/engine/index.js";
import { Random } from "../random/random.js";
import { bitcodeOf } from "../support/dxil.js";
import { casePath } from "../support/index.js";

const container = readFileSync(casePath("repack.dxil"));
const bitcode = bitcodeOf(container);
const codePart = bitcode.byteOffset - container.byteOffset - 24;

function withWord(at: number, word: number) {
  const copy = Buffer.from(container);
  copy.writeUInt32LE(word, at);
  return copy;
}

function inModule(write: (bits: BitWriter) => void) {
  const bits = new BitWriter();
  bits.enter(BlockId.Module, 3);
  write(bits);
  bits.exit();
  return bits.finish();
}

/** The case's bitcode, with `change` applied to each record's operands, and perhaps a source location at the end. */
function edited(change: (block: BlockId, code: number, operands: number[]) => number[], location?: number[]) {
  const stream = parseBitstream({ bytes: bitcode, offset: 0 });
  const copy = (bits: BitWriter, block: BitBlock) => {
    for (const records = new Records(stream, block); records.advance();)
      bits.pushAll(change(block.id, records.code, records.rest())).record(records.code);
    if (location && block.id === BlockId.Function) bits.pushAll(location).record(Inst.Location);
    for (const inner of block.blocks.filter(({ id }) => id !== BlockId.Info)) {
      bits.enter(inner.id, 3);
      copy(bits, inner);
      bits.exit();
    }
  };
  return inModule((bits) => copy(bits, stream.module));
}

const withRecords = (id: BlockId, which: number, change: (operands: number[]) => number[]) =>
  edited((block, code, operands) => (block === id && code === which ? change(operands) : operands));

function failureOf(input: Uint8Array) {
  try {
    disassemble(input);
    optimize(input);
    return undefined;
  } catch (error) {
    if (error instanceof ShaderoptError) return error;
    throw error;
  }
}

describe("malformed DXIL", () => {
  it("is made here from a module that is sound", () => {
    expect(disassemble(edited((_, __, operands) => operands))).toBe(disassemble(bitcode));
  });

  it.each<[string, Uint8Array, RegExp, number?]>([
    ["a header cut short", container.subarray(0, 30), /header: the file ends/, 30],
    ["a file cut short", container.subarray(0, 2000), /gives a size of/, 24],
    ["a huge part count", withWord(28, 0xffffffff), /cannot have 4294967295 parts/, 28],
    ["an offset outside the file", withWord(32, 0xfffffffc), /no part can begin/, 32],
    ["an offset inside the header", withWord(36, 8), /no part can begin/, 36],
    ["a huge part", withWord(codePart - 4, 0xffffffff), /the DXIL part: it runs past/, codePart - 4],
    ["overlapping parts", withWord(container.readUInt32LE(32) + 4, 12), /the ISG1 part: it overlaps the SFI0/],
    ["bitcode outside its part", withWord(codePart + 20, 1 << 20), /bitcode lies outside/, codePart + 16],
    ["no bitcode", withWord(codePart + 24, 0), /does not begin with BC/, codePart + 24],
    ["a block longer than the file", withWord(codePart + 32, 0xffffffff), /Module block: its length/],
    ["bare bitcode cut short", bitcode.subarray(0, 400), /cut short/],
    [
      "an undefined abbreviation",
      inModule((bits) => bits.record(1, { id: 5, fields: [literal(1)] })),
      /abbreviation 5 is not/,
    ],
    ["an array of nothing", inModule((bits) => bits.define([literal(1), ARRAY])), /array or a blob out of place/],
    ["a field that is too wide", inModule((bits) => bits.define([fixed(33)])), /cannot have 33 bits/],
    [
      "a huge array that takes no bits",
      inModule((bits) => {
        const { id } = bits.define([literal(1), ARRAY, literal(0)]);
        bits.pushAll(new Array(1e6).fill(0)).record(1, { id, fields: [literal(1), ARRAY, literal(0)] });
      }),
      /1000000 operands is more than the file can hold/,
    ],
    [
      "blocks nested without end",
      inModule((bits) => {
        for (let i = 0; i < 1000; i++) bits.enter(BlockId.Types, 3);
        for (let i = 0; i < 1000; i++) bits.exit();
      }),
      /nest too deeply/,
    ],
    ["a huge block count", withRecords(BlockId.Function, Inst.DeclareBlocks, () => [2 ** 31]), /2147483648 blocks/],
    [
      "a type that is not defined",
      withRecords(BlockId.Types, TypeCode.Pointer, () => [9999, 0]),
      /type 9999, which is not/,
    ],
    ["an odd address space", withRecords(BlockId.Types, TypeCode.Pointer, (o) => o.with(1, 99)), /no address space 99/],
    ["an odd integer", withRecords(BlockId.Types, TypeCode.Integer, () => [128]), /no integer of 128 bits/],
    [
      "a value that is never defined",
      withRecords(BlockId.Function, Inst.Binary, (o) => o.with(1, -5000)),
      /never defined/,
    ],
    [
      "a value that uses itself",
      withRecords(BlockId.Function, Inst.Binary, (o) => o.with(1, 0)),
      /not defined on every path/,
    ],
    ["a later value of another type", withRecords(BlockId.Function, Inst.Binary, (o) => o.with(1, -1)), /another type/],
    [
      "a constant that is not defined",
      withRecords(BlockId.Constants, ConstantCode.Aggregate, (o) => o.with(0, 9999)),
      /value 9999/,
    ],
    ["metadata that is not defined", withRecords(BlockId.Metadata, MetadataCode.Tuple, () => [9999]), /metadata 9998/],
    [
      "a call without its arguments",
      withRecords(BlockId.Function, Inst.Call, (o) => o.slice(0, 4)),
      /number of arguments/,
    ],
  ])("is refused with its place: %s", (_, input, message, byteOffset) => {
    const { code, place, message: given } = failureOf(input)!;
    expect(given).toMatch(message);
    expect(code).toBe("malformed-module");
    expect(place.byteOffset).toBeLessThanOrEqual(input.length);
    expect(place.byteOffset).toBe(byteOffset ?? Number(/at byte (\d+)/.exec(given)![1]));
  });

  it.each<[string, Uint8Array, RegExp]>([
    [
      "Shader Model 5",
      Buffer.from(container.toString("latin1").replaceAll("DXIL", "SHEX"), "latin1"),
      /Shader Model 5/,
    ],
    ["a container without code", withWord(codePart - 8, Buffer.from("PRIV").readUInt32LE()), /no DXIL part/],
    ["bitcode for a CPU", inModule((bits) => bits.pushText("x86_64-linux").record(2)), /another target/],
  ])("is told apart from %s", (_, input, message) => {
    expect(failureOf(input)).toMatchObject({ code: "not-a-module", message: expect.stringMatching(message) });
  });

  it("is not optimized around source locations that no compile unit owns", () => {
    const located = edited((_, __, operands) => operands, [7, 1, 0, 0]);
    expect(optimize(located).report.missed[0].hint).toContain("strip=debug");
    expect(optimize(located, { strip: "debug" }).module).toEqual(optimize(bitcode).module);
  });

  it("never gets as far as breaking the optimizer, whichever operand or bit is damaged", () => {
    const random = new Random(1, "damage");
    const damaged = (operand: number) => random.pick([0, operand + 1, operand - 1, random.below(40), random.word()]);
    const codes = new Set<string | undefined>();
    for (let round = 0; round < 1500; round++) {
      const flipped = random.below(container.length);
      const input =
        round % 3 === 0
          ? container.map((byte, i) => (i === flipped ? byte ^ (1 << random.below(8)) : byte))
          : edited((_, __, operands) => operands.map((operand) => (random.chance(0.002) ? damaged(operand) : operand)));
      const failure = failureOf(input);
      expect(failure?.code, failure?.message).not.toBe("optimizer-failed");
      codes.add(failure?.code);
    }
    expect([...codes]).toEqual(expect.arrayContaining([undefined, "malformed-module"]));
  });
});
