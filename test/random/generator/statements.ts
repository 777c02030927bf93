import { code, joined, sequence, statement, type Code, type Part } from "../code.js";
import { times } from "../random.js";
import { branch, exit, loop, switchStatement } from "./control-flow.js";
import { call, condition, expression, fromInput, partOf, place } from "./expressions.js";
import { literal } from "./literals.js";
import { narrowAccesses, narrowLoads, ownWord } from "./narrow-accesses.js";
import type { Scope, Variable } from "./scope.js";
import {
  basic,
  isBasic,
  isInteger,
  leavesOf,
  memberAccess,
  uint,
  withLanes,
  type Aggregate,
  type Type,
} from "./types.js";

/** About `size` statements, nested ones included. What they declare then goes into the checksum. */
export function statements(scope: Scope, size: number): Code {
  const known = scope.variables.length;
  const made: Code[] = [];
  for (let left = size; left > 0;) {
    const share = scope.depth < 5 && scope.random.chance(0.5) ? scope.random.between(1, Math.min(left, 12)) : 0;
    made.push(share > 0 ? compoundStatement(scope, share - 1) : simpleStatement(scope));
    left -= Math.max(share, 1);
  }
  return sequence([...made, ...observations(scope, scope.variables.slice(known))]);
}

/** A few are left out, for the passes that look for dead values and lanes. */
export function observations(scope: Scope, variables: readonly Variable[]) {
  return scope.random.subset(variables, 0.92).map((variable) => observe(scope, variable));
}

function observe({ random }: Scope, variable: Pick<Variable, "name" | "type">) {
  const terms = leavesOf(variable.type, variable.name).flatMap(({ type, path }) =>
    times(type.lanes, (i) => {
      const lane = type.lanes > 1 ? `${path}.${"xyzw"[i]}` : path;
      if (type.kind === "float") return `uint(int(${lane}))`;
      return type.bits === 64 && random.chance(0.8) ? `uint(${lane} ^ (${lane} >> 32))` : `uint(${lane})`;
    }),
  );
  const chosen =
    terms.length > 1
      ? random.shuffled(terms).slice(0, random.between(terms.length >> 1, 6 + (terms.length >> 1)))
      : terms;
  return record(chosen.map((term, i) => (i > 0 ? `${term} * ${2 * i + 1}u` : term)).join(" + "));
}

/** An odd factor loses nothing of what came before, and makes the order count. */
export function record(value: Part) {
  return statement(code`sum = sum * 33u + ${value};`);
}

function compoundStatement(scope: Scope, size: number) {
  scope.cost.statements++;
  return scope.random.oneOf(
    [5, () => branch(scope, size)],
    [2 + 2 * scope.shader.taste.loops, () => loop(scope, size)],
    [size > 1 && 2, () => switchStatement(scope, size)],
  );
}

export function simpleStatement(scope: Scope): Code {
  const { random } = scope;
  const { calls, exits, memory } = scope.shader.taste;
  scope.cost.statements++;
  return random.oneOf<Code>(
    [6, () => declaration(scope, random.pick(scope.shader.types))],
    [9, () => statement(code`${assignment(scope)};`)],
    [2, () => observe(scope, random.pick(scope.variables))],
    [2 * calls, () => callStatement(scope)],
    [scope.depth > 0 ? 3 * exits : 1, () => conditionalExit(scope)],
    [1 + memory, () => narrowAccesses(scope, () => memoryAccess(scope))],
    [2 * memory, () => memoryAccess(scope)],
    [1, () => twoResults(scope)],
    [1, () => tableLookup(scope)],
    [2, () => observedConversions(scope)],
    [memory, () => overwrite(scope)],
  );
}

export function declaration(scope: Scope, type: Type): Code {
  const { random, shader } = scope;
  const name = shader.newName("v");
  const value = (of = type) => expression(scope, of);
  const declare = `${type.name} ${name}`;
  let writable = true;
  const text = random.oneOf<Part>(
    [8, () => code`${declare} = ${value()};`],
    [isBasic(type) && 2, () => (isBasic(type) ? code`${declare} = ${fromInput(scope, type)};` : undefined)],
    [1, () => code`${declare};\nif (${condition(scope)}) ${name} = ${value()};\nelse ${name} = ${value()};`],
    [isBasic(type) ? 1 : 3, () => code`${declare} = ${literal(random, type)};`],
    [!isBasic(type) && 5, () => code`${declare} = ${expression(scope, type, 0)};`],
    [
      (!isBasic(type) || type.lanes > 1) && 2,
      () => {
        const parts = isBasic(type)
          ? times(type.lanes, (i) => code`${name}.${"xyzw"[i]} = ${value(withLanes(type, 1))};`)
          : type.members.map((member, i) => code`${name}${memberAccess(type, i)} = ${value(member)};`);
        return joined([`${declare};`, ...random.shuffled(parts)], "\n");
      },
    ],
  );
  // A table that is written once is treated apart.
  if (!isBasic(type) && random.chance(0.4)) writable = false;
  scope.variables.push({ name, type, writable });
  return statement(text, name);
}

