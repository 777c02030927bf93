import type { RuleGroup } from "../rule.js";

/** A boolean is one bit, so these serve for logic too. */
export const bitwiseRules: RuleGroup[] = [
  {
    name: "identity",
    rules: [
      "and(x, 0) => 0",
      "and(x, -1) => x",
      "and(x, x) => x",
      "or(x, 0) => x",
      "or(x, -1) => -1",
      "or(x, x) => x",
      "xor(x, 0) => x",
      "xor(x, -1) => not(x)",
      "xor(x, x) => 0",
      "shl(x, 0) => x",
      "lshr(x, 0) => x",
      "ashr(x, 0) => x",
      "shl(0, n) => 0",
      "lshr(0, n) => 0",
      "ashr(0, n) => 0",
    ],
  },
  {
    name: "cancel",
    rules: [
      "not(not(x)) => x",
      "and(x, not(x)) => 0",
      "or(x, not(x)) => -1",
      "xor(xor(x, y), y) => x",
      "and(or(x, y), x) => x",
      "or(and(x, y), x) => x",
      "and(and(x, y), x) => and(x, y)",
      "or(or(x, y), x) => or(x, y)",
      "and(or(not(x), y), x) => and(x, y)",
      "or(and(not(x), y), x) => or(x, y)",
      "xor(not(x), not(y)) => xor(x, y)",
      "bitreverse(bitreverse(x)) => x",
    ],
  },
  {
    name: "factor",
    rules: [
      "and(not(x), not(y)) => not(or(x, y))",
      "or(not(x), not(y)) => not(and(x, y))",
      "not(and(not(x), y)) => or(x, not(y))",
      "not(or(not(x), y)) => and(x, not(y))",
      "or(and(x, y), and(x, z)) => and(x, or(y, z))",
      "and(or(x, y), or(x, z)) => or(x, and(y, z))",
      "xor(and(x, y), and(x, z)) => and(x, xor(y, z))",
    ],
  },
  {
    name: "combine-constants",
    rules: [
      "and(and(x, #a), #b) => and(x, and(a, b))",
      "or(or(x, #a), #b) => or(x, or(a, b))",
      "xor(xor(x, #a), #b) => xor(x, xor(a, b))",
      "and(or(x, #a), #b) => and(x, b) if eq(and(a, b), 0)",
      "and(or(x, #a), #b) => b if eq(and(a, b), b)",
      "shl(shl(x, #m), #n) => shl(x, add(m, n)) if ult(add(m, n), width)",
      "lshr(lshr(x, #m), #n) => lshr(x, add(m, n)) if ult(add(m, n), width)",
      "ashr(ashr(x, #m), #n) => ashr(x, umin(add(m, n), sub(width, 1)))",
    ],
  },
  {
    name: "shift-to-mask",
    rules: [
      "shl(lshr(x, #n), n) => and(x, shl(-1, n))",
      "lshr(shl(x, #n), n) => and(x, lshr(-1, n))",
      "mul(lshr(x, #n), #c) => and(x, neg(c)) if eq(c, shl(1, n))",
      "lshr(mul(x, #c), #n) => and(x, lshr(-1, n)) if eq(c, shl(1, n))",
      "sub(x, and(x, #c)) => and(x, not(c))",
    ],
  },
];
