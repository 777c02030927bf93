// Everything that a run is given. Each input is drawn when it is first asked for, as a function of its key and type.
import { wrap, type Bits } from "../ir/bits.js";
import { Role } from "../ir/execution.js";
import { Kind, type Type } from "../ir/types.js";
import { encodeFloat } from "./floats.js";
import { hashText, mix } from "./hash.js";
import { Source } from "./memory.js";

const enum Wild {
  Landmark,
  Edge,
  Random,
}

const WILD_MIX = [Wild.Landmark, Wild.Edge, Wild.Random, Wild.Random];

/** How the inputs of one run lean. Chances are in sixteenths. */
export interface Mood {
  /** Positions are below this. */
  readonly positions: number;
  /** The usual values of sizes and offsets. */
  readonly settings: readonly number[];
  /** The chance of an edge value or random bits in a setting, and in data. */
  readonly wildSettings: number;
  readonly wildData: number;
  /** Wild values are all of this sort. */
  readonly focus?: Wild;
  /** Tunable constants leave their defaults. */
  readonly tunes?: boolean;
  /** All buffers that may be the same bytes are. */
  readonly aliases?: boolean;
  /** Other invocations rewrite, at each barrier, all memory that they can. */
  readonly isCrowded?: boolean;
}

export const MOODS: readonly Mood[] = [
  { positions: 1, settings: [1, 2, 3, 4], wildSettings: 0, wildData: 8 },
  { positions: 4, settings: [4, 8, 16, 32], wildSettings: 0, wildData: 14, isCrowded: true },
  { positions: 2, settings: [0, 1, 1, 2], wildSettings: 0, wildData: 0, aliases: true },
  { positions: 64, settings: [0, 1, 2, 3, 5, 8], wildSettings: 5, wildData: 16, tunes: true },
  { positions: 1, settings: [64, 256], wildSettings: 0, wildData: 12 },
  { positions: 1, settings: [0, 0, 0, 1], wildSettings: 0, wildData: 3, isCrowded: true, tunes: true },
  { positions: 8, settings: [1, 2, 4, 7, 12], wildSettings: 12, wildData: 16, aliases: true },
  { positions: 1, settings: [1], wildSettings: 0, wildData: 6, isCrowded: true },
  { positions: 2, settings: [1, 2, 4], wildSettings: 8, wildData: 16, focus: Wild.Landmark },
  { positions: 2, settings: [1, 2, 4], wildSettings: 2, wildData: 16, focus: Wild.Edge },
  { positions: 1, settings: [1, 2, 16, 32, 32], wildSettings: 0, wildData: 12, tunes: true },
  { positions: 1, settings: [32], wildSettings: 0, wildData: 16, focus: Wild.Random },
];

/** With repeats of those that break the most identities. */
const EDGE_FLOATS = [
  0,
  -0,
  -0,
  NaN,
  NaN,
  NaN,
  NaN,
  Infinity,
  -Infinity,
  1,
  -1,
  0.5,
  255,
  65504,
  2 ** -20,
  2 ** -130,
  2 ** 31,
  3e38,
];

/** Redraws a share of the inputs, in sixteenths. */
interface Layer {
  readonly seed: number;
  readonly mood: Mood;
  readonly share: number;
}

export class Inputs {
  /** By name, in the order in which they were first touched. */
  readonly sources = new Map<string, Source>();
  /** The values that were drawn for anything but memory. */
  readonly named = new Map<string, Bits>();

  constructor(
    readonly seed: number,
    readonly mood: Mood,
    /** Constants that the shader compares with, which are likelier than others to open a path. */
    private readonly landmarks: readonly Bits[] = [],
    private readonly layers: readonly Layer[] = [],
  ) {}

  /** The same inputs, but for a few. */
  varied(seed: number, mood: Mood): Inputs {
    const layer = { seed, mood, share: 1 + (mix(seed, 0) % 8) };
    return new Inputs(this.seed, this.mood, this.landmarks, [layer, ...this.layers]);
  }

