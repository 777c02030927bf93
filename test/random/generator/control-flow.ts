import { code, joined, statement, type Code, type Part } from "../code.js";
import { call, condition, expression, index } from "./expressions.js";
import { nested, type Scope } from "./scope.js";
import { assignment, record, statements } from "./statements.js";
import { int, uint } from "./types.js";

/** The most times that the loops of one function may repeat a statement. */
const MAX_REPEATS = 40;

/** A break, continue or return, if any is allowed. */
export function exit(scope: Scope) {
  const { mayBreak, mayContinue, leave } = scope;
  if (!mayBreak && !mayContinue && !leave) return undefined;
  return scope.random.oneOf(
    [mayBreak && 3, () => statement("break;")],
    [mayContinue && 3, () => statement("continue;")],
    [leave !== undefined && 2, () => statement(leave!(scope))],
  );
}

/** The inside of a pair of braces, which may end in an exit. An empty one leaves a trace, or has a lone assignment. */
function body(scope: Scope, size: number, exitChance: number): Code {
  const { random } = scope;
  const main = random.oneOf<Part>(
    [size > 0 && 100, () => statements(scope, size)],
    [3, () => statement(code`${assignment(scope, random.below(2))};`)],
    [2, () => record(`${random.between(1, 99)}u`)],
    [1, () => ""],
  );
  return code`${main}${(random.chance(exitChance) && exit(scope)) || ""}`;
}

export function branch(scope: Scope, size: number) {
  const { random } = scope;
  const hint = random.pick(["", "", "", "", "", "", "[[flatten]] ", "[[dont_flatten]] "]);
  const test = condition(scope);
  const arm = (share: number) => body(nested(scope), share, scope.depth > 0 ? 0.12 * scope.shader.taste.exits : 0.02);
  if (random.chance(0.45)) return statement(code`${hint}if (${test}) {\n${arm(size)}}`);
  const first = random.between(0, size);
  return statement(code`${hint}if (${test}) {\n${arm(first)}} else {\n${arm(size - first)}}`);
}

export function switchStatement(scope: Scope, size: number) {
  const { random } = scope;
  const selector = random.oneOf<Part>(
    [6, () => code`(${expression(scope, int, random.below(2))} & 3) - ${random.below(2)}`],
    [2, () => code`int(${index(scope, 4)})`],
    [1, () => random.pick(["0", "2", "SPEC_INT", "int(SPEC_UINT)"])],
  );
  const values = random.chance(0.25) ? [] : random.subset([-1, 0, 1, 2, 3], 0.6);
  const hasDefault = values.length === 0 || random.chance(0.7);
  const labels = random.shuffled([...values.map((value) => `case ${value}:`), ...(hasDefault ? ["default:"] : [])]);
  const cases = labels.map((label, i) => {
    if (i < labels.length - 1 && random.chance(0.15)) return code`${label}\n`;
    const inside = body(nested(scope, { mayBreak: true }), Math.round(size / labels.length), 0.15);
    const isLast = i === labels.length - 1;
    const ending = isLast ? "break;\n" : random.chance(0.65) ? statement("break;") : "";
    return { ...code`${label} {\n${inside}${ending}}\n`, simplest: isLast ? `${label} break;\n` : "" };
  });
  return statement(code`switch (${selector}) {\n${joined(cases, "")}}`);
}

/** Each form steps its counter where no `continue` can skip it. */
export function loop(scope: Scope, size: number) {
  const { random, shader } = scope;
  const trips = Math.min(random.pick([0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5]), Math.floor(MAX_REPEATS / scope.repeats));
  const repeats = scope.repeats * Math.max(trips, 1);
  scope.cost.iterations += repeats + scope.repeats;

  const i = shader.newName("i");
  const type = random.pick([int, uint, shader.anyInteger()]);
  const number = (value: Part) => code`${type.name}(${value})`;
  const start = code`${type.name} ${i} = ${number(0)};`;
  const hint = random.pick(["", "", "", "[[unroll]] ", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "]);
  const outside = nested(scope, { repeats: repeats + scope.repeats });
  const end = random.oneOf(
    [8, () => number(trips)],
    [2, () => number(index(outside, trips + 1))],
    [1, () => number(`min(SPEC_UINT, ${trips}u)`)],
  );
  const also = () => (random.chance(0.2) ? code` && ${condition(outside)}` : "");
  const extraStep = () => (random.chance(0.5) && call(outside, () => true, 0)?.text) || assignment(outside, 1);
  const step = () => (random.chance(0.25) ? { ...code`, ${extraStep()}`, simplest: "" } : "");
  const inside = (limit?: number) => {
    const inner = nested(scope, { repeats, mayBreak: true, mayContinue: true });
    if (limit !== 0) inner.variables.push({ name: i, type, writable: false, limit });
    return body(inner, size, 0.05 * shader.taste.exits);
  };
  const limit = Math.max(trips, 1);

  const text = random.oneOf(
    [8, () => code`${hint}for (${start} ${i} < ${end}${also()}; ${i}++${step()}) {\n${inside(limit)}}`],
    [
      1,
      () =>
        code`${hint}for (${type.name} ${i} = ${end}; ${i} != ${number(0)}; ${i}--${step()}) {\n${inside(limit + 1)}}`,
    ],
    [
      1,
      () =>
        code`${hint}for (${start} ${i} <= ${number(trips * 2 - Math.min(trips, 1))}; ${i} += ${number(2)}) {\n${inside()}}`,
    ],
    [2, () => code`${start}\n${hint}while (${i}++ < ${end}${also()}) {\n${inside(limit + 1)}}`],
    [2, () => code`${start}\n${hint}do {\n${inside(limit)}} while (++${i} < ${end}${also()});`],
    [2, () => code`${start}\n${hint}while (true) {\nif (${i}++ >= ${end}) break;\n${inside(limit + 1)}}`],
    [
      1,
      () =>
        code`${hint}for (${start} ; ${i}++${step()}) {\n${record(`uint(${i})`)}if (${i} >= ${end}) break;\n${inside(limit)}}`,
    ],
    [3, () => code`do {\n${inside(0)}} while (false);`],
  );
  return statement(text, i);
}
