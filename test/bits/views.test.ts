import { expect, it } from "vitest";
import { compileGlsl, describeWith, expectSameBehaviour, expectSameInterface } from "../support/index.js";
import { optimized } from "../spirv/modules.js";
import { bufferAccesses } from "./accesses.js";
import { bufferModule, scaled, stores } from "./buffers.js";

const NARROW_TYPES = "#extension GL_EXT_shader_explicit_arithmetic_types : require";
const ASSUME = { bounds: "assume" } as const;

const gather = (array: string) => `pack32(u8vec4(${[0, 1, 2, 3].map((n) => `${array}[4 * i + ${n}]`).join(", ")}))`;
const scatter = (array: string) =>
  [0, 1, 2, 3].map((n) => `${array}[4 * i + ${n}] = uint8_t(i >> ${8 * n});`).join(" ");

function shader(declaration: string, body: string, options = {}, extensions = NARROW_TYPES) {
  const source = `#version 460
    ${extensions}
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Words { uint words[]; };
    ${declaration}
    void main() { uint i = gl_GlobalInvocationID.x; ${body} }`;
  return compileGlsl(source, options);
}

/** The output, and the variables on binding 3, the input's own first. */
function withViews(input: Uint8Array) {
  const result = optimized(input, ASSUME);
  expectSameInterface(input, result.module);
  const { text } = result;
  const typeOperand = (id: string, at: number) => new RegExp(`^${id} = (.*)`, "m").exec(text)![1].split(" ")[at];
  const variables = [...text.matchAll(/OpDecorate (\S+) Binding 3/g)].map(([, id]) => {
    const pointee = typeOperand(typeOperand(id, 1), 2);
    const block = typeOperand(pointee, 0) === "OpTypeStruct" ? pointee : typeOperand(pointee, 1);
    const pattern = new RegExp(`Op(?:Decorate (?:${id}|${block})|MemberDecorate ${block} 0) (.*)`, "g");
    const decorations = [...new Set([...text.matchAll(pattern)].map(([, decoration]) => decoration))].sort();
    return { decorations, isListed: new RegExp(`OpEntryPoint.* ${id}\\b`).test(text) };
  });
  return { ...result, variables };
}

describeWith(["spirv-tools", "glslang", "lavapipe"], "a second view of a binding", () => {
  const bytes = (qualifiers = "") => `layout(set = 1, binding = 3) ${qualifiers} buffer Bytes { uint8_t bytes[]; };`;

  it("has the decorations of the first, and stays Restrict while neither is written", () => {
    const input = shader(bytes("readonly restrict"), `words[i] = ${gather("bytes")};`);
    const { module, variables } = withViews(input);
    const decorations = ["Binding 3", "Block", "DescriptorSet 1", "NonWritable", "Offset 0", "Restrict"];
    expect(variables).toMatchObject([{ decorations }, { decorations }]);
    expectSameBehaviour(input, module);
  });

  it.each([
    ["the view", `${scatter("bytes")} words[i] = bytes[4 * i + (words[i] & 3)];`],
    ["the first", `bytes[4 * i + (words[i] & 3)] = uint8_t(i); words[i] = ${gather("bytes")};`],
  ])("is Aliased like the first, and neither is Restrict, when %s is written", (_, body) => {
    const input = shader(bytes("restrict"), body);
    const { module, variables } = withViews(input);
    const decorations = ["Aliased", "Binding 3", "Block", "DescriptorSet 1", "Offset 0"];
    expect(variables).toMatchObject([{ decorations }, { decorations }]);
    expectSameBehaviour(input, module);
  });

  it("forwards no stale word past a store through the first", () => {
    const body = `uint before = ${gather("bytes")};
      bytes[4 * i + (words[i] & 3)] = uint8_t(i);
      words[i] = before - ${gather("bytes")};`;
    const input = shader(bytes("restrict"), body);
    const { module, text } = withViews(input);
    expect(bufferAccesses(text)).toBe("load 32, load 32, store 8, load 32, store 32");
    expectSameBehaviour(input, module);
  });

  it.each([
    ["spirv1.3", false],
    ["spirv1.4", true],
  ])("joins the entry point's interface only from SPIR-V 1.4 (%s)", (version, isListed) => {
    const input = shader(bytes(), scatter("bytes"), { env: "vulkan1.1", flags: ["--target-env", version] });
    expect(withViews(input).variables).toMatchObject([{ isListed }, { isListed }]);
  });

  it("is a BufferBlock where the first is", () => {
    const declaration = "layout(binding = 3) buffer Shorts { uint16_t shorts[]; };";
    const input = shader(declaration, "words[i] = pack32(u16vec2(shorts[2 * i], shorts[2 * i + 1]));", {
      env: "vulkan1.0",
    });
    const { module, variables } = withViews(input);
    expect(variables.map(({ decorations }) => decorations.includes("BufferBlock"))).toEqual([true, true]);
    expectSameBehaviour(input, module);
  });

  it("needs no laxer layout for 12 bytes, or for 16 at a multiple of 8", () => {
    const declaration = "layout(binding = 3) restrict buffer B { uint16_t head[4]; uint16_t shorts[]; };";
    const copy = (count: number, from: number) =>
      Array.from({ length: count }, (_, n) => `words[i] = words[i] * 3u + shorts[${count} * i + ${from + n}];`).join(
        "",
      );
    const input = shader(declaration, copy(6, 0) + copy(8, 1024));
    const { module, text } = withViews(input);
    expect(bufferAccesses(text)).not.toMatch(/load (16|96|128)/);
    expectSameBehaviour(input, module);
  });

  it.each(["4", ""])("of an array of descriptors [%s] is indexed as NonUniform", (length) => {
    const declaration = `layout(binding = 3) readonly buffer Bytes { uint8_t bytes[]; } all[${length}];`;
    const { text, variables } = withViews(
      shader(declaration, `words[i] = ${gather("all[nonuniformEXT(i & 3)].bytes")};`),
    );
    expect(variables).toHaveLength(2);
    expect(bufferAccesses(text)).toBe("load 32, store 32");
    const [, pointer] = /OpLoad %uint (\S+)(?![^]*OpLoad)/.exec(text)!;
    expect(text).toContain(`OpDecorate ${pointer} NonUniform`);
  });

  it("does not join bytes of two descriptors", () => {
    const declaration = "layout(binding = 3) readonly buffer Bytes { uint16_t shorts[]; } all[2];";
    const input = shader(declaration, "words[i] = pack32(u16vec2(all[0].shorts[2 * i], all[1].shorts[2 * i + 1]));");
    expect(bufferAccesses(withViews(input).text)).toBe("load 16, load 16, store 32");
  });

  it.each(["vulkan1.0", "vulkan1.2"])("is never made of a uniform block (%s)", (env) => {
    const declaration = "layout(binding = 3) uniform Shorts { uint16_t low, high; };";
    const { text, variables } = withViews(shader(declaration, "words[i] = pack32(u16vec2(low, high));", { env }));
    expect(variables).toHaveLength(1);
    expect(bufferAccesses(text)).toBe("load 16, load 16, store 32");
  });

  it.each(["volatile", "coherent"])("is never made of a %s buffer", (qualifier) => {
    const { text } = withViews(shader(bytes(qualifier), `words[i] = ${gather("bytes")}; ${scatter("bytes")}`));
    expect(bufferAccesses(text)).toBe(`${"load 8, ".repeat(4)}store 32${", store 8".repeat(4)}`);
  });

  it("computes nothing on bytes in a module that may only store them", () => {
    const sum = [0, 1, 2, 3].map((n) => `uint(bytes[4 * i + ${n}])`).join(" * 3u + ");
    const body = `words[i] = ${sum}; ${scatter("bytes")}`;
    const input = shader(bytes(), body, {}, "#extension GL_EXT_shader_8bit_storage : require");
    const { module, text } = withViews(input);
    expect(text).not.toContain("OpCapability Int8");
    expect(bufferAccesses(text)).toBe("load 32, store 32, store 32");
    expectSameBehaviour(input, module);
  });
});

