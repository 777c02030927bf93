// Compares modules with an earlier report.
import { z } from "zod";
import type { AnalysisReport } from "../../engine/index.js";
import { blamingUsage } from "../exit.js";
import { fromHere } from "../inputs.js";
import { comparedMeasures, implies } from "./measures.js";
import type { Comparison, Review, Reviewed, Subject } from "./review.js";
import { readText } from "./text-file.js";

type Earlier = Subject & { report?: AnalysisReport };

const feature = z.object({ name: z.string(), requires: z.array(z.string()) });
/** Only what is compared, so that reports of other versions will do. */
const comparable = z.object({
  engine: z.string(),
  options: z.object({ target: z.string() }),
  input: z.object({ instructions: z.number() }),
  analysis: z.object({
    features: z.array(feature),
    metrics: z
      .object({ estimatedCost: z.number(), sharedMemoryBytes: z.number(), peakLiveWords: z.number() })
      .optional(),
  }),
});
const baselineSchema = z.object({
  kind: z.literal("analyze"),
  modules: z.array(z.object({ input: z.string(), name: z.string(), report: comparable.optional() })),
});

/** The features that some device lacks, which `report` needs and `other` does not. */
function featuresBeyond(report: AnalysisReport, other: AnalysisReport): string[] {
  const optional = report.analysis.features.filter(({ requires }) => requires.length > 0).map(({ name }) => name);
  return optional.filter((wanted) => !other.analysis.features.some(({ name }) => implies(name, wanted)));
}

/** A module that is worse in any way is hurt, even if it is better in another. */
export function compare(before: AnalysisReport, after: AnalysisReport, tolerancePercent: number): Comparison {
  const worse = featuresBeyond(after, before).map((name) => `now needs ${name}`);
  const better = featuresBeyond(before, after).map((name) => `no longer needs ${name}`);
  for (const measure of comparedMeasures) {
    const [old, now] = [measure.of(before), measure.of(after)];
    if (old === undefined || now === undefined || 100 * Math.abs(now - old) <= tolerancePercent * old) continue;
    const share = old === 0 ? "" : ` (${now > old ? "+" : ""}${((100 * (now - old)) / old).toFixed(1)}%)`;
    (now > old ? worse : better).push(`${measure.name} ${old} -> ${now}${share}`);
  }
  const verdict = worse.length > 0 ? "hurt" : better.length > 0 ? "helped" : "same";
  return { verdict, changes: [...worse, ...better] };
}

/** Those that no other shares a key with. */
function byUniqueKey<T>(subjects: Iterable<T>, keyOf: (subject: T) => string): Map<string, T | undefined> {
  const found = new Map<string, T | undefined>();
  for (const subject of subjects) {
    const key = keyOf(subject).normalize();
    found.set(key, found.has(key) ? undefined : subject);
  }
  return found;
}

/** By path; then by name, so that a baseline may have been made in another folder. */
function pairUp(modules: Reviewed[], earlier: Earlier[]): Map<Reviewed, Earlier> {
  const pairs = new Map<Reviewed, Earlier>();
  const [unpaired, left] = [new Set(modules), new Set(earlier)];
  for (const keyOf of [({ input }: Subject) => fromHere(input), ({ name }: Subject) => name]) {
    const candidates = byUniqueKey(left, keyOf);
    for (const [key, module] of byUniqueKey(unpaired, keyOf)) {
      const match = candidates.get(key);
      if (!module || !match) continue;
      pairs.set(module, match);
      unpaired.delete(module);
      left.delete(match);
    }
  }
  return pairs;
}

export class Baseline {
  constructor(
    private readonly earlier: Earlier[],
    private readonly tolerancePercent: number,
  ) {}

  /** Adds each module's comparison to the review, and what is gone. */
  judge(review: Review): void {
    const pairs = pairUp(review.modules, this.earlier);
    const doubts = new Set(pairs.size === 0 ? ["No module is in the baseline"] : []);
    for (const module of review.modules) {
      const [before, after] = [pairs.get(module)?.report, module.report];
      if (!after) continue;
      module.comparison = before ? compare(before, after, this.tolerancePercent) : { verdict: "new", changes: [] };
      const { verdict, changes } = module.comparison;
      if (verdict === "hurt") module.violations.push({ rule: "regression", message: changes.join(", ") });
      if (before && (before.engine !== after.engine || before.options.target !== after.options.target)) {
        doubts.add(
          `The baseline is from shaderopt ${before.engine} with target ${before.options.target}, whose costs may differ`,
        );
      }
    }
    const kept = new Set(pairs.values());
    review.gone = this.earlier.filter((module) => !kept.has(module)).map(({ input }) => input);
    review.warnings.push(...doubts);
  }
}

export function readBaseline(path: string, tolerancePercent: number): Baseline {
  return blamingUsage(() => {
    const parsed = baselineSchema.safeParse(JSON.parse(readText(path)));
    if (!parsed.success) throw new Error("This is not a report from `shaderopt analyze --format json`.");
    return new Baseline(parsed.data.modules as Earlier[], tolerancePercent);
  }, path);
}
