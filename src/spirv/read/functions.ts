import type { Bits } from "../../ir/bits.js";
import { Block, LoopHint } from "../../ir/block.js";
import { UnsupportedModule } from "../../ir/errors.js";
import { Flag } from "../../ir/flags.js";
import { Func } from "../../ir/function.js";
import { listOf } from "../../ir/lists.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { Decoration, Spv } from "../grammar/generated/enums.js";
import { Form } from "../grammar/index.js";
import { opOfCore } from "../opcodes.js";
import { instructionSpec } from "../operands.js";
import { Marker, type SpirvAnnotation, ungroupedAnnotationsOf } from "../payload.js";
import { readLiteral } from "./declarations.js";
import { readInstruction } from "./instructions.js";
import type { Reader } from "./reader.js";

const UNROLL = 1;
const DONT_UNROLL = 2;
const DONT_FLATTEN = 2;
const DONT_INLINE = 2;
const BY_VALUE = 2;

function loopHintOf(control: number): LoopHint {
  if (control & DONT_UNROLL) return LoopHint.DontUnroll;
  return control & UNROLL ? LoopHint.Unroll : LoopHint.None;
}

function isPassedByValue(parameter: Value): boolean {
  const byValue = ({ literals }: SpirvAnnotation): boolean =>
    literals[0] === Decoration.FuncParamAttr && literals[1] === BY_VALUE;
  return parameter.has(Flag.Decorated) && ungroupedAnnotationsOf(parameter).some(byValue);
}

/** Reads functions: their blocks, edges and phis. */
export class FunctionReader {
  private readonly labels = new Map<number, Block>();
  private func!: Func;
  /** The blocks that this function has named, with the first instruction to name each. */
  private named: { block: Block; at: number }[] = [];
  private phis: Value[] = [];

  constructor(private readonly reader: Reader) {}

  isLabel(id: number): boolean {
    return this.labels.has(id);
  }

  /** From the current `OpFunction` to its `OpFunctionEnd`. */
  read(): void {
    const { reader } = this;
    const func = this.readHead();
    this.named = [];
    this.phis = [];
    while (this.advance() !== Spv.OpFunctionEnd) {
      if (reader.opcode === Spv.OpLabel) {
        this.readBlock();
      } else if (reader.opcode === Spv.OpFunctionParameter && func.blocks.length === 0) {
        func.parameters.push(reader.define(2, Op.Parameter, reader.type(1), Flag.None));
      } else if (reader.opcode !== Spv.OpExtInst || readInstruction(reader, Op.Opaque) !== null) {
        reader.fail("it is in a function but outside any block");
      }
    }
    func.endLocation = reader.location;

    const { members } = func.value.type;
    if (members.length !== func.parameters.length || func.parameters.some(({ type }, i) => type !== members[i])) {
      reader.fail("its parameters do not match its type", func.value.origin);
    }
    // A call copies what such a parameter points to, which inlining would not.
    if (func.parameters.some(isPassedByValue)) func.value.flags |= Flag.DontInline;
    for (const { block, at } of this.named) {
      if (block.first === null) reader.fail(`%${block.id} is not a label of this function`, at);
    }
    for (const phi of this.phis) this.orderOperands(phi);
  }

  /** Moves to the next instruction that is not a line marker. */
  private advance(): Spv {
    const { reader } = this;
    while (reader.advance()) {
      if (reader.opcode !== Spv.OpLine && reader.opcode !== Spv.OpNoLine) return reader.opcode;
      reader.mark(Marker.Line, reader.opcode === Spv.OpLine);
    }
    return reader.fail("the file is cut short inside a function");
  }

  private readHead(): Func {
    const { reader } = this;
    const type = reader.type(4);
    if (type.kind !== Kind.Function || type.element !== reader.type(1)) reader.fail("its types do not agree");
    const control = reader.word(3);
    const value = reader.define(2, Op.Function, type, control & DONT_INLINE ? Flag.DontInline : Flag.None);
    value.literals = [control];
    this.func = new Func(reader.module, value);
    reader.module.functions.push(this.func);
    return this.func;
  }

  private label(offset: number): Block {
    const { reader } = this;
    const id = reader.id(offset);
    let block = this.labels.get(id);
    if (block === undefined) {
      this.labels.set(id, (block = new Block(id, this.func)));
      this.named.push({ block, at: reader.at });
    }
    if (block.func !== this.func) reader.fail(`%${id} is a label of another function`);
    return block;
  }

