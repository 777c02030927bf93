/**
 * Rows are strings of space-separated fields, so that loading the tables costs little and a row is parsed when needed.
 * A name is followed by its aliases, each after a `|`.
 */
export interface GrammarTable {
  /** By opcode: the name, the class, then each operand's kind, with `?` if optional or `*` if repeated. */
  readonly instructions: Record<number, string | undefined>;
  /** By value: the name, then the kinds of the operands that it brings. */
  readonly kinds: Record<string, { isMask: boolean; enumerants: Record<number, string | undefined> } | undefined>;
}
