// Runs a shader of one block with every binding on the same bytes. A driver would forgive what this does not: an index
// that is right only modulo 2^32, a false alignment, a byte that is read needlessly.
import { signed } from "../../src/ir/bits.js";
import { laneBits } from "../../src/ir/constants.js";
import { evaluate } from "../../src/ir/evaluate.js";
import { Op } from "../../src/ir/op.js";
import { Kind, Space, type Type } from "../../src/ir/types.js";
import type { Value } from "../../src/ir/value.js";
import { parseBinary } from "../../src/spirv/binary.js";
import { readSpirv } from "../../src/spirv/read/index.js";

/** Changes `memory`, whose start is that of every binding, and returns the addresses of the bytes that were touched. */
export function execute(binary: Uint8Array, memory: Uint8Array, pushConstants: Uint8Array) {
  const module = readSpirv(parseBinary(binary));
  const { layout } = module.target;
  const touched = new Set<number>();
  const constants = new Map<Value, Value>();
  const addresses = new Map<Value, number>();
  const read = (value: Value) => constants.get(value) ?? value;
  const numberOf = (value: Value) => Number(signed(read(value).bits, value.type.bits));
  const addressOf = (value: Value) =>
    value.type.kind === Kind.Pointer ? (addresses.get(value) ?? 0) : numberOf(value);

  function follow({ op, args: [base, ...indices] }: Value) {
    let address = addressOf(base) + (op === Op.Step ? numberOf(indices.shift()!) * layout.stride(base.type)! : 0);
    let type = base.type.element!;
    for (const index of indices.map(numberOf)) {
      address += type.kind === Kind.Struct ? layout.memberOffset(type, index)! : index * layout.stride(type)!;
      type = type.part(index);
    }
    return address;
  }

  /** The bytes of each lane that an access reaches. */
  function reach({ args: [pointer], alignment }: Value, { bits, lanes }: Type) {
    const [address, size] = [addressOf(pointer), bits / 8];
    const bytes = pointer.type.space === Space.Buffer ? memory : pushConstants;
    if (address < 0 || address + size * lanes > bytes.length)
      throw new Error(`An access at ${address} is out of bounds`);
    if (address % Math.max(alignment, size) !== 0) throw new Error(`An access at ${address} is misaligned`);
    if (bytes === memory) for (let i = 0; i < size * lanes; i++) touched.add(address + i);
    return Array.from({ length: lanes }, (_, lane) => bytes.subarray(address + lane * size).subarray(0, size));
  }

  for (let value = module.functions[0].entry.body; !value.isTerminator; value = value.next!) {
    const { op, type, args } = value;
    if (op === Op.Load) {
      const lanes = reach(value, type).map((bytes) => bytes.reduceRight((all, byte) => (all << 8n) | BigInt(byte), 0n));
      constants.set(value, module.constants.fromLanes(type, lanes));
    } else if (op === Op.Store) {
      reach(value, args[1].type).forEach((bytes, lane) => {
        bytes.set(bytes.map((_, i) => Number((BigInt(laneBits(read(args[1]), lane)!) >> BigInt(8 * i)) & 255n)));
      });
    } else if (type.kind === Kind.Pointer) {
      addresses.set(value, op === Op.Access || op === Op.Step ? follow(value) : addressOf(args[0]));
    } else if (args[0].type.kind === Kind.Pointer) {
      constants.set(value, module.constants.fromLanes(type, [BigInt(addressOf(args[0]))]));
    } else {
      constants.set(value, evaluate(module, value, args.map(read))!);
    }
  }
  return touched;
}
