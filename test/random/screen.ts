// Many small programs, judged by spirv-val and the interpreter: a hundred for the cost of one on a driver.
import type { Options } from "../../src/engine/index.js";
import type { Item } from "../support/batch.js";
import { render } from "./code.js";
import { generateProgram } from "./generator/program.js";
import type { Optimizer } from "./judge.js";
import { chooseBuild, chooseRequests } from "./setup.js";

export type Toolchain = (task: "compile" | "validate", items: readonly Item[]) => (Uint8Array | string)[];

export interface Screening {
  seed: number;
  /** An `unusable` program never came before the optimizer, or was invalid when it did. */
  outcome: "agrees" | "inconclusive" | "unusable" | "fails" | "invalid";
  message?: string;
  source: string;
  request: Options[];
}

/** Half of the programs get the default options, and the rest any. */
export function screen(seeds: readonly number[], optimize: Optimizer, tools: Toolchain): Screening[] {
  const programs = seeds.map((seed) => {
    const { tree, specConstants, leastMinor } = generateProgram(seed, "small");
    const { source } = render(tree);
    const minor = Number(chooseBuild(seed, leastMinor).env.at(-1));
    return {
      seed,
      source,
      minor,
      request: chooseRequests(seed, specConstants, 2)[seed % 2],
      bytes: Buffer.from(source),
    };
  });
  const inputs = tools("compile", programs);

  const results = programs.map(({ seed, source, request, minor }, i) => {
    const result: Screening & Item = { seed, source, request, minor, outcome: "agrees", bytes: new Uint8Array() };
    const input = inputs[i];
    if (typeof input === "string") return Object.assign(result, { outcome: "unusable", message: input });
    result.bytes = input;
    try {
      for (const options of request) {
        const { module, report } = optimize(result.bytes, { ...options, verify: true });
        const { verdict, reason } = report.verification!;
        if (report.unchanged) throw new Error(report.unchanged);
        if (verdict === "inconclusive") Object.assign(result, { outcome: verdict, message: reason });
        result.bytes = module;
      }
    } catch (error) {
      Object.assign(result, { outcome: "fails", message: (error as Error).message });
    }
    return result;
  });

  const complaints = tools("validate", results);
  return results.map((result, i) => {
    const [input, complaint] = [inputs[i], complaints[i]];
    if (typeof input === "string" || (typeof complaint !== "string" && result.outcome !== "fails")) return result;
    const [excuse] = tools("validate", [{ minor: result.minor, bytes: input }]);
    if (typeof excuse === "string") return { ...result, outcome: "unusable", message: excuse };
    return result.outcome === "fails" ? result : { ...result, outcome: "invalid", message: String(complaint) };
  });
}
