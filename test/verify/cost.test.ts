// A step of the interpreter takes bounded time, so that the budget of steps bounds a verification.
import { expect, it, onTestFinished, vi } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { Run } from "../../src/interpreter/run.js";
import { assembled, compute, WASTEFUL } from "../spirv/modules.js";
import { describeWith } from "../support/index.js";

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

/** What each step paid, over a whole verification. */
function payments(input: Uint8Array) {
  const spend = vi.spyOn(Run.prototype, "spend");
  onTestFinished(() => spend.mockRestore());
  optimize(input, { verify: true });
  return new Set(spend.mock.calls.flat());
}

describeWith(["spirv-tools", "glslang"], "a verification pays in proportion", () => {
  it("for copying a large array inside a struct", () => {
    expect(payments(nestedInsert())).toContain(64000 >> 4);
  });

  it("for the buffers that a barrier rewrites", () => {
    const buffers = 50;
    const input = compute(
      `uint sum = 0; for (uint k = 0; k < ${buffers}; k++) sum += table[k].word; barrier(); words[i] = sum;`,
      `layout(binding = 2) buffer Each { uint word; } table[${buffers}];`,
    );
    expect(Math.max(...payments(input))).toBeGreaterThanOrEqual(buffers);
  });
});
