import { checkLimit, MAX_ID_BOUND } from "../../ir/limits.js";
import type { NumberType } from "./numbers.js";

export class Id {
  defined = false;
  /** Of a number type, and of a value that has one. */
  numberType: NumberType | undefined = undefined;
  /** Of an extended instruction set. */
  setName: string | undefined = undefined;

  constructor(
    /** For a name, 0 until the text has been read: a number further on may claim any id. */
    public number: number,
    /** Where the text first mentions it. */
    readonly offset: number,
  ) {}
}

/** Ids that the text gives as numbers keep them. Names take the numbers that are left, in order of appearance. */
export class Ids {
  /** By spelling, with the `%`. */
  readonly names = new Map<string, Id>();
  private readonly numbered: (Id | undefined)[] = [];
  /** Each mention of a name, and the word that waits for its number. */
  private readonly mentioned: Id[] = [];
  private readonly positions: number[] = [];

  byNumber(number: number, offset: number): Id {
    return (this.numbered[number] ??= new Id(number, offset));
  }

  byName(name: string, offset: number): Id {
    let id = this.names.get(name);
    if (id === undefined) {
      this.names.set(name, (id = new Id(0, offset)));
      checkLimit("The module's id bound", this.names.size + 1, MAX_ID_BOUND);
    }
    return id;
  }

  /** The word to write at `position` for the time being. */
  mention(id: Id, position: number): number {
    if (id.number === 0) {
      this.mentioned.push(id);
      this.positions.push(position);
    }
    return id.number;
  }

  /** Numbers the names, writes them into `words`, and returns the bound. */
  settle(words: Uint32Array): number {
    let next = 1;
    for (const id of this.names.values()) {
      while (this.numbered[next] !== undefined) next++;
      id.number = next++;
    }
    for (let i = 0; i < this.positions.length; i++) words[this.positions[i]] = this.mentioned[i].number;
    return Math.max(next, this.numbered.length);
  }

  /** As the text spells it. For messages alone, since it searches. */
  spell(number: number): string {
    for (const [name, id] of this.names) if (id.number === number) return name;
    return `%${number}`;
  }
}
