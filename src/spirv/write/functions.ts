import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import type { Value } from "../../ir/value.js";
import { Spv } from "../grammar/generated/enums.js";
import { opcodeOf } from "../opcodes.js";
import type { Encoder } from "./encoder.js";
import type { LocationWriter } from "./locations.js";
import type { Words } from "./words.js";

export class FunctionWriter {
  constructor(
    private readonly out: Words,
    private readonly encoder: Encoder,
    private readonly locations: LocationWriter,
    private readonly verbatim: boolean,
  ) {}

  write(func: Func): void {
    const { out, encoder, locations } = this;
    locations.moveTo(out, func.value.location, true);
    out.begin(Spv.OpFunction);
    out.push(encoder.typeRef(func.returnType));
    out.push(encoder.result(func.value));
    out.push(func.value.literals[0]);
    out.push(encoder.typeRef(func.value.type));
    out.end();
    for (const parameter of func.parameters) {
      locations.moveTo(out, parameter.location, true);
      encoder.instruction(out, parameter);
    }
    for (const block of func.blocks) this.block(block);
    if (this.verbatim) locations.moveTo(out, func.endLocation, true);
    out.begin(Spv.OpFunctionEnd);
    out.end();
  }

  private block(block: Block): void {
    const { out, encoder, locations } = this;
    if (this.verbatim) locations.moveTo(out, block.location, true);
    out.begin(Spv.OpLabel);
    out.push(encoder.label(block));
    out.end();
    if (block.annotations !== null) encoder.annotations.note(encoder.label(block), block.annotations, Flag.None);

    for (let value = block.first; value !== null; value = value.next) {
      const { op } = value;
      locations.moveTo(out, value.location, op === Op.Phi || op === Op.Variable);
      if (op === Op.Phi) this.phi(value, block);
      else if (op >= Op.Jump && op <= Op.Switch) this.branch(value, block);
      else encoder.instruction(out, value);
    }
    locations.reset();
  }

  private phi(phi: Value, { predecessors }: Block): void {
    const { out, encoder } = this;
    out.begin(Spv.OpPhi);
    out.push(encoder.typeRef(phi.type));
    out.push(encoder.result(phi));
    // `literals` has the input's order of parents, which holds while nothing has changed.
    const reordered = this.verbatim && predecessors.some((block, i) => block.id !== phi.literals[i]);
    const positions = reordered ? new Map(predecessors.map((block, i) => [block.id, i])) : null;
    for (let i = 0; i < predecessors.length; i++) {
      const position = positions === null ? i : positions.get(phi.literals[i])!;
      out.push(encoder.ref(phi.args[position]));
      out.push(encoder.label(predecessors[position]));
    }
    out.end();
  }

  private branch(branch: Value, { header, successors, cases }: Block): void {
    const { out, encoder } = this;
    if (header !== null) {
      out.begin(header.continueTarget === null ? Spv.OpSelectionMerge : Spv.OpLoopMerge);
      out.push(encoder.label(header.merge));
      if (header.continueTarget !== null) out.push(encoder.label(header.continueTarget));
      if (header.literals.length === 0) out.push(0);
      for (const word of header.literals) out.push(word);
      out.end();
    }
    out.begin(opcodeOf(branch));
    if (branch.op !== Op.Jump) out.push(encoder.ref(branch.args[0]));
    for (let i = 0; i < successors.length; i++) {
      if (branch.op === Op.Switch && i > 0) out.pushLiteral(cases[i - 1], branch.args[0].type);
      out.push(encoder.label(successors[i]));
    }
    for (const weight of branch.literals) out.push(weight);
    out.end();
  }
}
