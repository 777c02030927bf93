import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dominanceFrontiers } from "../../src/analysis/frontiers.js";
import { parse } from "../passes/harness.js";
import { sample } from "./samples.js";

/** Each block's successors. Nothing leads to block 0. */
const graphs = sample(
  fc.integer({ min: 2, max: 14 }).chain((size) => {
    const successors = fc.array(fc.integer({ min: 1, max: size - 1 }), { maxLength: 3 });
    return fc.array(successors, { minLength: size, maxLength: size });
  }),
  400,
);

function functionOf(graph: number[][]) {
  const exits = (targets: number[]) => targets.map((target, i) => `${i || ""} b${target}`).join(",");
  const blocks = graph.map((targets, i) => `b${i}:\n${targets.length ? `switch %a to ${exits(targets)}` : "return"}`);
  return parse(`func @f(%a: i32) {\n${blocks.join("\n")}\n}`, { structured: false }).functions[0];
}

function reached(graph: number[][], avoiding = -1) {
  const seen = new Set(avoiding === 0 ? [] : [0]);
  for (const block of seen) for (const next of graph[block]) if (next !== avoiding) seen.add(next);
  return seen;
}

/** By the definition: no path reaches `b` without passing `a`. */
const dominates = (graph: number[][], a: number, b: number) => !reached(graph, a).has(b);

/** Reducible graphs are those that shrink to a point when blocks with one predecessor are merged into it. */
function isIrreducible(graph: number[][]) {
  const left = new Map([...reached(graph)].map((block) => [block, new Set(graph[block])]));
  const entries = (block: number) => [...left].filter(([from, to]) => from !== block && to.has(block));
  for (let block; (block = [...left.keys()].find((each) => entries(each).length === 1)) !== undefined;) {
    for (const next of left.get(block)!) entries(block)[0][1].add(next);
    left.delete(block);
  }
  return left.size > 1;
}

describe("on random graphs", () => {
  it("finds the reachable blocks and their dominators", () => {
    for (const graph of graphs) {
      const { blocks } = functionOf(graph);
      const live = [...reached(graph)];
      expect(new Set(blocks.flatMap(({ reachable }, i) => (reachable ? i : [])))).toEqual(new Set(live));
      const isWrong = (a: number) => live.some((b) => blocks[a].dominates(blocks[b]) !== dominates(graph, a, b));
      expect(live.filter(isWrong), JSON.stringify(graph)).toEqual([]);
    }
  });

  it("finds dominance frontiers", () => {
    for (const graph of graphs) {
      const func = functionOf(graph);
      const frontiers = dominanceFrontiers(func);
      const live = [...reached(graph)];
      const found = live.map((a) => new Set(frontiers[func.blocks[a].index]?.map((join) => func.blocks.indexOf(join))));
      const expected = live.map((a) => {
        const next = live.filter((b) => dominates(graph, a, b)).flatMap((b) => graph[b]);
        return new Set(next.filter((b) => b === a || !dominates(graph, a, b)));
      });
      expect(found, JSON.stringify(graph)).toEqual(expected);
    }
  });

  it("tells which are irreducible", () => {
    const expected = graphs.map(isIrreducible);
    expect(expected.filter(Boolean).length).toBeGreaterThan(20);
    expect(graphs.map((graph) => functionOf(graph).flow.irreducible)).toEqual(expected);
  });
});
