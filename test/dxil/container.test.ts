// What must follow a rewrite, and what comes back as it came.
import { expect, it } from "vitest";
import { digestOf } from "../../src/dxil/digest.js";
import { parseBitstream } from "../../src/dxil/bitstream/parse.js";
import { readProgram } from "../../src/dxil/read/index.js";
import { writeProgram } from "../../src/dxil/write/index.js";
import { disassemble, optimize } from "../../src/engine/index.js";
import { bitcodeOf, countListed, listingFault, partsOf } from "../support/dxil.js";
import { compileHlsl, describeWith, inspectDxil } from "../support/index.js";
import { compute, expectUntouched, never, trials, type Shader } from "./harness.js";
import { samples } from "./samples.js";

const unreached = (code: string, declarations = "", flags = "-T cs_6_2") =>
  compute(`words.Store(at, id); if (${never("id")}) { ${code} }`, declarations, flags);
const images = "Texture2D image; SamplerState filter; SamplerComparisonState compare;";
const unsampled = (code: string, model: string, stage = "ps"): Shader => ({
  flags: `-T ${stage}_${model}`,
  source: `${images} float4 main(float2 uv : UV, uint id : ID) : SV_Target { if (${never("id")}) return ${code}; return id; }`,
});
const storing = (value: string) => `words.Store(at + 4, ${value});`;

/** By the features that each loses. */
const losses: Record<string, Shader> = {
  Int64: unreached(storing("uint(uint64_t(id) * at / 7)")),
  "Doubles DoubleExtensions": unreached(storing("uint(double(id) / 7)")),
  LowPrecision: unreached(storing("uint(sqrt(half(id)))"), "", "-T cs_6_2 -enable-16bit-types"),
  "LowPrecision ": unreached(storing("uint(sqrt(min16float(id)))")),
  WaveOps: unreached(storing("WaveActiveSum(id)")),
  Msad: unreached(storing("msad4(id, at, 0).y")),
  TypedUavLoadAdditionalFormats: unreached(storing("typed[id].y"), "RWBuffer<uint2> typed;"),
  ResourceDescriptorHeapIndexing: unreached(
    "RWByteAddressBuffer b = ResourceDescriptorHeap[id]; b.Store(0, 1);",
    "",
    "-T cs_6_6",
  ),
  TiledResources: unsampled("image.Sample(filter, uv, 0, 1)", "6_0"),
  AdvancedTextureOps: unsampled("image.Load(int3(uv, 0), id)", "6_7"),
  SampleCmpGradientOrBias: unsampled("image.SampleCmpBias(compare, uv, 0, 1)", "6_8"),
  SamplerDescriptorHeapIndexing: unsampled("image.Sample((SamplerState)SamplerDescriptorHeap[id], uv)", "6_6"),
  Derivatives: {
    flags: "-T as_6_6",
    source: `struct P { float x; };
      [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
        P p = { 0 }; if (${never("id")}) p.x = ddx(float(id)); DispatchMesh(1, 1, 1, p); }`,
  },
};

const withFlags = (more: string) => ({ ...samples.loops, flags: `${samples.loops.flags} ${more}` });
const strip = { options: { strip: "debug" } } as const;