/** A part of a writable variable, of whatever type. */
function anyTarget(scope: Scope) {
  const { random } = scope;
  const writable = scope.variables.filter((variable) => variable.writable);
  const variable = random.pick(random.chance(0.6) ? writable.slice(-5) : writable);
  let { type } = variable;
  while (!isBasic(type) && (type.name === "Cell" || random.chance(0.75))) type = random.pick(type.members);
  if (isBasic(type) && random.chance(0.5)) type = withLanes(type, random.between(1, type.lanes));
  return { target: partOf(scope, variable, type), type };
}

/** Most updates keep something of the old value, so that earlier statements still count. */
export function assignment(scope: Scope, depth?: number) {
  const { target, type } = anyTarget(scope);
  const operator = isInteger(type) ? scope.random.pick(["=", "+=", "+=", "^=", "-="]) : "=";
  return code`${target} ${operator} ${expression(scope, type, depth)}`;
}

/** Seen at once and in full, since a wrong extension shows only in the high bits. */
function observedConversions(scope: Scope) {
  const { random, shader } = scope;
  const lanes = random.pick([1, 1, 2]);
  const [source, ...links] = times(random.between(3, 5), () => shader.anyInteger(lanes));
  const start = random.chance(0.5) ? fromInput(scope, source) : expression(scope, source, 0);
  const chain = links.reduce((inner, { name }) => code`${name}(${inner})`, start);
  const result = { name: shader.newName("v"), type: links.at(-1)! };
  return sequence([
    statement(code`${result.type.name} ${result.name} = ${chain};`, result.name),
    observe(scope, result),
  ]);
}

/** A copy that is written once and indexed at run time could be read from its source, unless that changes. */
function tableLookup(scope: Scope) {
  const { random, shader } = scope;
  const { name: source, type: whole } = random.pick(scope.variables.filter(({ type }) => type.name === "Cell"));
  const type = random.pick([whole, ...(whole as Aggregate).members.filter((member) => !isBasic(member))]);
  const table = { name: shader.newName("v"), type, writable: false };
  const copy = statement(
    code`${type.name} ${table.name} = ${partOf(scope, { name: source, type: whole }, type)};`,
    table.name,
  );
  const between = statement(code`${assignment(scope, 0)};`);
  scope.variables.push(table);
  const integer = () => withLanes(random.pick(leavesOf(type)).type, 1);
  return sequence([copy, between, ...times(3, () => record(code`uint(${partOf(scope, table, integer())})`))]);
}

/** Stores and loads of one place, around something that may or may not touch it. */
function overwrite(scope: Scope) {
  const { target, type } = scope.random.chance(0.3) ? { target: ownWord(scope), type: uint } : anyTarget(scope);
  const saved = scope.shader.newName("v");
  const store = () => statement(code`${target} = ${expression(scope, type, 0)};`);
  const between = () => (scope.random.chance(0.5) ? memoryAccess(scope) : statement(code`${assignment(scope, 0)};`));
  const save = statement(code`${type.name} ${saved} = ${target};`, saved);
  const steps = scope.random.pick([
    () => [store(), between(), store()],
    () => [store(), between(), save, store(), observe(scope, { name: saved, type })],
    () => [save, between(), statement(code`${target} = ${saved};`)],
  ]);
  return sequence(steps());
}

function memoryAccess(scope: Scope) {
  return scope.random.oneOf(
    [1, () => record(code`uint(${narrowLoads(scope)})`)],
    [1, () => record(ownWord(scope))],
    [2, () => statement(code`${ownWord(scope)} ${scope.random.pick(["=", "^="])} ${expression(scope, uint, 0)};`)],
  );
}

export function callStatement(scope: Scope, name?: string) {
  const made = call(scope, (callee) => name === undefined || callee.name === name, 1);
  if (made?.result === undefined) return made && statement(code`${made.text};`);
  const result = scope.shader.newName("v");
  scope.variables.push({ name: result, type: made.result, writable: true });
  return statement(code`${made.result.name} ${result} = ${made.text};`, result);
}

function conditionalExit(scope: Scope) {
  const text = exit(scope);
  // Rare at the top of a function, lest nothing reach the rest.
  const rarely = scope.depth === 0 ? `(sum & 0x70u) == 0u && ` : "";
  return text && statement(code`if (${rarely}${condition(scope)}) {\n${text}}`);
}

function twoResults(scope: Scope) {
  const { random } = scope;
  const name = random.pick(["umulExtended", "imulExtended", "uaddCarry", "usubBorrow"]);
  const type = basic(name === "imulExtended" ? "int" : "uint", 32, random.pick([1, 1, 2, 3]));
  const [first, second] = times(2, () => place(scope, type, true));
  if (!first || !second) return undefined;
  const operands = joined(times(2, () => expression(scope, type, 1)));
  if (name.endsWith("Extended")) return statement(code`${name}(${operands}, ${first}, ${second});`);
  return statement(code`${first} ^= ${name}(${operands}, ${second});`);
}
