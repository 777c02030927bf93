import { expect, it } from "vitest";
import { disassemble, optimize } from "../../src/engine/index.js";
import { Spv } from "../../src/spirv/grammar/generated/enums.js";
import {
  assemble,
  caseRunFlags,
  compileGlsl,
  describeWith,
  expectSameBehaviour,
  expectSameModule,
  loadCase,
  spirvDis,
} from "../support/index.js";
import { assembled, compute, occurrences, optimized, positionsOf, WASTEFUL, withWord, wordsOf } from "./modules.js";

const KERNEL = `
  OpCapability Addresses
  OpCapability Kernel
  OpCapability Int64
  %std = OpExtInstImport "OpenCL.std"
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %main "main"
  OpDecorate %group Restrict
  %group = OpDecorationGroup
  OpGroupDecorate %group %data
  %void = OpTypeVoid
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %pGlobal = OpTypePointer CrossWorkgroup %uint
  %pLocal = OpTypePointer Function %uint
  %kernel = OpTypeFunction %void %pGlobal %bool
  %one = OpConstant %uint 1
  %main = OpFunction %void None %kernel
  %data = OpFunctionParameter %pGlobal
  %which = OpFunctionParameter %bool
  %entry = OpLabel
  %count = OpVariable %pLocal Function
  OpStore %count %one
  OpBranchConditional %which %left %right
  %left = OpLabel
  %old = OpLoad %uint %count
  %new = OpExtInst %uint %std clz %old
  OpStore %count %new
  OpBranch %right
  %right = OpLabel
  %index = OpLoad %uint %count
  %at = OpInBoundsPtrAccessChain %pGlobal %data %index
  %word = OpLoad %uint %at Aligned 4
  %more = OpULessThan %bool %word %index
  OpBranchConditional %more %left %done
  %done = OpLabel
  OpStore %data %word Aligned|Nontemporal 4
  OpReturn
  OpFunctionEnd`;

const ODD_LITERALS = {
  head: ["Shader", "Int8", "Int64", "Float16", "Float64"].map((name) => `OpCapability ${name}`).join("\n"),
  notes: 'OpName %main "quote \\" slash \\\\ é"',
  declarations: `
    %char = OpTypeInt 8 1
    %long = OpTypeInt 64 1
    %half = OpTypeFloat 16
    %double = OpTypeFloat 64
    %least = OpConstant %char -128
    %wide = OpConstant %long -4294967297
    ${["-0", "0.1", "0x1p-24", "0x1.404p+16", "-0x1p+16"].map((text, i) => `%h${i} = OpConstant %half ${text}`).join("\n")}
    ${["16777216", "1e-45", "3.4028235e38", "0x1.000002p+128"].map((text, i) => `%f${i} = OpConstant %float ${text}`).join("\n")}
    ${["0.1", "5e-324", "1e300", "0x1.8p+1024"].map((text, i) => `%d${i} = OpConstant %double ${text}`).join("\n")}
    %derived = OpSpecConstantOp %uint IAdd %one %one`,
  body: `
    OpSelectionMerge %done DontFlatten
    OpSwitch %wide %done -1 %case 4294967296 %done
    %case = OpLabel
    OpStore %out %derived Volatile|Aligned 4
    OpBranch %done
    %done = OpLabel`,
};

const FRAGMENT = `#version 460
  layout(binding = 0) uniform sampler2D image;
  layout(location = 0) in vec2 uv;
  layout(location = 0) out vec4 colour;
  void main() { if (uv.x < 0.0) discard; colour = textureLodOffset(image, uv, 1.0, ivec2(-1, 2)); }`;

