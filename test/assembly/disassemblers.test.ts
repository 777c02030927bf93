import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { detectFormat, disassemble, optimize } from "../../src/engine/index.js";
import { hash } from "node:crypto";
import { assemblyOf, compute, WASTEFUL, withWord } from "../spirv/modules.js";
import { assemble, casePath, caseRunFlags, describeWith, expectValid, loadCase } from "../support/index.js";
import { run } from "../support/tools.js";
import { assembleHere, bodyOf } from "./texts.js";

function listing(module: Uint8Array, ...flags: string[]) {
  return run("spirv-dis", [...flags, "-"], { input: module });
}

/** Every form of operand. It is well formed, but far from valid. */
const ASSORTED = String.raw`
  OpCapability Shader
  OpCapability StorageUniform16
  %glsl = OpExtInstImport "GLSL.std.450"
  %cl = OpExtInstImport "OpenCL.std"
  %debug = OpExtInstImport "OpenCL.DebugInfo.100"
  %ours = OpExtInstImport "NonSemantic.Ours"
  OpMemoryModel Physical64 OpenCL
  %text = OpString "größe \"quoted\" back\\slash ; no comment
    %second = OpLine"
  %empty = OpString ""
  %four = OpString "four"
  OpName %uint "0"
  OpName %long "7"
  OpDecorate %one FPMaxErrorDecorationINTEL 0.5
  OpDecorateStringGOOGLE %one HlslSemanticGOOGLE "colour"
  OpDecorate %one LinkageAttributes "one" Export
  %group = OpDecorationGroup
  OpGroupMemberDecorate %group %pair 0 %pair 1
  %uint = OpTypeInt 32 0
  %long = OpTypeInt 64 1
  %short = OpTypeInt 16 1
  %float = OpTypeFloat 32
  %pair = OpTypeStruct %uint %uint
  %image = OpTypeImage %float 2D 0 0 0 1 Unknown ReadOnly
  %one = OpConstant %uint 1
  %wide = OpSpecConstant %long -4294967297
  %narrow = OpSpecConstant %short -2
  %part = OpSpecConstantOp %uint CompositeExtract %one 0 1
  %flags = OpExtInst %uint %debug DebugTypeFunction FlagIsProtected|FlagIsPrivate|FlagPrototyped %uint
  %note = OpExtInst %uint %ours 9 %one %text
  %main = OpFunction %uint Inline|Pure %pair
  %entry = OpLabel
  %root = OpExtInst %float %glsl InverseSqrt %one
  %stored = OpExtInst %uint %cl vstore_half_r %one %one %one RTZ
  %texel = OpImageSampleExplicitLod %float %one %one Grad|ConstOffset %one %root %part
  OpCopyMemory %one %root Aligned|MakePointerAvailable 4 %one Volatile
  OpLoopMerge %a %b DependencyLength|MaxIterations 2 9
  OpSwitch %wide %a -1 %b 4294967296 %a
  %a = OpLabel
  OpSwitch %narrow %b -32768 %b
  %b = OpLabel
  %phi = OpPhi %uint %one %entry %part %a
  OpReturnValue %phi
  OpFunctionEnd`;

