// The two comparisons of listings, shown edits that they must accept and edits that they must catch.
import { expect, it } from "vitest";
import { assemble, describeWith, expectSameInterface, expectSameModule } from "./index.js";

const text = `
  OpCapability Shader
  OpCapability Int64
  OpCapability PhysicalStorageBufferAddresses
  OpMemoryModel PhysicalStorageBuffer64 GLSL450
  OpEntryPoint GLCompute %main "main" %id %push %a %b
  OpExecutionMode %main LocalSize 8 1 1
  %file = OpString "a.comp"
  OpSource GLSL 460 %file "void main() {
; \\"quoted\\" %1
}"
  OpName %unused "unused"
  OpMemberName %Block 0 "first"
  OpDecorate %id BuiltIn LocalInvocationIndex
  OpDecorate %spec SpecId 7
  OpDecorate %Block Block
  OpMemberDecorate %Block 0 Offset 0
  OpDecorate %Push Block
  OpMemberDecorate %Push 0 Offset 0
  OpMemberDecorate %Node 0 Offset 0
  OpMemberDecorate %Node 1 Offset 8
  OpDecorate %unused Binding 3
  OpDecorate %set DescriptorSet 1
  %set = OpDecorationGroup
  OpGroupDecorate %set %unused
  %void = OpTypeVoid
  %signature = OpTypeFunction %void
  %uint = OpTypeInt 32 0
  %one = OpConstant %uint 1
  %two = OpConstant %uint 2
  %spec = OpSpecConstant %uint 5
  OpTypeForwardPointer %link PhysicalStorageBuffer
  %Node = OpTypeStruct %link %uint
  %link = OpTypePointer PhysicalStorageBuffer %Node
  %Push = OpTypeStruct %link
  %Block = OpTypeStruct %uint
  %pushPointer = OpTypePointer PushConstant %Push
  %blockPointer = OpTypePointer StorageBuffer %Block
  %inputPointer = OpTypePointer Input %uint
  %privatePointer = OpTypePointer Private %uint
  %push = OpVariable %pushPointer PushConstant
  %unused = OpVariable %blockPointer StorageBuffer
  %id = OpVariable %inputPointer Input
  %a = OpVariable %privatePointer Private
  %b = OpVariable %privatePointer Private
  %main = OpFunction %void None %signature
  %entry = OpLabel
  OpStore %a %one
  OpStore %b %two
  %x = OpLoad %uint %a
  %y = OpLoad %uint %id
  %z = OpISub %uint %x %y
  OpReturn
  OpFunctionEnd`;

type Edit = [name: string, from: string | RegExp, to: string, complaint?: string];

function edited(from: string | RegExp, to: string) {
  const result = text.replace(from, to);
  expect(result).not.toBe(text);
  return assemble(result);
}

const swappedConstants = [/(%one = .*)\n(.*)/, "$2\n$1"] as const;
const withoutUnused = [/^.*%unused.*$/gm, ""] as const;

describeWith(["spirv-tools"], "expectSameModule", () => {
  const input = assemble(text);

  it.each<Edit>([
    ["constants", ...swappedConstants],
    ["variables", /(%a = .*)\n(.*)/, "$2\n$1"],
    ["names, and so other ids", /(OpName .*)\n(.*)/, "$2\n$1"],
  ])("accepts another order of %s", (_, from, to) => {
    expectSameModule(input, edited(from, to));
  });

  it.each<Edit>([
    ["a lost name", /OpName .*/, "", "lost OpName"],
    ["changed source text", "quoted", "altered", "lost OpSource"],
    ["an added declaration", "%spec =", "%three = OpConstant %uint 3 %spec =", "added OpConstant"],
    ["a name on another id", "OpName %unused", "OpName %push", "moved or rewired"],
    ["another constant", "OpStore %b %two", "OpStore %b %one", "moved or rewired OpStore"],
    ["a twin variable", "OpLoad %uint %a", "OpLoad %uint %b", "moved or rewired OpLoad"],
    ["swapped operands", "%x %y", "%y %x", "moved or rewired OpISub"],
    ["reordered code", /(OpStore %b .*)\n(.*)/, "$2\n$1", "moved or rewired OpStore"],
  ])("catches %s", (_, from, to, complaint) => {
    const output = edited(from, to);
    expect(() => expectSameModule(input, output)).toThrow(complaint);
  });
});

describeWith(["spirv-tools"], "expectSameInterface", () => {
  const input = assemble(text);

  it.each<Edit>([
    ["reordered declarations", ...swappedConstants],
    ["other code", /%z = .*/, ""],
    ["a dropped capability", "OpCapability Int64", ""],
    ["a dropped private variable", / %b$|%b = .*|OpStore %b .*/gm, ""],
    ["a reordered entry point list", "%id %push", "%push %id"],
    ["a decoration group written out", /OpDecorate %set .*\n.*\n.*/, "OpDecorate %unused DescriptorSet 1"],
  ])("accepts %s", (_, from, to) => {
    expectSameInterface(input, edited(from, to));
  });

  it.each<Edit>([
    ["a new capability", "Int64", "Int8", "added OpCapability"],
    ["a new extension", "OpMemoryModel", 'OpExtension "SPV_KHR_8bit_storage" OpMemoryModel', "added OpExtension"],
    ["a renamed entry point", '"main"', '"other"', "OpEntryPoint"],
    ["a shorter entry point list", "%id %push", "%id", "OpEntryPoint"],
    ["another workgroup size", "LocalSize 8", "LocalSize 4", "OpExecutionMode"],
    ["a dropped unused binding", ...withoutUnused, "OpVariable"],
    ["another binding number", "Binding 3", "Binding 4", "OpVariable"],
    ["another set, through a group", "DescriptorSet 1", "DescriptorSet 0", "OpVariable"],
    ["a lost member name", /OpMemberName .*/, "", "OpVariable"],
    ["another offset behind an address", "1 Offset 8", "1 Offset 12", "OpVariable"],
    ["a new input", "%a =", "%extra = OpVariable %inputPointer Input %a =", "added or changed OpVariable"],
    ["another default", "OpSpecConstant %uint 5", "OpSpecConstant %uint 6", "OpSpecConstant"],
    ["lost source text", / %file "void[^]*?\}"/, "", "OpSource"],
  ])("catches %s", (_, from, to, complaint) => {
    const output = edited(from, to);
    expect(() => expectSameInterface(input, output)).toThrow(complaint);
  });

  it("catches another version", () => {
    expect(() => expectSameInterface(input, assemble(text, "vulkan1.3"))).toThrow("1.5 to 1.6");
  });

  it("accepts what the options give leave for", () => {
    expectSameInterface(input, edited("Int64", "Int8"), { allow: ["Int8"] });
    expectSameInterface(input, edited(/OpSource[^]*"first"/, ""), { strip: "debug" });
    expectSameInterface(input, edited(...withoutUnused), { interface: "trim" });
    expect(() => expectSameInterface(input, edited("Binding 3", "Binding 4"), { interface: "trim" })).toThrow(
      "changed",
    );
  });
});
