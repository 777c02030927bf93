// The validator checks some operands against a range, but only where they are constant. Folding may bring to light a
// value that it would refuse, in code that perhaps never runs. Such a constant is hidden again behind a `select`.
import { signed } from "../ir/bits.js";
import type { Builder } from "../ir/builder.js";
import { constantIndex, isZeroConstant } from "../ir/constants.js";
import { toNumber } from "../ir/float.js";
import { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import { byOpcode, DERIVATIVES, Dx, FIRST_OPERAND, opcodeOf } from "./operations.js";

const MAX_BIAS = 15.99;

/** By opcode: a bit for each of its own operands that is checked. */
const CHECKED = byOpcode(0, [
  [`15-16 23 ${DERIVATIVES}`, 1 << 0], // must be finite
  ["5 58-59 87-89 103-104 106 137 171-172", 1 << 1], // a signature's row, or a place in a constant buffer
  ["4", (1 << 1) | (1 << 3)], // a row and a vertex
  [`${Dx.SampleBias}`, 1 << 9],
  [`${Dx.SampleCmpBias}`, 1 << 10],
]);

export type CheckedOperand = readonly [call: Value, position: number];

/** Notes those that the validator has not seen, because they are not constant. */
export function noteCheckedOperands(call: Value, opcode: Dx, found: CheckedOperand[]): void {
  for (let checked = CHECKED[opcode], at = FIRST_OPERAND; checked !== 0 && at < call.args.length; checked >>= 1, at++) {
    if (checked & 1 && !call.args[at].isConstant) found.push([call, at]);
  }
}

/** After lowering, when each is a call again. */
export function hideNewConstants(operands: readonly CheckedOperand[], builder: Builder): void {
  for (const [call, position] of operands) {
    const operand = call.args[position];
    if (call.block !== null && operand.op === Op.Const && !isAlwaysInRange(operand, opcodeOf(call)))
      hide(call, position, builder);
  }
}

export function hideZeroDivisor(division: Value, builder: Builder): void {
  if (isZeroConstant(division.args[1])) hide(division, 1, builder);
}

export function hideStrayIndices(chain: Value, builder: Builder): void {
  const { args } = chain;
  let type = args[0].type.element!;
  for (let i = 1; i < args.length; i++) {
    const index = constantIndex(args[i]);
    // The validator's sum wraps around for the element just before an array, and DXC's output relies on that.
    const isStray = type.count > 0 && index >= type.count;
    if (isStray && (i < args.length - 1 || signed(args[i].bits, args[i].type.bits) !== -1)) hide(chain, i, builder);
    type = type.part(index);
  }
}

function hide(user: Value, position: number, builder: Builder): void {
  const constant = user.args[position];
  user.setArg(
    position,
    builder.before(user).emit(Op.Select, constant.type, [builder.constants.bool(true), constant, constant]),
  );
}

function isAlwaysInRange({ type, bits }: Value, opcode: Dx): boolean {
  if (!type.isFloat) return bits === 0;
  const size = Math.abs(toNumber(bits, type.bits));
  return opcode === Dx.SampleBias || opcode === Dx.SampleCmpBias ? size < MAX_BIAS : size !== Infinity;
}
