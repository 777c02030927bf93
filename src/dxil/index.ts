// DXIL in and out: a container, or the bare bitcode that one would hold.
import { ShaderoptError, UnsupportedModule } from "../ir/errors.js";
import type { Module } from "../ir/module.js";
import { InvalidIr, verifyModule } from "../ir/verify.js";
import { parseBitstream, type Bitstream } from "./bitstream/parse.js";
import {
  isBitcode,
  parseContainer,
  shaderModelOf,
  unwrapBitcode,
  viewOf,
  writeContainer,
  type Container,
  type Part,
} from "./container.js";
import { hasDebugInfo } from "./debug-info.js";
import { disassembleProgram } from "./disassemble.js";
import { malformed } from "./errors.js";
import { countInstructions, tripleOf } from "./outline.js";
import { DEBUG_PARTS, followRewrite } from "./parts.js";
import { checkShaderModel, readProgram } from "./read/index.js";
import { DxilTarget } from "./target.js";
import { writeProgram } from "./write/index.js";

export { isDxil } from "./container.js";

export class DxilSource {
  readonly instructions: number;
  private readonly container: Container | null;
  private readonly code: Part | null;
  private readonly stream: Bitstream;

  constructor(private readonly bytes: Uint8Array) {
    this.container = isBitcode(bytes) ? null : parseContainer(viewOf(bytes));
    this.code = this.container && codeOf(this.container);
    this.stream = parseBitstream(this.code === null ? { bytes: viewOf(bytes), offset: 0 } : unwrapBitcode(this.code));
    if (this.code === null && !tripleOf(this.stream).startsWith("dxil"))
      throw new ShaderoptError("not-a-module", "This is LLVM bitcode for another target than DXIL. Compile with DXC.");
    this.instructions = countInstructions(this.stream);
  }

  read({ strip }: { strip: "none" | "debug" }): Module {
    if (this.code !== null) checkShaderModel(...shaderModelOf(this.code));
    const program = readProgram(this.stream);
    const { module } = program;
    const debugParts = this.container?.parts.filter(({ name }) => DEBUG_PARTS.includes(name)).length ?? 0;
    const target = (module.target = new DxilTarget(program, debugParts));
    try {
      verifyModule(module);
    } catch (error) {
      if (error instanceof InvalidIr) malformed(error.message, error.value.origin, target.describe(error.value));
      throw error;
    }
    if (strip === "none" && (debugParts > 0 || hasDebugInfo(program))) {
      const hint = "Pass strip=debug to optimize it without that, or compile without -Zi, -Zs and -Fd.";
      throw new UnsupportedModule("it has debug information or names a PDB, which a rewrite would make untrue", hint);
    }
    target.lift();
    return module;
  }

  write(module: Module, { verbatim }: { verbatim: boolean }): { bytes: Uint8Array; instructions: number } {
    if (verbatim) return { bytes: Uint8Array.from(this.bytes), instructions: this.instructions };
    const { container } = this;
    const target = module.target as DxilTarget;
    const losses = target.legalize();
    const written = writeProgram(target.program);
    const parts = container && followRewrite(container.parts, target.program, written, losses);
    return {
      bytes: parts === null ? written.bitcode : writeContainer(container!, parts),
      instructions: written.instructions,
    };
  }

  disassemble(): string {
    const parts = this.container?.parts.map(({ name, bytes }) => `; ${name}, ${bytes.length} bytes\n`) ?? [];
    try {
      return `${parts.join("")}\n${disassembleProgram(readProgram(this.stream))}`.trimStart();
    } catch (error) {
      if (error instanceof UnsupportedModule)
        return `${parts.join("")}; The code is not shown, because ${error.message}.\n`;
      throw error;
    }
  }
}

function codeOf({ parts }: Container): Part {
  const code = parts.find(({ name }) => name === "DXIL");
  if (code !== undefined) return code;
  const advice = "It may hold only a root signature or reflection. Send the shader that `dxc -Fo` wrote.";
  throw new ShaderoptError("not-a-module", `This container has no DXIL part. ${advice}`);
}
