// Holds modules to a budget.
import picomatch from "picomatch";
import type { AnalysisReport } from "../../engine/index.js";
import { blamingUsage } from "../exit.js";
import { fromHere } from "../inputs.js";
import { parseBudget, type Section } from "./budget-file.js";
import { implies, type Measure } from "./measures.js";
import type { Subject, Violation } from "./review.js";
import { readText } from "./text-file.js";

type Matcher = (paths: string[]) => boolean;

/** As in .gitignore, a glob without a slash applies in every folder, and a folder stands for all that is in it. */
function matcherFor(glob: string): Matcher {
  const path = glob.normalize().replaceAll("\\", "/").replace(/\/+$/, "");
  const rooted = path.includes("/") ? path.replace(/^\.?\//, "") : `**/${path}`;
  const matches = picomatch([rooted, `${rooted}/**`], { dot: true });
  return (paths) => paths.some((each) => matches(each));
}

function pathsOf({ input, name }: Subject): string[] {
  return [fromHere(input).normalize(), name.normalize()];
}

function overLimit(measure: Measure, limit: number, glob: string, report: AnalysisReport): Violation[] {
  const value = measure.of(report);
  if (limit === Infinity || (value !== undefined && value <= limit)) return [];
  const fault = value === undefined ? "cannot be measured, and has a" : `is ${value}, over the`;
  return [{ rule: "over-budget", message: `${measure.name} ${fault} limit of ${limit} for ${glob}` }];
}

export class Budget {
  readonly #sections: (Section & { matches: Matcher })[];

  constructor(sections: Section[]) {
    this.#sections = sections.map((section) => ({ ...section, matches: matcherFor(section.glob) }));
  }

  get countsFindings(): boolean {
    return this.#sections.some(({ limits }) => [...limits.keys()].some(({ countsFindings }) => countsFindings));
  }

  /** A glob that matches nothing guards nothing. */
  doubts(subjects: Subject[]): string[] {
    const everyPath = subjects.flatMap(pathsOf);
    const idle = this.#sections.filter(({ matches }) => !matches(everyPath));
    return idle.map(({ glob }) => `The budget's glob ${glob} matches no module`);
  }

  /** Sections apply in order: a later limit replaces an earlier one, and `permit` undoes `forbid`. */
  check(subject: Subject, report: AnalysisReport): Violation[] {
    const paths = pathsOf(subject);
    const excesses = new Map<Measure, Violation[]>();
    const forbidden = new Map<string, string>();
    for (const { glob, limits, forbid, permit } of this.#sections.filter(({ matches }) => matches(paths))) {
      for (const [measure, limit] of limits) excesses.set(measure, overLimit(measure, limit, glob, report));
      for (const feature of forbid) forbidden.set(feature, glob);
      for (const feature of permit) forbidden.delete(feature);
    }
    const violations = [...excesses.values()].flat();
    for (const { name, demandedBy } of report.analysis.features) {
      const glob = [...forbidden].find(([feature]) => implies(name, feature))?.[1];
      if (glob === undefined) continue;
      const { what, ...place } = demandedBy.find(({ location }) => location) ?? demandedBy.at(0) ?? {};
      const message = `${name} is forbidden for ${glob}${what === undefined ? "" : `, and is demanded by ${what}`}`;
      violations.push({ rule: "forbidden-feature", message, ...place });
    }
    return violations;
  }
}

export function readBudget(path: string): Budget {
  return blamingUsage(() => new Budget(parseBudget(readText(path), /\.json[c5]?$/i.test(path))), path);
}