  /** The first to ask for a name decides what it is, so that two modules find the same memory there. */
  source(name: string, role: Role, mayAlias: boolean): Source {
    let source = this.sources.get(name);
    if (source === undefined) {
      const isMerged = mayAlias && this.mood.aliases === true;
      source = isMerged ? this.sources.get("every buffer") : undefined;
      source ??= new Source(this, isMerged ? "every buffer" : name, role, mayAlias || role === Role.Shared);
      this.sources.set(name, source).set(source.name, source);
    }
    return source;
  }

  /** What other invocations have left in `first` by the time of a barrier. */
  afterBarrier(first: Source, count: number): Source {
    const name = `${first.name} after barrier ${count}`;
    if (!this.sources.has(name)) this.sources.set(name, new Source(this, name, first.role, true, first.name));
    return this.sources.get(name)!;
  }

  /** What memory holds before the shader runs. */
  content(source: Source, offset: number, type: Type): Bits {
    return this.draw(mix(mix(source.key, offset), offset / 2 ** 32), type, source.role);
  }

  tunable(name: string, type: Type, byDefault: Bits): Bits {
    const key = hashText(name);
    const { seed, mood } = this.layerOf(key);
    if (name === "" || mood.tunes !== true || mix(seed, key) % 4 === 0) return byDefault;
    const drawn = this.draw(key, type, Role.Setting);
    this.named.set(name, drawn);
    return drawn;
  }

  /** A scalar; or, for a pointer, an address; or, for an opaque type, an identity. */
  draw(key: number, type: Type, role: Role): Bits {
    const { seed, mood } = this.layerOf(key);
    const dice = mix(key, seed);
    const roll = mix(dice, 1);
    if (type.kind === Kind.Pointer) {
      // An address need be aligned only for what it points to.
      const skew = dice % 16 < mood.wildSettings ? ((roll % 4) * type.element!.bits) >> 3 : 0;
      return BigInt(key * 256 + skew);
    }
    if (type.bits === 0) return key;
    if (type.isBool) return roll & 1;
    if (role === Role.Position && type.isInt) return wrap(roll % mood.positions, type.bits);

    const isSetting = role === Role.Setting && type.bits >= 32;
    if (dice % 16 < (isSetting ? mood.wildSettings : mood.wildData)) return this.wild(roll, type, mood);
    const setting = mood.settings[roll % mood.settings.length];
    if (type.isInt) return wrap(setting, type.bits);
    return encodeFloat((dice >> 4) % 4 === 0 ? setting : roll / 2 ** 31 - ((dice >> 6) % 2), type.bits);
  }

  private layerOf(key: number): Pick<Layer, "seed" | "mood"> {
    for (const layer of this.layers) if (mix(layer.seed, key) % 16 < layer.share) return layer;
    return this;
  }

  private wild(dice: number, { bits, isFloat }: Type, { focus }: Mood): Bits {
    const roll = mix(dice, 2);
    const sort = focus ?? WILD_MIX[dice % 4];
    if (sort === Wild.Landmark && this.landmarks.length > 0) {
      const landmark = this.landmarks[roll % this.landmarks.length];
      return wrap(BigInt(landmark) + BigInt([0, 0, 0, 0, 0, 0, 1, -1][(dice >> 3) & 7]), bits);
    }
    if (isFloat && sort !== Wild.Random) return encodeFloat(EDGE_FLOATS[roll % EDGE_FLOATS.length], bits);
    if (isFloat && (dice >> 8) % 4 !== 0)
      return encodeFloat((roll / 2 ** 31 - 1) * 2 ** (((dice >> 3) & 15) - 5), bits);
    // Around the ends of a byte, a half, a word or the whole.
    if (sort !== Wild.Random)
      return wrap((1n << BigInt(((roll % (bits / 8)) + 1) * 8 - ((dice >> 3) & 1))) - BigInt((dice >> 4) & 1), bits);
    return bits > 32 ? (BigInt(mix(dice, 3)) << 32n) | BigInt(roll) : wrap(roll, bits);
  }
}
