// Finds the pass behind a wrong result, by stopping the pipeline after ever fewer or more rewrites.
import type { Context } from "../passes/context.js";
import { specialize } from "../passes/declarations/options.js";
import type { Plan } from "../passes/manager.js";
import type { FunctionPass, ModulePass, Peephole } from "../passes/pass.js";
import { Peepholes, Pipeline } from "../passes/pipeline.js";

/** A pipeline whose passes do nothing once there have been `limit` rewrites. */
class Cutoff {
  readonly pipeline: Pipeline;
  /** The last pass that rewrote anything. */
  latest: string | undefined;

  constructor(
    whole: Pipeline,
    private readonly limit: number,
  ) {
    // What the output is held against is specialized too.
    const cut = (passes: readonly ModulePass[]): ModulePass[] =>
      passes.map((pass) =>
        pass === specialize ? pass : { ...pass, run: (context) => this.admit(pass, context, () => pass.run(context)) },
      );
    const stages = whole.stages.map((stage) =>
      stage instanceof Peepholes
        ? new Peepholes(stage.passes.map((pass) => this.peephole(pass)))
        : this.functionPass(stage),
    );
    const parts = { stages, opening: cut(whole.opening), lowering: cut(whole.lowering), closing: cut(whole.closing) };
    this.pipeline = Object.assign(new Pipeline(whole.enabled), parts);
  }

  private functionPass(pass: FunctionPass): FunctionPass {
    return { ...pass, run: (func, context) => this.admit(pass, context, () => pass.run(func, context)) };
  }

  private peephole(pass: Peephole): Peephole {
    return {
      ...pass,
      start: (func, context) => {
        const visitor = pass.start(func, context);
        return {
          enter: (block) => this.admit(pass, context, () => visitor.enter?.(block)),
          visit: (value) => this.admit(pass, context, () => visitor.visit(value)),
        };
      },
    };
  }

  private admit<T>({ name }: { name: string }, { remarks }: Context, work: () => T): T | undefined {
    const before = remarks.total;
    if (before >= this.limit) return undefined;
    const result = work();
    if (remarks.total > before) this.latest = name;
    return result;
  }
}

/**
 * The pass whose rewrite takes the output from right to wrong. `isWrong` runs a plan, and holds for the whole of this
 * one, which makes `rewrites` rewrites. Undefined if the output is wrong without any.
 */
export function findCulprit(plan: Plan, rewrites: number, isWrong: (plan: Plan) => boolean): string | undefined {
  let culprit: string | undefined;
  // Every limit up to `right` gives a right output, as far as is known.
  for (let [right, wrong] = [-1, rewrites + 1]; wrong - right > 1;) {
    const limit = (right + wrong) >> 1;
    const cutoff = new Cutoff(plan.pipeline, limit);
    if (isWrong({ ...plan, pipeline: cutoff.pipeline })) [wrong, culprit] = [limit, cutoff.latest];
    else right = limit;
  }
  return culprit;
}
