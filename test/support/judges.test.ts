// A judge that cannot fail proves nothing, so each is shown a planted fault.
import { Redis } from "ioredis";
import { expect, it } from "vitest";
import {
  assemble,
  caseRunFlags,
  compileGlsl,
  count,
  describeWith,
  expectSameBehaviour,
  expectValid,
  loadCase,
  runOnLavapipe,
  spirvDis,
  startRedis,
  strictestValidation,
} from "./index.js";

const shader = (body: string, buffer = "layout(binding = 0) buffer B { uint words[]; };") => `#version 460
  #extension GL_EXT_scalar_block_layout : require
  #extension GL_EXT_debug_printf : require
  ${buffer}
  uint twice(uint x) { return x * 2u; }
  void main() { ${body} }`;

describeWith(["spirv-tools", "glslang"], "validation", () => {
  const plain = compileGlsl(shader("words[0] = 1u;"));
  const scalar = compileGlsl(shader("v[1] = v[0];", "layout(binding = 0, scalar) buffer B { vec3 v[]; };"));

  it("finds the oldest environment and only the relaxations that are needed", () => {
    expect(strictestValidation(compileGlsl(shader(""), { env: "vulkan1.0" }))).toEqual(["--target-env", "vulkan1.0"]);
    expect(strictestValidation(plain)).toEqual(["--target-env", "vulkan1.2"]);
    expect(strictestValidation(scalar)).toEqual(["--target-env", "vulkan1.2", "--scalar-block-layout"]);
  });

  it("refuses an output that needs a laxer layout than its input", () => {
    expectValid(scalar, plain);
    expect(() => expectValid(plain, scalar)).toThrow(/stride 12/);
  });

  it("refuses an output that breaks only a Vulkan rule", () => {
    const unbound = assemble(spirvDis(plain).replace(/OpDecorate \S+ Binding 0/, ""));
    expect(() => expectValid(plain, unbound)).toThrow(/Binding/);
  });

  it("refuses to judge by an invalid input", () => {
    const broken = assemble(spirvDis(plain).replace("OpReturn\n", ""));
    expect(() => expectValid(broken, plain)).toThrow(/input itself is invalid/);
  });
});

describeWith(["glslang"], "counting", () => {
  it("counts calls and loops", () => {
    const module = compileGlsl(shader("while (words[0] < 9u) words[0] = twice(twice(words[1]));"));
    expect(count(module)).toMatchObject({ bytes: module.length, calls: 2, loops: 1 });
  });

  it.each([[[]], [["-g"]], [["-gVS"]]])("leaves out debug and non-semantic instructions under %j", (flags) => {
    // In main a variable, its store, the call and a return; in twice a load, a multiply and a return.
    const module = compileGlsl(shader('debugPrintfEXT("%u", twice(1u));'), { flags });
    expect(count(module).instructions).toBe(7);
    expect(count(Buffer.from(module).swap32()).instructions).toBe(7);
  });
});

describeWith(["spirv-tools", "glslang", "lavapipe"], "running on lavapipe", () => {
  it.each(Object.entries(caseRunFlags))("%s is valid, writes something and repeats itself", (name, flags) => {
    const module = loadCase(name);
    expectValid(module, module);
    expectSameBehaviour(module, module, flags);
  });

  it("lays the given input over the first buffer", () => {
    const module = compileGlsl(shader("words[1] = twice(words[0]);"));
    expect(runOnLavapipe(module, [], { input: Uint32Array.of(21) }).readUint32LE(4)).toBe(42);
  });

  it("names the first word that differs", () => {
    const [one, two] = [1, 2].map((value) => compileGlsl(shader(`words[3] = ${value}u;`)));
    expect(() => expectSameBehaviour(one, two)).toThrow("0x00000002 at byte 12, expected 0x00000001");
  });

  it("refuses to judge by a shader that writes nothing", () => {
    const idle = compileGlsl(shader("words[0] = words[0];"));
    expect(() => expectSameBehaviour(idle, idle)).toThrow(/changes no buffer/);
  });
});

describeWith(["redis"], "startRedis", () => {
  it("serves until it is stopped, and can start again on the same port", async () => {
    const first = await startRedis();
    await expect(startRedis({ port: first.port })).rejects.toThrow(/did not start/);
    await first.stop();

    const second = await startRedis({ port: first.port });
    const client = new Redis(second.url);
    expect(await client.ping()).toBe("PONG");
    client.disconnect();
    await second.stop();
  });
});
