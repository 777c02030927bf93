// Holds the interpreter against two implementations that share no code with it. `SEEDS=100` tries more programs.
import { expect, it, type TestContext } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { flagsFor, generateHlsl } from "../dxil/programs.js";
import { render } from "../random/code.js";
import { generateProgram, runFlags } from "../random/generator/program.js";
import { times } from "../random/random.js";
import {
  caseRunFlags,
  compileGlsl,
  compileHlsl,
  describeWith,
  loadCase,
  runOnLavapipe,
  runOnLlvm,
  spirvDis,
} from "../support/index.js";
import { firstDifference, untouchedBuffers } from "../support/lavapipe.js";
import { bufferContents } from "../support/llvm.js";
import { dispatch, TooLittleKnown, type Bindings } from "./dispatch.js";
import { DXIL_CASES, loadDxilCase } from "./sound-modules.js";

const USUAL_SEEDS = 5;
const seeds = times(Number(process.env.SEEDS ?? USUAL_SEEDS), (i) => i + 1);
const BUFFER_BYTES = 65536;
const ADDRESS = 2 ** 32;

const words = (...numbers: number[]) => new Uint8Array(Uint32Array.from(numbers).buffer);

/** The interpreter has left `actual`, and must have known at least nine in ten of the bytes that changed. */
function expectSame(before: Buffer, expected: Buffer, actual: Buffer, unknown: Set<number>) {
  for (const at of unknown) actual[at] = expected[at];
  expect(firstDifference(expected, actual)).toBeUndefined();
  const changed = expected.filter((byte, at) => byte !== before[at]).length;
  if (changed <= 10 * unknown.size)
    throw new TooLittleKnown(`${unknown.size} bytes are undefined, and ${changed} changed`);
}

/** The usual seeds must be compared. A further one is skipped if it cannot be. */
function forEachSeed(name: string, check: (seed: number) => void) {
  it.for(seeds)(name, (seed, context: TestContext) => {
    try {
      check(seed);
    } catch (error) {
      if (error instanceof TooLittleKnown && seed > USUAL_SEEDS) context.skip(error.message);
      throw error;
    }
  });
}

function expectAsOnLavapipe(module: Uint8Array, flags: readonly string[]) {
  const text = spirvDis(module);
  const bound = [...new Set(Array.from(text.matchAll(/ Binding (\d+)/g), ([, n]) => Number(n)))].sort((a, b) => a - b);
  const size = Number(/LocalSize(?:Id)? (?:%uint_)?(\d+)/.exec(text)?.[1] ?? 8);
  const groups = flags.includes("--groups") ? Number(flags[flags.indexOf("--groups") + 1]) : 4;
  const before = untouchedBuffers(module, flags);
  const memory = Buffer.from(before);
  const push = words(...(flags.includes("--address") ? [0, 1] : []), ...times(62, () => 32));

  const bindings: Bindings = (name, offset, id) => {
    const buffer = (index: number, at: number) =>
      memory.subarray(index * BUFFER_BYTES, (index + 1) * BUFFER_BYTES).subarray(at);
    if (name === "device memory") return buffer(bound.length, offset - ADDRESS);
    if (name.startsWith("set 0")) return buffer(bound.indexOf(Number(name.split(" ")[3])), offset);
    const constants: Record<string, Uint8Array> = {
      "push constants": push,
      "built-in 24": words(groups, 1, 1),
      "built-in 26": words(id / size, 0, 0),
      "built-in 27": words(id % size, 0, 0),
      "built-in 28": words(id, 0, 0),
      "built-in 29": words(id % size),
    };
    return constants[name]?.subarray(offset);
  };
  expectSame(before, runOnLavapipe(module, flags), memory, dispatch(module, memory, bindings, groups * size));
}

function expectAsOnLlvm(module: Uint8Array) {
  const memory = bufferContents();
  const bindings: Bindings = (name, offset) => (name === "every buffer" ? memory.subarray(offset) : undefined);
  expectSame(bufferContents(), runOnLlvm(module), memory, dispatch(module, memory, bindings, 64, true));
}

describeWith(["spirv-tools", "glslang", "lavapipe"], "the interpreter leaves what lavapipe does", () => {
  it.each(Object.entries(caseRunFlags))("on %s", (name, flags) => expectAsOnLavapipe(loadCase(name), flags));

  forEachSeed("on generated program %i", (seed) => {
    const input = compileGlsl(render(generateProgram(seed, "small").tree).source);
    expectAsOnLavapipe(seed % 2 ? input : optimize(input, { bounds: "assume" }).module, runFlags);
  });
});

describeWith(["llvm"], "the interpreter leaves what LLVM's JIT does", () => {
  it.each(DXIL_CASES)("on %s, before and after", (name) => {
    expectAsOnLlvm(loadDxilCase(name));
    expectAsOnLlvm(optimize(loadDxilCase(name)).module);
  });
});

describeWith(["dxc", "llvm"], "the interpreter leaves what LLVM's JIT does, on generated HLSL", () => {
  // The interpreter keeps the elements of a structured buffer apart from other buffers, and the JIT does not.
  const sourceOf = (seed: number) =>
    generateHlsl(seed, 3, 6).replace(/RWStructuredBuffer<Record> records.*/, "static Record records[64];");
  let modules: Uint8Array[] | undefined;

  forEachSeed("of seed %i", (seed) => {
    modules ??= compileHlsl(seeds.map((each) => ({ source: sourceOf(each), flags: flagsFor(6) })));
    expectAsOnLlvm(modules[seed - 1]);
  });
});
