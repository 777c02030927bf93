import { MAX_ID_BOUND } from "../../ir/limits.js";
import type { Module } from "../../ir/module.js";
import type { Value } from "../../ir/value.js";
import { HEADER_WORDS } from "../binary.js";
import { Spv } from "../grammar/generated/enums.js";
import type { SpirvTarget } from "../target.js";
import { Encoder } from "./encoder.js";
import { FunctionWriter } from "./functions.js";
import { LocationWriter } from "./locations.js";
import { Words } from "./words.js";

export interface WriteOptions {
  /** No pass has changed the module, so even what means nothing is kept as it came. */
  verbatim: boolean;
  /** Number the ids afresh, rather than keep the input's. */
  compactIds: boolean;
}

/** What comes before the names, in whatever order the input had. */
const HEADINGS = new Set([
  Spv.OpCapability,
  Spv.OpExtension,
  Spv.OpExtInstImport,
  Spv.OpMemoryModel,
  Spv.OpSamplerImageAddressingModeNV,
  Spv.OpEntryPoint,
  Spv.OpExecutionMode,
  Spv.OpExecutionModeId,
  Spv.OpString,
  Spv.OpSource,
  Spv.OpSourceContinued,
  Spv.OpSourceExtension,
]);

/** In the module's order. They are kept between modules, because a typed array is slow to allocate. */
const sections = Array.from({ length: 7 }, () => new Words());

/** The module's words, in this machine's byte order. */
export function writeSpirv(module: Module, options: WriteOptions): Uint32Array {
  const target = module.target as SpirvTarget;
  const { binary } = target;
  const { verbatim } = options;
  const [headings, names, processed, decorations, groups, declarations, code] = sections.map((each) => each.reset());
  const encoder = new Encoder(module, target, declarations, options.compactIds);
  const locations = new LocationWriter(encoder, verbatim);

  // Only non-semantic instructions follow a function, and they do so because they refer to one.
  const late: [Value, Words][] = [];
  for (const global of module.globals) {
    if (HEADINGS.has(global.code)) late.push([global, headings]);
    else if (global.code === Spv.OpModuleProcessed) late.push([global, processed]);
    else if (global.code === Spv.OpDecorationGroup) late.push([global, groups]);
    else if (global.origin > target.functionsStart) late.push([global, code]);
    else if (!encoder.isDeclared(global)) {
      locations.moveTo(declarations, global.location, true);
      encoder.declare(global);
    }
  }
  const functions = new FunctionWriter(code, encoder, locations, verbatim);
  for (const func of module.functions) functions.write(func);
  for (const [global, section] of late) encoder.declare(global, section);
  encoder.annotations.write(encoder, names, decorations, groups);
  if (encoder.bound > MAX_ID_BOUND && !options.compactIds) return writeSpirv(module, { verbatim, compactIds: true });

  const words = new Uint32Array(sections.reduce((length, section) => length + section.length, HEADER_WORDS));
  for (let i = 0; i < HEADER_WORDS; i++) words[i] = binary.words[i];
  if (!verbatim || options.compactIds) words[3] = encoder.bound;
  let at = HEADER_WORDS;
  for (const section of sections) {
    section.copyTo(words, at);
    at += section.length;
  }
  return words;
}
