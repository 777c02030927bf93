// Runs a whole dispatch in the interpreter, one invocation after another, on buffers that a real device was given too.
import { detectFormat, formats } from "../../src/engine/formats.js";
import { subjectOf } from "../../src/engine/verify.js";
import { byteOf } from "../../src/interpreter/bytes.js";
import { Inputs, MOODS } from "../../src/interpreter/inputs.js";
import { Machine } from "../../src/interpreter/machine.js";
import { scalarSize, type Source } from "../../src/interpreter/memory.js";
import { wrap } from "../../src/ir/bits.js";
import { Role } from "../../src/ir/execution.js";
import type { Type } from "../../src/ir/types.js";

/** The bytes behind a name, from `offset` on. */
export type Bindings = (name: string, offset: number, invocation: number) => Uint8Array | undefined;

/** The shader leans on an operation that the interpreter does not compute. */
export class TooLittleKnown extends Error {}

/** Whatever the bindings do not give is undefined, and so is left out of the comparison. */
class GivenInputs extends Inputs {
  constructor(
    private readonly bindings: Bindings,
    private readonly invocation: number,
    aliases: boolean,
  ) {
    super(0, { ...MOODS[0], aliases });
  }

  override content({ name }: Source, offset: number, type: Type) {
    const bytes = this.bindings(name, offset, this.invocation)?.subarray(0, scalarSize(type));
    if (bytes?.length !== scalarSize(type)) return undefined!;
    return wrap(
      bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n),
      type.bits || 64,
    );
  }

  override draw(key: number, type: Type, role: Role) {
    if (role === Role.Position) return this.invocation;
    return type.bits === 0 ? super.draw(key, type, role) : undefined!;
  }
}

/** Changes `memory`, which the bindings are views of. Returns the positions in it of the bytes that are left undefined. */
export function dispatch(
  bytes: Uint8Array,
  memory: Uint8Array,
  bindings: Bindings,
  invocations: number,
  aliases = false,
) {
  const source = formats[detectFormat(bytes)](bytes);
  const subject = subjectOf(source, source.read({ strip: "none" }));
  const machine = new Machine(subject, true);
  const [entry] = subject.execution.entryPoints().values();
  const unknown = new Set<number>();
  for (let invocation = 0; invocation < invocations; invocation++) {
    const { stop, trace } = machine.execute(entry, new GivenInputs(bindings, invocation, aliases), 1e7);
    if (stop)
      throw new (stop.cause === "undefined" ? TooLittleKnown : Error)(`Invocation ${invocation} ${stop.reason}`);
    for (const event of trace) {
      const place = "source" in event ? bindings(event.source.name, event.offset, invocation) : undefined;
      if (!place || !("source" in event)) continue;
      for (let i = 0, size = scalarSize(event.type); i < size; i++) {
        const byte = (place[i] = byteOf(event.scalar, i, size));
        unknown[byte < 0 ? "add" : "delete"](place.byteOffset - memory.byteOffset + i);
      }
    }
  }
  return unknown;
}
