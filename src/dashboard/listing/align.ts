// Pairs the equal items of two sequences, in order, and stays quick however much they differ.
import { diffArrays } from "diff";

export type Pair = [left: number, right: number];

/** Myers's algorithm is quadratic in the number of edits, so it is given up beyond this many. */
const MAX_EDITS = 200;

export function align(left: readonly string[], right: readonly string[]): Pair[] {
  const pairs: Pair[] = [];

  function between([l, r]: Pair, end: Pair): void {
    const [a, b] = [left.slice(l, end[0]), right.slice(r, end[1])];
    if (a.length === 0 || b.length === 0) return;
    const shortest = shortestEdit(a, b);
    if (shortest !== undefined) {
      for (const [i, j] of shortest) pairs.push([l + i, r + j]);
      return;
    }
    const anchors = longestRising(uniquePairs(a, b));
    let from: Pair = [l, r];
    for (const [i, j] of anchors) {
      between(from, [l + i, r + j]);
      pairs.push([l + i, r + j]);
      from = [l + i + 1, r + j + 1];
    }
    if (anchors.length === 0) between([l, r], (from = [l + (a.length >> 1), r + (b.length >> 1)]));
    between(from, end);
  }

  between([0, 0], [left.length, right.length]);
  return pairs;
}

function shortestEdit(a: string[], b: string[]): Pair[] | undefined {
  const changes = diffArrays(a, b, { maxEditLength: MAX_EDITS });
  let [i, j] = [0, 0];
  return changes?.flatMap(({ added, removed, count }) => {
    if (!added && !removed) return Array.from({ length: count }, (): Pair => [i++, j++]);
    if (added) j += count;
    else i += count;
    return [];
  });
}

/** The items that each side has exactly once, in the order of the left. */
function uniquePairs(a: string[], b: string[]): Pair[] {
  const [inA, inB] = [a, b].map((items) => {
    const places = new Map<string, number>();
    items.forEach((item, at) => places.set(item, places.has(item) ? -1 : at));
    return places;
  });
  return Array.from(inA, ([item, at]): Pair => [at, inB.get(item) ?? -1]).filter(([i, j]) => i >= 0 && j >= 0);
}

/** The most pairs that are in order on the right too, by patience sorting. */
function longestRising(pairs: Pair[]): Pair[] {
  const tops: number[] = [];
  const previous = pairs.map(([, place], at) => {
    let [low, high] = [0, tops.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pairs[tops[middle]][1] < place) low = middle + 1;
      else high = middle;
    }
    tops[low] = at;
    return tops[low - 1];
  });
  const rising: Pair[] = [];
  for (let at = tops.at(-1); at !== undefined; at = previous[at]) rising.push(pairs[at]);
  return rising.reverse();
}
