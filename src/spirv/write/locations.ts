import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { freshMark, sameLiterals, type Location, type Value } from "../../ir/value.js";
import { Dbg, Spv } from "../grammar/generated/enums.js";
import { Marker, type SpirvLocation } from "../payload.js";
import type { Encoder } from "./encoder.js";
import type { Words } from "./words.js";

/** Turns the locations on values back into the marker instructions that precede them. */
export class LocationWriter {
  private current: Location | null = null;
  private readonly active: (Value | null)[] = [null, null, null];
  private readonly written = freshMark();

  constructor(
    private readonly encoder: Encoder,
    /** Nothing has moved, so the input's own markers can be played back. */
    private readonly verbatim: boolean,
  ) {}

  /** Markers lapse at the end of a block. */
  reset(): void {
    this.current = null;
    this.active.fill(null);
  }

  /** Only `OpLine` may stand outside a block, or among its phis and variables. */
  moveTo(out: Words, location: Location | null, onlyLines: boolean): void {
    if (location === this.current) return;
    if (this.verbatim) {
      this.playBack(out, location as SpirvLocation | null);
    } else {
      if (!onlyLines) this.update(out, location, Marker.DebugScope);
      if (!onlyLines) this.update(out, location, Marker.DebugLine);
      this.update(out, location, Marker.Line);
    }
    this.current = this.verbatim || !onlyLines ? location : UNSETTLED;
  }

  private playBack(out: Words, location: SpirvLocation | null): void {
    const steps: Value[] = [];
    for (let at = location; at !== null && at !== this.current; at = at.previous) steps.push(at.step!);
    for (const step of steps.reverse()) this.emit(out, step);
  }

  private update(out: Words, location: Location | null, slot: Marker): void {
    const wanted = location === null ? null : location.markers[slot];
    const active = this.active[slot];
    if (wanted === active || (wanted !== null && active !== null && saySame(wanted, active))) return;
    this.emit(out, wanted ?? this.endOf(active!, slot));
    this.active[slot] = wanted;
  }

  private endOf(marker: Value, slot: Marker): Value {
    const end = this.encoder.module.create(Op.Opaque, marker.type, marker.args.slice(0, 1), Flag.Debug);
    end.code = slot === Marker.Line ? Spv.OpNoLine : Spv.OpExtInst;
    if (slot !== Marker.Line)
      end.literals = [marker.literals[0], slot === Marker.DebugLine ? Dbg.DebugNoLine : Dbg.DebugNoScope];
    return end;
  }

  private emit(out: Words, marker: Value): void {
    // Extended instructions have a result id, and a marker may be written many times.
    if (marker.mark === this.written && marker.id !== 0) marker.id = this.encoder.module.nextId++;
    marker.mark = this.written;
    this.encoder.instruction(out, marker);
  }
}

/** Equal to no value's location. */
const UNSETTLED: Location = { markers: [] };

function saySame(a: Value, b: Value): boolean {
  return sameLiterals(a.literals, b.literals) && a.args.every((arg, i) => arg === b.args[i]);
}
