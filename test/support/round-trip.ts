import { describer, faultAt, firstMissing, isId, Listing, versionFault, type Described } from "./listing.js";

/** Each instruction with its ids blanked out. Too weak to judge by, but it points straight at what was dropped. */
function blanked({ instructions }: Listing) {
  return instructions.map((it): Described => [[it.op, ...it.operands.map((o) => (isId(o) ? "%" : o))].join(" "), it]);
}

/** Each instruction with what its ids stand for and, inside functions, its place. */
function resolved(listing: Listing) {
  const code = listing.instructions.filter((it) => it.inFunction);
  // Two variables can be declared alike, so they are known, like local values, by where they first appear.
  const labels = new Map<string, number>();
  for (const { result, operands } of code) {
    for (const id of result ? [result, ...operands] : operands) {
      const definition = listing.definitionOf(id);
      const hasIdentity = definition && (definition.inFunction || definition.op.includes("Variable"));
      if (hasIdentity && !labels.has(id)) labels.set(id, labels.size);
    }
  }
  const describe = describer(listing, { labels });
  // Code comes first: a change there renumbers the labels, and would be blamed on whatever names a variable.
  return [
    ...code.map((it, place): Described => [`${place} ${describe(it)}`, it]),
    ...listing.instructions.filter((it) => !it.inFunction).map((it): Described => [describe(it), it]),
  ];
}

/** How the output differs from the input, other than in ids and in the order of what lies outside functions. */
export function roundTripFault(inputModule: Uint8Array, outputModule: Uint8Array) {
  if (Buffer.compare(inputModule, outputModule) === 0) return undefined;
  const [input, output] = [new Listing(inputModule), new Listing(outputModule)];
  const [before, after] = [blanked(input), blanked(output)];
  return (
    versionFault(input, output) ??
    faultAt("lost", firstMissing(before, after)) ??
    faultAt("added", firstMissing(after, before)) ??
    faultAt("moved or rewired", firstMissing(resolved(input), resolved(output)))
  );
}
