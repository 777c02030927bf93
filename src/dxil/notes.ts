// What the DXIL reader hangs on the IR for the writer.
import type { Annotation, Location, Value } from "../ir/value.js";
import type { Metadata } from "./metadata.js";

export type Content =
  | { readonly kind: "name"; readonly name: string }
  /** Metadata on an instruction or a function. `key` is the module's number for its kind. */
  | { readonly kind: "attachment"; readonly key: number; readonly node: Metadata }
  /** A call's own attributes and convention, where they are not the defaults. */
  | { readonly kind: "call"; readonly attributes: number; readonly flags: number }
  /** The operands of a debug intrinsic. They are no uses, and need not dominate it. */
  | { readonly kind: "debug"; readonly operands: readonly Metadata[] };

export interface Note extends Annotation {
  readonly content: Content;
  readonly next: Note | null;
}

/** A value or a block. */
export interface Owner {
  annotations: Annotation | null;
}

type ContentOf<K> = Extract<Content, { kind: K }>;
const NONE: readonly never[] = [];

export function addNote(owner: Owner, content: Content): void {
  const note: Note = { args: NONE, content, next: owner.annotations as Note | null };
  owner.annotations = note;
}

/** In the order in which they were added. */
export function notesOf<K extends Content["kind"]>(owner: Owner, kind: K): readonly ContentOf<K>[] {
  if (owner.annotations === null) return NONE;
  const found: ContentOf<K>[] = [];
  for (let note = owner.annotations as Note | null; note !== null; note = note.next) {
    if (note.content.kind === kind) found.push(note.content as ContentOf<K>);
  }
  return found.reverse();
}

export function nameOf(owner: Owner): string | undefined {
  return notesOf(owner, "name").at(0)?.name;
}

/** Tells whether it had one. */
export function removeName(owner: Owner): boolean {
  // Names are read after everything else, so they lead the list.
  const note = owner.annotations as Note | null;
  if (note?.content.kind !== "name") return false;
  owner.annotations = note.next;
  return true;
}

export interface DebugLocation extends Location {
  readonly line: number;
  readonly column: number;
  readonly scope: Metadata | null;
  readonly inlinedAt: Metadata | null;
}

export function locationOf(value: Value): DebugLocation | null {
  return value.location as DebugLocation | null;
}
