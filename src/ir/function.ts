import { Block } from "./block.js";
import { Constructs } from "./constructs.js";
import { Flag } from "./flags.js";
import { analyzeFlow, type Flow } from "./flow.js";
import type { Module } from "./module.js";
import { Op } from "./op.js";
import type { Type } from "./types.js";
import { NO_VALUES, type Location, type Value } from "./value.js";

export class Func {
  readonly parameters: Value[] = [];
  /** The entry comes first. Empty for a function that is only declared. */
  blocks: Block[] = [];
  endLocation: Location | null = null;
  private currentFlow: Flow | null = null;
  private currentInstructions: Value[] | null = null;
  private currentConstructs: Constructs | null = null;

  /** `value` is how calls and entry points refer to it, and has its function type. */
  constructor(
    readonly module: Module,
    readonly value: Value,
  ) {
    value.payload = this;
  }

  get entry(): Block {
    return this.blocks[0];
  }

  get returnType(): Type {
    return this.value.type.element!;
  }

  /**
   * Every instruction as of now, in the order of the flow, and then those of blocks that it does not list. Passes that
   * only look share it, and an array lets the processor fetch ahead where a list does not.
   */
  get instructions(): readonly Value[] {
    if (this.currentInstructions !== null || this.blocks.length === 0) return this.currentInstructions ?? NO_VALUES;
    const { order } = this.flow;
    const blocks =
      order.length === this.blocks.length ? order : [...order, ...this.blocks.filter(({ index }) => index < 0)];
    const instructions = new Array<Value>(this.size);
    let count = 0;
    for (const block of blocks)
      for (let value = block.first; value !== null; value = value.next) instructions[count++] = value;
    return (this.currentInstructions = instructions);
  }

  get size(): number {
    let size = 0;
    for (const block of this.blocks) size += block.size;
    return size;
  }

  /** Block order and dominators, computed again after each `flowChanged`. */
  get flow(): Flow {
    return (this.currentFlow ??= analyzeFlow(this));
  }

  /** Only under structured control flow. */
  get constructs(): Constructs {
    return (this.currentConstructs ??= new Constructs(this.flow.order));
  }

  /** Its local variables, which lead the entry block. */
  get variables(): Value[] {
    const variables: Value[] = [];
    for (let value = this.entry.first!; value.op === Op.Variable || value.has(Flag.Debug); value = value.next!) {
      if (value.op === Op.Variable) variables.push(value);
    }
    return variables;
  }

  flowChanged(): void {
    this.currentFlow = this.currentConstructs = this.currentInstructions = null;
  }

  instructionsChanged(): void {
    this.currentInstructions = null;
  }

  addBlock(): Block {
    const block = new Block(this.module.nextId++, this);
    this.blocks.push(block);
    this.flowChanged();
    return block;
  }
}
