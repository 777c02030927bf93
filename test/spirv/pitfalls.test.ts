// Mistakes that shader optimizers are known to have made.
import { expect, it } from "vitest";
import { compileGlsl, describeWith, expectSameBehaviour } from "../support/index.js";
import { assembled, compute, occurrences, optimized } from "./modules.js";

function fragment(functions: string) {
  const source = `#version 460
    layout(binding = 0) uniform texture2D image;
    layout(binding = 1) uniform sampler filtering;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 colour;
    ${functions}`;
  return optimized(compileGlsl(source, { stage: "frag" }));
}

describeWith(["spirv-tools", "glslang", "lavapipe"], "pitfalls", () => {
  it.each(["exact", "relaxed"] as const)("does not take x %% 1.0 for zero under math=%s", (math) => {
    expect(optimized(compute("floats[i] = mod(floats[i], 1.0);"), { math }).text).toContain("OpFMod");
  });

  it("inlines a discard into a loop's body, but not into its continue construct", () => {
    const { text, report } = fragment(`
      float step(float x) { if (x > uv.y) discard; return x + 1.0; }
      float outer(float x) { return step(x); }
      void main() { for (float x = 0.0; x < uv.x; x = outer(x)) colour.x += step(x); }`);
    expect(occurrences(text, "OpFunctionCall")).toBe(1);
    expect(occurrences(text, "OpKill")).toBe(2);
    expect(report.missed).toContainEqual(expect.objectContaining({ pass: "inline", function: "main" }));
  });

  it.each([
    ["dFdx(uv).xyxy", "OpDPdx"],
    ["texture(sampler2D(image, filtering), uv)", "OpImageSampleImplicitLod"],
  ])("does not sink %s into the branch that uses it", (expression, opcode) => {
    const { text } = fragment(`void main() { vec4 value = ${expression}; if (uv.x > 0.0) colour = value; }`);
    expect(text).toMatch(new RegExp(`${opcode}[^]*OpBranchConditional`));
  });

  it("keeps a sampled image in its user's block when a call between them is inlined", () => {
    const { text } = fragment(`
      vec2 wrap(vec2 at) { if (at.x > 1.0) { colour.w = 0.0; return at.yx; } return at; }
      void main() { colour.xyz = texture(sampler2D(image, filtering), wrap(uv)).xyz; }`);
    expect(text).not.toContain("OpFunctionCall");
  });

  it("keeps subgroup operations inside the loop that lanes leave at different times", () => {
    const input = compute(
      `uint key = words[i] & 3, sum;
       while (true) if (subgroupBroadcastFirst(key) == key) { sum = subgroupAdd(i); break; }
       words[i] = sum + (subgroupAdd(i) << 16);`,
      "#extension GL_KHR_shader_subgroup_arithmetic : require\n#extension GL_KHR_shader_subgroup_ballot : require",
    );
    const { module, text } = optimized(input);
    const [, merge] = /OpLoopMerge (\S+)/.exec(text)!;
    expect(text.split(`${merge} = OpLabel`).map((part) => occurrences(part, "OpGroupNonUniformIAdd"))).toEqual([1, 1]);
    expectSameBehaviour(input, module);
  });

  it("keeps the back edge of each do-while-false that stays a loop", () => {
    const input = compute(`
      uint word = words[i];
      do { if ((word & 1) == 0) break; words[i] = 1; } while (false);
      do { if ((word & 2) == 0) continue; if ((word & 4) == 0) break; words[i] += 2; } while (words[i]++ > 0 && false);
      do { switch (word & 24) { case 8: continue; case 16: break; default: return; } words[i] += 4; } while (false);
      do { words[i] += 8; return; } while (false);`);
    expectSameBehaviour(input, optimized(input).module);
  });

  it("returns from inside nested loops and switches once inlined", () => {
    const input = compute(
      "words[i] = find(words[i]) + find(i);",
      `uint find(uint key) {
         for (uint a = 0; a < 4; a++) {
           for (uint b = 0; b < 4; b++) switch ((key >> (a + b)) & 7) { case 0: return a * 4 + b; case 1: continue; case 2: key++; }
           if (key % 5 == a) return 99;
         }
         return key;
       }`,
    );
    const { module, text } = optimized(input);
    expect(text).not.toContain("OpFunctionCall");
    expectSameBehaviour(input, module);
  });

  it("keeps continued source text beside its beginning", () => {
    const input = assembled({
      head: 'OpCapability Shader\nOpExtension "SPV_KHR_non_semantic_info"\n%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"',
      notes: '%file = OpString "a.comp"\n%start = OpString "void "\n%rest = OpString "main"',
      declarations: `
        %source = OpExtInst %void %debug DebugSource %file %start
        %continued = OpExtInst %void %debug DebugSourceContinued %rest`,
      body: "%sum = OpIAdd %uint %one %one\nOpStore %out %sum",
    });
    expect(optimized(input).text).toMatch(/DebugSource .*\n.*DebugSourceContinued/);
  });
});
