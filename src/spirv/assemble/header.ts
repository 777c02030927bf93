// The module's header, which spirv-dis prints as comments above the first instruction.
import { generators } from "../grammar/generated/header.js";
import { Lexer } from "./lexer.js";
import { malformedText } from "./text.js";

export interface Header {
  /** 0x0105 for SPIR-V 1.5. */
  readonly version: number | undefined;
  /** These three are 0 where the text is silent. */
  readonly generator: number;
  readonly bound: number;
  readonly schema: number;
}

const TITLE = /^[ \t]*; SPIR-V[ \t]*$/m;

export function hasTitle(comments: string): boolean {
  return TITLE.test(comments);
}

export function readHeader(text: string): Header {
  const comments = text.slice(0, new Lexer(text).start);
  // A notice above the title may have a version of its own.
  const start = Math.max(comments.search(TITLE), 0);
  const field = (name: string): RegExpExecArray | null =>
    new RegExp(`^[ \\t]*;[ \\t]*${name}[ \\t]*:(.*)`, "im").exec(comments.slice(start));
  const count = (name: string): number => Number(/^\d+$/.exec(field(name)?.[1].trim() ?? "")?.[0] ?? 0);

  const version = field("Version");
  const minor = version && /^1\.(\d\d?)$/.exec(version[1].trim())?.[1];
  if (minor === undefined) {
    throw malformedText(text, start + version!.index, "the version must be one of SPIR-V's, as in `; Version: 1.5`.");
  }
  return {
    version: minor === null ? undefined : 0x0100 | Number(minor),
    generator: generatorWord(field("Generator")?.[1].trim() ?? ""),
    bound: count("Bound"),
    schema: count("Schema"),
  };
}

/** From `VENDOR TOOL; VERSION` or `Unknown(ID); VERSION`. A tool that the registry lacks is the reserved tool 0. */
function generatorWord(field: string): number {
  const [tool, version = ""] = field.split(";", 2).map((part) => part.trim());
  const id =
    /^Unknown\((\d{1,5})\)$/.exec(tool)?.[1] ?? Object.entries(generators).find(([, name]) => name === tool)?.[0];
  return id === undefined ? 0 : (Number(id) << 16) | (Number(version) & 0xffff);
}
