// Turns what the passes do, and fail to do, into findings. Nothing here searches the code.
import type { Func } from "../ir/function.js";
import { FunctionNames } from "../ir/function-names.js";
import { Places, type Code } from "../ir/inspection.js";
import { Op } from "../ir/op.js";
import type { Place } from "../ir/reflection.js";
import type { Value } from "../ir/value.js";
import type { Tally, Witness } from "../passes/remarks.js";
import type { Finding } from "./analysis-report.js";
import { levelOf, type FindingRuleId } from "./finding-rules.js";

type Reading = readonly [FindingRuleId, message: string];

const REPACKING: Reading = ["redundant-repacking", "These shifts, masks and casts have a cheaper spelling."];
const CONVERSIONS: Reading = ["needless-widening", "This value is converted through a type that it does not need."];

/** What a rewrite says of the input, by its pass and rule or else by its pass. Null if it shows no fault. */
const READINGS: Record<string, Reading | null | undefined> = {
  "coalesce-memory": ["fragmented-access", "Adjacent narrow loads can be one wider load."],
  "coalesce-memory merge-stores": ["fragmented-access", "Adjacent narrow stores can be one wider store."],
  "join-limbs": ["emulated-wide-multiply", "A product is worked out from 16-bit limbs, where one multiply would do."],
  "find-carries": [
    "emulated-wide-multiply",
    "A carry or borrow is worked out by hand, where one instruction gives it.",
  ],
  "narrow-int64": ["needless-widening", "This 64-bit arithmetic can be done in 32 bits."],
  "narrow-int64 widening-multiply": ["emulated-wide-multiply", "A 64-bit multiply stands in for a 32-bit wide one."],
  "shorten-conversions": CONVERSIONS,
  "shorten-conversions through-word": null,
  "simplify-algebra": REPACKING,
  "repack-bits": REPACKING,
  "repack-bits cancel": [
    "redundant-repacking",
    "These shifts, masks and casts give back the bits that they were given.",
  ],
  "repack-bits direct-to-float": CONVERSIONS,
  "repack-bits known-range": null,
  "repack-bits non-negative": null,
};

/** A miss by any other pass is a `missed-optimization`. */
const MISSES: Record<string, Reading | undefined> = {
  "coalesce-memory": ["fragmented-access", "Adjacent narrow accesses are not merged"],
  "join-limbs": ["emulated-wide-multiply", "A product of 16-bit limbs is not made one multiply"],
  "narrow-int64": ["emulated-wide-multiply", "A 64-bit multiply is not narrowed"],
  "shorten-conversions": ["needless-widening", "A chain of conversions is not shortened"],
  "repack-bits": ["redundant-repacking", "Bit movement is not given its cheapest spelling"],
};

interface Event {
  readonly reading: Reading;
  readonly hint?: string;
  readonly saved: number;
  /** Where in the input the instruction began; 0 for a copy of one, of which `asFound` then tells. */
  readonly origin: number;
  readonly asFound?: Place & { instruction: string };
}

/** What the optimizer built was not the author's doing. A copy keeps its original's `code`. */
const isAuthored = ({ origin, code }: Value): boolean => origin !== 0 || code !== 0;

/** SPIR-V's casts between signed and unsigned cost nothing, and compilers scatter them. */
const onlyRetags = ({ op, type, args }: Value): boolean => op === Op.Bitcast && type.bits === args[0].type.bits;

/** The algebraic rules get to the simplest repacking first. They do much else, which is no fault of the author's. */
function movesFields(chain: readonly Value[]): boolean {
  const isShift = ({ op, args }: Value): boolean => op >= Op.Shl && op <= Op.AShr && args[1].isConstant;
  const isMask = ({ op, args }: Value): boolean => op === Op.And && args[1].isConstant;
  return (
    chain.length > 1 && chain.some(isShift) && chain.every((each) => isShift(each) || isMask(each) || each.op === Op.Or)
  );
}

export class Evidence implements Witness {
  private readonly events: Event[] = [];
  /** By pass: how much of what it has saved belongs to earlier rewrites. */
  private readonly credited = new Map<Tally, number>();
  private readonly names = new FunctionNames();

  rewrote(tally: Tally, rule: string, func: Func | null, before: readonly Value[], pending: number): void {
    const usual = READINGS[tally.name];
    if (usual === undefined) return;
    const saved = tally.instructionsSaved + pending - (this.credited.get(tally) ?? 0);
    this.credited.set(tally, tally.instructionsSaved + pending);
    const special = READINGS[`${tally.name} ${rule}`];
    const reading = special === undefined ? usual : special;
    // Any function pass may be the one to prune a block.
    const authored = before.filter((value) => isAuthored(value) && !value.isTerminator);
    if (reading === null || authored.length === 0 || authored.every(onlyRetags)) return;
    if (tally.name === "simplify-algebra" && !(saved > 0 && movesFields(authored))) return;
    const culprit = authored.find(({ origin }) => origin !== 0) ?? authored[0];
    this.note(reading === CONVERSIONS && before[0].op === Op.Bitcast ? REPACKING : reading, func, culprit, saved);
  }

  missed(tally: Tally, func: Func | null, value: Value, reason: string, hint: string): void {
    const [rule, lead] = MISSES[tally.name] ?? ["missed-optimization", `The ${tally.name} pass leaves this as it is`];
    this.note([rule, `${lead}: ${reason}.`], func, value, 0, hint);
  }

  /** One for each kind at each place, in the input's order. `obstacle` is why the rewrites are not in fact made. */
  findings(code: Code, obstacle: string | undefined): Finding[] {
    const places = new Places(code);
    const found = new Map<string, Finding>();
    const order = ({ origin }: Event): number => origin || Number.MAX_SAFE_INTEGER;
    for (const { reading, hint, saved, origin, asFound } of this.events.toSorted((a, b) => order(a) - order(b))) {
      const [rule, message] = reading;
      const value = places.at(origin);
      const place = value === undefined ? asFound : places.of(value);
      const key = JSON.stringify([message, place?.function, place?.location]);
      let finding = found.get(key);
      if (finding === undefined) {
        const fixable = hint === undefined && obstacle === undefined;
        finding = {
          rule,
          level: levelOf(rule),
          message,
          hint: hint ?? obstacle,
          ...place,
          count: 0,
          fixable,
          instructionsSaved: 0,
        };
        if (value !== undefined) finding.instruction = code.module.target.describe(value);
        found.set(key, finding);
      }
      finding.count++;
      finding.instructionsSaved! += saved;
    }
    for (const finding of found.values()) if (finding.instructionsSaved! <= 0) delete finding.instructionsSaved;
    return [...found.values()];
  }

  private note(reading: Reading, func: Func | null, value: Value, saved: number, hint?: string): void {
    const { origin } = value;
    this.events.push({
      reading,
      hint,
      saved,
      origin,
      asFound: origin === 0 && func !== null ? this.describe(func, value) : undefined,
    });
  }

  private describe(func: Func, value: Value): Event["asFound"] {
    const { target } = func.module;
    const location = value.location === null ? undefined : target.debug.sourceLine(value.location);
    return { function: this.names.of(func), location, instruction: target.describe(value) };
  }
}
