// Static figures of a module's code. docs/analysis.md defines each.
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import {
  INSTRUCTION_CLASSES,
  MEMORY_SPACES,
  type Behaviour,
  type Code,
  type InstructionClass,
  type MemoryAccess,
  type MemorySpace,
} from "../ir/inspection.js";
import { Op } from "../ir/op.js";
import { Space } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { behaviourOf, calleeOf, widthOf, workingType } from "./behaviour.js";
import { analyzeCalls } from "./calls.js";
import { Costs, LEAST_COST, type Device } from "./cost.js";
import { findLoops, type Loop, type Loops } from "./loops.js";
import { peakPressure } from "./pressure.js";

export interface Metrics {
  functions: number;
  blocks: number;
  instructions: number;
  mix: { class: InstructionClass; width: number; count: number }[];
  memory: (MemoryAccess & { count: number })[];
  loops: number;
  loopDepth: number;
  sharedMemoryBytes: number;
  peakLiveValues: number;
  peakLiveWords: number;
  estimatedCost: number;
}

/** How many rounds every loop is taken to make. */
const ASSUMED_ROUNDS = 8;
// The passes never trade these for anything, so the cost tables do not price them. The unit is one 32-bit add.
const CLASS_COSTS: Partial<Record<InstructionClass, number>> = {
  address: LEAST_COST,
  subgroup: 4,
  image: 16,
  barrier: 16,
  atomic: 32,
};
const TRANSCENDENTAL_COST = 4;
const SPACE_COSTS: Record<MemorySpace, number> = {
  buffer: 12,
  other: 12,
  shared: 4,
  constant: 1,
  output: 1,
  private: 1,
};

const bounded = (number: number): number => Math.min(number, Number.MAX_SAFE_INTEGER);

export function measure(code: Code, device: Device): Metrics {
  const survey = new Survey(code, device);
  for (const func of analyzeCalls(code.module).bottomUp) if (func.blocks.length > 0) survey.add(func);
  return survey.finish();
}

/** Of a function together with what it calls. */
interface Summary {
  cost: number;
  loopDepth: number;
}

class Survey {
  private readonly totals = {
    functions: 0,
    blocks: 0,
    instructions: 0,
    loops: 0,
    loopDepth: 0,
    peakLiveValues: 0,
    peakLiveWords: 0,
  };
  private readonly mix = new Map<number, Metrics["mix"][number]>();
  private readonly memory = new Map<string, Metrics["memory"][number]>();
  private readonly summaries = new Map<Func, Summary>();
  private readonly called = new Set<Func>();
  private readonly costs: Costs;

  constructor(
    private readonly code: Code,
    device: Device,
  ) {
    this.costs = new Costs(code.module.target, device, "auto");
  }

  /** Callees first. */
  add(func: Func): void {
    const { totals, code } = this;
    const loops = findLoops(func);
    const depths = depthsOf(loops);
    const summary = { cost: 0, loopDepth: 0 };
    for (const value of func.instructions) {
      const behaviour = behaviourOf(value, code);
      if (behaviour === null) continue;
      this.count(value, behaviour);
      const { index, reachable } = value.block!;
      if (!reachable) continue;
      const depth = depths.get(loops.innermost[index]) ?? 0;
      const callee = calleeOf(value, behaviour);
      const within = callee && this.summaries.get(callee);
      if (within) this.called.add(callee);
      summary.cost += bounded(ASSUMED_ROUNDS ** depth) * (this.costOf(value, behaviour) + (within?.cost ?? 0));
      summary.loopDepth = Math.max(summary.loopDepth, depth + (within?.loopDepth ?? 0));
    }
    summary.cost = bounded(summary.cost);
    this.summaries.set(func, summary);

    const { values, words } = peakPressure(func, loops, code.layout);
    totals.functions++;
    totals.blocks += func.blocks.length;
    totals.loops += loops.all.length;
    totals.loopDepth = Math.max(totals.loopDepth, summary.loopDepth);
    totals.peakLiveValues = Math.max(totals.peakLiveValues, values);
    totals.peakLiveWords = Math.max(totals.peakLiveWords, bounded(words));
  }

  finish(): Metrics {
    let cost = 0;
    for (const [func, summary] of this.summaries) if (!this.called.has(func)) cost += summary.cost;
    const rank = ({ space }: MemoryAccess): number => MEMORY_SPACES.indexOf(space);
    return {
      ...this.totals,
      mix: [...this.mix].sort(([a], [b]) => a - b).map(([, row]) => row),
      memory: [...this.memory.values()].sort(
        (a, b) => rank(a) - rank(b) || a.access.localeCompare(b.access, "en") || a.bytes - b.bytes,
      ),
      sharedMemoryBytes: bounded(sharedBytes(this.code)),
      estimatedCost: bounded(Math.round(cost)),
    };
  }

  private count(value: Value, behaviour: Behaviour): void {
    this.totals.instructions++;
    const width = widthOf(workingType(value, behaviour));
    const key = INSTRUCTION_CLASSES.indexOf(behaviour.class) * 1024 + width;
    if (!this.mix.has(key)) this.mix.set(key, { class: behaviour.class, width, count: 0 });
    this.mix.get(key)!.count++;

    const { access } = behaviour;
    if (access === undefined || access.bytes === 0) return;
    const name = `${access.space} ${access.access} ${access.bytes}`;
    if (!this.memory.has(name)) this.memory.set(name, { ...access, bytes: bounded(access.bytes), count: 0 });
    this.memory.get(name)!.count++;
  }

  private costOf(value: Value, behaviour: Behaviour): number {
    const fixed = CLASS_COSTS[behaviour.class];
    if (fixed !== undefined) return fixed;
    if (behaviour.access !== undefined) return SPACE_COSTS[behaviour.access.space];
    if (value.op === Op.Phi || value.op === Op.Jump) return LEAST_COST;
    const lanes = workingType(value, behaviour).lanes || 1;
    if (behaviour.class === "transcendental") return TRANSCENDENTAL_COST * lanes;
    return value.op <= Op.Opaque ? lanes : this.costs.ofValue(value);
  }
}

function depthsOf({ all }: Loops): Map<Loop | null, number> {
  const depths = new Map<Loop | null, number>();
  for (const loop of all.toReversed()) depths.set(loop, (depths.get(loop.parent) ?? 0) + 1);
  return depths;
}

/** Variables that overlap take the room of the largest. */
function sharedBytes({ module, layout }: Code): number {
  let [apart, overlapping] = [0, 0];
  for (const global of module.globals) {
    if (global.op !== Op.Global || global.type.space !== Space.Shared) continue;
    const { size } = layout.of(global.type.element!);
    if (global.has(Flag.Aliased)) overlapping = Math.max(overlapping, size);
    else apart += size;
  }
  return apart + overlapping;
}
