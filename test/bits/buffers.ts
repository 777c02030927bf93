// Compute shaders in assembly over buffers of narrow elements, bound through descriptors or reached by an address.
import { assemble } from "../support/index.js";

/** Each buffer is a block that holds one array, of elements this wide, from this byte on. */
export const BUFFERS = {
  bytes: { bits: 8, start: 0 },
  shifted: { bits: 8, start: 2 },
  shorts: { bits: 16, start: 0 },
  words: { bits: 32, start: 0 },
};
export type BufferName = keyof typeof BUFFERS;

/** The words that the push constants hold after the address, under the names that a body knows them by. */
export const PUSHED = ["%a", "%b", "%v", "%w"];

export interface BufferModule {
  /** `%u32_7` and its like are declared, and `%p8`, `%p16` and `%p32` are the types of pointers to elements. */
  body: string;
  byAddress?: boolean;
  /** Names and decorations. */
  notes?: string;
}

export function bufferModule({ body, byAddress = false, notes = "" }: BufferModule) {
  const storage = byAddress ? "PhysicalStorageBuffer" : "StorageBuffer";
  const used = Object.entries(BUFFERS).filter(([name]) => body.includes(`%${name} `));
  const perBuffer = (line: (name: string, bits: number, start: number, binding: number) => string) =>
    used.map(([name, { bits, start }], binding) => line(name, bits, start, binding)).join("\n");
  const perDescriptor: typeof perBuffer = (line) => (byAddress ? "" : perBuffer(line));
  const main = `%pushedAddress = OpAccessChain %pPushed64 %push %u32_0
    %address = OpLoad %u64 %pushedAddress
    ${PUSHED.map((id, i) => `${id}At = OpAccessChain %pPushed32 %push %u32_${i + 1}\n${id} = OpLoad %u32 ${id}At`).join("\n")}
    ${byAddress ? perBuffer((name) => `%${name} = OpConvertUToPtr %${name}Pointer %address`) : ""}
    ${body}`;

  return assemble(`OpCapability Shader
    OpCapability Int8
    OpCapability Int16
    OpCapability Int64
    OpCapability StorageBuffer8BitAccess
    OpCapability StorageBuffer16BitAccess
    ${byAddress ? "OpCapability PhysicalStorageBufferAddresses" : ""}
    OpMemoryModel ${byAddress ? "PhysicalStorageBuffer64" : "Logical"} GLSL450
    OpEntryPoint GLCompute %main "main" %push ${perDescriptor((name) => `%${name}`)}
    OpExecutionMode %main LocalSize 1 1 1
    ${notes}
    OpDecorate %Push Block
    OpMemberDecorate %Push 0 Offset 0
    ${PUSHED.map((_, i) => `OpMemberDecorate %Push ${i + 1} Offset ${8 + 4 * i}`).join("\n")}
    ${perBuffer(
      (name, bits, start) => `OpDecorate %${name}Array ArrayStride ${bits / 8}
        OpDecorate %${name}Block Block
        OpMemberDecorate %${name}Block 0 Offset ${start}`,
    )}
    ${perDescriptor((name, _, __, binding) => `OpDecorate %${name} DescriptorSet 0\nOpDecorate %${name} Binding ${binding}`)}
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %u64 = OpTypeInt 64 0
    ${[8, 16, 32].map((bits) => `%u${bits} = OpTypeInt ${bits} 0\n%p${bits} = OpTypePointer ${storage} %u${bits}`).join("\n")}
    ${[...new Set(main.match(/%u\d+_\d+/g))].map((id) => `${id} = OpConstant ${id.replace("_", " ")}`).join("\n")}
    %Push = OpTypeStruct %u64 ${PUSHED.map(() => "%u32").join(" ")}
    %pPush = OpTypePointer PushConstant %Push
    %pPushed32 = OpTypePointer PushConstant %u32
    %pPushed64 = OpTypePointer PushConstant %u64
    %push = OpVariable %pPush PushConstant
    ${perBuffer(
      (name, bits) => `%${name}Array = OpTypeRuntimeArray %u${bits}
        %${name}Block = OpTypeStruct %${name}Array
        %${name}Pointer = OpTypePointer ${storage} %${name}Block`,
    )}
    ${perDescriptor((name) => `%${name} = OpVariable %${name}Pointer StorageBuffer`)}
    %main = OpFunction %void None %action
    %entry = OpLabel
    ${main}
    OpReturn
    OpFunctionEnd`);
}

interface Access {
  buffer?: BufferName;
  /** Memory operands, for each element in turn. */
  operands?: string[];
}

/** Defines `%base`, as `%a` times `scale`. */
export const scaled = (scale: number) => `%base = OpIMul %u32 %a %u32_${scale}`;

function pointerTo(id: string, buffer: BufferName, offset: number) {
  return `${id}Index = OpIAdd %u32 %base %u32_${offset >>> 0}
    ${id} = OpAccessChain %p${BUFFERS[buffer].bits} %${buffer} %u32_0 ${id}Index`;
}

/** Stores pieces of `%v` at these offsets from `%base`. */
export function stores(offsets: number[], { buffer = "bytes", operands = [] }: Access = {}) {
  const { bits } = BUFFERS[buffer];
  return offsets
    .map((offset, i) => {
      const id = `%${buffer}To${offset >>> 0}`;
      return `${pointerTo(id, buffer, offset)}
        ${id}Shifted = OpShiftRightLogical %u32 %v %u32_${(offset * bits) & 31}
        ${id}Piece = OpUConvert %u${bits} ${id}Shifted
        OpStore ${id} ${id}Piece ${operands[i] ?? ""}`;
    })
    .join("\n");
}
