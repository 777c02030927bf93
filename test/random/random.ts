import { hash } from "node:crypto";

/** A seeded source of choices. Streams of different names are independent, so one can change and leave the others. */
export class Random {
  private state: number;

  constructor(seed: number, stream: string) {
    this.state = hash("sha256", `${stream} ${seed}`, "buffer").readUint32LE();
  }

  word() {
    let z = (this.state = (this.state + 0x9e3779b9) >>> 0);
    z = Math.imul(z ^ (z >>> 16), 0x85ebca6b);
    z = Math.imul(z ^ (z >>> 13), 0xc2b2ae35);
    return (z ^ (z >>> 16)) >>> 0;
  }

  below(limit: number) {
    return this.word() % limit;
  }

  /** Both ends included. */
  between(least: number, most: number) {
    return least + this.below(most - least + 1);
  }

  chance(probability: number) {
    return this.word() < probability * 2 ** 32;
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)];
  }

  subset<T>(items: readonly T[], probability: number) {
    return items.filter(() => this.chance(probability));
  }

  shuffled<T>(items: readonly T[]) {
    const keyed = items.map((item) => ({ item, key: this.word() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }

  /** Runs one of the makers, chosen by weight. If it gives nothing, another has its turn. */
  oneOf<T>(...makers: [weight: number | boolean, make: () => T | undefined][]): T {
    let left = this.below(makers.reduce((sum, [weight]) => sum + Number(weight), 0));
    const chosen = makers.find(([weight]) => (left -= Number(weight)) < 0);
    if (!chosen) throw new Error("No choice is possible");
    return chosen[1]() ?? this.oneOf(...makers.filter((maker) => maker !== chosen));
  }
}

export function times<T>(count: number, make: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => make(index));
}
