// A whole compute shader whose every result is defined. Invocations write only memory that is theirs alone.
import { code, joined, sequence, statement, type Code } from "../code.js";
import { Random, times } from "../random.js";
import { expression } from "./expressions.js";
import { literal } from "./literals.js";
import { narrowBuffers } from "./narrow-accesses.js";
import { functionScope, Shader, type Callable, type Scope, type Variable } from "./scope.js";
import { callStatement, declaration, observations, statements } from "./statements.js";
import { arrayOf, isBasic, isInteger, leavesOf, uint, type Aggregate } from "./types.js";

const GROUP_SIZE = 8;
export const runFlags = ["--groups", "16", "--address"];

export interface SpecConstant {
  id: number;
  value: string;
  /** A value that is not the program's. */
  decoy: string;
}

export interface Program {
  tree: Code;
  specConstants: SpecConstant[];
  /** The oldest minor version of Vulkan that it may be compiled for. */
  leastMinor: number;
}

const preamble = [
  "#version 460",
  ...[
    "shader_explicit_arithmetic_types",
    "shader_8bit_storage",
    "shader_16bit_storage",
    "control_flow_attributes",
    "buffer_reference",
  ].map((name) => `#extension GL_EXT_${name} : require`),
];

/** How much of each thing a program has. Pairs are the least and the most, and `bodies` and `main` are in statements. */
const SIZES = {
  large: { functions: [2, 6], bodies: [1, 2, 4, 7, 12], locals: 3, rounds: 2, round: 8, main: 24, observed: 12 },
  small: { functions: [0, 1], bodies: [1, 2, 3], locals: 1, rounds: 0, round: 0, main: 4, observed: 3 },
};
type Size = (typeof SIZES)["large"];

export function generateProgram(seed: number, sizeName: keyof typeof SIZES = "large"): Program {
  const size = SIZES[sizeName];
  const random = new Random(seed, "program");
  const shader = new Shader(random);
  const spec = specConstants(random);
  const memory = globalMemory(shader);
  const functions = times(random.between(size.functions[0], size.functions[1]), () =>
    helperFunction(shader, memory.variables, size),
  );
  const main = mainFunction(shader, memory, size);
  const tree = joined([...preamble, ...spec.lines, ...memory.declarations, sequence(functions), main], "\n");
  return { tree, specConstants: spec.constants, leastMinor: shader.computesWithSpecConstants ? 2 : 0 };
}

function specConstants(random: Random) {
  const flag = random.chance(0.5);
  const declared = [
    { declare: "bool SPEC_FLAG", value: flag, decoy: !flag },
    { declare: "uint SPEC_UINT", value: random.below(6), decoy: 6 },
    { declare: "int SPEC_INT", value: random.between(-2, 3), decoy: -7 },
  ];
  const lines = declared.map(({ declare, value }, id) => `layout(constant_id = ${id}) const ${declare} = ${value};`);
  const values = declared.map(({ value, decoy }) => [value, decoy]);
  const sizeIsSpecialized = random.chance(0.3);
  lines.push(
    `layout(local_size_x = ${GROUP_SIZE}${sizeIsSpecialized ? `, local_size_x_id = ${values.length}` : ""}) in;`,
  );
  if (sizeIsSpecialized) values.push([GROUP_SIZE, 2]);
  return { lines, constants: values.map(([value, decoy], id) => ({ id, value: String(value), decoy: String(decoy) })) };
}

