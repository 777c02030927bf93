// Seeded bit patterns for tests, with the edges of each width first.
import fc from "fast-check";

export function integerEdges(width: number) {
  const top = 1n << BigInt(width - 1);
  const edges = [0n, 1n, 2n, 3n, 4n, 7n, 8n, BigInt(width - 1), BigInt(width), top - 1n, top, top + 1n, -4n, -2n, -1n];
  return [...new Set(edges.map((edge) => BigInt.asUintN(width, edge)))];
}

/** Any bits of this width, half of the time an edge. */
export function anyBits(width: number) {
  return fc.oneof(fc.constantFrom(...integerEdges(width)), fc.bigInt(0n, (1n << BigInt(width)) - 1n));
}

export function sample<T>(arbitrary: fc.Arbitrary<T>, numRuns: number) {
  return fc.sample(arbitrary, { seed: 1, numRuns, unbiased: true });
}

const view = new DataView(new ArrayBuffer(8));

/** JavaScript's own encoding, which shares nothing with the evaluator's. */
export function floatBits(number: number, width: 32 | 64) {
  if (width === 32) view.setFloat32(0, number);
  else view.setFloat64(0, number);
  return width === 32 ? BigInt(view.getUint32(0)) : view.getBigUint64(0);
}
