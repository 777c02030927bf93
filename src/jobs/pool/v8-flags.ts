/** How V8 runs a process that does nothing but run the engine. */
export const engineV8Flags = [
  // Most modules then live and die within one young generation, and are never copied.
  "--max-semi-space-size=64",
  // One large module would otherwise have V8 allocate some of all later IR as old, which keeps the rest of it alive.
  "--no-allocation-site-pretenuring",
  // With V8's own budget of 920 bytes, compiling the engine takes longer than running it on a thousand modules.
  "--max-inlined-bytecode-size-cumulative=150",
  // An inlined `map` gives a list of another layout than the built-in one, and all code that meets it is compiled again.
  "--no-turbo-inline-array-builtins",
];
