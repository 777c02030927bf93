import { expect, it } from "vitest";
import { assemble, compileGlsl, describeWith, expectSameInterface } from "../support/index.js";
import { assembled, assemblyOf, optimized, WASTEFUL } from "./modules.js";

function requiring(...names: string[]) {
  const capabilities = ["Shader", ...names].map((name) => `OpCapability ${name}`);
  return [...capabilities, ...(/8Bit|Constant8/.test(names.join()) ? ['OpExtension "SPV_KHR_8bit_storage"'] : [])].join(
    "\n",
  );
}

/** Declares `%narrow`, a block of `%T` in `storage`, and loads its one member as `%held`. */
function holding(type: string, storage: string) {
  const binding = storage === "PushConstant" ? "" : "OpDecorate %narrow DescriptorSet 0\nOpDecorate %narrow Binding 1";
  return {
    notes: `OpDecorate %Narrow Block\nOpMemberDecorate %Narrow 0 Offset 0\n${binding}`,
    declarations: `
      %T = ${type}
      %Narrow = OpTypeStruct %T
      %pNarrow = OpTypePointer ${storage} %Narrow
      %pT = OpTypePointer ${storage} %T
      %narrow = OpVariable %pNarrow ${storage}`,
    body: "%at = OpAccessChain %pT %narrow %zero\n%held = OpLoad %T %at",
  };
}

describeWith(["spirv-tools", "glslang"], "capabilities", () => {
  it.each([
    ["Int8", "OpTypeInt 8 0", "OpUConvert", "OpIMul", "OpUConvert"],
    ["Int16", "OpTypeInt 16 0", "OpUConvert", "OpIMul", "OpUConvert"],
    // The low half of a product would be computed in 32 bits.
    ["Int64", "OpTypeInt 64 0", "OpUConvert", "OpShiftLeftLogical", "OpUConvert"],
    ["Float16", "OpTypeFloat 16", "OpConvertUToF", "OpFMul", "OpConvertFToU"],
    ["Float64", "OpTypeFloat 64", "OpConvertUToF", "OpFMul", "OpConvertFToU"],
  ])("drops %s only when its arithmetic has folded away", (capability, type, into, operation, back) => {
    const removedAfter = (source: string) => {
      const body = `%a = ${into} %T ${source}\n%b = ${operation} %T %a %a\n%c = ${back} %uint %b\nOpStore %out %c`;
      return optimized(assembled({ head: requiring(capability), declarations: `%T = ${type}`, body })).report
        .featuresRemoved;
    };
    expect(removedAfter("%one")).toEqual([capability]);
    expect(removedAfter("%in")).toEqual([]);
  });

  it.each([
    ["StorageBuffer8BitAccess", 8, "StorageBuffer"],
    ["UniformAndStorageBuffer8BitAccess", 8, "Uniform"],
    ["StoragePushConstant8", 8, "PushConstant"],
    ["StorageBuffer16BitAccess", 16, "StorageBuffer"],
    ["UniformAndStorageBuffer16BitAccess", 16, "Uniform"],
    ["StoragePushConstant16", 16, "PushConstant"],
  ])("keeps %s for as long as the interface has such a value", (capability, bits, storage) => {
    const input = assembled({ head: requiring(capability, `Int${bits}`), ...holding(`OpTypeInt ${bits} 0`, storage) });
    expect(optimized(input).report.featuresRemoved).toEqual([`Int${bits}`]);
    expect(optimized(input, { interface: "trim" }).report.featuresRemoved).toContain(capability);
  });

  it("keeps StorageInputOutput16 for an output, and drops it otherwise", () => {
    const source = `#version 460
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(location = 0) out float16_t level;
      void main() { level = float16_t(gl_FragCoord.x); }`;
    expect(optimized(compileGlsl(source, { stage: "frag" })).text).toContain("StorageInputOutput16");
    expect(optimized(assembled({ head: requiring("StorageInputOutput16") })).text).not.toContain(
      "StorageInputOutput16",
    );
  });

  it.each([
    ["ImageQuery", "vec2(textureSize(image, 0))"],
    ["DerivativeControl", "dFdxFine(gl_FragCoord.xy)"],
  ])("drops %s with its last instruction", (capability, expression) => {
    const removedAfter = (result: string) => {
      const source = `#version 460
        layout(binding = 0) uniform sampler2D image;
        layout(location = 0) out vec2 colour;
        void main() { vec2 value = ${expression}; colour = ${result}; }`;
      return optimized(compileGlsl(source, { stage: "frag" })).report.featuresRemoved;
    };
    expect(removedAfter("vec2(1)")).toEqual([capability]);
    expect(removedAfter("value")).toEqual([]);
  });

  it("keeps a capability that is all that declares Shader", () => {
    expect(optimized(assembled({ head: "OpCapability ImageQuery", body: WASTEFUL })).text).not.toContain("OpIAdd");
  });

  it("keeps the capabilities whose uses the grammar omits", () => {
    const head = requiring("Int64Atomics", "VariablePointers", "StorageBufferArrayDynamicIndexing");
    expect(optimized(assembled({ head, body: WASTEFUL })).report.featuresRemoved).toEqual([]);
  });
});

