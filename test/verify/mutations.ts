// Damages valid modules of either format. Whatever the damage, the answer must be a result or a refusal.
import { createContext, Script } from "node:vm";
import type * as Library from "../../src/engine/index.js";
import { Random } from "../random/random.js";

const PATIENCE_MS = 20_000;
const REFUSALS = ["not-a-module", "malformed-module", "limit-exceeded"];

/** One to three changes. SPIR-V is made of words, and bitcode of fields at any bit. */
export function mutate(module: Uint8Array, seed: number) {
  const random = new Random(seed, "mutation");
  let bytes = Buffer.from(module);
  const isSpirv = bytes.readUInt32LE() === 0x07230203;
  // Most of a container is reflection and signatures, which are only copied.
  const first =
    isSpirv || random.chance(0.15) ? 1 : Math.max(bytes.lastIndexOf("BC\xc0\xde", undefined, "latin1") >> 2, 1);
  for (let left = random.pick([1, 1, 1, 2, 3]); left > 0 && bytes.length >> 2 > first + 4; left--) {
    const anyWord = () => 4 * random.between(first, (bytes.length >> 2) - 1);
    const at = anyWord();
    const set = (word: number) => bytes.writeUInt32LE(word >>> 0, at);
    const old = bytes.readUInt32LE(at);
    const span = () => bytes.subarray(at, at + 4 * (isSpirv && old >>> 16 ? old >>> 16 : random.between(1, 8)));
    random.oneOf<unknown>(
      [isSpirv ? 4 : 20, () => set(old ^ (1 << random.below(32)))],
      [isSpirv ? 1 : 6, () => set(old ^ (random.between(1, 63) << random.below(27)))],
      [isSpirv && 6, () => set(random.below(bytes.readUInt32LE(12) || 1))],
      [isSpirv && 3, () => set(old + random.pick([-2, -1, 1, 2]))],
      [3, () => set(bytes.readUInt32LE(anyWord()))],
      [1, () => set(random.pick([0, 1, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff]))],
      [isSpirv ? 2 : 1, () => (bytes = Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + span().length)]))],
      [isSpirv ? 2 : 1, () => (bytes = Buffer.concat([bytes.subarray(0, at), span(), bytes.subarray(at)]))],
      [1, () => (bytes = bytes.subarray(0, at + random.below(4)))],
    );
  }
  return bytes;
}

const sandbox = createContext({ work: () => {} });
const call = new Script("work()");

/** "optimized", the code of a refusal, or else what went wrong. */
export function outcomeOf(
  { optimize, disassemble }: Pick<typeof Library, "optimize" | "disassemble">,
  bytes: Uint8Array,
  options: Library.Options = {},
) {
  // Only a script can be interrupted, and that only so that a hang is a finding.
  sandbox.work = () => disassemble(optimize(bytes, options).module);
  try {
    call.runInContext(sandbox, { timeout: PATIENCE_MS, displayErrors: false });
    return "optimized";
  } catch (error) {
    const { code } = error as { code?: string };
    return code !== undefined && REFUSALS.includes(code) ? code : String(error);
  }
}

export function isClean(outcome: string) {
  return outcome === "optimized" || REFUSALS.includes(outcome);
}

/** Most runs take the defaults. */
export function optionsFor(seed: number): Library.Options {
  return (
    [{ verify: true }, { preset: "size", strip: "debug" } as const, { int64: "lower", bounds: "assume" } as const][
      seed % 16
    ] ?? {}
  );
}
