import { describe, expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { compileGlsl, count, describeWith, expectSameInterface } from "../support/index.js";
import { assembled, compute, occurrences, optimized } from "./modules.js";

// Tests name the lines of this source.
const SOURCE = `#version 460
layout(binding = 0) buffer Words { uint words[]; };
struct Pair { uint low, high; };
uint total;
uint scaled(uint n) {
  if (n > 99) return n;
  return n / 8;
}
uint twice(uint m) {
  return scaled(m) ^ scaled(~m);
}
void main() {
  Pair pair;
  pair.low = words[0] * 3;
  pair.high = words[1] - 5;
  uint unread = words[2] | 7;
  total = twice(pair.low);
  for (uint n = 0; n < pair.high; n++) total += twice(n);
  words[3] = total;
}`;

/** Reads a disassembly's definitions, and the debug instructions that are in force at each line of it. */
function listingOf(text: string) {
  const lines = text.split("\n").map((line) => line.split(" "));
  const definitions = new Map(lines.map((words) => [words[0], words.slice(2)]));
  const operands = (id: string) => definitions.get(id)!.slice(4);
  const number = (id: string) => Number(definitions.get(id)?.[2] ?? id);
  const name = (id: string) => definitions.get(operands(id)[0])![1].replaceAll('"', "");
  let line: number | undefined;
  let scope: string[] = [];
  const code = lines.map((words) => {
    const opcode = words[2] === "OpExtInst" ? words[5] : words[1] === "=" ? words[2] : words[0];
    if (opcode === "OpLine") line = Number(words[2]);
    else if (opcode === "DebugLine") line = number(words[7]);
    else if (/^(OpLabel|OpNoLine|DebugNoLine)$/.test(opcode)) line = undefined;
    if (/^(OpLabel|DebugScope|DebugNoScope)$/.test(opcode)) scope = words.slice(6);
    const calledFrom = [];
    for (let at = scope[1]; at; at = operands(at)[2]) calledFrom.push(number(operands(at)[0]));
    return { opcode, args: words.slice(6), line, calledFrom };
  });
  /** The opcodes of the values that a debugger is told of, each with the indices of the part that it fills. */
  const valuesOf = (variable: string) =>
    code
      .filter(({ opcode, args }) => opcode === "DebugValue" && name(args[0]) === variable)
      .map(({ args }) => [definitions.get(args[1])![0], ...args.slice(3).map(number)].join(" "));
  return { all: (opcode: string) => code.filter((each) => each.opcode === opcode), valuesOf };
}

describeWith(["spirv-tools", "glslang"], "debug information", () => {
  const plain = count(optimize(compileGlsl(SOURCE)).module).instructions;

  describe.each(["-g", "-gV", "-gVS"])("from glslang %s", (flag) => {
    const input = compileGlsl(SOURCE, { flags: [flag] });

    it("stays valid and whole, and blocks nothing", () => {
      const { module } = optimized(input);
      expectSameInterface(input, module);
      expect(count(module).instructions).toBe(plain);
      expect(count(optimized(input, { preset: "size" }).module).calls).toBeGreaterThan(0);
    });

    it("keeps instructions on their lines, and tells the report", () => {
      const { text, report } = optimized(input, { detail: "full" });
      const { all } = listingOf(text);
      const linesOf = (opcode: string) => [...new Set(all(opcode).map(({ line }) => line))].sort();
      expect(["OpIMul", "OpISub", "OpBitwiseXor", "OpShiftRightLogical"].map(linesOf)).toEqual([[14], [15], [10], [7]]);
      expect(report.rewrites.find(({ rule }) => rule === "power-of-two")?.location).toEqual({
        file: "shader.comp",
        line: 7,
      });
    });

    it("goes under strip=debug", () => {
      const { module, text } = optimized(input, { strip: "debug" });
      expect(text).not.toMatch(/Op(Name|MemberName|Line|String|Source|ModuleProcessed)|Debug/);
      expect(count(module).instructions).toBe(plain);
    });
  });

  describe("about variables and calls", () => {
    const listing = () => listingOf(optimized(compileGlsl(SOURCE, { flags: ["-gV"] })).text);

    it("gives each inlined instruction its chain of calls", () => {
      const chains = listing()
        .all("OpUGreaterThan")
        .map(({ calledFrom }) => calledFrom.join());
      expect(chains).toEqual(["10,17", "10,17", "10,18", "10,18"]);
    });

    it("follows split, promoted and localized variables, and says when a value is gone", () => {
      const { valuesOf } = listing();
      expect(valuesOf("pair")).toEqual(["OpIMul 0", "OpISub 1"]);
      expect(valuesOf("unread")).toEqual(["OpUndef"]);
      expect(valuesOf("total")).toEqual(expect.arrayContaining(["OpBitwiseXor", "OpPhi", "OpIAdd"]));
    });
  });

  it("follows a variable through inlining in OpenCL.DebugInfo.100", () => {
    const debug = (id: string, rest: string) => `%${id} = OpExtInst %void %debug Debug${rest}`;
    const input = assembled({
      head: 'OpCapability Shader\n%debug = OpExtInstImport "OpenCL.DebugInfo.100"',
      notes: '%file = OpString "a.hlsl"\n%name = OpString "f"\n%n = OpString "n"',
      declarations: `
        %pLocal = OpTypePointer Function %uint
        %unary = OpTypeFunction %uint %uint
        %bits = OpConstant %uint 32
        ${debug("source", "Source %file")}
        ${debug("unit", "CompilationUnit 1 4 %source HLSL")}
        ${debug("word", "TypeBasic %name %bits Unsigned")}
        ${debug("type", "TypeFunction FlagIsPublic %word")}
        ${debug("outer", "Function %name %type %source 9 1 %unit %name FlagIsPublic 9 %main")}
        ${debug("inner", "Function %name %type %source 2 1 %unit %name FlagIsPublic 2 %square")}
        ${debug("variable", "LocalVariable %n %word %source 3 1 %inner FlagIsLocal")}
        ${debug("expression", "Expression")}`,
      body: `
        ${debug("inOuter", "Scope %outer")}
        OpLine %file 10 1
        %result = OpFunctionCall %uint %square %in
        OpStore %out %result`,
      functions: `
        %square = OpFunction %uint None %unary
        %operand = OpFunctionParameter %uint
        %start = OpLabel
        %local = OpVariable %pLocal Function
        ${debug("inInner", "Scope %inner")}
        OpLine %file 3 1
        ${debug("declared", "Declare %variable %local %expression")}
        %product = OpIMul %uint %operand %operand
        OpStore %local %product
        %loaded = OpLoad %uint %local
        OpReturnValue %loaded
        OpFunctionEnd`,
    });
    const { all, valuesOf } = listingOf(optimized(input).text);
    expect(all("OpIMul")).toMatchObject([{ line: 3, calledFrom: [10] }]);
    expect(valuesOf("n")).toEqual(["OpIMul"]);
  });

  it.each(["none", "debug"] as const)("keeps every debug printf, with its operands, under strip=%s", (strip) => {
    const input = compute(
      "[[unroll]] for (int n = 0; n < 2; n++) show(i * 3);",
      '#extension GL_EXT_debug_printf : require\nvoid show(uint n) { debugPrintfEXT("n = %u", n); }',
    );
    const { text } = optimized(input, { strip });
    const [, product] = /(\S+) = OpIMul/.exec(text)!;
    expect(text).toContain('"n = %u"');
    expect(occurrences(text, `OpExtInst .* ${product}`)).toBe(2);
  });

  it("grows in proportion to the calls that it inlines", () => {
    const growth = (calls: number) => {
      const body = `uint sum = i;\n${"add(sum);\n".repeat(calls)}words[i] = sum;`;
      const input = compute(body, "void add(inout uint sum) { sum = sum * sum + 1; }", { flags: ["-gV"] });
      return optimize(input).module.length / input.length;
    };
    expect(growth(400)).toBeLessThan(1.5 * growth(100));
  });
});
