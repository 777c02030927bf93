import { childrenOf, render, type Code } from "./code.js";

/** Shrinks `tree` in place, largest pieces first, for as long as `fails` holds of its text. Returns that text. */
export function reduceProgram(tree: Code, fails: (source: string) => boolean) {
  let { source, lengths } = render(tree);
  const harmless = new Set<string>();
  const attempt = (node: Code, parts: Code["parts"]) => {
    const before = { parts: node.parts, declares: node.declares };
    Object.assign(node, { parts, declares: [] });
    const smaller = render(tree);
    if (smaller.source.length < source.length && !harmless.has(smaller.source) && fails(smaller.source)) {
      ({ source, lengths } = smaller);
      return true;
    }
    harmless.add(smaller.source);
    Object.assign(node, before);
    return false;
  };

  for (let before = ""; before !== source;) {
    before = source;
    const nodes = [...lengths.keys()].filter(({ simplest }) => simplest !== undefined);
    // Statements go before expressions are looked at: most expressions then go with them.
    const rank = (node: Code) => lengths.get(node)! + (node.simplest === "" ? source.length : 0);
    for (const node of nodes.sort((a, b) => rank(b) - rank(a))) {
      if (!lengths.has(node) || attempt(node, [node.simplest!])) continue;
      standIns(node).some((other) => lengths.has(other) && attempt(node, [other]));
    }
  }
  return source;
}

/** The nearest descendants that could take the node's place. */
function standIns(node: Code): Code[] {
  if (node.role === undefined || node.isList) return [];
  const search = (parent: Code): Code[] =>
    childrenOf(parent).flatMap((child) => (child.role === node.role ? child : search(child)));
  return search(node);
}
