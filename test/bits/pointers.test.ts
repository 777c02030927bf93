import { expect, it } from "vitest";
import { optimized } from "../spirv/modules.js";
import { assemble, compileGlsl, describeWith, expectSameBehaviour } from "../support/index.js";
import { bufferAccesses } from "./accesses.js";
import { bufferModule, scaled, stores } from "./buffers.js";

const aligned = (...alignments: number[]) => alignments.map((alignment) => `Aligned ${alignment}`);
const BYTE_STORES = "store 8, store 8, store 8, store 8";

describeWith(["spirv-tools"], "stores through a buffer address", () => {
  function merged(base: string, operands: string[], first = 0) {
    const offsets = operands.map((_, i) => first + i);
    const { text } = optimized(bufferModule({ body: `${base}\n${stores(offsets, { operands })}`, byAddress: true }));
    return { accesses: bufferAccesses(text), alignments: text.match(/(?<=Aligned )\d+/g)!.join() };
  }

  it.each([
    [[4, 1, 2, 1], "store 32", "4"],
    [[16, 1, 1, 1], "store 32", "16"],
    [[2, 1, 2, 1], "store 16, store 16", "2,2"],
    [[1, 1, 4, 1], "store 16, store 16", "2,4"],
    [[1, 4, 1, 1], "store 8, store 16, store 8", "1,4,1"],
    [[1, 1, 1, 1], BYTE_STORES, "1,1,1,1"],
    [[4, 1, 1, 1, 8, 1, 1, 1], "store 64", "4"],
  ])("aligned to %j claim no more than they were promised", (promised, accesses, alignments) => {
    expect(merged(scaled(16), aligned(...promised))).toEqual({ accesses, alignments });
  });

  it("stay apart when one is volatile", () => {
    const operands = ["Aligned 4", "Volatile|Aligned 1", "Aligned 1", "Volatile|Aligned 1"];
    expect(merged(scaled(4), operands).accesses).toBe(BYTE_STORES);
  });

  it.each([
    ["any index", "%base = OpCopyObject %u32 %a", 0, BYTE_STORES],
    ["the end of one multiple of 4 and the start of the next", scaled(4), 2, "store 16, store 16"],
    ["a small index", "%base = OpBitwiseAnd %u32 %a %u32_65535", 0, "store 32"],
  ])("at %s merge only as far as a 32-bit index cannot wrap", (_, base, first, accesses) => {
    expect(merged(base, aligned(4, 1, 2, 1), first).accesses).toBe(accesses);
  });
});

describeWith(["spirv-tools", "glslang", "lavapipe"], "a buffer address in a module that may only store bytes", () => {
  it("stays valid and leaves the same bytes", () => {
    const input = compileGlsl(`#version 460
      #extension GL_EXT_buffer_reference : require
      #extension GL_EXT_shader_8bit_storage : require
      layout(buffer_reference, buffer_reference_align = 4) buffer Pixel { uint8_t r, g, b, a; uint sum; };
      layout(push_constant) uniform Push { Pixel p; };
      void main() { p.sum = uint(p.r) + uint(p.g) + uint(p.b) + uint(p.a); }`);
    const { module, text } = optimized(input);
    expect(text).not.toContain("OpCapability Int8");
    expectSameBehaviour(input, module, ["--address"]);
  });
});

/** Copies four bytes from `%from + 4 * %i` to `%to + 4 * %i`. */
function kernel(storage: string, { notes = "", alignment = 1 }) {
  const perByte = (line: (n: number) => string) => [0, 1, 2, 3].map(line).join("\n");
  const operands = (n: number) => `Aligned ${n === 0 ? alignment : 1}`;
  const text = `OpCapability Addresses
    OpCapability Kernel
    OpCapability Int8
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "copy"
    ${notes}
    %void = OpTypeVoid
    %u8 = OpTypeInt 8 0
    %u64 = OpTypeInt 64 0
    %Source = OpTypePointer ${storage} %u8
    %Destination = OpTypePointer CrossWorkgroup %u8
    %signature = OpTypeFunction %void %Source %Destination %u64
    ${perByte((n) => `%c${n} = OpConstant %u64 ${n}`)}
    %main = OpFunction %void None %signature
    %from = OpFunctionParameter %Source
    %to = OpFunctionParameter %Destination
    %i = OpFunctionParameter %u64
    %entry = OpLabel
    %base = OpShiftLeftLogical %u64 %i %c2
    ${perByte(
      (n) => `%i${n} = OpBitwiseOr %u64 %base %c${n}
        %p${n} = OpInBoundsPtrAccessChain %Source %from %i${n}
        %b${n} = OpLoad %u8 %p${n} ${operands(n)}`,
    )}
    ${perByte((n) => `%q${n} = OpInBoundsPtrAccessChain %Destination %to %i${n}\nOpStore %q${n} %b${n} ${operands(n)}`)}
    OpReturn
    OpFunctionEnd`;
  return optimized(assemble(text, "opencl1.2"));
}

describeWith(["spirv-tools"], "a kernel's pointers", () => {
  it.each(["CrossWorkgroup", "Workgroup", "UniformConstant"])("into %s merge where an access is aligned", (storage) => {
    expect(bufferAccesses(kernel(storage, { alignment: 4 }).text)).toBe("load 32, store 32");
  });

  it("merge only where a parameter is declared aligned", () => {
    const { text } = kernel("CrossWorkgroup", { notes: "OpDecorate %from Alignment 4" });
    expect(bufferAccesses(text)).toBe(`load 32, ${BYTE_STORES}`);
  });
});
