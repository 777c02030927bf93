// What can be told from a module's records without reading it, and so also of one that is too new to read.
import type { Bitstream } from "./bitstream/parse.js";
import { Records } from "./bitstream/records.js";
import { BlockId, EXPLICIT_CALL_TYPE, Inst, ModuleCode, TypeCode } from "./codes.js";

export function tripleOf(stream: Bitstream): string {
  const records = new Records(stream, stream.module);
  while (records.advance()) if (records.code === ModuleCode.Triple) return records.text();
  return records.fail("it names no target");
}

/** Debug intrinsics aside. */
export function countInstructions(stream: Bitstream): number {
  const module = new Records(stream, stream.module);
  const debugTypes = debugSignatures(module);
  let count = 0;
  for (const records of module.within(BlockId.Function)) {
    while (records.advance()) {
      const code: Inst = records.code;
      if (code === Inst.DeclareBlocks || code === Inst.Location || code === Inst.SameLocation) continue;
      if (code !== Inst.Call || debugTypes.size === 0 || !debugTypes.has(signatureCalled(records))) count++;
    }
  }
  return count;
}

function signatureCalled(call: Records): number {
  call.next();
  return call.next() & EXPLICIT_CALL_TYPE ? call.next() : -1;
}

/** The numbers of the function types whose first parameter is metadata. */
function debugSignatures(module: Records): Set<number> {
  const found = new Set<number>();
  const codes: TypeCode[] = [];
  for (const records of module.within(BlockId.Types)) {
    while (records.advance()) {
      if (records.code === TypeCode.Count || records.code === TypeCode.Name) continue;
      if (records.code === TypeCode.Function && codes[records.rest()[2]] === TypeCode.Metadata) found.add(codes.length);
      codes.push(records.code);
    }
  }
  return found;
}