describeWith(["spirv-tools"], "the index into a view", () => {
  it.each([
    ["is not made from a sum that is only promised to be aligned", 1, [1, 2, 3, 4], false],
    ["is made from a multiple", 4, [4, 5, 6, 7], true],
  ])("%s", (_, scale, offsets, merges) => {
    const input = bufferModule({ body: `${scaled(scale)}\n${stores(offsets, { operands: ["Aligned 4"] })}` });
    expect(bufferAccesses(optimized(input, ASSUME).text).includes("store 32")).toBe(merges);
  });
});

describeWith(["spirv-tools"], "retyping a buffer", () => {
  const WORD = `${scaled(4)}\n${stores([0, 1, 2, 3])}`;

  function retyped(body: string, notes?: string) {
    const input = bufferModule({ body, notes });
    const { module, text, report } = optimized(input, ASSUME);
    expectSameInterface(input, module);
    expect(bufferAccesses(text)).toContain("store 32");
    return { strides: text.match(/(?<=ArrayStride )\d+/g)!.join(), removed: report.featuresRemoved };
  }

  it("replaces nameless bytes by words, and drops the 8-bit capabilities", () => {
    const { strides, removed } = retyped(WORD);
    expect(strides).toBe("4");
    expect(removed).toEqual(expect.arrayContaining(["Int8", "StorageBuffer8BitAccess"]));
  });

  it.each([
    ["a named variable", WORD, 'OpName %bytes "bytes"'],
    ["a named block", WORD, 'OpName %bytesBlock "Bytes"'],
    ["a named member", WORD, 'OpMemberName %bytesBlock 0 "bytes"'],
    ["bytes of which one is stored alone", `${WORD}\n${stores([8])}`, ""],
    ["bytes that are counted", `%length = OpArrayLength %u32 %bytes 0\n${WORD.replace("%a", "%length")}`, ""],
  ])("keeps %s, and the capability to store it", (_, body, notes) => {
    const { strides, removed } = retyped(body, notes);
    expect(strides).toBe("1,4");
    expect(removed).not.toContain("StorageBuffer8BitAccess");
  });

  it("keeps nameless shorts", () => {
    expect(retyped(`${scaled(2)}\n${stores([0, 1], { buffer: "shorts" })}`).strides).toBe("2,4");
  });
});
