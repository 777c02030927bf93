import type { Code } from "../code.js";
import { times, type Random } from "../random.js";
import { arrayOf, basic, bool, leavesOf, uint, type Aggregate, type Basic, type Type } from "./types.js";

export interface Variable {
  /** Any text that designates it, such as `cells[id]`. */
  name: string;
  type: Type;
  writable: boolean;
  /** For a loop counter: it stays from 0 to below this. */
  limit?: number;
}

/** What a function costs once everything is inlined. Drivers compile slowly, and cut long loops short. */
export interface Cost {
  statements: number;
  iterations: number;
}

export interface Callable {
  name: string;
  result?: Type;
  parameters: { type: Type; qualifier: string }[];
  cost: Cost;
}

/** What all parts of one program share. Each program has its own few types, so that values meet often. */
export class Shader {
  readonly widths: number[];
  readonly hasFloats: boolean;
  /** glslang then converts them in ways that SPIR-V allows only from 1.4. */
  readonly computesWithSpecConstants: boolean;
  /** Factors on the weights of some choices. A program that overdoes one thing reaches what a fair mix never would. */
  readonly taste: Record<
    "exits" | "knownConditions" | "calls" | "memory" | "loops" | "deepExpressions" | "bitMovement",
    number
  >;
  readonly structs: Aggregate[] = [];
  readonly functions: Callable[] = [];
  readonly types: Type[];
  private names = 0;

  constructor(readonly random: Random) {
    this.widths = [32, ...random.subset([8, 16, 64], 0.6)];
    this.hasFloats = random.chance(0.6);
    this.computesWithSpecConstants = random.chance(0.35);
    const factor = () => random.pick([1, 1, 2, 5]);
    this.taste = {
      exits: factor(),
      knownConditions: factor(),
      calls: factor(),
      memory: factor(),
      loops: factor(),
      deepExpressions: factor(),
      bitMovement: factor(),
    };
    this.types = [uint, uint, basic("int"), bool, ...times(5, () => this.anyBasic())];
    for (let i = 0; i < 4; i++) this.types.push(this.newAggregate());
  }

  newName(prefix: "v" | "i" | "f") {
    return `${prefix}${this.names++}`;
  }

  anyInteger(lanes = 1) {
    return basic(this.random.pick(["int", "uint"] as const), this.random.pick(this.widths), lanes);
  }

  anyFloat(lanes = 1) {
    return basic("float", this.random.pick([32, ...this.widths.filter((bits) => bits > 8)]), lanes);
  }

  anyBasic(lanes = this.random.pick([1, 1, 1, 2, 3, 4])) {
    return this.random.oneOf<Basic>(
      [10, () => this.anyInteger(lanes)],
      [this.hasFloats && 3, () => this.anyFloat(lanes)],
      [1, () => basic("bool", 32, lanes)],
    );
  }

  private newAggregate() {
    const { random } = this;
    const small = this.types.filter((type) => leavesOf(type).length <= 3);
    if (random.chance(0.5)) return arrayOf(random.pick(small), random.between(1, 4));
    const members = times(random.between(1, 3), () => random.pick(small));
    this.structs.push({ kind: "struct", name: `S${this.structs.length}`, members });
    return this.structs.at(-1)!;
  }
}

/** A place in a function. Nested blocks take a copy. */
export interface Scope {
  shader: Shader;
  random: Random;
  variables: Variable[];
  /** Expressions used so far whose names are still in scope. */
  seen: Code[];
  cost: Cost;
  /** How often this place may run in one call. */
  repeats: number;
  depth: number;
  mayBreak: boolean;
  mayContinue: boolean;
  /** Absent where a barrier is still to come. */
  leave?: (scope: Scope) => Code;
}

export function functionScope(shader: Shader, variables: readonly Variable[]): Scope {
  const start = { seen: [], repeats: 1, depth: 0, mayBreak: false, mayContinue: false };
  return { ...start, shader, random: shader.random, variables: [...variables], cost: { statements: 0, iterations: 0 } };
}

export function nested(scope: Scope, changes: Partial<Scope> = {}): Scope {
  return { ...scope, variables: [...scope.variables], seen: [...scope.seen], depth: scope.depth + 1, ...changes };
}
