// What a run shows to the world, and whether two runs show the same.
import type { Type } from "../ir/types.js";
import { Byte, Bytes } from "./bytes.js";
import type { Scalar } from "./datum.js";
import { scalarSize, type Source } from "./memory.js";

export interface Write {
  readonly source: Source;
  readonly offset: number;
  readonly type: Type;
  readonly scalar: Scalar;
}

export interface Effect {
  readonly name: string;
  readonly operands: readonly Scalar[];
  /** Others may look at memory here. Between two such effects, stores may be split, merged, reordered or left out. */
  readonly publishes: boolean;
}

export type Event = Write | Effect;

export function hex(scalar: Scalar): string {
  return scalar === undefined ? "any" : `0x${scalar.toString(16)}`;
}

/** One trace, read up to each effect in turn. */
class Replay {
  private position = 0;
  private readonly memories = new Map<Source, Bytes>();

  constructor(private readonly trace: readonly Event[]) {}

  /** Applies the writes before the next effect, and adds them to `unchecked`. */
  nextEffect(unchecked: Write[]): Effect | undefined {
    while (this.position < this.trace.length) {
      const event = this.trace[this.position++];
      if ("name" in event) return event;
      if (!this.memories.has(event.source)) this.memories.set(event.source, new Bytes());
      this.memories.get(event.source)!.write(event.offset, scalarSize(event.type), event.scalar);
      unchecked.push(event);
    }
    return undefined;
  }

  byte({ source, offset, type }: Write, index: number): number {
    const byte = this.memories.get(source)?.get(offset + index) ?? Byte.Untouched;
    return byte === Byte.Untouched ? source.byte(offset, index, type) : byte;
  }

  /** What now lies where `write` went. */
  show(write: Write): string {
    const bytes = Array.from({ length: scalarSize(write.type) }, (_, index) => this.byte(write, index));
    if (bytes.includes(Byte.NanTop)) return "a NaN";
    return `0x${bytes.reduce((text, byte) => (byte < 0 ? "??" : byte.toString(16).padStart(2, "0")) + text, "")}`;
  }
}

function allows(expected: number, actual: number): boolean {
  // These exponent bits are in the top byte at every width.
  return expected === Byte.NanTop ? (actual & 0x7c) === 0x7c : expected < 0 || expected === actual;
}

function isSameEffect(expected: Effect, actual: Effect): boolean {
  if (expected.name !== actual.name || expected.operands.length !== actual.operands.length) return false;
  return expected.operands.every((scalar, i) => scalar === undefined || scalar === actual.operands[i]);
}

function showEffect(effect: Effect | undefined): string {
  if (effect === undefined) return "nothing more";
  return effect.operands.length === 0
    ? effect.name
    : `${effect.name} (${effect.operands.slice(0, 16).map(hex).join(", ")})`;
}

/**
 * The first thing that the output's trace shows and the input's does not allow.
 * `unread` names memory that no one sees. Looks no further than `epochs` effects that publish.
 */
export function firstDifference(
  input: readonly Event[],
  output: readonly Event[],
  unread: ReadonlySet<string>,
  epochs: number,
): string | undefined {
  const [expected, actual] = [new Replay(input), new Replay(output)];
  const unchecked: Write[] = [];
  for (let count = 1; epochs > 0; count++) {
    const [wanted, found] = [expected.nextEffect(unchecked), actual.nextEffect(unchecked)];
    if (wanted === undefined && found === undefined) return undefined;
    if (wanted === undefined || found === undefined || !isSameEffect(wanted, found))
      return `effect ${count} is ${showEffect(found)}, where the input has ${showEffect(wanted)}`;
    if (!wanted.publishes) continue;
    for (const write of unchecked) {
      if (unread.has(write.source.firstName)) continue;
      for (let i = scalarSize(write.type) - 1; i >= 0; i--) {
        if (allows(expected.byte(write, i), actual.byte(write, i))) continue;
        const place = `at ${wanted.name}, byte ${write.offset} of ${write.source.name}`;
        return `${place} holds ${actual.show(write)}, where the input leaves ${expected.show(write)}`;
      }
    }
    unchecked.length = 0;
    epochs--;
  }
  return undefined;
}
