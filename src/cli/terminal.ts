// Names from files and modules are shown as text. They must not steer a terminal, nor a CI runner that reads the log.

/**
 * Control characters, those that reorder or break a line, and those that XML forbids; and the mark of a command to
 * GitHub Actions, Azure Pipelines or TeamCity, which they obey anywhere in a line.
 */
const active = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]|#(?=\w*\[)(?<=##)/gu;

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, "0");
}

export function escapeCharacter(character: string): string {
  return character <= "\xff" ? `\\x${hex(character, 2)}` : `\\u${hex(character, 4)}`;
}

/** One line of inert text. GitHub Actions also obeys a line that begins with `::`. */
export function printable(text: string): string {
  return text.replace(active, escapeCharacter).replace(/^(\s*):(?=:)/, `$1${escapeCharacter(":")}`);
}

/** JSON that is as safe to print, and parses to the same value. */
export function printableJson(value: unknown): string {
  const escape = (character: string): string => (character === "\n" ? character : `\\u${hex(character, 4)}`);
  return `${JSON.stringify(value, null, 2).replace(active, escape)}\n`;
}

export function print(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
