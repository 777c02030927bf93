// Runs one invocation: control flow and calls.
import type { Bits } from "../ir/bits.js";
import type { Block } from "../ir/block.js";
import { Role } from "../ir/execution.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Kind, Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Pointer, Stop, stop, type Datum } from "./datum.js";
import { hashText } from "./hash.js";
import type { Inputs } from "./inputs.js";
import { Program, type Instruction, type Stretch, type Subject } from "./program.js";
import { Run } from "./run.js";
import type { Event } from "./trace.js";
import { flatten } from "./uninterpreted.js";

export interface Outcome {
  /** Null if it ran to its end. */
  readonly stop: Stop | null;
  readonly trace: readonly Event[];
  readonly steps: number;
  /** How many effects published memory before the end. */
  readonly epochs: number;
  /** In the order in which it came to them. */
  readonly reached: readonly Block[];
  /** How many of those it had come to by the last such effect. */
  readonly reachedByLastEpoch: number;
}

export class Machine {
  private readonly program: Program;
  // Of the run in progress.
  private run!: Run;
  private reached!: Set<Block>;
  private reachedByLastEpoch = 0;
  private epoch = 0;
  private lastEpoch = Infinity;
  /** How much of the prologue has run. */
  private prepared = 0;

  /** `Run` says what it is to be strict. */
  constructor(
    subject: Subject,
    private readonly isStrict: boolean,
  ) {
    this.program = new Program(subject);
  }

  /** It may stop once `lastEpoch` effects have published memory. */
  execute(entry: Func, inputs: Inputs, maxSteps: number, lastEpoch = Infinity): Outcome {
    const run = (this.run = new Run(inputs, this.program.layout, this.isStrict, maxSteps));
    this.reached = new Set();
    this.prepared = this.epoch = this.reachedByLastEpoch = 0;
    this.lastEpoch = lastEpoch;
    let ending: Stop | null = null;
    try {
      this.invoke(entry);
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      ending = error;
    }
    this.noteEpoch();
    const { trace, epoch: epochs, stepsLeft } = run;
    const steps = maxSteps - Math.max(stepsLeft, 0);
    return {
      stop: ending,
      trace,
      steps,
      epochs,
      reached: [...this.reached],
      reachedByLastEpoch: this.reachedByLastEpoch,
    };
  }

  private noteEpoch(): void {
    if (this.run.epoch > this.epoch) [this.epoch, this.reachedByLastEpoch] = [this.run.epoch, this.reached.size];
  }

  private invoke(entry: Func): void {
    const { program, run } = this;
    const { registers } = program;
    const callers: Stretch[] = [];
    const active = new Set<Func>();
    const call = (func: Func, args: Datum[]): Stretch => {
      if (active.has(func)) stop("unsupported", "is recursive");
      active.add(func);
      func.parameters.forEach((parameter, i) => (registers[program.register(parameter)] = args[i]));
      return this.enter(func.entry, null);
    };

    let stretch = call(
      entry,
      entry.parameters.map(({ type }, i) => this.argument(`argument ${i}`, type)),
    );
    for (;;) {
      const { instructions, end, sources } = stretch;
      const block = end.block!;
      run.spend(instructions.length + 1);
      for (let i = 0; i < instructions.length; i++) this.perform(instructions[i]);
      const operand = sources.length > 0 ? registers[sources[0]] : undefined;

      if (stretch.next !== null) {
        callers.push(stretch);
        stretch = call(
          end.args[0].func,
          sources.map((source) => registers[source]),
        );
      } else if (end.op === Op.Return) {
        const caller = callers.pop();
        if (caller === undefined) {
          const operands = sources.length > 0 ? flatten(operand, entry.returnType, false, run, []) : [];
          return void run.trace.push({ name: "the return", operands, publishes: true });
        }
        active.delete(block.func);
        registers[program.register(caller.end)] = operand;
        stretch = caller.next!;
      } else if (endsInvocation(end)) {
        return;
      } else {
        stretch = this.enter(block.successors[choose(program, block, operand)], block);
      }
    }
  }

  private argument(name: string, type: Type): Datum {
    const { run } = this;
    if (type.kind === Kind.Pointer && type.space !== Space.Buffer)
      return new Pointer(run.outsideMemory(name, type.space === Space.Shared ? Role.Shared : Role.Data, false), 0);
    const argument = run.arbitrary(hashText(name), type, Role.Setting);
    if (type.lanes === 1) run.inputs.named.set(name, argument as Bits);
    return argument;
  }

  private enter(block: Block, from: Block | null): Stretch {
    const { registers, prologue } = this.program;
    const { first, phis, edges } = this.program.codeOf(block);
    while (this.prepared < prologue.length) this.perform(prologue[this.prepared++]);
    this.noteEpoch();
    if (this.epoch >= this.lastEpoch) stop("too-long", "has run far enough");
    this.reached.add(block);
    if (edges !== null) {
      // Phis take their values all at once.
      const edge = edges.get(from!)!;
      const incoming = phis.map(({ args }) => registers[args[edge].slot]);
      for (let i = 0; i < phis.length; i++) registers[phis[i].slot] = incoming[i];
      this.run.spend(phis.length);
    }
    return first;
  }

  private perform({ compute, result, sources, operands }: Instruction): void {
    const { registers } = this.program;
    for (let i = 0; i < sources.length; i++) operands[i] = registers[sources[i]];
    registers[result] = compute(operands, this.run);
  }
}

/** An operation that never returns, such as ignoring a hit, may be spelled as an effect with nothing reachable after it. */
function endsInvocation({ op, previous }: Value): boolean {
  return op === Op.Exit || (op === Op.Unreachable && previous?.op === Op.Opaque && previous.has(Flag.Effect));
}

/** Which successor the block's terminator goes to. */
function choose(program: Program, block: Block, operand: Datum): number {
  const { terminator } = block;
  if (terminator.op === Op.Jump) return 0;
  if (terminator.op === Op.Unreachable) stop("undefined", "reaches code that it declares unreachable");
  if (operand === undefined) stop("undefined", "branches on an undefined value");
  if (terminator.op === Op.Branch) return Number(operand === 0);
  return (program.codeOf(block).cases!.get(operand as Bits) ?? -1) + 1;
}
