// Small modules, and a run of the optimizer that spirv-val has judged.
import { optimize, type Options } from "../../src/engine/index.js";
import { assemble, compileGlsl, expectValid, spirvDis } from "../support/index.js";

/** `text` is the output's disassembly, with constants and types under spirv-dis's friendly names. */
export function optimized(input: Uint8Array, options?: Options) {
  const { module, report } = optimize(input, options);
  expectValid(input, module);
  return { module, report, text: spirvDis(module) };
}

export function occurrences(text: string, pattern: string) {
  return text.match(new RegExp(`\\b(${pattern})\\b`, "g"))?.length ?? 0;
}

/** A compute shader over `words` and `floats`, in which `i` is the invocation's index. */
export function compute(body: string, declarations = "", options?: Parameters<typeof compileGlsl>[1]) {
  const source = `#version 460
    #extension GL_EXT_control_flow_attributes : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    ${declarations.match(/^\s*#extension.*/gm)?.join("\n") ?? ""}
    ${declarations.includes("local_size") ? "" : "layout(local_size_x = 16) in;"}
    layout(binding = 0) buffer Words { uint words[]; };
    layout(binding = 1) buffer Floats { float floats[]; };
    ${declarations.replace(/^\s*#extension.*/gm, "")}
    void main() { uint i = gl_GlobalInvocationID.x;
    ${body}
    }`;
  return compileGlsl(source, options);
}

export interface Parts {
  /** Capabilities, extensions and imports. */
  head?: string;
  /** What follows the entry point: modes, debug instructions, decorations. */
  notes?: string;
  declarations?: string;
  body?: string;
  functions?: string;
}

/** A compute shader in assembly. Its body finds a word in `%in`, and the pointer to it in `%out`. */
export function assemblyOf({ head = "OpCapability Shader", notes, declarations, body, functions }: Parts) {
  return `${head}
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    ${notes ?? ""}
    OpDecorate %Block Block
    OpMemberDecorate %Block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %Block = OpTypeStruct %uint
    %pBlock = OpTypePointer StorageBuffer %Block
    %pWord = OpTypePointer StorageBuffer %uint
    %buffer = OpVariable %pBlock StorageBuffer
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    ${declarations ?? ""}
    %main = OpFunction %void None %action
    %entry = OpLabel
    %out = OpAccessChain %pWord %buffer %zero
    %in = OpLoad %uint %out
    ${body ?? ""}
    OpReturn
    OpFunctionEnd
    ${functions ?? ""}`;
}

export function assembled(parts: Parts) {
  return assemble(assemblyOf(parts), "vulkan1.1");
}

/** A body that the optimizer is sure to change. */
export const WASTEFUL = "%sum = OpIAdd %uint %one %one\nOpStore %out %sum";

export function wordsOf(module: Uint8Array) {
  return new Uint32Array(Uint8Array.from(module).buffer);
}

/** A copy of the module with one word changed. */
export function withWord(module: Uint8Array, at: number, word: number) {
  return new Uint8Array(wordsOf(module).with(at, word).buffer);
}

/** The word at which each instruction with this opcode starts. */
export function positionsOf(module: Uint8Array, opcode: number) {
  const words = wordsOf(module);
  const positions = [];
  for (let at = 5; at < words.length; at += words[at] >>> 16) if ((words[at] & 0xffff) === opcode) positions.push(at);
  return positions;
}
