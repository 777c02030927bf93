import type { Func } from "../ir/function.js";
import { FunctionNames } from "../ir/function-names.js";
import type { Module } from "../ir/module.js";
import type { SourceLine } from "../ir/target.js";
import type { Value } from "../ir/value.js";

interface Remark {
  pass: string;
  function?: string;
  location?: SourceLine;
}

export interface Rewrite extends Remark {
  rule: string;
  before: string[];
  after: string[];
}

export interface Missed extends Remark {
  reason: string;
  hint: string;
  instruction: string;
}

/** What one pass has done to the module. */
export class Tally {
  rewrites = 0;
  instructionsSaved = 0;
  ms = 0;
  private rules: Map<string, number> | null = null;

  constructor(
    readonly name: string,
    readonly headline = false,
  ) {}

  count(rule: string): void {
    this.rewrites++;
    this.rules ??= new Map();
    this.rules.set(rule, (this.rules.get(rule) ?? 0) + 1);
  }

  summary(): { name: string; rewrites: number; instructionsSaved: number; ms: number; rules: Record<string, number> } {
    const rules: Record<string, number> = {};
    this.rules?.forEach((count, rule) => (rules[rule] = count));
    const { name, rewrites, instructionsSaved } = this;
    return { name, rewrites, instructionsSaved, ms: Math.round(this.ms * 1000) / 1000, rules };
  }
}

/** Hears of every rewrite and every miss, however few the report lists. */
export interface Witness {
  /** `before` begins with the instruction that was replaced. `pending` of them are still to be erased. */
  rewrote(tally: Tally, rule: string, func: Func | null, before: readonly Value[], pending: number): void;
  missed(tally: Tally, func: Func | null, value: Value, reason: string, hint: string): void;
}

const SUMMARY_ENTRIES = 100;
const MAX_LINES = 12;

/** The report in the making. Text is rendered only for the entries that it will list. */
export class Remarks {
  total = 0;
  readonly missed: Missed[] = [];
  private readonly headlines: Rewrite[] = [];
  private readonly others: Rewrite[] = [];
  private readonly limit: number;
  private readonly missedAlready = new Map<Value, string>();
  private readonly names = new FunctionNames();

  constructor(
    private readonly module: Module,
    listAll: boolean,
    readonly witness?: Witness,
  ) {
    this.limit = listAll ? Infinity : SUMMARY_ENTRIES;
  }

  get rewrites(): Rewrite[] {
    return [...this.headlines, ...this.others].slice(0, this.limit);
  }

  /** Counts a rewrite, and tells whether `list` should follow. */
  count(tally: Tally, rule: string): boolean {
    this.total++;
    tally.count(rule);
    return this.headlines.length + (tally.headline ? 0 : this.others.length) < this.limit;
  }

  list(tally: Tally, rule: string, func: Func | null, before: readonly Value[], after: readonly Value[]): Rewrite {
    const place = before.findLast(({ location }) => location !== null);
    const rewrite: Rewrite = { pass: tally.name, rule, before: this.lines(before), after: this.lines(after) };
    (tally.headline ? this.headlines : this.others).push(this.locate(rewrite, func, place));
    return rewrite;
  }

  /** Passes run many times, and each miss is told once. */
  miss(tally: Tally, func: Func | null, value: Value, reason: string, hint: string): void {
    if (this.missedAlready.get(value) === reason) return;
    this.missedAlready.set(value, reason);
    this.witness?.missed(tally, func, value, reason, hint);
    if (this.missed.length >= this.limit) return;
    const instruction = this.module.target.describe(value);
    this.missed.push(this.locate({ pass: tally.name, reason, hint, instruction }, func, value));
  }

  lines(values: readonly Value[]): string[] {
    const lines: string[] = [];
    for (let i = 0; i < values.length && i < MAX_LINES; i++) lines.push(this.module.target.describe(values[i]));
    if (values.length > MAX_LINES) lines.push(`... and ${values.length - MAX_LINES} more`);
    return lines;
  }

  private locate<T extends Remark>(remark: T, func: Func | null, value: Value | undefined): T {
    const { target } = this.module;
    if (func !== null) remark.function = this.names.of(func);
    const line = value?.location && target.debug.sourceLine(value.location);
    if (line) remark.location = line;
    return remark;
  }
}