function globalMemory(shader: Shader) {
  const { random, types } = shader;
  // Any bits are a valid integer, which is not so of booleans and of our floats.
  const storable = types.filter((type) => leavesOf(type).every((leaf) => isInteger(leaf.type)));
  const members = [...storable.filter((type) => !isBasic(type)), random.pick(storable), arrayOf(uint, 4)];
  const cell: Aggregate = { kind: "struct", name: "Cell", members };
  const structs = [...shader.structs, cell].map(
    ({ name, members }) => `struct ${name} { ${members.map((type, i) => `${type.name} m${i};`).join(" ")} };`,
  );
  const qualifier = random.pick(["", "", "", "restrict ", "coherent ", "volatile "]);
  const declarations = [
    ...structs,
    "layout(binding = 0) readonly buffer Inputs { uint inputs[]; };",
    ...narrowBuffers(random),
    "layout(binding = 6) buffer Sums { uint sums[]; };",
    `layout(binding = 7) ${qualifier}buffer Cells { Cell cells[]; };`,
    "layout(binding = 8) readonly buffer Records { Cell records[]; };",
    "layout(binding = 9) uniform Settings { Cell settings; };",
    "#define id gl_GlobalInvocationID.x",
    "uint sum = 0u;",
  ];
  const variables: Variable[] = [
    { name: "records[id]", type: cell, writable: false },
    { name: "settings", type: cell, writable: false },
    { name: "cells[id]", type: cell, writable: true },
  ];

  const tile = { name: "tile", type: random.pick(storable) };
  declarations.push(`shared ${arrayOf(tile.type, GROUP_SIZE).name} ${tile.name};`);
  const privates: Code[] = [];
  variables.push({ name: `${tile.name}[gl_LocalInvocationIndex]`, type: tile.type, writable: true });
  for (const type of times(random.between(1, 4), () => random.pick(types))) {
    const name = shader.newName("v");
    const writable = random.chance(0.8);
    privates.push(statement(`${writable ? "" : "const "}${type.name} ${name} = ${literal(random, type)};`, name));
    variables.push({ name, type, writable });
  }
  return { declarations: [...declarations, sequence(privates)], variables, tile };
}

function helperFunction(shader: Shader, globals: readonly Variable[], size: Size) {
  const { random, types } = shader;
  const scope = functionScope(shader, globals);
  const result = random.chance(0.8) ? random.pick(types) : undefined;
  const parameters = times(random.below(4), () => ({
    name: shader.newName("v"),
    type: random.pick(types),
    qualifier: random.pick(["in", "in", "const in", "out", "inout"]),
  }));
  const addParameter = ({ name, type, qualifier }: (typeof parameters)[0]) =>
    scope.variables.push({ name, type, writable: qualifier !== "const in" });
  const outputs = parameters.filter(({ qualifier }) => qualifier === "out");
  parameters.filter((parameter) => !outputs.includes(parameter)).forEach(addParameter);
  const firstWrites = outputs.map(({ name, type }) => code`${name} = ${expression(scope, type)};\n`);
  outputs.forEach(addParameter);

  scope.leave = (at) => (result ? code`return ${expression(at, result)};` : code`return;`);
  const inside = statements(scope, random.pick(size.bodies));
  const ending = scope.leave(scope);
  const callable: Callable = { name: shader.newName("f"), result, parameters, cost: scope.cost };
  shader.functions.push(callable);

  const list = parameters.map(({ name, type, qualifier }) => `${qualifier} ${type.name} ${name}`).join(", ");
  const text = code`${result?.name ?? "void"} ${callable.name}(${list}) {\n${joined(firstWrites, "")}${inside}${ending}\n}`;
  return { ...statement(text, callable.name, ...parameters.map(({ name }) => name)), role: "function" };
}

function mainFunction(shader: Shader, { variables, tile }: ReturnType<typeof globalMemory>, size: Size) {
  const { random } = shader;
  const scope = functionScope(shader, variables);
  const fillTile = code`${tile.name}[gl_LocalInvocationIndex] = ${literal(random, tile.type)};\n`;

  const parts = times(size.locals, () => declaration(scope, random.pick(shader.types)));
  parts.push(...shader.functions.flatMap(({ name }) => callStatement(scope, name) ?? []));
  parts.push(...observations(scope, scope.variables.slice(variables.length)));
  for (let round = random.below(size.rounds + 1); round > 0; round--)
    parts.push(statements(scope, size.round), ...exchange(scope, tile));
  scope.leave = () => code`sums[id] = sum;\nreturn;`;
  parts.push(
    statements(scope, size.main),
    ...observations(scope, scope.variables.filter(({ writable }) => writable).slice(1, size.observed)),
  );
  return code`void main() {\n${fillTile}${sequence(parts)}sums[id] = sum;\n}`;
}

/** Reads what another invocation has put in shared memory. */
function exchange(scope: Scope, tile: Pick<Variable, "name" | "type">) {
  const name = scope.shader.newName("v");
  const neighbour = `${tile.name}[(gl_LocalInvocationIndex + ${scope.random.below(3)}u) % gl_WorkGroupSize.x]`;
  const copy = { name, type: tile.type, writable: true };
  scope.variables.push(copy);
  return [
    statement(`barrier();\n${tile.type.name} ${name} = ${neighbour};\nbarrier();`, name),
    ...observations(scope, [copy]),
  ];
}
