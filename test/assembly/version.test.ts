import { expect, it } from "vitest";
import { assemblyOf, withWord, type Parts } from "../spirv/modules.js";
import { describeWith } from "../support/index.js";
import { validationError } from "../support/validation.js";
import { assembleHere } from "./texts.js";

const EARLY = 'OpCapability Shader\nOpExtension "SPV_KHR_storage_buffer_storage_class"';
const early = (parts: Parts) => assemblyOf({ head: EARLY, ...parts });
/** From 1.4 on, an entry point lists its buffers. This one has no use for its own. */
const bufferless = (parts: Parts) => early(parts).replace(/%(out|in) = .*/g, "");
const VECTORS = "%v2 = OpTypeVector %uint 2\n%v = OpConstantNull %v2\n%yes = OpConstantTrue %bool";

describeWith(["spirv-tools"], "a text that states no version", () => {
  it.each([
    ["a feature that an extension brings", early({}), 0],
    ["an opcode", early({ notes: 'OpModuleProcessed "by hand"' }), 1],
    ["an enumerant", assemblyOf({}), 3],
    ["a buffer in the interface", early({}).replace('"main"', '"main" %buffer'), 4],
    ["one condition for a vector", bufferless({ declarations: VECTORS, body: "%x = OpSelect %v2 %yes %v %v" }), 4],
    [
      "a constant unsigned conversion",
      bufferless({
        head: `OpCapability Int64\n${EARLY}`,
        declarations: "%ulong = OpTypeInt 64 0\n%x = OpSpecConstantOp %ulong UConvert %one",
      }),
      4,
    ],
    [
      "a private variable that is never written",
      bufferless({
        notes: "OpDecorate %x NonWritable",
        declarations: "%p = OpTypePointer Private %uint\n%x = OpVariable %p Private %one",
      }),
      4,
    ],
    [
      "an extension that needs more",
      bufferless({ head: `${EARLY}\nOpExtension "SPV_KHR_workgroup_memory_explicit_layout"` }),
      4,
    ],
    ["a capability", bufferless({ head: `OpCapability ShaderNonUniform\n${EARLY}` }), 5],
    ["a non-semantic set", bufferless({ head: `${EARLY}\n%set = OpExtInstImport "NonSemantic.Ours"` }), 6],
  ])("gets the lowest that is valid for %s", (_, text, minor) => {
    const module = assembleHere(text);
    expect(module.readUint32LE(4)).toBe(0x10000 | (minor << 8));
    expect(validationError(module, [])).toBeUndefined();
    if (minor > 0) expect(validationError(withWord(module, 1, 0x10000 | ((minor - 1) << 8)), [])).toBeDefined();
  });

  it.each([
    ["GroupNonUniform", assemblyOf({ head: "OpCapability Shader\nOpCapability GroupNonUniform" })],
    ["Vertex", early({ body: "OpControlBarrier %one %one %zero" }).replace("GLCompute", "Vertex")],
    ["opcode 60000", early({ body: "OpUnknown(60000, 1)" })],
  ])("is refused when %s leaves the choice open, until it states one", (reason, text) => {
    expect(() => assembleHere(text)).toThrow(new RegExp(`states no version.*${reason}.*; Version: 1.5`));
    expect(assembleHere(`;version : 1.5 \n${text}`).readUint32LE(4)).toBe(0x10500);
  });
});
