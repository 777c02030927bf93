const RULES = {
  "fragmented-access": {
    level: "warning",
    summary: "Memory is accessed in narrow pieces",
    description:
      "Adjacent loads or stores could be one wider access. Each piece costs an address and a memory instruction.",
  },
  "emulated-wide-multiply": {
    level: "warning",
    summary: "Wide arithmetic is spelled out in narrow pieces",
    description:
      "A high product, a carry or a borrow is computed by hand, where the format has one instruction for it.",
  },
  "needless-widening": {
    level: "warning",
    summary: "Values are wider than their results need",
    description:
      "Arithmetic or conversions go through a wider type than the result needs. GPUs have no 64-bit integer unit.",
  },
  "redundant-repacking": {
    level: "warning",
    summary: "Bits are taken apart and put together again",
    description: "A chain of shifts, masks, casts or packs has a cheaper spelling, or moves nothing at all.",
  },
  "unused-binding": {
    level: "warning",
    summary: "A resource is declared and never used",
    description: "No code that can run refers to the resource, yet it may take a place in the pipeline's layout.",
  },
  "unused-feature": {
    level: "warning",
    summary: "A device feature is required without need",
    description:
      "The module declares a feature that it does not use, or would not once optimized, and so runs on fewer devices than it could.",
  },
  "missed-optimization": {
    level: "note",
    summary: "Something keeps an optimization from applying",
    description: "A pass found work to do and had to leave it. The hint says what would let it through.",
  },
  optimizable: {
    level: "note",
    summary: "Optimizing would shrink the module",
    description: "What optimizing with the same options would save, over all passes.",
  },
} as const;

export type FindingRuleId = keyof typeof RULES;

export interface FindingRule {
  readonly id: FindingRuleId;
  readonly level: "warning" | "note";
  readonly summary: string;
  readonly description: string;
}

/** Budgets and code-scanning tools remember these, so they never change. */
export const FINDING_RULE_IDS = Object.keys(RULES) as FindingRuleId[];
export const findingRules: readonly FindingRule[] = FINDING_RULE_IDS.map((id) => ({ id, ...RULES[id] }));

export function levelOf(id: FindingRuleId): FindingRule["level"] {
  return RULES[id].level;
}
