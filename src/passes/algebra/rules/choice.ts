import { operations } from "../../../ir/operations.js";
import type { RuleGroup } from "../rule.js";

export const choiceRules: RuleGroup[] = [
  {
    name: "invert-comparison",
    // Mirroring covers the other half.
    rules: operations.flatMap(({ name, inverse, mirror }, op) =>
      inverse === null || mirror! < op ? [] : `not(${name}(x, y)) => ${operations[inverse].name}(x, y)`,
    ),
  },
  {
    name: "known-comparison",
    rules: [
      "eq(x, x) => true",
      "ne(x, x) => false",
      "ult(x, x) => false",
      "ule(x, x) => true",
      "slt(x, x) => false",
      "sle(x, x) => true",
      "ult(x, 0) => false",
      "uge(x, 0) => true",
      "ugt(x, -1) => false",
      "ule(x, -1) => true",
    ],
  },
  {
    name: "simpler-comparison",
    rules: [
      // These four build only where `x` is itself the boolean that they must give.
      "eq(x, true) => x",
      "ne(x, false) => x",
      "eq(x, false) => not(x)",
      "ne(x, true) => not(x)",
      "eq(add(x, #a), #b) => eq(x, sub(b, a))",
      "ne(add(x, #a), #b) => ne(x, sub(b, a))",
      "eq(sub(x, y), 0) => eq(x, y)",
      "ne(sub(x, y), 0) => ne(x, y)",
      "eq(xor(x, y), 0) => eq(x, y)",
      "ne(xor(x, y), 0) => ne(x, y)",
      "and(ult(x, #a), ult(x, #b)) => ult(x, umin(a, b))",
      "and(sge(x, 0), slt(x, #a)) => ult(x, a) if sge(a, 0)",
      "or(slt(x, 0), sge(x, #a)) => uge(x, a) if sge(a, 0)",
      "or(ult(x, y), eq(x, y)) => ule(x, y)",
      "or(slt(x, y), eq(x, y)) => sle(x, y)",
    ],
  },
  {
    name: "select",
    rules: [
      "select(true, x, y) => x",
      "select(false, x, y) => y",
      "select(c, x, x) => x",
      "select(not(c), x, y) => select(c, y, x)",
      "select(c, select(c, x, y), z) => select(c, x, z)",
      "select(c, x, select(c, y, z)) => select(c, x, z)",
      "select(eq(x, y), x, y) => y",
      "select(ne(x, y), x, y) => x",
      // And these, only where the choice is between booleans.
      "select(c, true, false) => c",
      "select(c, false, true) => not(c)",
      "select(c, x, false) => and(c, x)",
      "select(c, true, x) => or(c, x)",
      "select(c, x, c) => and(c, x)",
      "select(c, c, x) => or(c, x)",
    ],
  },
];
