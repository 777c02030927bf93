// Whole programs that do what the `fragmented` case does, in other shapes.
import { readFileSync } from "node:fs";
import { assemble, casePath } from "../support/index.js";
import { respell } from "./goals.js";

const four = (line: (n: number) => string, order = [0, 1, 2, 3]) => order.map(line).join("\n");
const START = "%main = OpFunction %void None %fn\n%entry = OpLabel";

export const PROGRAMS = {
  "by functions that loop over the bytes": `%c255 = OpConstant %u32 255
    %pWord = OpTypePointer Function %u32
    %loadFn = OpTypeFunction %u32 %u32
    %storeFn = OpTypeFunction %void %u32 %u32
    %read = OpFunction %u32 None %loadFn
    %from = OpFunctionParameter %u32
    %r0 = OpLabel
    OpBranch %r1
    %r1 = OpLabel
    %n = OpPhi %u32 %c4 %r0 %m %r1
    %acc = OpPhi %u32 %c0 %r0 %word %r1
    %m = OpISub %u32 %n %c1
    %ri = OpIAdd %u32 %m %from
    %rp = OpAccessChain %pByte %buffer %c0 %ri
    %rb = OpLoad %u8 %rp
    %rw = OpUConvert %u32 %rb
    %up = OpShiftLeftLogical %u32 %acc %c8
    %word = OpBitwiseOr %u32 %up %rw
    %rdone = OpIEqual %bool %m %c0
    OpLoopMerge %r2 %r1 None
    OpBranchConditional %rdone %r2 %r1
    %r2 = OpLabel
    OpReturnValue %word
    OpFunctionEnd
    %write = OpFunction %void None %storeFn
    %to = OpFunctionParameter %u32
    %value = OpFunctionParameter %u32
    %w0 = OpLabel
    OpBranch %w1
    %w1 = OpLabel
    %j = OpPhi %u32 %c0 %w0 %j1 %w1
    %wi = OpPhi %u32 %to %w0 %wi1 %w1
    %rest = OpPhi %u32 %value %w0 %rest1 %w1
    %wp = OpAccessChain %pByte %buffer %c0 %wi
    %wb = OpUConvert %u8 %rest
    OpStore %wp %wb
    %rest1 = OpShiftRightLogical %u32 %rest %c8
    %wi1 = OpIAdd %u32 %wi %c1
    %j1 = OpIAdd %u32 %j %c1
    %more = OpULessThan %bool %j1 %c4
    OpLoopMerge %w2 %w1 None
    OpBranchConditional %more %w1 %w2
    %w2 = OpLabel
    OpReturn
    OpFunctionEnd
    ${START}
    %ids = OpLoad %u32x3 %gid
    %i = OpCompositeExtract %u32 %ids 0
    %base = OpIMul %u32 %i %c12
    %fi = OpIAdd %u32 %base %c8
    %fp = OpAccessChain %pByte %buffer %c0 %fi
    %flag = OpLoad %u8 %fp
    %bit = OpBitwiseAnd %u8 %flag %u8_1
    %clear = OpIEqual %bool %bit %u8_0
    OpSelectionMerge %then None
    OpBranchConditional %clear %out %then
    %out = OpLabel
    OpReturn
    %then = OpLabel
    %second = OpIAdd %u32 %base %c4
    %bits = OpFunctionCall %u32 %read %second
    %n2 = OpBitcast %f32 %bits
    %sum = OpFAdd %f32 %n2 %one
    %sumBits = OpBitcast %u32 %sum
    %none = OpFunctionCall %void %write %base %sumBits
    OpReturn
    OpFunctionEnd`,
  "at indices that count words, joined by Horner's rule": `%pId = OpTypePointer Input %u32
    %c16 = OpConstant %u32 16
    %c24 = OpConstant %u32 24
    %c256 = OpConstant %u32 256
    ${START}
    %ip = OpAccessChain %pId %gid %c0
    %i = OpLoad %u32 %ip
    %twice = OpShiftLeftLogical %u32 %i %c1
    %w0 = OpIAdd %u32 %twice %i
    %w2 = OpIAdd %u32 %w0 %c2
    %fi = OpShiftLeftLogical %u32 %w2 %c2
    %fp = OpAccessChain %pByte %buffer %c0 %fi
    %flag = OpLoad %u8 %fp
    %wide = OpUConvert %u32 %flag
    %bit = OpBitwiseAnd %u32 %wide %c1
    %set = OpIEqual %bool %bit %c1
    OpSelectionMerge %end None
    OpBranchConditional %set %then %end
    %then = OpLabel
    %w1 = OpIAdd %u32 %w0 %c1
    %from = OpShiftLeftLogical %u32 %w1 %c2
    ${four(
      (k) => `%li${k} = OpBitwiseOr %u32 %from %c${k}
    %lp${k} = OpAccessChain %pByte %buffer %c0 %li${k}
    %b${k} = OpLoad %u8 %lp${k}
    %z${k} = OpUConvert %u32 %b${k}`,
      [2, 0, 3, 1],
    )}
    %h2 = OpIMul %u32 %z3 %c256
    %a2 = OpIAdd %u32 %h2 %z2
    %h1 = OpIMul %u32 %a2 %c256
    %a1 = OpIAdd %u32 %h1 %z1
    %h0 = OpIMul %u32 %a1 %c256
    %a0 = OpIAdd %u32 %h0 %z0
    %n2 = OpBitcast %f32 %a0
    %sum = OpFAdd %f32 %one %n2
    %bits = OpBitcast %u32 %sum
    %to = OpShiftLeftLogical %u32 %w0 %c2
    ${four(
      (k) => `%f${k} = OpBitFieldUExtract %u32 %bits %c${8 * k} %c8
    %s${k} = OpUConvert %u8 %f${k}
    %si${k} = OpBitwiseOr %u32 %to %c${k}
    %sp${k} = OpAccessChain %pByte %buffer %c0 %si${k}
    OpStore %sp${k} %s${k}`,
      [3, 1, 2, 0],
    )}
    OpBranch %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd`,
  "copied byte by byte through temporaries": `%pTemp = OpTypePointer Function %u8x4
    %pTempByte = OpTypePointer Function %u8
    ${START}
    %in = OpVariable %pTemp Function
    %out = OpVariable %pTemp Function
    %ids = OpLoad %u32x3 %gid
    %i = OpCompositeExtract %u32 %ids 0
    %next = OpIAdd %u32 %i %c1
    %limit = OpIMul %u32 %c12 %next
    %fi = OpISub %u32 %limit %c4
    %fp = OpInBoundsAccessChain %pByte %buffer %c0 %fi
    %flag = OpLoad %u8 %fp
    %bit = OpBitwiseAnd %u8 %u8_1 %flag
    %set = OpUGreaterThan %bool %bit %u8_0
    OpSelectionMerge %end None
    OpBranchConditional %set %then %end
    %then = OpLabel
    ${four(
      (k) => `%li${k} = OpISub %u32 %fi %c${4 - k}
    %lp${k} = OpInBoundsAccessChain %pByte %buffer %c0 %li${k}
    %lt${k} = OpInBoundsAccessChain %pTempByte %in %c${k}
    OpCopyMemory %lt${k} %lp${k}`,
    )}
    %got = OpLoad %u8x4 %in
    %n2 = OpBitcast %f32 %got
    %sum = OpFAdd %f32 %n2 %one
    %parts = OpBitcast %u8x4 %sum
    OpStore %out %parts
    %si0 = OpIMul %u32 %i %c12
    ${four(
      (
        k,
      ) => `${k ? `%si${k} = OpIAdd %u32 %si${k - 1} %c1\n` : ""}%sp${k} = OpInBoundsAccessChain %pByte %buffer %c0 %si${k}
    %st${k} = OpInBoundsAccessChain %pTempByte %out %c${k}
    OpCopyMemory %sp${k} %st${k}`,
    )}
    OpBranch %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd`,
};

/** The case with other functions. */
export function rewritten(program: string) {
  const text = readFileSync(casePath("fragmented.spvasm"), "utf8");
  return assemble(respell(text, /%main = OpFunction[^]*OpFunctionEnd/, program));
}
