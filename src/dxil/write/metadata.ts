import { ARRAY, fixed, literal } from "../bitstream/abbreviation.js";
import { BlockId, MetadataCode } from "../codes.js";
import { fieldOf, Metadata } from "../metadata.js";
import type { Output } from "./output.js";

export function writeWrappedValue(output: Output, { value }: Metadata): void {
  output.bits.push(output.typeOf(value!)).push(value!.slot).record(MetadataCode.Value);
}

export function writeMetadata(output: Output, numbers: ReadonlyMap<Metadata, number>): void {
  const { bits, program } = output;
  bits.enter(BlockId.Metadata, 3);
  const string = bits.define([literal(MetadataCode.String), ARRAY, fixed(8)]);
  const name = bits.define([literal(MetadataCode.Name), ARRAY, fixed(8)]);
  for (const node of numbers.keys()) {
    if (node.code === MetadataCode.String) {
      bits.pushText(node.text).record(node.code, string);
    } else if (node.code === MetadataCode.Value) {
      writeWrappedValue(output, node);
    } else {
      node.operands.forEach((operand, i) => {
        if (operand instanceof Metadata) bits.push(numbers.get(operand)! + Number(fieldOf(node, i) === "r"));
        else bits.pushWide(operand ?? 0);
      });
      bits.record(node.code);
    }
  }
  for (const [text, nodes] of program.namedMetadata) {
    bits.pushText(text).record(MetadataCode.Name, name);
    bits.pushAll(nodes.map((node) => numbers.get(node)!)).record(MetadataCode.Named);
  }
  bits.exit();

  bits.enter(BlockId.Metadata, 3);
  for (const [text, key] of program.attachmentKeys) bits.push(key).pushText(text).record(MetadataCode.Kind);
  bits.exit();
}