describeWith(["dxc"], "a container", () => {
  const trial = trials<string>({
    ...losses,
    "only UAV": { ...compute(`if (${never("id")}) words.Store(at, id);`), flags: "-T cs_6_7" },
    "older validator": {
      ...compute(`if (${never("id")}) words.Store(at, id);`),
      flags: "-T cs_6_7 -validator-version 1.7",
    },
    unsigned: withFlags("-Vd"),
    embedded: withFlags("-Zi -Qembed_debug"),
    "embedded, stripped": { ...withFlags("-Zi -Qembed_debug -Zss"), ...strip },
    "named PDB": withFlags("-Zs"),
    "named PDB, stripped": { ...withFlags("-Zs"), ...strip },
    "nothing to do": compute("words.Store(at, id);"),
    later: { ...samples.loops, flags: "-T cs_6_9" },
  });

  it.each(Object.keys(losses))("stops requiring %s", (name) => {
    const { input, output, report } = trial(name);
    expect(report.featuresRemoved).toEqual(name.trim().split(" "));
    expect([input, output].map((module) => partsOf(module).get("SFI0")!.some(Boolean))).toEqual([true, false]);
  });

  it("follows the rules of the validator that the module names", () => {
    const flags = (name: string) => /!\{i32 0, i64 (\d+)/.exec(trial(name).after)![1];
    expect([flags("only UAV"), flags("older validator")]).toEqual(["16", String(2 ** 33 + 16)]);
  });

  it("changes nothing in its reflection but the flags", () => {
    const { input, output } = trial("Int64");
    const [before, after] = inspectDxil([input, output].map((module) => bitcodeOf(module, "STAT")));
    expect(before.listing).toContain("words");
    expect(after.listing).toBe(before.listing.replace("i64 1048592", "i64 16"));
    expect(after.listing).not.toBe(before.listing);
  });

  it("stays unsigned, and is not signed on the strength of a wrong digest", () => {
    const { input, output } = trial("unsigned");
    expect(output.length).toBeLessThan(input.length);
    expect(output.subarray(4, 20)).toEqual(new Uint8Array(16));
    const tampered = trial("Int64").input.map((byte, i) => (i === 4 ? byte ^ 1 : byte));
    expect([...optimize(tampered).module.subarray(4, 20)]).toEqual([...tampered.subarray(4, 20)]);
  });

  it("has the validator's digest at every length modulo 64", () => {
    // The private part is free to have any contents.
    const input = Buffer.from(trial("nothing to do").input);
    const parts = [...partsOf(input)];
    const padded = Array.from({ length: 16 }, (_, words) => {
      const all = [...parts, ["PRIV", Buffer.alloc(4 * words + 4, words)] as const];
      const table = Buffer.concat([input.subarray(0, 32)], 32 + 4 * all.length);
      const bodies = all.map(([name, bytes]) =>
        Buffer.concat([Buffer.from(name), new Uint8Array(Uint32Array.of(bytes.length).buffer), bytes]),
      );
      const size = bodies.reduce(
        (at, body, i) => (table.writeUInt32LE(at, 32 + 4 * i), at + body.length),
        table.length,
      );
      table.writeUInt32LE(size, 24);
      table.writeUInt32LE(all.length, 28);
      return Buffer.concat([table, ...bodies]);
    });
    const signed = inspectDxil(padded).map(({ signed }) => [...signed!.subarray(4, 20)]);
    expect(padded.map((container) => [...digestOf(container.subarray(20))])).toEqual(signed);
  });

  it("comes back byte for byte when there is nothing to do", () => {
    expectUntouched(trial("nothing to do"));
    expect(trial("nothing to do").report).toMatchObject({ rewrites: [], missed: [] });
  });

  it("comes back unchanged from a later Shader Model", () => {
    const { report, before, input } = trial("later");
    expectUntouched(trial("later"));
    expect(report.unchanged).toContain("Shader Model 6.9");
    expect(report.input.instructions).toBe(countListed(before));
    expect(optimize(bitcodeOf(input)).report.unchanged).toContain("Shader Model 6.9");
    expect(disassemble(input)).toContain("not shown");
  });

  it.each(["embedded", "named PDB"])("comes back unchanged with debug information: %s", (name) => {
    expectUntouched(trial(name));
    expect(trial(name).report.missed).toMatchObject([{ hint: expect.stringContaining("strip=debug") }]);
  });

  it.each(["embedded, stripped", "named PDB, stripped"])("loses its debug parts when asked: %s", (name) => {
    const { input, output, report } = trial(name);
    expect([...partsOf(input).keys()]).toContain("ILDN");
    expect([...partsOf(output).keys()]).toEqual(["SFI0", "ISG1", "OSG1", "PSV0", "STAT", "HASH", "DXIL"]);
    expect(partsOf(output).get("HASH")!.readUInt32LE()).toBe(0);
    expect(report.output.instructions).toBeLessThan(report.input.instructions);
  });

  it("gives bare bitcode for bare bitcode, wherever in memory that lies", () => {
    const { input, output } = trial("Int64");
    const unaligned = Buffer.concat([Buffer.of(0), bitcodeOf(input)]).subarray(1);
    expect(Buffer.compare(optimize(unaligned).module, bitcodeOf(output))).toBe(0);
  });

  it("refuses specialization constants", () => {
    expect(() => optimize(trial("Int64").input, { spec: "0:1" })).toThrow(/no specialization constants/);
  });
});

describeWith(["dxc"], "bitcode with debug information", () => {
  const sources = [samples.groupshared, samples["ray-tracing library"], samples["pixel shader"], withFlags("-Od")];
  const modules = compileHlsl(
    sources.map(({ source, flags }) => ({ source, flags: `${flags} -Zi -Qembed_debug` })),
  ).map((container) => bitcodeOf(container, "ILDB"));
  const listings = (all: Uint8Array[]) => inspectDxil(all).map(({ listing }) => listing);
  const before = listings(modules);

  it("is written as it was read", () => {
    const written = modules.map(
      (bytes) => writeProgram(readProgram(parseBitstream({ bytes, offset: 0 })), { keepUnused: true }).bitcode,
    );
    expect(before.join()).toMatch(/llvm\.dbg\.value[^]*DILocalVariable/);
    expect(listings(written).map((after, i) => listingFault(before[i], after))).toEqual(modules.map(() => undefined));
  });

  it("is optimized only with strip=debug, which leaves none of it", () => {
    for (const input of modules) expectUntouched({ input, output: optimize(input).module });
    const results = modules.map((input) => optimize(input, strip.options));
    listings(results.map(({ module }) => module)).forEach((after, i) => {
      expect(after).not.toMatch(/dbg|!DI|dx\.source|Debug Info/);
      const { input, output } = results[i].report;
      expect([input.instructions, output.instructions]).toEqual([before[i], after].map(countListed));
      expect(output.instructions).toBeLessThan(input.instructions);
    });
  });
});
