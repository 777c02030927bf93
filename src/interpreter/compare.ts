// Runs two modules side by side, on inputs that are chosen to reach as much of the first as a budget allows.
import { usersThrough } from "../analysis/aliasing.js";
import type { Bits } from "../ir/bits.js";
import type { Block } from "../ir/block.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Domain, operations } from "../ir/operations.js";
import { Space } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import type { Stop } from "./datum.js";
import { mix } from "./hash.js";
import { Inputs, MOODS } from "./inputs.js";
import { Machine, type Outcome } from "./machine.js";
import type { Subject } from "./program.js";
import { firstDifference, hex } from "./trace.js";

/** Runs that are compared for each entry point: at least, unless the budget ends first, and at most. */
const LEAST_RUNS = 32;
const MOST_RUNS = 96;
const MOST_ATTEMPTS = 128;
/** The budget follows the module's size, as the cost of optimizing it does. */
const STEPS_PER_INSTRUCTION = 150;
const LEAST_STEPS = 5000;
/** While no run has ended, the limit on each grows up to this. */
const MOST_STEPS = 1 << 19;
/** An output that takes this many times the input's steps is taken not to end. */
const SLOWDOWN = 200;
const MOST_OUTPUT_STEPS = 8 * MOST_STEPS;
const MAX_LISTED_INPUTS = 48;

export interface Difference {
  readonly entryPoint: string;
  readonly what: string;
  /** The first of the inputs that the run read. */
  readonly inputs: readonly string[];
}

export interface Comparison {
  /** How many runs were compared to their end. */
  runs: number;
  /** The input's blocks, and those that were reached in the compared part of any run. */
  blocks: number;
  blocksReached: number;
  difference?: Difference;
  /** Why some entry point was never compared. */
  obstacle?: string;
}

export function compareModules(input: Subject, output: Subject): Comparison {
  return new Search(input, output).run();
}

class Search {
  private readonly machines: readonly [Machine, Machine];
  private readonly reached = new Set<Block>();
  /** Shared memory ends with its workgroup, so what the output never reads of it need not be written. */
  private readonly unread: Set<string>;
  private readonly result: Comparison = { runs: 0, blocks: 0, blocksReached: 0 };

  constructor(
    private readonly input: Subject,
    private readonly output: Subject,
  ) {
    this.machines = [new Machine(input, true), new Machine(output, false)];
    this.unread = new Set(sharedVariables(input).map(({ name }) => name));
    for (const { name, global } of sharedVariables(output)) if (isRead(global)) this.unread.delete(name);
  }

  run(): Comparison {
    const { result } = this;
    const entries = [...this.input.execution.entryPoints()].filter(([, { blocks }]) => blocks.length > 0);
    const counterparts = this.output.execution.entryPoints();
    const blocks = new Set<Block>();
    if (entries.length === 0) result.obstacle = "the module has no entry point";
    for (const [name, entry] of entries) {
      const counterpart = counterparts.get(name);
      const survey = surveyFrom(entry);
      for (const block of survey.blocks) blocks.add(block);
      if (counterpart === undefined) result.difference = { entryPoint: name, what: "it is missing", inputs: [] };
      else this.explore(name, entry, counterpart, survey);
      if (result.difference !== undefined) break;
    }
    return { ...result, blocks: blocks.size, blocksReached: this.reached.size };
  }

  private explore(name: string, entry: Func, counterpart: Func, { blocks, size, landmarks }: Survey): void {
    const obstacles = new Map<string, number>();
    /** The inputs that were the first to reach some block, whether or not their run came to its end. */
    const fruitful: Inputs[] = [];
    const seen = new Set<Block>();
    let budget = LEAST_STEPS + STEPS_PER_INSTRUCTION * size;
    let limit = budget >> 2;
    let runs = 0;

    for (let attempt = 0; attempt < MOST_ATTEMPTS && runs < MOST_RUNS; attempt++) {
      const isCovered = blocks.every((block) => this.reached.has(block));
      // Every mood has its turn before the budget counts, since any may be the only one that the shader accepts.
      const isFirstRound = attempt < MOODS.length;
      if ((isCovered && runs >= LEAST_RUNS) || budget <= (runs > 0 ? 0 : -4 * MOST_STEPS)) break;
      const seed = mix(0, attempt);
      const inputs =
        isFirstRound || isCovered || fruitful.length === 0 || seed % 3 === 0
          ? new Inputs(seed, MOODS[attempt % MOODS.length], landmarks)
          : fruitful[(seed >>> 2) % fruitful.length].varied(seed, MOODS[(seed >>> 16) % MOODS.length]);

      const expected = this.machines[0].execute(entry, inputs, limit);
      const { what, stop } = this.follow(expected, counterpart, inputs);
      if (!isFirstRound) budget -= expected.steps;
      if (!expected.reached.every((block) => seen.has(block))) fruitful.push(inputs);
      for (const block of expected.reached) seen.add(block);

      if (stop === null) {
        runs++;
        this.result.runs++;
      } else {
        obstacles.set(stop.reason, (obstacles.get(stop.reason) ?? 0) + 1);
        if (!isFirstRound && runs === 0 && stop.cause === "too-long" && limit < MOST_STEPS) limit *= 2;
      }
      if (what !== undefined) {
        this.result.difference = { entryPoint: name, what, inputs: listInputs(inputs) };
        return;
      }
    }
    if (runs > 0) return;
    const [[commonest]] = [...obstacles].sort((a, b) => b[1] - a[1]);
    this.result.obstacle ??= `no run of ${name} came to its end, mostly because the shader ${commonest}`;
  }

