// A module's interface and demands, as either format gives them. `engine/analysis-report.ts` describes each field.
import type { SourceLine } from "./target.js";

export interface Dimension {
  length?: number;
  specId?: number;
  stride?: number;
}

export interface Typed {
  name: string;
  type: string;
  struct?: number;
  array?: Dimension[];
}

export interface Member extends Typed {
  offset?: number;
  size?: number;
  matrixStride?: number;
  rowMajor?: boolean;
  builtIn?: string;
  location?: number;
}

export interface Struct {
  name: string;
  size?: number;
  members: Member[];
}

export interface EntryPoint {
  name: string;
  stage: string;
  workgroupSize?: number[];
  workgroupSizeSpecIds?: (number | null)[];
}

export const BINDING_KINDS = [
  "uniform-buffer",
  "storage-buffer",
  "uniform-texel-buffer",
  "storage-texel-buffer",
  "sampled-image",
  "storage-image",
  "combined-image-sampler",
  "sampler",
  "input-attachment",
  "acceleration-structure",
  "other",
] as const;
export type BindingKind = (typeof BINDING_KINDS)[number];

export interface Binding extends Typed {
  kind: BindingKind;
  set?: number;
  binding?: number;
  register?: string;
  count?: number;
  access: "read" | "write" | "read-write";
  size?: number;
  stride?: number;
  format?: string;
  inputAttachmentIndex?: number;
  used: boolean;
}

export interface StageVariable extends Typed {
  entryPoints: number[];
  location?: number;
  component?: number;
  builtIn?: string;
  semantic?: string;
  patch?: boolean;
}

export interface Reflection {
  entryPoints: EntryPoint[];
  bindings: Binding[];
  pushConstants: (Typed & { size?: number; used: boolean })[];
  inputs: StageVariable[];
  outputs: StageVariable[];
  specializationConstants: { id: number; name: string; type: string; default: string }[];
  structs: Struct[];
}

export interface Place {
  function?: string;
  location?: SourceLine;
}

export interface Demand extends Place {
  what: string;
}

export interface Feature {
  name: string;
  kind: "version" | "capability" | "extension" | "flag";
  requires: string[];
  providedBy?: string[];
  used?: boolean;
  demands: number;
  demandedBy: Demand[];
}

const LISTED_DEMANDS = 3;

/** `describe` is asked only for the demands that are listed. */
export function addDemand(feature: Feature, describe: () => Demand): void {
  feature.used = true;
  if (feature.demands++ < LISTED_DEMANDS) feature.demandedBy.push(describe());
}

export function emptyReflection(): Reflection {
  return {
    entryPoints: [],
    bindings: [],
    pushConstants: [],
    inputs: [],
    outputs: [],
    specializationConstants: [],
    structs: [],
  };
}

/** The number, if a report can hold it. Sizes that are not known are NaN, and products of lengths have no bound. */
export function wholeNumber(number: number | undefined): number | undefined {
  return Number.isSafeInteger(number) && number! >= 0 ? number : undefined;
}

/** A name is repeated wherever its type is used, so a long one is cut. */
export function shortName(name: string): string {
  return name.length > 200 ? `${name.slice(0, 200)}...` : name;
}

export function vectorText(scalar: string, lanes: number): string {
  return lanes === 1 ? scalar : `${scalar}x${lanes}`;
}

export function matrixText(scalar: string, columns: number, rows: number): string {
  return `mat${columns}x${rows}<${scalar}>`;
}

/** The type of arrays of `element`, outermost first. */
export function arrayOf(element: Omit<Typed, "name">, array: Dimension[]): Omit<Typed, "name"> {
  if (array.length === 0) return element;
  return { ...element, type: element.type + array.map(({ length }) => `[${length ?? ""}]`).join(""), array };
}

/** Numbers structs as they are met. Describing one may meet more, so that is left until `list`. */
export class StructTable<Key> {
  private readonly indices = new Map<Key, number>();

  indexOf(key: Key): number {
    if (!this.indices.has(key)) this.indices.set(key, this.indices.size);
    return this.indices.get(key)!;
  }

  list(describe: (key: Key) => Struct): Struct[] {
    return Array.from(this.indices.keys(), describe);
  }
}
