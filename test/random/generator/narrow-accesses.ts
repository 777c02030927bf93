// Runs of byte and short accesses, which may or may not be adjacent, aligned and in order.
import { code, joined, sequence, statement, type Code } from "../code.js";
import { times, type Random } from "../random.js";
import { expression, index } from "./expressions.js";
import type { Scope } from "./scope.js";
import { record } from "./statements.js";
import { basic, uint } from "./types.js";

/** The bytes of each array that one invocation has to itself. Few, so that its accesses often meet. */
const OWN_BYTES = 32;

/** `owner` says which stretch of the array is the invocation's. */
const views = [
  { array: "bytes", element: basic("uint", 8), owner: "id", writable: true },
  { array: "shorts", element: basic("uint", 16), owner: "id", writable: true },
  { array: "words", element: uint, owner: "id", writable: true },
  { array: "overlaidBytes", element: basic("uint", 8), owner: "id", writable: true },
  { array: "blocks[id].bytes", element: basic("int", 8), owner: "0u", writable: true },
  { array: "blocks[id].shorts", element: basic("uint", 16), owner: "0u", writable: true },
  { array: "pushed.far.bytes", element: basic("uint", 8), owner: "id", writable: true },
  { array: "pushed.far.shorts", element: basic("int", 16), owner: "id", writable: true },
  { array: "inputBytes", element: basic("uint", 8), owner: "id", writable: false },
  { array: "inputBlocks[id * 2u + 1u].bytes", element: basic("int", 8), owner: "0u", writable: false },
  { array: "inputBlocks[id + 3u].shorts", element: basic("uint", 16), owner: "0u", writable: false },
];

const overlaidViews = views.filter(({ array }) => array === "words" || array === "overlaidBytes");

type View = (typeof views)[0];

export function narrowBuffers(random: Random) {
  const header = random.pick(["uint8_t", "uint16_t", "uint16_t", "uint", "uint", "uvec4"]);
  const restrict = () => random.pick(["", "", "restrict "]);
  return [
    `struct Block { ${header} header; int8_t bytes[${OWN_BYTES}]; uint16_t shorts[${OWN_BYTES / 2}]; };`,
    "layout(binding = 1) buffer Words { uint words[]; };",
    "layout(binding = 1) buffer OverlaidBytes { uint8_t overlaidBytes[]; };",
    `layout(binding = 2) ${restrict()}buffer Bytes { uint8_t bytes[]; };`,
    `layout(binding = 3) ${restrict()}buffer Shorts { uint16_t shorts[]; };`,
    `layout(binding = 4) ${restrict()}buffer Blocks { Block blocks[]; };`,
    "layout(binding = 5) readonly buffer InputBytes { uint8_t inputBytes[]; };",
    "layout(binding = 5) readonly buffer InputBlocks { Block inputBlocks[]; };",
    `layout(buffer_reference, buffer_reference_align = ${random.pick([2, 4, 16])}) buffer Far { uint8_t bytes[8192]; int16_t shorts[]; };`,
    "layout(push_constant) uniform Pushed { Far far; uint word; } pushed;",
  ];
}

/** Mostly the first, where other accesses are likely to be. */
const crowded = (random: Random, count: number) => (random.chance(0.6) ? 0 : random.below(count));

export function ownWord(scope: Scope) {
  const count = OWN_BYTES / 4;
  const position = scope.random.chance(0.7) ? `${crowded(scope.random, count)}u` : index(scope, count);
  return code`words[id * ${count}u + ${position}]`;
}

const anyView = ({ random }: Scope, writes: boolean) => random.pick(views.filter((view) => view.writable || !writes));