  /**
   * Runs the output as far as the input's run can be trusted: to its end, or else to the last effect that published
   * memory. Tells what differs, and what kept the comparison from the end.
   */
  private follow(expected: Outcome, counterpart: Func, inputs: Inputs): { what?: string; stop: Stop | null } {
    const { stop, reached } = expected;
    const epochs = stop === null ? Infinity : expected.epochs;
    if (epochs === 0) return { stop };
    const allowance = SLOWDOWN * (expected.steps + 1000);
    const actual = this.machines[1].execute(counterpart, inputs, Math.min(allowance, MOST_OUTPUT_STEPS), epochs);
    if (actual.stop !== null && actual.epochs < epochs) {
      const { cause, reason } = actual.stop;
      const isOurLimit = cause === "unsupported" || (cause === "too-long" && allowance > MOST_OUTPUT_STEPS);
      return isOurLimit ? { stop: actual.stop } : { stop, what: `the output ${reason}, and the input does not` };
    }
    for (const block of stop === null ? reached : reached.slice(0, expected.reachedByLastEpoch))
      this.reached.add(block);
    return { stop, what: firstDifference(expected.trace, actual.trace, this.unread, epochs) };
  }
}

function sharedVariables({ module, execution, names }: Subject): { name: string; global: Value }[] {
  return module.globals
    .filter(({ op, type }) => op === Op.Global && type.space === Space.Shared)
    .map((global) => ({ name: execution.homeOf(global).name ?? names.get(global)!, global }));
}

function isRead(variable: Value): boolean {
  const isNoRead = ({ op, flags }: Value): boolean =>
    op === Op.Access || op === Op.Store || op === Op.EntryPoint || (flags & Flag.Debug) !== 0;
  return !usersThrough(variable).every(isNoRead);
}

interface Survey {
  readonly blocks: readonly Block[];
  /** In instructions. */
  readonly size: number;
  readonly landmarks: readonly Bits[];
}

/** Of an entry point and all that it may call. */
function surveyFrom(entry: Func): Survey {
  const functions = new Set([entry]);
  const landmarks = new Set<Bits>();
  const blocks: Block[] = [];
  let size = 0;
  for (const func of functions) {
    for (const block of func.flow.order) {
      if (!block.reachable) continue;
      blocks.push(block);
      for (const bits of block.cases) landmarks.add(bits);
      for (let value = block.first; value !== null; value = value.next, size++) {
        const compares = operations[value.op].gives === Domain.Bool;
        for (const arg of value.args) {
          if (compares && arg.op === Op.Const) landmarks.add(arg.bits);
          else if (arg.op === Op.Function && typeof arg.payload === "object" && arg.func.blocks.length > 0)
            functions.add(arg.func);
        }
      }
    }
  }
  return { blocks, size, landmarks: [...landmarks] };
}

function listInputs({ named, sources }: Inputs): string[] {
  const lines = [...named].map(([name, bits]) => `${name} = ${hex(bits)}`);
  // The shortest first, so that settings are not crowded out by data.
  for (const { name, drawn } of [...new Set(sources.values())].sort((a, b) => a.drawn.length - b.drawn.length)) {
    for (const { offset, bits } of drawn.slice(0, MAX_LISTED_INPUTS))
      lines.push(`byte ${offset} of ${name} = ${hex(bits)}`);
  }
  return lines.slice(0, MAX_LISTED_INPUTS);
}
