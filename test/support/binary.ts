// Just enough decoding of SPIR-V to measure it. It shares no code with the reader that it helps to judge.

const magic = 0x07230203;
const headerWords = 5;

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
const uncounted = new Set([Op.FunctionParameter, Op.Label, Op.Line, Op.NoLine]);
const debugSetName = /^(NonSemantic\.|OpenCL\.DebugInfo\.100|DebugInfo)/;

export interface Counts {
  bytes: number;
  /** Inside functions, less labels, function delimiters, parameters, and debug and non-semantic instructions. */
  instructions: number;
  calls: number;
  /** Structured loops: Kernel modules need not mark theirs. */
  loops: number;
}

/** Calls `visit` with each instruction's opcode and range of words, and whether it lies within a function. */
function walk(module: Uint8Array, visit: (op: number, start: number, end: number, inBody: boolean) => void) {
  const word = wordsOf(module);
  let inBody = false;
  for (let start = headerWords, end; 4 * start < module.length; start = end) {
    const op = word(start) & 0xffff;
    end = start + (word(start) >>> 16);
    if (end === start) throw new Error(`An instruction of no length at word ${start}`);
    if (op === Op.FunctionEnd) inBody = false;
    visit(op, start, end, inBody);
    if (op === Op.Function) inBody = true;
  }
}

export function count(module: Uint8Array): Counts {
  const word = wordsOf(module);
  const text = (start: number, end: number) =>
    String.fromCharCode(
      ...Array.from({ length: 4 * (end - start) }, (_, i) => (word(start + (i >> 2)) >> (8 * (i & 3))) & 0xff),
    );

  const counts = { bytes: module.length, instructions: 0, calls: 0, loops: 0 };
  const debugSets = new Set<number>();
  walk(module, (op, start, end, inBody) => {
    if (op === Op.ExtInstImport && debugSetName.test(text(start + 2, end))) debugSets.add(word(start + 1));
    if (!inBody || uncounted.has(op)) return;
    if ((op === Op.ExtInst || op === Op.ExtInstWithForwardRefs) && debugSets.has(word(start + 3))) return;

    counts.instructions++;
    if (op === Op.FunctionCall) counts.calls++;
    if (op === Op.LoopMerge) counts.loops++;
  });
  return counts;
}

/** The module with its functions emptied: no longer valid, but much quicker to disassemble. */
export function withoutCode(module: Uint8Array) {
  const kept = [module.subarray(0, 4 * headerWords)];
  walk(module, (_op, start, end, inBody) => {
    if (!inBody) kept.push(module.subarray(4 * start, 4 * end));
  });
  return Buffer.concat(kept);
}
