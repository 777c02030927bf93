import { DxilExecution } from "../dxil/execution.js";
import { DxilSource, isDxil } from "../dxil/index.js";
import { ShaderoptError } from "../ir/errors.js";
import type { Execution } from "../ir/execution.js";
import { checkLimit, MAX_MODULE_BYTES } from "../ir/limits.js";
import type { Module } from "../ir/module.js";
import { Assembly, isAssembly } from "../spirv/assemble/index.js";
import { countInstructions, isSpirv, parseBinary, toBytes } from "../spirv/binary.js";
import { disassembleSpirv } from "../spirv/disassemble.js";
import { SpirvExecution } from "../spirv/execution.js";
import { readSpirv } from "../spirv/read/index.js";
import { writeSpirv, type WriteOptions } from "../spirv/write/index.js";
import { describeForeign } from "./foreign.js";

/** A module whose outer layer has been checked. */
export interface Source {
  /** The module as it came, or assembled if it came as text. */
  readonly binary: Uint8Array;
  readonly instructions: number;
  /** A new, verified copy each time. */
  read(options: { strip: "none" | "debug" }): Module;
  write(module: Module, options: WriteOptions): { bytes: Uint8Array; instructions: number };
  disassemble(): string;
  /** How to run a module of this format. */
  execution(module: Module): Execution;
}

function openSpirv(bytes: Uint8Array): Source {
  if (isSpirv(bytes)) return openSpirvBinary(bytes);
  const assembly = new Assembly(bytes);
  const source = openSpirvBinary(assembly.binary);
  return { ...source, read: (options) => assembly.placingFaults(() => source.read(options)) };
}

function openSpirvBinary(bytes: Uint8Array): Source {
  const binary = parseBinary(bytes);
  return {
    binary: bytes,
    instructions: countInstructions(binary.words),
    read: () => readSpirv(binary),
    write(module, options) {
      const words = writeSpirv(module, options);
      const instructions = countInstructions(words);
      return { bytes: toBytes(words, binary.swapped), instructions };
    },
    disassemble: () => disassembleSpirv(binary),
    execution: (module) => new SpirvExecution(module),
  };
}

function openDxil(bytes: Uint8Array): Source {
  return Object.assign(new DxilSource(bytes), {
    binary: bytes,
    execution: (module: Module) => new DxilExecution(module),
  });
}

export const formats = { spirv: openSpirv, dxil: openDxil };
export type Format = keyof typeof formats;

/** Looks only at the size and the first bytes, so that a service can refuse before it queues. */
export function detectFormat(bytes: Uint8Array): Format {
  checkLimit("The module's size in bytes", bytes.length, MAX_MODULE_BYTES);
  if (isSpirv(bytes)) return "spirv";
  if (isDxil(bytes)) return "dxil";
  if (isAssembly(bytes)) return "spirv";
  throw new ShaderoptError("not-a-module", `This is not a SPIR-V or DXIL module: ${describeForeign(bytes)}`);
}
