// Shaders that grow along one dimension each, to expose work that is worse than linear in it.
import { compileGlsl } from "../support/shaders.js";

const repeat = (n: number, line: (i: number) => string) => Array.from({ length: n }, (_, i) => line(i)).join("\n");

/** Every value depends on the buffer and reaches it again, so that none of the work can be folded or dropped. */
const program = (body: string, functions = "") => `#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Words { uint words[]; };
${functions}
void main() {
uint a = words[0], b = words[1];
${body}
words[0] = a;
words[1] = b;
}`;

const step = (i: number) => `a = a * ${2 * i + 3}u + (b >> ${(i % 31) + 1}); b ^= a + words[${(i % 1000) + 2}];`;

function calls(n: number) {
  const callee = (i: number) =>
    `uint f${i}(uint a, inout uint b) {\nif (a == b) return a + ${i}u;\n${step(i)}\nreturn a;\n}`;
  return program(
    repeat(n, (i) => `a = f${i}(f${i}(a, b), b);`),
    repeat(n, callee),
  );
}

function branches(n: number) {
  return program(
    repeat(n, (i) => `if (a > b) {\nuint t = a ^ b;\n${step(i)}\nb += t;\n} else {\nwords[a & 1023u] = b;\n}`),
  );
}

/** Each level is large enough that 900 KB stays within SPIR-V's limit of 1,023 levels. */
function nesting(n: number) {
  const open = (i: number) =>
    i % 8 === 7 ? `for (uint i${i} = 0u; i${i} < (b & 1u); i${i}++) {` : `if (a != b + ${i}u) {`;
  return program(
    `${repeat(n, (i) => `${open(i)}\n${step(i)}\n${step(i + n)}`)}\n${repeat(n, (i) => `${step(i + 2 * n)}\n}`)}`,
  );
}

function block(n: number) {
  return program(repeat(n, (i) => `${step(i)} words[${((7 * i) % 1000) + 2}] = b;`));
}

const withDebugInformation = ["-gVS"];

export const shapes = {
  calls: (n: number) => compileGlsl(calls(n)),
  branches: (n: number) => compileGlsl(branches(n)),
  "calls-debug": (n: number) => compileGlsl(calls(n), { flags: withDebugInformation }),
  "branches-debug": (n: number) => compileGlsl(branches(n), { flags: withDebugInformation }),
  nesting: (n: number) => compileGlsl(nesting(n)),
  block: (n: number) => compileGlsl(block(n)),
};

export type ShapeName = keyof typeof shapes;
export const shapeNames = Object.keys(shapes) as ShapeName[];

/** A module of the shape, within 2% of the size. */
export function generate(shape: ShapeName, bytes: number) {
  let n = 20;
  for (let tries = 0; tries < 10; tries++) {
    const module = shapes[shape](n);
    if (Math.abs(module.length / bytes - 1) <= 0.02) return module;
    n = Math.round((n * bytes) / module.length);
  }
  throw new Error(`No ${shape} shader is about ${bytes} bytes long`);
}
