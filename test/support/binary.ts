// Just enough decoding of SPIR-V to measure it. It shares no code with the reader that it helps to judge.

const magic = 0x07230203;

function wordsOf(module: Uint8Array) {
  const view = new DataView(module.buffer, module.byteOffset, module.byteLength);
  const littleEndian = view.getUint32(0, true) === magic;
  return (index: number) => view.getUint32(4 * index, littleEndian);
}

/** The minor number of the module's SPIR-V version. */
export function minorVersion(module: Uint8Array) {
  return (wordsOf(module)(1) >> 8) & 0xff;
}

const Op = {
  Line: 8,
  ExtInstImport: 11,
  ExtInst: 12,
  Function: 54,
  FunctionParameter: 55,
  FunctionEnd: 56,
  FunctionCall: 57,
  LoopMerge: 246,
  Label: 248,
  NoLine: 317,
  ExtInstWithForwardRefs: 4433,
};
const uncounted = new Set([Op.Function, Op.FunctionParameter, Op.FunctionEnd, Op.Label, Op.Line, Op.NoLine]);
const debugSetName = /^(NonSemantic\.|OpenCL\.DebugInfo\.100|DebugInfo)/;

export interface Counts {
  bytes: number;
  /** Inside functions, less labels, function delimiters, parameters, and debug and non-semantic instructions. */
  instructions: number;
  calls: number;
  /** Structured loops: Kernel modules need not mark theirs. */
  loops: number;
}

export function count(module: Uint8Array): Counts {
  const word = wordsOf(module);
  const text = (start: number, end: number) =>
    String.fromCharCode(
      ...Array.from({ length: 4 * (end - start) }, (_, i) => (word(start + (i >> 2)) >> (8 * i)) & 0xff),
    );

  const counts = { bytes: module.length, instructions: 0, calls: 0, loops: 0 };
  const debugSets = new Set<number>();
  let inFunction = false;
  for (let at = 5, length; 4 * at < module.length; at += length) {
    const op = word(at) & 0xffff;
    length = word(at) >>> 16;
    if (length === 0) throw new Error(`An instruction of no length at word ${at}`);

    if (op === Op.ExtInstImport && debugSetName.test(text(at + 2, at + length))) debugSets.add(word(at + 1));
    if (op === Op.Function || op === Op.FunctionEnd) inFunction = op === Op.Function;
    if (!inFunction || uncounted.has(op)) continue;
    if ((op === Op.ExtInst || op === Op.ExtInstWithForwardRefs) && debugSets.has(word(at + 3))) continue;

    counts.instructions++;
    if (op === Op.FunctionCall) counts.calls++;
    if (op === Op.LoopMerge) counts.loops++;
  }
  return counts;
}
