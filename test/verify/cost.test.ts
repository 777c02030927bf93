// A step of the interpreter takes bounded time, so that the budget of steps bounds a verification.
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { assembled, compute, WASTEFUL } from "../spirv/modules.js";
import { describeWith } from "../support/index.js";

/** Several times what each takes, and less than it would if its steps grew with the module's data. */
const MOST_CPU_SECONDS = 20;

/** A loop that counts `%k` for longer than any budget. `body` ends by branching to `%latch`. */
function endless(declarations: string, phis: string, body: string) {
  return assembled({
    declarations: `%far = OpConstant %uint 1000000000\n${declarations}`,
    body: `OpBranch %header
      %header = OpLabel
      %k = OpPhi %uint %zero %entry %next %latch
      ${phis}
      OpLoopMerge %exit %latch DontUnroll
      OpBranch %body
      %body = OpLabel
      ${body}
      %latch = OpLabel
      %next = OpIAdd %uint %k %one
      %more = OpULessThan %bool %next %far
      OpBranchConditional %more %header %exit
      %exit = OpLabel
      ${WASTEFUL}`,
  });
}

const nestedInsert = () =>
  endless(
    `%length = OpConstant %uint 64000
     %Array = OpTypeArray %uint %length
     %Holder = OpTypeStruct %Array
     %empty = OpConstantNull %Holder`,
    "%held = OpPhi %Holder %empty %entry %changed %latch",
    "%changed = OpCompositeInsert %Holder %k %held 0 1\nOpBranch %latch",
  );

const barriers = () =>
  compute(
    "uint sum = 0; for (uint k = 0; k < 1000000000; k++) { sum += table[k].word; barrier(); } words[i] = sum;",
    "#extension GL_EXT_nonuniform_qualifier : require\nlayout(binding = 2) buffer Each { uint word; } table[];",
  );

function wideSwitch() {
  const cases = Array.from({ length: 16000 }, (_, i) => i);
  return endless(
    `%last = OpConstant %uint ${cases.length - 1}`,
    "",
    `%selector = OpBitwiseOr %uint %k %last
     OpSelectionMerge %join None
     OpSwitch %selector %join ${cases.map((i) => `${i} %case${i}`).join(" ")}
     ${cases.map((i) => `%case${i} = OpLabel\nOpStore %out %k\nOpBranch %join`).join("\n")}
     %join = OpLabel
     %taken = OpPhi %uint ${cases.map((i) => `%one %case${i}`).join(" ")} %in %body
     OpBranch %latch`,
  );
}

describeWith(["spirv-tools", "glslang"], "verifying an endless loop", () => {
  it.each([
    ["inserts into a large array inside a struct", nestedInsert],
    ["meets a new buffer before each barrier", barriers],
    ["goes through a switch with thousands of cases", wideSwitch],
  ])("gives up soon if it %s", (_, build) => {
    const input = build();
    const start = process.cpuUsage();
    expect(optimize(input, { verify: true }).report.verification!.verdict).toBe("inconclusive");
    expect(process.cpuUsage(start).user / 1e6).toBeLessThan(MOST_CPU_SECONDS);
  });
});