describeWith(["spirv-tools", "glslang"], "a disassembler's text", () => {
  const withSource = compute("words[i] += words[i] * 0; // größe", "", { flags: ["-gVS"] });
  const modules = Object.entries({
    ...Object.fromEntries(Object.keys(caseRunFlags).map((name) => [name, loadCase(name)])),
    "a shader with its source": withSource,
    "assorted operands": assemble(ASSORTED),
  });

  it.each(modules)("with numbers gives back the words of %s", (_, module) => {
    const styles = [[], ["--no-indent"], ["--comment", "--offsets", "--nested-indent"], ["--color", "--comment"]];
    for (const flags of styles) expect(assembleHere(listing(module, "--raw-id", ...flags))).toEqual(module);
    expect(bodyOf(assembleHere(disassemble(module)))).toEqual(bodyOf(module));
  });

  it.each(modules)("with friendly names gives what spirv-as does for %s", (_, module) => {
    const text = listing(module);
    const renumbered = (each: Uint8Array) => assemble(listing(each, "--raw-id").toString());
    expect(renumbered(assembleHere(text))).toEqual(assemble(text.toString()));
  });

  it("may use the older names of opcodes and enumerants", () => {
    const text = `; Version: 1.5\n${ASSORTED}`;
    expect(bodyOf(assembleHere(text))).toEqual(bodyOf(assemble(text)));
  });

  it("keeps its numbers, and gives names those that are left", () => {
    const text = "%a = OpTypeVoid\n%b = OpTypeStruct %1 %a %3\n%1=OpTypeBool %3 = OpTypeSampler";
    expect(disassemble(Buffer.from(text))).toContain("%2 = OpTypeVoid\n%4 = OpTypeStruct %1 %2 %3\n%1 = OpTypeBool");
  });

  it.each([(21 << 16) | 3, (8 << 16) | 11, (40000 << 16) | 65535, 0])("keeps generator %i", (generator) => {
    const module = Buffer.from(withWord(withSource, 2, generator >>> 0));
    expect(assembleHere(listing(module, "--raw-id"))).toEqual(module);
  });

  const clean = listing(withSource, "--raw-id").toString();
  const crlf = clean.replaceAll("\n", "\r\n");

  it.each(
    Object.entries({
      CRLF: Buffer.from(crlf),
      "a byte-order mark": Buffer.from(`\ufeff${crlf}`),
      "UTF-16": Buffer.from(`\ufeff${crlf}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\ufeff${clean}`, "utf16le").swap16(),
      "no last newline": Buffer.from(clean.trimEnd()),
      "a long notice above it": Buffer.from(`; Version: 3.2\n${"; All rights reserved.\n".repeat(9000)}${clean}`),
    }),
  )("may be saved with %s", (_, bytes) => {
    expect(detectFormat(bytes)).toBe("spirv");
    expect(assembleHere(bytes)).toEqual(withSource);
  });

  it("keeps the bytes of a string: returns, escapes, and what is not UTF-8", () => {
    const string = Buffer.from("a\r\n\x1b[0m\xe9\xff\x1b[0m", "latin1");
    const text = Buffer.concat([Buffer.from('OpCapability Shader\n%s = OpString "'), string, Buffer.from('"\n')]);
    expect(assembleHere(text).includes(string)).toBe(true);
    expect(assembleHere(Buffer.from(text.toString("latin1").replaceAll("\n", "\r\n"), "latin1"))).toEqual(
      assembleHere(text),
    );
  });

  it("is optimized as its binary is, and reported by the bytes that were sent", () => {
    const [fromText, fromBinary] = [optimize(Buffer.from(clean)), optimize(withSource)];
    expect(fromText.module).toEqual(fromBinary.module);
    expect(fromText.report.input).toEqual({ ...fromBinary.report.input, sha256: hash("sha256", clean) });
  });

  it("is optimized and verified as it was typed, with no header", () => {
    const text = readFileSync(casePath("fragmented.spvasm"));
    const { module, report } = optimize(text, { verify: true });
    expectValid(assembleHere(text), module);
    expect(report.verification?.verdict).toBe("agrees");
    expect(report.output.instructions).toBe(optimize(loadCase("fragmented")).report.output.instructions);
  });

  it.each(["OpUnknown(60000, 3) %in 7", `!${(3 << 16) | 60000} %in !7`])("comes back as a binary with %s", (line) => {
    const text = `; Version: 1.3\n${assemblyOf({ body: `${WASTEFUL}\n${line}` })}`;
    const { module, report } = optimize(Buffer.from(text));
    expect(report.unchanged).toContain("opcode 60000");
    expect(Buffer.from(module)).toEqual(assembleHere(text));
    expect(assembleHere(disassemble(module))).toEqual(assembleHere(text));
  });
});