  private readBlock(): void {
    const { reader } = this;
    const block = this.label(1);
    const named = reader.values[block.id];
    if (block.first !== null || (named !== undefined && named.op !== Op.Forward))
      reader.fail(`%${block.id} is defined twice`);
    block.annotations = named?.annotations ?? null;
    block.location = reader.location;
    this.func.blocks.push(block);

    for (;;) {
      const opcode = this.advance();
      const op: Op = opOfCore[opcode];
      if (op >= Op.Jump) break;
      if (block.header !== null) reader.fail("a merge instruction must come just before its branch");
      if (op === Op.Phi) {
        block.insert(this.readPhi(), null);
      } else if (opcode === Spv.OpSelectionMerge || opcode === Spv.OpLoopMerge) {
        this.readHeader(block);
      } else if (opcode === Spv.OpLabel || (opcode >= Spv.OpFunction && opcode <= Spv.OpFunctionEnd)) {
        reader.fail("the block before it has no terminator");
      } else {
        const value = readInstruction(reader, op);
        if (value !== null) block.insert(value, null);
      }
    }
    block.insert(this.readTerminator(block, opOfCore[reader.opcode]), null);
    for (const next of block.successors) {
      // Most blocks have one, and a push would reserve room for many.
      if (next.predecessors.length === 0) next.predecessors = listOf([block]);
      else if (next.predecessors[next.predecessors.length - 1] !== block) next.predecessors.push(block);
    }
    reader.location = null;
  }

  private readHeader(block: Block): void {
    const { reader } = this;
    const isLoop = reader.opcode === Spv.OpLoopMerge;
    const control = reader.word(isLoop ? 3 : 2);
    if (control > DONT_UNROLL) {
      // The hints are kept as plain words, which is right unless a vendor's hint takes an id.
      const { decoder } = reader;
      decoder.decode(reader.at, instructionSpec(reader.opcode));
      const takesId = decoder.specs.slice(2, decoder.count).some(({ form }) => form === Form.Id);
      if (takesId) throw new UnsupportedModule("one of its loop hints refers to an id");
    }
    block.header = {
      merge: this.label(1),
      continueTarget: isLoop ? this.label(2) : null,
      loopHint: isLoop ? loopHintOf(control) : LoopHint.None,
      dontFlatten: !isLoop && (control & DONT_FLATTEN) !== 0,
      literals: reader.rest(isLoop ? 3 : 2),
    };
  }

  private readTerminator(block: Block, op: Op): Value {
    const { reader } = this;
    if (op === Op.Exit) return reader.opaque(op, operations[op].effects);
    const terminator = reader.define(0, op, reader.module.types.void, operations[op].effects);
    if (op === Op.Branch || op === Op.Switch || reader.opcode === Spv.OpReturnValue)
      terminator.initArgs([reader.value(1)]);
    if (op === Op.Jump) {
      block.successors = listOf([this.label(1)]);
    } else if (op === Op.Branch) {
      block.successors = listOf([this.label(2), this.label(3)]);
      if (reader.length > 4) terminator.literals = reader.rest(4);
    } else if (op === Op.Switch) {
      const { type } = terminator.args[0];
      const caseWords = type.bits > 32 ? 2 : 1;
      const cases: Bits[] = [];
      block.successors = listOf([this.label(2)]);
      for (let offset = 3; offset < reader.length; offset += caseWords + 1) {
        cases.push(readLiteral(reader, offset, type));
        block.successors.push(this.label(offset + caseWords));
      }
      block.cases = cases;
    }
    return terminator;
  }

  /** The parents' ids wait in `literals` until the block's predecessors are all known. */
  private readPhi(): Value {
    const { reader } = this;
    const args: Value[] = [];
    const parents: number[] = [];
    for (let offset = 3; offset < reader.length; offset += 2) {
      args.push(reader.forward(offset));
      parents.push(reader.word(offset + 1));
    }
    const phi = reader.define(2, Op.Phi, reader.type(1), Flag.None);
    phi.initArgs(args);
    phi.literals = parents;
    this.phis.push(phi);
    return phi;
  }

  private orderOperands(phi: Value): void {
    const { predecessors } = phi.block!;
    const { args, literals: parents } = phi;
    const mismatch = (): never => this.reader.fail("it needs one value for each predecessor of its block", phi.origin);
    if (parents.length !== predecessors.length) mismatch();
    if (predecessors.every((block, i) => block.id === parents[i])) return;

    const incoming = new Map(parents.map((id, i) => [id, args[i]]));
    phi.args = listOf(predecessors.map((block) => incoming.get(block.id) ?? mismatch()));
  }
}
