import { code, joined, type Code, type Part } from "../code.js";
import { times } from "../random.js";
import * as idioms from "./idioms.js";
import { literal } from "./literals.js";
import { narrowLoads, ownWord } from "./narrow-accesses.js";
import type { Callable, Scope, Variable } from "./scope.js";
import { fill, nearMiss, pickTemplate } from "./templates.js";
import { basic, bool, int, isBasic, isInteger, isPartOf, memberAccess, onesOf, uint } from "./types.js";
import { withKind, withLanes, type Basic, type Type } from "./types.js";

/** The most that one call may add to a function's iterations, and calls together to its statements. */
const MAX_CALL_ITERATIONS = 300;
const MAX_INLINED_STATEMENTS = 130;

export function expression(scope: Scope, type: Type, depth = anyDepth(scope)): Code {
  const { random } = scope;
  const repeated = scope.seen.slice(-30).filter(({ role }) => role === type.name);
  if (repeated.length > 0 && random.chance(0.1)) return random.pick(repeated);

  const { statements } = scope.cost;
  const text = depth > 0 ? compound(scope, type, depth - 1) : simple(scope, type);
  const made = { parts: [text], role: type.name, simplest: onesOf(type) };
  // To repeat a call would escape the account of costs.
  if (depth === 1 && scope.cost.statements === statements) scope.seen.push(made);
  return made;
}

function anyDepth({ random, shader }: Scope) {
  return random.oneOf([2, () => 0], [3, () => 1], [shader.taste.deepExpressions, () => random.pick([2, 2, 3])]);
}

/** Mostly one that invocations disagree on, so that both ways are taken. */
export function condition(scope: Scope): Code {
  const { random } = scope;
  const counters = scope.variables.filter(({ limit }) => limit !== undefined);
  const text = random.oneOf<Part>(
    [7, () => comparison(scope, 0)],
    [5, () => expression(scope, bool, random.between(0, 2))],
    [
      counters.length > 0 && 3,
      () => `uint(${random.pick(counters).name}) ${random.pick(["==", "<", "!="])} ${random.below(3)}u`,
    ],
    [scope.shader.taste.calls - 1, () => callAsCondition(scope)],
    [
      scope.shader.taste.knownConditions,
      () =>
        code`${random.pick(["true", "false", "true", "false", "SPEC_FLAG", "!SPEC_FLAG", "SPEC_UINT > 2u", "pushed.word == 32u"])}`,
    ],
  );
  return { ...code`(${text})`, role: "bool", simplest: "true" };
}

function callAsCondition(scope: Scope) {
  const made = call(scope, ({ result }) => result !== undefined && isInteger(result), 0);
  return made && code`(uint(${made.text}) & 1u) != 0u`;
}

/** A part of some variable, with the given type. */
export function place(scope: Scope, type: Type, writable: boolean): Code | undefined {
  const holders = scope.variables.filter((each) => (each.writable || !writable) && isPartOf(type, each.type));
  if (holders.length === 0) return undefined;
  return partOf(scope, scope.random.pick(scope.random.chance(0.6) ? holders.slice(-4) : holders), type);
}

export function partOf(scope: Scope, variable: Pick<Variable, "name" | "type">, type: Type): Code {
  const { random } = scope;
  const parts: Part[] = [variable.name];
  let whole = variable.type;
  while (whole.name !== type.name) {
    if (isBasic(whole)) {
      const { lanes } = type as Basic;
      const swizzle = random.shuffled([..."xyzw"].slice(0, whole.lanes)).slice(0, lanes);
      parts.push(lanes === 1 && random.chance(0.1) ? code`[${index(scope, whole.lanes)}]` : `.${swizzle.join("")}`);
      break;
    }
    const { members } = whole;
    const position = random.pick([...members.keys()].filter((i) => isPartOf(type, members[i])));
    const isDynamic = whole.kind === "array" && random.chance(0.35);
    parts.push(isDynamic ? code`[${index(scope, members.length)}]` : memberAccess(whole, position));
    whole = members[position];
  }
  return { parts };
}

/** A value from 0 to below `length`. */
export function index(scope: Scope, length: number): Code {
  const { random } = scope;
  const counters = scope.variables.filter(({ limit }) => limit !== undefined && limit <= length);
  const text = random.oneOf<Part>(
    [counters.length > 0 && 6, () => `uint(${random.pick(counters).name})`],
    [2, () => `(id + ${random.below(3)}u) % ${length}u`],
    [2, () => code`${expression(scope, uint, 0)} % ${length}u`],
  );
  return { parts: [text], simplest: "0u" };
}

