import { Flag } from "../../ir/flags.js";
import type { Annotation } from "../../ir/value.js";
import { Spv } from "../grammar/generated/enums.js";
import { MARK_DECORATIONS } from "../opcodes.js";
import { isGroupLink, type SpirvAnnotation } from "../payload.js";
import type { Encoder } from "./encoder.js";
import type { Words } from "./words.js";

/** Gathers the names and decorations of whatever is written, so that those of what is gone go with it. */
export class AnnotationWriter {
  private readonly found: { annotation: SpirvAnnotation; target: number }[] = [];
  /** Pairs of an id and its flags. */
  private readonly marked: number[] = [];

  note(target: number, annotations: Annotation | null, flags: Flag): void {
    for (let annotation = annotations as SpirvAnnotation | null; annotation !== null; annotation = annotation.next) {
      this.found.push({ annotation, target });
    }
    if (flags & Flag.Marks) this.marked.push(target, flags);
  }

  write(encoder: Encoder, names: Words, decorations: Words, groups: Words): void {
    this.found.sort((a, b) => a.annotation.origin - b.annotation.origin);
    let group: SpirvAnnotation["args"] | null = null;
    for (const { annotation, target } of this.found) {
      const { code, literals, args } = annotation;
      const isGroup = isGroupLink(annotation);
      const out = isGroup ? groups : code === Spv.OpName || code === Spv.OpMemberName ? names : decorations;
      // The targets of one group instruction share their `args`, and are joined again here.
      if (args !== group) {
        if (group !== null) groups.end();
        out.begin(code);
        if (isGroup) out.push(encoder.ref(args[0]));
        group = isGroup ? args : null;
      }
      out.push(target);
      encoder.fill(out, literals, args);
      if (!isGroup) out.end();
    }
    if (group !== null) groups.end();

    for (let i = 0; i < this.marked.length; i += 2) {
      for (const [decoration, flag] of MARK_DECORATIONS) {
        if ((this.marked[i + 1] & flag) === 0) continue;
        decorations.begin(Spv.OpDecorate);
        decorations.push(this.marked[i]);
        decorations.push(decoration);
        decorations.end();
      }
    }
  }
}
