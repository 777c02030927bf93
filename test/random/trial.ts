// One seed: its program, its build and its requests; and, when it fails, the least of each that still does.
import { passCatalogue, type Options } from "../../src/engine/index.js";
import { render } from "./code.js";
import { generateProgram, type Program } from "./generator/program.js";
import { Judge, UnusableInput, type Fault, type Optimizer } from "./judge.js";
import { reduceProgram } from "./reduce.js";
import { chooseBuild, chooseRequests, type Build, type Request } from "./setup.js";

export interface Failure extends Fault {
  seed: number;
  source: string;
  build: Build;
  request: Request;
}

export interface TrialSettings {
  /** How many requests each program is optimized under. */
  requests?: number;
  /** False stops at spirv-val. */
  run?: boolean;
  optimizer?: Optimizer;
}

/** Throws `UnusableInput` if the program never comes before the optimizer. */
export function trial(seed: number, { requests = 3, run = true, optimizer }: TrialSettings = {}): Failure | undefined {
  const { tree, specConstants, leastMinor } = generateProgram(seed);
  const { source } = render(tree);
  const build = chooseBuild(seed, leastMinor);
  const judge = new Judge(source, build, specConstants, optimizer);
  for (const request of chooseRequests(seed, specConstants, requests)) {
    const fault = judge.faultOf(request, run ? "differs" : "invalid");
    if (fault) return { ...fault, seed, source, build, request };
  }
  return undefined;
}

/** Two messages that differ only in numbers and names tell of one fault. */
export function signatureOf({ kind, message }: Fault) {
  return kind === "differs" ? kind : `${kind}: ${message.split("\n")[0].replace(/'[^']*'|%\w+|\d+/g, "_")}`;
}

/** The smallest failure of the same sort that is found in about `seconds`. */
export function reduce(failure: Failure, seconds: number, optimizer?: Optimizer): Failure {
  const program = generateProgram(failure.seed);
  const deadline = Date.now() + 1000 * seconds;
  const judgeOf = judges(program, optimizer);
  let least = failure;
  const accept = (changes: Partial<Failure>) => {
    if (Date.now() > deadline) return false;
    const next = { ...least, ...changes };
    try {
      const fault = judgeOf(next).faultOf(next.request, failure.kind);
      if (!fault || signatureOf(fault) !== signatureOf(failure)) return false;
      least = { ...next, ...fault };
      return true;
    } catch (error) {
      if (error instanceof UnusableInput) return false;
      throw error;
    }
  };

  for (const flags of ["glslangFlags", "spirvOptFlags"] as const) {
    if (least.build[flags].length > 0) accept({ build: { ...least.build, [flags]: [] } });
  }
  if (least.request.length > 1) least.request.some((options) => accept({ request: [options] }));
  reduceProgram(program.tree, (source) => accept({ source }));
  for (const step of least.request.keys()) {
    for (const name of passesOf(least.request[step])) {
      const { skip, ...options } = least.request[step];
      const passes = passesOf({ skip, ...options }).filter((other) => other !== name);
      accept({ request: least.request.with(step, { ...options, passes }) });
    }
  }
  return least;
}

/** Keeps the last judge, since requests are tried one after another on one program. */
function judges({ specConstants }: Program, optimizer?: Optimizer) {
  let last: { source: string; build: Build; judge: Judge } | undefined;
  return ({ source, build }: Failure) => {
    if (last?.source !== source || last.build !== build) {
      last = { source, build, judge: new Judge(source, build, specConstants, optimizer) };
    }
    return last.judge;
  };
}

function passesOf({ passes, skip }: Options) {
  return passCatalogue
    .map(({ name }) => name)
    .filter((name) => (passes?.includes(name) ?? true) && !skip?.includes(name));
}

/** The program, under comments that say how to make it fail. */
export function describeFailure({ seed, message, build, request, source }: Failure) {
  const notes = [
    `Seed ${seed}: ${message}`,
    `glslangValidator --target-env ${[build.env, ...build.glslangFlags].join(" ")}`,
    ...(build.spirvOptFlags.length > 0 ? [`spirv-opt ${build.spirvOptFlags.join(" ")}`] : []),
    ...request.map((options) => `optimize ${JSON.stringify(options)}`),
  ];
  return `${notes.join("\n").replace(/^/gm, "// ")}\n${source}`;
}
