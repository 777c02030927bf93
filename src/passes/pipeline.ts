import { OP_COUNT } from "../ir/op.js";
import { Change, type FunctionPass, type ModulePass, type Peephole } from "./pass.js";
import { closingPasses, earlyPasses, latePasses, loweringPasses, openingPasses } from "./registry.js";

/** The peephole passes, which run as one stage. */
export class Peepholes {
  readonly name = "peepholes";
  readonly needs = Change.Values;
  /** By operation, the positions of the passes that want it: all of them, and those that must see a settled one. */
  readonly all: number[][] = Array.from({ length: OP_COUNT }, () => []);
  readonly contextual: number[][] = Array.from({ length: OP_COUNT }, () => []);

  constructor(readonly passes: readonly Peephole[]) {
    passes.forEach(({ ops, isContextual }, i) => {
      for (const op of ops) {
        this.all[op].push(i);
        if (isContextual) this.contextual[op].push(i);
      }
    });
  }
}

export type Stage = FunctionPass | Peepholes;

/** The registry, less the passes that are switched off. It holds no state, and so serves any number of modules. */
export class Pipeline {
  readonly opening: readonly ModulePass[];
  /** The early stages, then the late ones. */
  readonly stages: readonly Stage[];
  readonly earlyCount: number;
  /** Sets of stages, as bits: by `Change`, those that need it; and by stage, those that are the same pass. */
  readonly woken: readonly number[];
  readonly twins: readonly number[];
  readonly lowering: readonly ModulePass[];
  readonly closing: readonly ModulePass[];

  constructor(readonly enabled: ReadonlySet<string>) {
    const isEnabled = ({ name }: { name: string }): boolean => enabled.has(name);
    const early = earlyPasses.filter(isEnabled);
    const peepholes = early.filter((pass) => pass.scope === "instruction");
    const stages = early.flatMap((pass): Stage[] =>
      pass.scope === "function" ? [pass] : pass === peepholes[0] ? [new Peepholes(peepholes)] : [],
    );
    this.opening = openingPasses.filter(isEnabled);
    this.stages = [...stages, ...latePasses.filter(isEnabled)];
    this.earlyCount = stages.length;
    this.woken = Array.from({ length: Change.All + 1 }, (_, changes) =>
      this.stagesWhere(({ needs }) => (needs & changes) !== 0),
    );
    this.twins = this.stages.map(({ name }) => this.stagesWhere((other) => other.name === name));
    this.lowering = loweringPasses.filter(isEnabled);
    this.closing = closingPasses.filter(isEnabled);
  }

  private stagesWhere(test: (stage: Stage) => boolean): number {
    return this.stages.reduce((set, stage, i) => (test(stage) ? set | (1 << i) : set), 0);
  }
}
