/** What is known about a value beyond its operation and operands. */
export const enum Flag {
  None = 0,

  // Effects. An operation with none of these is pure.
  Reads = 1 << 0,
  Writes = 1 << 1,
  /** Its result depends on which lanes reach it together. */
  Convergent = 1 << 2,
  /** It must run even if its result is unused. */
  Effect = 1 << 3,
  Unknown = Reads | Writes | Convergent | Effect,
  /** On an access or a variable: never merged, forwarded or dropped. */
  Volatile = 1 << 4,
  /** Its users must be in its own block. */
  BlockLocal = 1 << 5,
  /** It describes the program for a debugger. Its uses keep nothing alive and block nothing. */
  Debug = 1 << 6,

  // Marks that follow a value through rewrites.
  NonUniform = 1 << 7,
  Precise = 1 << 8,
  RelaxedPrecision = 1 << 9,
  NoSignedWrap = 1 << 10,
  NoUnsignedWrap = 1 << 11,
  NoWrap = NoSignedWrap | NoUnsignedWrap,
  Marks = NonUniform | Precise | RelaxedPrecision | NoWrap,

  // Declarations.
  /** Part of the module's interface: it stays even if nothing uses it. */
  Pinned = 1 << 12,
  /** A binding, which `interface=trim` may drop. */
  Resource = 1 << 13,
  /** Declared to overlap no other variable. */
  Restrict = 1 << 14,
  /** A shared variable that overlaps the others. */
  Aliased = 1 << 15,
  Invariant = 1 << 16,
  DontInline = 1 << 17,
  /** It carries a decoration that no pass understands. */
  Decorated = 1 << 18,

  // Bookkeeping of `Value` itself.
  Erased = 1 << 19,
  StaleUsers = 1 << 20,
  Listed = 1 << 21,
  /** The peephole passes have seen it, and neither its operands nor the fact of its having one use are new since. */
  Settled = 1 << 22,
  Bookkeeping = Erased | StaleUsers | Listed | Settled,
}
