// Register pressure, as a linear-scan allocator would see it. Exact liveness takes time in proportion to values times
// blocks. Here each value is one interval of the block order, so one that only an `else` uses is live in the `then` too.
import type { Block } from "../ir/block.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import type { PackedLayout } from "../ir/packed-layout.js";
import { freshMark, type Value } from "../ir/value.js";
import type { Loop, Loops } from "./loops.js";

export interface Pressure {
  readonly values: number;
  readonly words: number;
}

interface Span {
  start: number;
  end: number;
}

/** A local variable counts as one value, from its first access to its last, so that unpromoted code compares fairly. */
export function peakPressure(func: Func, loops: Loops, layout: PackedLayout): Pressure {
  const { order } = func.flow;
  const numbered = freshMark();
  // An instruction's `slot` is its position. Parameters are at 0.
  let count = 1;
  const blocks = order.map((block): Span => {
    const start = count;
    for (let value = block.first; value !== null; value = value.next) {
      value.mark = numbered;
      value.slot = count++;
      value.link = null;
    }
    return { start, end: count - 1 };
  });

  const loopSpans = spansOf(loops, blocks);
  const handedOn = phiOperandsFrom(order);
  const lives = new Map<Value, Span>(func.parameters.map((parameter) => [parameter, { start: 0, end: 0 }]));
  /** The loops around the current block, outermost first. */
  const open: Span[] = [];
  const use = (operand: Value, at: number): void => {
    const value = (operand.mark === numbered && operand.link) || operand;
    let life = lives.get(value);
    if (life === undefined) {
      if (value.mark !== numbered) return;
      lives.set(value, (life = { start: value.op === Op.Variable ? at : value.slot, end: at }));
    }
    // What a loop uses from before it must last through all its rounds.
    life.end = Math.max(life.end, at, firstAfter(open, life.start)?.end ?? 0);
  };

  for (const block of order) {
    while (open.length > 0 && open[open.length - 1].end < blocks[block.index].start) open.pop();
    const loop = loops.innermost[block.index];
    if (loop?.header === block) open.push(loopSpans.get(loop)!);
    for (let value = block.first; value !== null; value = value.next) {
      if (value.op === Op.Phi || value.has(Flag.Debug)) continue;
      for (const arg of value.args) use(arg, value.slot);
      // A pointer into a variable stands for it.
      const base = value.op === Op.Access && value.args[0].mark === numbered ? value.args[0] : null;
      if (base !== null) value.link = base.op === Op.Variable ? base : base.link;
    }
    for (const arg of handedOn[block.index]) use(arg, blocks[block.index].end);
  }
  return peakOf(lives, count, layout);
}

/** By block index. A phi uses each operand at the end of the block that it comes from. */
function phiOperandsFrom(order: readonly Block[]): Value[][] {
  const operands = order.map((): Value[] => []);
  for (const { phis, predecessors } of order) {
    for (const { args } of phis) predecessors.forEach(({ index }, i) => operands[index]?.push(args[i]));
  }
  return operands;
}

function spansOf({ all, innermost }: Loops, blocks: readonly Span[]): Map<Loop, Span> {
  const spans = new Map(all.map((loop) => [loop, { ...blocks[loop.header.index] }]));
  const extend = (loop: Loop | null, { end }: Span): void => {
    if (loop !== null) spans.get(loop)!.end = Math.max(spans.get(loop)!.end, end);
  };
  innermost.forEach((loop, i) => extend(loop, blocks[i]));
  for (const loop of all) extend(loop.parent, spans.get(loop)!);
  return spans;
}

/** The first of the spans, which are in order, that starts after `position`. */
function firstAfter(spans: readonly Span[], position: number): Span | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].start > position) high = middle;
    else low = middle + 1;
  }
  return spans.at(low);
}

/** A value's last user may put its result in the same register, so a life does not include its end. */
function peakOf(lives: ReadonlyMap<Value, Span>, positions: number, layout: PackedLayout): Pressure {
  const valueSteps = new Int32Array(positions);
  const wordSteps = new Float64Array(positions);
  for (const [{ op, type }, { start, end }] of lives) {
    const words = Math.ceil(layout.of(op === Op.Variable ? type.element! : type).size / 4);
    if (words === 0) continue;
    valueSteps[start]++;
    valueSteps[end]--;
    wordSteps[start] += words;
    wordSteps[end] -= words;
  }
  return { values: highestSum(valueSteps), words: highestSum(wordSteps) };
}

function highestSum(steps: Iterable<number>): number {
  let [sum, highest] = [0, 0];
  for (const step of steps) highest = Math.max(highest, (sum += step));
  return highest;
}
