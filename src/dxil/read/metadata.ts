import type { Records } from "../bitstream/records.js";
import { MetadataCode } from "../codes.js";
import { fieldOf, Metadata, NODE_LAYOUTS, type MetadataOperand } from "../metadata.js";
import type { Scope } from "./scope.js";

function takesNumber(code: MetadataCode): boolean {
  return code !== MetadataCode.Name && code !== MetadataCode.Named && code !== MetadataCode.Kind;
}

/** Numbers the block's nodes, still empty, so that they can be referred to before `readMetadata` fills them. */
export function declareMetadata(records: Records, scope: Scope): void {
  while (records.advance()) if (takesNumber(records.code)) scope.metadata.push(new Metadata(records.code));
  records.index = -1;
}

/** `first` is the number of the block's first node. Returns the number after its last. */
export function readMetadata(records: Records, scope: Scope, first: number): number {
  const { program } = scope;
  let number = first;
  let name = "";
  while (records.advance()) {
    if (takesNumber(records.code)) {
      readNode(records, scope, scope.metadata[number++]);
    } else if (records.code === MetadataCode.Name) {
      name = records.text();
    } else if (records.code === MetadataCode.Kind) {
      const key = records.next();
      program.attachmentKeys.set(records.text(), key);
    } else {
      const nodes = records.rest().map((node) => records.lookUp(scope.metadata, node, "metadata"));
      program.namedMetadata.set(name, nodes);
    }
  }
  return number;
}

function readNode(records: Records, scope: Scope, node: Metadata): void {
  if (node.code === MetadataCode.String) {
    node.text = records.text();
  } else if (node.code === MetadataCode.Value) {
    const type = scope.type(records);
    node.value = scope.value(records, records.next(), type);
  } else {
    if (NODE_LAYOUTS[node.code] === undefined) records.fail("DXIL has no such metadata");
    while (records.left > 0) node.operands.push(readField(records, scope, fieldOf(node, node.operands.length)));
  }
}

function readField(records: Records, scope: Scope, field: string): MetadataOperand {
  if (field === ".") return records.wide();
  return field === "r" ? scope.optionalNode(records) : records.lookUp(scope.metadata, records.next(), "metadata");
}