describeWith(["spirv-tools"], "narrow values that may only be stored", () => {
  function storageOnly(bits: number, type: string, rest: string) {
    const parts = holding(type, "StorageBuffer");
    const head = requiring(`StorageBuffer${bits}BitAccess`);
    return assemble(assemblyOf({ ...parts, head, body: `${parts.body}\n${rest}` }), "vulkan1.1");
  }

  const TO_FLOAT =
    "%wide = OpUConvert %uint %held\n%real = OpConvertUToF %float %wide\n%bits = OpBitcast %uint %real\nOpStore %out %bits";

  it.each([
    ["Int8", 8, "OpTypeInt 8 0", TO_FLOAT, "OpUConvert"],
    ["Int16", 16, "OpTypeInt 16 0", TO_FLOAT, "OpUConvert"],
    [
      "Float16",
      16,
      "OpTypeFloat 16",
      "%wide = OpFConvert %float %held\n%whole = OpConvertFToU %uint %wide\nOpStore %out %whole",
      "OpFConvert",
    ],
  ] as const)("converts directly only when %s is allowed", (capability, bits, type, rest, widening) => {
    const input = storageOnly(bits, type, rest);
    const refused = optimized(input);
    expect(refused.text).toContain(widening);
    expect(refused.report.missed).toMatchObject([{ function: "main", reason: `needs the ${capability} capability` }]);
    expectSameInterface(input, refused.module);

    const allowed = optimized(input, { allow: ["Int8", "Int16", "Float16"] });
    expect(allowed.text).not.toContain(widening);
    expect(allowed.report.missed).toEqual([]);
    expectSameInterface(input, allowed.module, { allow: [capability] });
  });

  it.each([
    ["a constant", "%byte = OpUConvert %T %one\nOpStore %at %byte", "OpUConvert"],
    [
      "a select",
      `%odd = OpIEqual %bool %in %one
       %either = OpSelect %uint %odd %one %zero
       %byte = OpUConvert %T %either
       OpStore %at %byte`,
      "OpSelect %uint",
    ],
  ])("makes no byte by %s", (_, rest, kept) => {
    expect(optimized(storageOnly(8, "OpTypeInt 8 0", rest)).text).toContain(kept);
  });

  it("changes the sign of a byte without a bitcast", () => {
    const parts = holding("OpTypeInt 8 1", "StorageBuffer");
    const input = assembled({
      head: requiring("StorageBuffer8BitAccess"),
      notes: `${parts.notes}\nOpMemberDecorate %Narrow 1 Offset 1`,
      declarations: `%uchar = OpTypeInt 8 0\n%pByte = OpTypePointer StorageBuffer %uchar\n${parts.declarations.replace("Struct %T", "Struct %T %uchar")}`,
      body: `${parts.body}
        %wide = OpSConvert %int %held
        %byte = OpUConvert %uchar %wide
        %to = OpAccessChain %pByte %narrow %one
        OpStore %to %byte`,
    });
    expect(optimized(input).text).not.toContain("OpBitcast");
  });
});