describeWith(["spirv-tools", "glslang"], "reading and writing", () => {
  const modules = Object.entries({
    ...Object.fromEntries(Object.keys(caseRunFlags).map((name) => [name, loadCase(name)])),
    "a kernel": assemble(KERNEL, "spv1.0"),
    "odd literals": assembled(ODD_LITERALS),
    "a fragment shader with lines": compileGlsl(FRAGMENT, { stage: "frag", flags: ["-g"] }),
    "a fragment shader with debug information": compileGlsl(FRAGMENT, { stage: "frag", flags: ["-gVS"] }),
  });

  it.each(modules)("gives back %s under preset=none", (_, input) => {
    expectSameModule(input, optimize(input, { preset: "none" }).module);
  });

  it.each(modules)("disassembles %s to text that spirv-as reads back", (_, input) => {
    expectSameModule(input, assemble(disassemble(input), `spv1.${input[5]}`));
  });

  it("keeps the byte order of its input", () => {
    const swap = (bytes: Uint8Array) => Buffer.from(bytes).swap32();
    const input = loadCase("byte-slabs");
    expect(swap(optimize(swap(input)).module)).toEqual(Buffer.from(optimize(input).module));
    expect(disassemble(swap(input))).toBe(disassemble(input));
  });

  it("reads bytes at an odd offset, and leaves them alone", () => {
    const input = assembled({ body: WASTEFUL });
    const shifted = Buffer.concat([Buffer.of(0), input]).subarray(1);
    expect(optimize(shifted).module).toEqual(optimize(input).module);
    expect(shifted).toEqual(input);
  });

  it("optimizes a kernel whose loop has two entries", () => {
    const { text, report } = optimized(assemble(KERNEL, "spv1.0"));
    expect(text).not.toContain("OpVariable");
    expect(text).toContain("Aligned|Nontemporal 4");
    expect(report.featuresRemoved).toEqual(["Int64"]);
  });

  it.each([
    ["an opcode", (input: Uint8Array) => [positionsOf(input, Spv.OpIAdd)[0], (5 << 16) | 60000], "opcode 60000"],
    ["a decoration", (input: Uint8Array) => [positionsOf(input, Spv.OpDecorate)[0] + 2, 60000], "Decoration 60000"],
    ["a version", () => [1, 0x00010700], "SPIR-V 1.7"],
  ])("returns a module with %s that it does not know, and says so", (_, change, reason) => {
    const known = assembled({ body: WASTEFUL });
    const [at, word] = change(known);
    const input = withWord(known, at, word);
    const { module, report } = optimize(input);
    expect(module).toEqual(input);
    expect(report.unchanged).toContain(reason);
  });

  it("switches nothing off for an extension that it does not know", () => {
    const { text } = optimized(
      assembled({ head: 'OpCapability Shader\nOpExtension "SPV_EXT_unheard_of"', body: WASTEFUL }),
    );
    expect(text).toContain("SPV_EXT_unheard_of");
    expect(text).not.toContain("OpIAdd");
  });

  it("writes a zero that must be a literal as one, though the input has it only as a null", () => {
    const input = compute(
      "Pair pair; pair.a = i; pair.b = i * i; words[pair.a] = pair.b;",
      "struct Pair { uint a, b; };",
      { flags: ["-gVS"] },
    );
    const text = spirvDis(input).replace(/%uint = OpTypeInt.*/, "$&\n%null = OpConstantNull %uint");
    expect(optimized(assemble(text)).text).toMatch(/DebugValue .* %uint_0/);
  });

  it("writes narrow literals with the extension of their own type", () => {
    const { module } = optimized(loadCase("narrow-bitcasts"), { passes: "fold-constants" });
    const words = wordsOf(module);
    const literalsOf = (opcode: number, ...operands: number[]) => {
      const type = positionsOf(module, opcode).find((at) => operands.every((word, i) => words[at + 2 + i] === word))!;
      return positionsOf(module, Spv.OpConstant).flatMap((at) =>
        words[at + 1] === words[type + 1] ? words[at + 3] : [],
      );
    };
    expect(literalsOf(Spv.OpTypeInt, 16, 1)).toEqual(expect.arrayContaining([0xffff8001, 0xffffbc00]));
    expect(literalsOf(Spv.OpTypeInt, 16, 0)).toContain(0x8001);
    expect(literalsOf(Spv.OpTypeFloat, 16)).toContain(0xbc00);
  });
});

describeWith(["spirv-tools", "glslang", "lavapipe"], "versions", () => {
  it.each([0, 1, 2, 3, 4, 5, 6])("stays within SPIR-V 1.%i", (minor) => {
    const input = compute(
      `uvec2 v = uvec2(words[i], i);
       if (i > 3) v = v.yx;
       Pair pair = pairs[i];
       pairs[i + 64] = Pair(pair.a, pair.b);
       words[i] = v.x + pair.b[i & 1] - v.y;`,
      "struct Pair { uint a; uint b[2]; }; layout(binding = 2) buffer Pairs { Pair pairs[]; };",
      { env: "vulkan1.0", flags: ["--target-env", `spirv1.${minor}`] },
    );
    const { module, text } = optimized(input);
    expect(text).toContain(`Version: 1.${minor}`);
    expect(occurrences(text, "OpSelect")).toBe(1);
    if (minor === 0 || minor === 6) expectSameBehaviour(input, module, ["--groups", "1"]);
  });
});
