// The findings about a module as a whole, which come from comparing it with what optimizing makes of it.
import type { Binding, Feature, Reflection } from "../ir/reflection.js";
import type { Finding } from "./analysis-report.js";
import type { Outcome } from "./attempt.js";
import { levelOf, type FindingRuleId } from "./finding-rules.js";
import type { Format, Source } from "./formats.js";

const SUMMARY_FINDINGS_PER_RULE = 100;

function finding(rule: FindingRuleId, message: string, fixable: boolean, details: Partial<Finding> = {}): Finding {
  return { rule, level: levelOf(rule), message, count: 1, fixable, ...details };
}

const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function savings(source: Source, { written, account }: Outcome): Finding[] {
  if (account.unchanged !== undefined)
    return [finding("missed-optimization", account.unchanged, false, { hint: account.missed.at(0)?.hint })];
  const instructions = source.instructions - written.instructions;
  const bytes = source.binary.length - written.bytes.length;
  const parts = [
    ...(instructions > 0 ? [`${instructions} of ${plural(source.instructions, "instruction")}`] : []),
    ...(bytes > 0 ? [`${bytes} of ${source.binary.length} bytes`] : []),
  ];
  if (parts.length === 0) return [];
  const instructionsSaved = instructions > 0 ? instructions : undefined;
  return [finding("optimizable", `Optimizing would save ${parts.join(" and ")}.`, true, { instructionsSaved })];
}

export function unusedFeatures(features: readonly Feature[], removed: readonly string[]): Finding[] {
  return features.flatMap(({ name, used, demandedBy }) => {
    const fixable = removed.includes(name);
    if (used === false)
      return finding(
        "unused-feature",
        `${name} is declared, and nothing uses it.`,
        fixable,
        fixable ? {} : { hint: "Remove what enables it from the source." },
      );
    const { what, ...place } = demandedBy.at(0) ?? {};
    const message = `${name} is required only by code that optimizing removes or rewrites.`;
    return fixable
      ? finding("unused-feature", message, true, "function" in place ? { ...place, instruction: what } : {})
      : [];
  });
}

function slotOf({ set, binding, register, name }: Binding): string {
  if (register !== undefined) return `${register}, space ${set}`;
  return binding === undefined ? name : `set ${set ?? 0}, binding ${binding}`;
}

/** Several variables may view one binding, which is used if any of them is. */
function slotsOf({ bindings }: Reflection): Map<string, Binding> {
  const slots = new Map<string, Binding>();
  for (const binding of bindings) if (!slots.has(slotOf(binding)) || binding.used) slots.set(slotOf(binding), binding);
  return slots;
}

export function unusedBindings(before: Reflection, after: Reflection, format: Format): Finding[] {
  const remaining = slotsOf(after);
  const hint = format === "spirv" ? "Remove it from the source, or pass interface=trim." : "Remove it from the source.";
  const report = (subject: string, was: { used: boolean }, is: { used: boolean } | undefined): Finding[] => {
    if (was.used && is?.used) return [];
    const message = `${subject} is ${was.used ? "used only by code that has no effect" : "never used"}.`;
    return [finding("unused-binding", message, is === undefined, is === undefined ? {} : { hint })];
  };
  const blocks = new Map(after.pushConstants.map((block) => [block.name, block]));
  const isAnyUsed = after.pushConstants.some(({ used }) => used);
  return [
    ...[...slotsOf(before)].flatMap(([slot, binding]) => {
      const name = binding.name || binding.type;
      return report(binding.binding === undefined ? name : `${name} (${slot})`, binding, remaining.get(slot));
    }),
    // Without names, the output's blocks cannot be told apart.
    ...before.pushConstants.flatMap((block) =>
      block.used && isAnyUsed
        ? []
        : report(
            `The push constant block ${block.name || block.type}`,
            block,
            blocks.get(block.name) ?? blocks.get(""),
          ),
    ),
  ];
}

/** One rule's many findings must not crowd out another's. */
export function firstOfEachRule(findings: readonly Finding[]): Finding[] {
  const counts = new Map<FindingRuleId, number>();
  return findings.filter(
    ({ rule }) => counts.set(rule, (counts.get(rule) ?? 0) + 1).get(rule)! <= SUMMARY_FINDINGS_PER_RULE,
  );
}
