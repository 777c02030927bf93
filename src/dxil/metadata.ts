import type { Bits } from "../ir/bits.js";
import { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import { MetadataCode } from "./codes.js";

export type MetadataOperand = Metadata | Bits | null;

/** A string, a wrapped value, a tuple, or a node of debug information. */
export class Metadata {
  operands: MetadataOperand[] = [];
  text = "";
  value: Value | null = null;

  constructor(readonly code: number) {}

  static of(value: Value): Metadata {
    return Object.assign(new Metadata(MetadataCode.Value), { value });
  }

  static tuple(operands: MetadataOperand[]): Metadata {
    return Object.assign(new Metadata(MetadataCode.Tuple), { operands });
  }

  get isTuple(): boolean {
    return this.code === MetadataCode.Tuple || this.code === MetadataCode.DistinctTuple;
  }

  /** The operands that are metadata themselves. */
  get children(): Metadata[] {
    return this.operands.filter((operand) => operand instanceof Metadata);
  }

  child(index: number): Metadata | undefined {
    const operand = this.operands.at(index);
    return operand instanceof Metadata ? operand : undefined;
  }

  /** The operand, if it is an integer constant. */
  integer(index: number): number | undefined {
    const value = this.child(index)?.value;
    return value?.op === Op.Const ? Number(value.bits) : undefined;
  }
}

/** By record code: the node's name and its fields. `.` is a number, `r` a node or null, and `R` a node. The last repeats. */
export const NODE_LAYOUTS: Readonly<Record<number, readonly [name: string, fields: string] | undefined>> = {
  [MetadataCode.Tuple]: ["", "r"],
  [MetadataCode.DistinctTuple]: ["", "r"],
  7: ["DILocation", "...Rr"],
  12: ["GenericDINode", "...r"],
  13: ["DISubrange", "."],
  14: ["DIEnumerator", "..r"],
  15: ["DIBasicType", "..r."],
  16: ["DIFile", ".r"],
  17: ["DIDerivedType", "..rr.rr....r"],
  18: ["DICompositeType", "..rr.rr....r.r"],
  19: ["DISubroutineType", "..r"],
  20: ["DICompileUnit", "..rr.r.r.rrrrr."],
  21: ["DISubprogram", ".rrrr.r...r....r"],
  22: ["DILexicalBlock", ".rr."],
  23: ["DILexicalBlockFile", ".rr."],
  24: ["DINamespace", ".rrr."],
  25: ["DITemplateTypeParameter", ".r"],
  26: ["DITemplateValueParameter", "..r"],
  27: ["DIGlobalVariable", ".rrrr.r..r"],
  28: ["DILocalVariable", "..rrr.r."],
  29: ["DIExpression", "."],
  31: ["DIImportedEntity", "..rr.r"],
  32: ["DIModule", ".r"],
};

export function fieldOf(node: Metadata, index: number): string {
  const [, fields] = NODE_LAYOUTS[node.code]!;
  return fields[Math.min(index, fields.length - 1)];
}

/** Numbers all that is reachable from the roots that it is given. Operands come first, except around a cycle. */
export class MetadataOrder {
  readonly numbers = new Map<Metadata, number>();
  private readonly entered = new Set<Metadata>();

  add(root: Metadata | null): void {
    if (root === null || this.entered.has(root)) return;
    // A null says that the node under it has had its operands numbered.
    const stack: (Metadata | null)[] = [root];
    for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
      if (node === null) {
        this.numbers.set(stack.pop()!, this.numbers.size);
      } else if (!this.entered.has(node)) {
        this.entered.add(node);
        stack.push(node, null);
        for (let i = node.operands.length - 1; i >= 0; i--) {
          const operand = node.operands[i];
          if (operand instanceof Metadata) stack.push(operand);
        }
      }
    }
  }
}
