import { readFileSync } from "node:fs";

/** Windows PowerShell's `>` writes UTF-16. The decoder drops a byte-order mark. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}