export function call(scope: Scope, accepts: (callee: Callable) => boolean, depth: number) {
  const { cost, repeats, random } = scope;
  const isAffordable = (callee: Callable) =>
    callee.cost.iterations * repeats <= MAX_CALL_ITERATIONS &&
    callee.cost.statements + cost.statements <= MAX_INLINED_STATEMENTS;
  const callees = scope.shader.functions.filter((callee) => accepts(callee) && isAffordable(callee));
  if (callees.length === 0) return undefined;

  const callee = random.pick(callees);
  const values = callee.parameters.map(({ type, qualifier }) =>
    qualifier.endsWith("out") ? place(scope, type, true) : expression(scope, type, depth),
  );
  if (!values.every((value) => value !== undefined)) return undefined;
  cost.statements += callee.cost.statements;
  cost.iterations += callee.cost.iterations * repeats;
  return { text: code`${callee.name}(${joined(values)})`, result: callee.result };
}

function simple(scope: Scope, type: Type): Part {
  const { random, shader } = scope;
  const given = ["pushed.word", "id", ...(shader.computesWithSpecConstants ? ["SPEC_UINT", "SPEC_INT"] : [])];
  return random.oneOf<Part>(
    [14, () => place(scope, type, false)],
    [1, () => literal(random, type)],
    [isInteger(type) && 1, () => `${type.name}(${random.pick(given)})`],
    [2, () => (isBasic(type) ? fromInput(scope, type) : construct(scope, type, 0))],
  );
}

/** A fresh value, with bits that no optimizer knows. */
export function fromInput(scope: Scope, type: Basic): Part {
  const word = () => `inputs[id + ${scope.random.below(900)}u]`;
  const lane = () => {
    if (type.kind === "bool") return `(${word()} & 4u) != 0u`;
    if (type.kind === "float") return `int(${word()}) >> 24`;
    return type.bits === 64 ? `pack64(uvec2(${word()}, ${word()}))` : word();
  };
  return `${type.name}(${times(type.lanes, lane).join(", ")})`;
}

function compound(scope: Scope, type: Type, depth: number): Part {
  const { random } = scope;
  const operand = (of: Type) => expression(scope, of, depth);
  return random.oneOf<Part>(
    [3 * scope.shader.taste.calls, () => call(scope, ({ result }) => result?.name === type.name, 0)?.text],
    [1, () => code`(${condition(scope)} ? ${operand(type)} : ${operand(type)})`],
    [(!isBasic(type) || type.lanes > 1) && 6, () => construct(scope, type, depth)],
    [isBasic(type) && 2, () => swizzle(scope, type as Basic, depth)],
    [isBasic(type) ? 24 : 6, () => (isBasic(type) ? operation(scope, type, depth) : place(scope, type, false))],
  );
}

function operation(scope: Scope, type: Basic, depth: number): Part {
  const { random, shader } = scope;
  const operand = (of: Basic) => expression(scope, of, random.between(0, depth));
  const from = (templates?: string[], as = type) => {
    const template = pickTemplate(scope, templates);
    if (template === undefined) return undefined;
    return code`${type.name}(${fill(random, isInteger(as) ? nearMiss(random, template) : template, as, operand)})`;
  };
  const converted = (source: Part) => code`${type.name}(${source})`;
  const { lanes } = type;

  if (type.kind === "bool") {
    if (lanes === 1) return random.chance(0.5) ? comparison(scope, depth) : from(idioms.logic)!;
    const compared = shader.anyInteger(lanes);
    const test = random.pick(["lessThan", "greaterThanEqual", "lessThanEqual", "notEqual"]);
    return code`${random.pick(["", "", "not"])}(${test}(${operand(compared)}, ${operand(compared)}))`;
  }
  if (type.kind === "float") {
    const integer = shader.anyInteger(lanes);
    return random.oneOf(
      [5, () => from(idioms.floatOperations)],
      [1, () => converted(operand(shader.anyFloat(lanes)))],
      [2, () => converted(code`${operand(integer)} >> ${integer.bits - 8}`)],
    );
  }
  const unsigned = withKind(type, "uint");
  return random.oneOf<Part>(
    [8, () => from(idioms.arithmetic)],
    [7, () => from(idioms.identities)],
    [lanes === 1, () => from(idioms.scalarIdentities)],
    [2, () => from(idioms.bitMoves)],
    [type.bits === 32 && 2, () => from([...idioms.fieldMoves, ...idioms.wordOperations])],
    [3 * shader.taste.bitMovement, () => from(idioms.packings[unsigned.name], unsigned)],
    [shader.taste.bitMovement ** 2, () => bitMovement(scope, type, 2 + depth)],
    [2, () => converted(expression(scope, shader.anyInteger(lanes), depth))],
    [2, () => converted(code`${shader.anyInteger(lanes).name}(${operand(shader.anyInteger(lanes))})`)],
    [shader.hasFloats && 2, () => converted(code`${withLanes(int, lanes).name}(${operand(shader.anyFloat(lanes))})`)],
    [lanes === 1 && 2, () => converted(narrowLoads(scope))],
    [lanes === 1, () => sideEffect(scope, type)],
  );
}

