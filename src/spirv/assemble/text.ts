import { ShaderoptError, type ErrorPlace } from "../../ir/errors.js";

const UTF16_MARKS: Record<string, string | undefined> = { fffe: "utf-16le", feff: "utf-16be" };

/**
 * The file as UTF-8 with one character for each byte, so that the module's strings keep their bytes whatever those are.
 * The file's own line ending becomes a newline inside strings too, where an editor or Windows has put it.
 */
export function decode(bytes: Uint8Array): string {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const encoding = UTF16_MARKS[file.toString("hex", 0, 2)];
  const utf8 = encoding === undefined ? file : Buffer.from(new TextDecoder(encoding).decode(file));
  const text = utf8.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  const ending = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  return ending === "\n" ? text : text.replaceAll(ending, "\n");
}

/** A piece of decoded text as its author sees it. */
export function readable(piece: string): string {
  return Buffer.from(piece, "latin1").toString();
}

/** The error for a fault at `offset` in decoded text. `complaint` is in whole sentences, but for the first capital. */
export function malformedText(text: string, offset: number, complaint: string, instruction?: string): ShaderoptError {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", lineStart)) {
    line++;
    lineStart = at + 1;
  }
  const column = readable(text.slice(lineStart, offset)).length + 1;
  const place: ErrorPlace = instruction === undefined ? { line, column } : { line, column, instruction };
  const where = `line ${line}, column ${column}${instruction === undefined ? "" : ` (${instruction})`}`;
  return new ShaderoptError("malformed-module", `Malformed SPIR-V assembly at ${where}: ${complaint}`, place);
}