/** The elements of a run, each with where its bits lie in the whole. */
function chooseRun(scope: Scope, { array, element: { bits }, owner }: View) {
  const { random, shader } = scope;
  const whole = basic("uint", shader.widths.includes(64) && random.chance(0.25) ? 64 : 32);
  const own = (OWN_BYTES * 8) / bits;
  const unit = Math.min(Math.max(whole.bits / bits, 2) * random.pick([1, 1, 1, 2]), own / 2);
  const count = random.chance(0.7) ? unit : random.between(2, unit);

  // A run starts in the first half of its invocation's stretch, and so ends within it even with a gap.
  const slots = own / 2 / unit;
  const start = random.oneOf(
    [9, () => code`${owner} * ${own}u + ${unit * crowded(random, slots)}u`],
    [2, () => code`${owner} * ${own}u + ${random.below(own / 2)}u`],
    [2, () => code`(${owner} * ${own / unit}u + (id >> 1) % ${slots}u) * ${unit}u`],
    [1, () => code`${owner} << ${Math.log2(own)} | id & ${random.below(own / 2)}u`],
    [1, () => code`${owner} * ${own}u + (${index(scope, own / 2)})`],
  );
  const position = random.oneOf<(step: number) => Code>(
    [7, () => (step) => code`(${start}) + ${step}u`],
    [1, () => (step) => code`(${start}) | ${step}u`],
    [1, () => (step) => code`int(${start}) + ${step}`],
    [1, () => (step) => code`(${start}) + ${unit}u - ${unit - step}u`],
  );
  const gapAt = random.chance(0.1) ? random.below(count) : count;
  const isReversed = random.chance(0.1);
  const elements = times(count, (i) => ({
    text: code`${array}[${position(i + Number(i >= gapAt))}]`,
    shift: (bits * (isReversed ? count - 1 - i : i)) % whole.bits,
  }));
  return { whole, elements: random.chance(0.3) ? random.shuffled(elements) : elements };
}

/** An integer put together from a run. */
export function narrowLoads(scope: Scope): Code {
  const { random, shader } = scope;
  const view = anyView(scope, false);
  const { kind, bits } = view.element;
  const { whole, elements } = chooseRun(scope, view);
  const packed = elements.length * bits;
  if (elements.length <= 4 && [bits, packed].every((width) => shader.widths.includes(width)) && random.chance(0.4)) {
    const vector = basic(kind, bits, elements.length);
    return code`pack${packed}(${vector.name}(${joined(elements.map(({ text }) => text))}))`;
  }
  const terms = elements.map(({ text, shift }) => code`(${whole.name}(${text}) << ${shift})`);
  return joined(terms, random.pick([" | ", " + ", " ^ "]));
}

/** Runs of loads and of stores, mostly of one buffer, shuffled into one another and with `other` statements. */
export function narrowAccesses(scope: Scope, other: () => Code): Code {
  const { random, shader } = scope;
  const main = random.chance(0.35) ? overlaidViews : [anyView(scope, true)];
  const declarations: Code[] = [];
  const runs = times(random.pick([1, 2, 3, 3, 4]), (i) => {
    const view = random.chance(0.85) ? random.pick(main) : anyView(scope, true);
    const { whole, elements } = chooseRun(scope, view);
    if (random.chance(i === 0 ? 0.6 : 0.3)) return elements.map(({ text }) => record(code`uint(${text})`));

    const name = shader.newName("v");
    const value = random.chance(0.3) ? code`${whole.name}(${narrowLoads(scope)})` : expression(scope, whole);
    declarations.push(statement(code`${whole.name} ${name} = ${value};`, name));
    const piece = (shift: number) =>
      random.oneOf([12, () => code`${name} >> ${shift}`], [1, () => code`sum`], [1, () => expression(scope, uint, 0)]);
    return elements.map(({ text, shift }) => statement(code`${text} = ${view.element.name}(${piece(shift)});`));
  });
  if (random.chance(0.5)) runs.push([other()]);

  const steps: Code[] = [];
  for (let run = runs[0], left = runs; left.length > 0; left = left.filter(({ length }) => length > 0)) {
    if (run.length === 0 || random.chance(0.4)) run = random.pick(left);
    steps.push(run.shift()!);
  }
  return sequence([...declarations, ...steps]);
}
