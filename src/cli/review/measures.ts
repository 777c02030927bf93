// The figures of a module that a budget can limit and a baseline can compare.
import { type Analysis, type AnalysisReport, type Finding, findingRules } from "../../engine/index.js";

export interface Measure {
  /** Its key in a budget. */
  name: string;
  unit?: "bytes";
  /** Only `detail=full` lists every finding. */
  countsFindings?: boolean;
  /** Undefined if the module's code could not be read. */
  of(report: AnalysisReport): number | undefined;
}

function metric(name: string, key: keyof NonNullable<Analysis["metrics"]>): Measure {
  return { name, of: ({ analysis }) => analysis.metrics?.[key] as number | undefined };
}

/** Without its code, SPIR-V still has reflection. DXIL has none. */
function isReflected({ format, analysis }: AnalysisReport): boolean {
  return format === "spirv" || analysis.metrics !== undefined;
}

function reflected(name: string, figure: (reflection: Analysis["reflection"]) => number): Measure {
  return { name, of: (report) => (isReflected(report) ? figure(report.analysis.reflection) : undefined) };
}

/** That nothing was found in code that could not be read is no count of zero. */
function findings(name: string, counts: (finding: Finding) => boolean): Measure {
  const isKnown = (report: AnalysisReport): boolean =>
    name === "unused-binding" ? isReflected(report) : report.analysis.metrics !== undefined;
  return {
    name,
    countsFindings: true,
    of: (report) => (isKnown(report) ? report.analysis.findings.filter(counts).length : undefined),
  };
}

function invocations({ workgroupSize = [0] }: Analysis["reflection"]["entryPoints"][number]): number {
  return workgroupSize.reduce((product, side) => product * side, 1);
}

export const instructions: Measure = { name: "instructions", of: ({ input }) => input.instructions };
export const cost = metric("cost", "estimatedCost");
const sharedMemory: Measure = { ...metric("sharedMemory", "sharedMemoryBytes"), unit: "bytes" };
const liveWords = metric("liveWords", "peakLiveWords");

/** Not `bytes`, which renaming a variable changes. */
export const comparedMeasures = [instructions, cost, sharedMemory, liveWords];

export const measures: Measure[] = [
  ...comparedMeasures,
  { name: "bytes", unit: "bytes", of: ({ input }) => input.bytes },
  metric("liveValues", "peakLiveValues"),
  metric("loops", "loops"),
  metric("loopDepth", "loopDepth"),
  reflected("bindings", ({ bindings }) => bindings.length),
  {
    ...reflected("pushConstants", ({ pushConstants }) => Math.max(0, ...pushConstants.map(({ size = 0 }) => size))),
    unit: "bytes",
  },
  reflected("workgroupSize", ({ entryPoints }) =>
    entryPoints.reduce((most, each) => Math.max(most, invocations(each)), 0),
  ),
  findings("findings", () => true),
  findings("warnings", ({ level }) => level === "warning"),
  ...findingRules.map(({ id }) => findings(id, ({ rule }) => rule === id)),
];

const versionName = /^(SPIR-V|Shader Model) (\d+)\.(\d+)$/;

/** Whether a device that has the feature `had` must have `wanted`: it is the same one, or a later version. */
export function implies(had: string, wanted: string): boolean {
  const [one, other] = [versionName.exec(had), versionName.exec(wanted)];
  if (!one || !other) return had === wanted;
  return one[1] === other[1] && (Number(one[2]) - Number(other[2]) || Number(one[3]) - Number(other[3])) >= 0;
}
