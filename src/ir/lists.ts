// V8 has a layout for each kind of list: of small integers, of doubles or of objects, and with or without holes. Code that
// meets a second one is thrown away and compiled again, and compiling is most of the work of a short-lived process.

const LARGEST_SMALL_INTEGER = 2 ** 31 - 1;

/**
 * Words `from` up to `to`. After one large word, every list from the same place would hold doubles. Those are read
 * boxed, and every field that one is stored in is boxed from then on, in all objects of its class.
 */
export function listOfWords(words: Uint32Array, from: number, to: number): number[] {
  const list = new Array<number>(Math.max(to - from, 0));
  for (let i = from; i < to; i++) {
    if (words[i] > LARGEST_SMALL_INTEGER) return Array.from(words.subarray(from, to));
    list[i - from] = words[i] | 0;
  }
  return list;
}

/**
 * A copy in the layout that allows holes. The IR holds all its lists so: V8 converts others to that one as it pleases,
 * and never back.
 */
export function listOf<T extends object>(items: readonly T[]): T[] {
  if (items.length === 0) return emptyList();
  const list = new Array<T>(items.length);
  for (let i = 0; i < items.length; i++) list[i] = items[i];
  return list;
}

const ONE_OBJECT = listOf([{}]);

/** An empty list in that layout. */
export function emptyList<T extends object>(): T[] {
  return ONE_OBJECT.slice(1) as T[];
}

/** The same for small integers, which must be made in a place of their own. */
export function listOfIndices(items: readonly number[]): number[] {
  const list = new Array<number>(items.length);
  for (let i = 0; i < items.length; i++) list[i] = items[i] | 0;
  return list;
}