/** A tree of nothing but ways to move bits, over a few values that therefore meet themselves again. */
function bitMovement(scope: Scope, result: Basic, height: number) {
  const { random, shader } = scope;
  const sources = times(2, () => ({ type: shader.anyInteger(), text: undefined as Code | undefined }));
  const grow = (type: Basic, left: number): Code => {
    const below = (of: Basic) => grow(of, left - random.between(1, 2));
    const from = (templates: string[] | undefined, as: Basic) => {
      const template = pickTemplate(scope, templates);
      return template === undefined ? undefined : fill(random, template, as, below);
    };
    const unsigned = withKind(type, "uint");
    const source = random.pick(sources);
    const text =
      left <= 0 && type.lanes === 1
        ? (source.text ??= expression(scope, source.type, 0))
        : random.oneOf(
            [left > 0 && 5, () => from(idioms.bitMoves, type)],
            [left > 0 && type.bits === 32, () => from(idioms.fieldMoves, type)],
            [left > 0 && 3, () => from(idioms.packings[unsigned.name], unsigned)],
            [left > 0 && 2, () => below(shader.anyInteger(type.lanes))],
            [type.lanes > 1 && 4, () => joined(times(type.lanes, () => below(withLanes(type, 1))))],
          );
    return { ...code`${type.name}(${text})`, role: type.name, simplest: onesOf(type) };
  };
  return grow(result, height);
}

function sideEffect(scope: Scope, type: Basic) {
  const { random } = scope;
  const target = place(scope, type, true);
  const atomic = random.pick(["atomicAdd", "atomicXor", "atomicExchange"]);
  return random.oneOf(
    [target !== undefined && 2, () => code`(${target!}${random.pick(["++", "--"])})`],
    [target !== undefined, () => code`(${target!} ^= ${expression(scope, type, 0)})`],
    [1, () => code`${type.name}(${atomic}(${ownWord(scope)}, ${expression(scope, uint, 0)}))`],
  );
}

function comparison(scope: Scope, depth: number) {
  const { random, shader } = scope;
  const isFloat = shader.hasFloats && random.chance(0.15);
  const type = isFloat ? shader.anyFloat() : random.pick([uint, int, shader.anyInteger()]);
  const template = random.pick(isFloat || random.chance(0.5) ? idioms.comparisons : idioms.integerComparisons);
  return code`(${fill(random, template, type, (of) => expression(scope, of, depth))})`;
}

function swizzle(scope: Scope, type: Basic, depth: number) {
  const { random } = scope;
  const source = withLanes(type, random.between(2, 4));
  const lanes = times(type.lanes, () => "xyzw"[random.below(source.lanes)]);
  return code`${expression(scope, source, depth)}.${lanes.join("")}`;
}

function construct(scope: Scope, type: Type, depth: number): Code {
  const { random } = scope;
  if (isInteger(type) && random.chance(0.4)) return laneByLane(scope, type);
  const pieces = isBasic(type) ? [] : [...type.members];
  for (let left = isBasic(type) ? type.lanes : 0; left > 0;) {
    const lanes = Math.min(left, random.pick([1, 1, 2, 3]));
    pieces.push(withLanes(type as Basic, lanes));
    left -= lanes;
  }
  return code`${type.name}(${joined(pieces.map((piece) => expression(scope, piece, random.between(0, depth))))})`;
}

/** What could be one vector operation, unless a lane or an operator is out of line. */
function laneByLane(scope: Scope, type: Basic) {
  const { random } = scope;
  const operator = random.pick([..."+-*^"]);
  const [left, right] = times(2, () => expression(scope, type, 0));
  const scalar = basic(type.kind, type.bits);
  const other = random.pick([(lane: string) => code`${right}.${lane}`, () => literal(random, scalar)]);
  const lane = (i: number) => "xyzw"[random.chance(0.9) ? i : random.below(type.lanes)];
  const lanes = times(
    type.lanes,
    (i) => code`${left}.${lane(i)} ${random.chance(0.95) ? operator : "-"} ${other(lane(i))}`,
  );
  return code`${type.name}(${joined(lanes)})`;
}
