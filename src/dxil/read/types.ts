import { checkLimit, MAX_TYPE_DEPTH } from "../../ir/limits.js";
import type { Records } from "../bitstream/records.js";
import { AddressSpace, TypeCode } from "../codes.js";
import type { TypeTable } from "../types.js";

const WIDTHS = [1, 8, 16, 32, 64];

export function readTypes(records: Records, table: TypeTable): void {
  /** By type number. Pointers and functions count too, since printing and layout recurse through them. */
  const depths: number[] = [];
  let name: string | undefined;
  while (records.advance()) {
    const code: TypeCode = records.code;
    if (code === TypeCode.Count) continue;
    if (code === TypeCode.Name) {
      name = records.text();
      continue;
    }
    const operands = records.rest();
    const parts = partsOf(code, operands, records);
    const depth = parts.reduce((most, part) => Math.max(most, records.lookUp(depths, part, "type") + 1), 0);
    checkLimit("The nesting of a type", depth, MAX_TYPE_DEPTH);
    depths.push(depth);
    table.add(code, operands, name);
    name = undefined;
  }
}

/** The operands that name other types. */
function partsOf(code: TypeCode, operands: readonly number[], records: Records): readonly number[] {
  const need = (least: number, most = least): void => {
    if (operands.length < least || operands.length > most) records.fail(`it cannot have ${operands.length} operands`);
  };
  switch (code) {
    case TypeCode.Void:
    case TypeCode.Half:
    case TypeCode.Float:
    case TypeCode.Double:
    case TypeCode.Label:
    case TypeCode.Metadata:
    case TypeCode.Opaque:
      return [];
    case TypeCode.Integer:
      return WIDTHS.includes(operands[0]) ? [] : records.fail(`DXIL has no integer of ${operands[0]} bits`);
    case TypeCode.Pointer:
      need(2);
      checkAddressSpace(records, operands[1]);
      return [operands[0]];
    case TypeCode.Array:
    case TypeCode.Vector:
      need(2);
      return [operands[1]];
    case TypeCode.Struct:
    case TypeCode.NamedStruct:
    case TypeCode.Function:
      need(code === TypeCode.Function ? 2 : 1, Infinity);
      return operands.slice(1);
    default:
      return records.fail("DXIL has no such type");
  }
}

export function checkAddressSpace(records: Records, space: number): number {
  return space < AddressSpace.Limit ? space : records.fail(`DXIL has no address space ${space}`);
}
