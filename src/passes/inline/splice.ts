import type { Block } from "../../ir/block.js";
import { Cloner } from "../../ir/clone.js";
import { jump, splitBlock } from "../../ir/edges.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { substitute, type Context } from "../context.js";

/** Replaces `call` with the callee's `blocks`, moved or copied. Returns what each of their instructions has become. */
export function expandCall(
  call: Value,
  blocks: readonly Block[],
  move: boolean,
  context: Context,
): (value: Value) => Value {
  const caller = call.block!.func;
  const callee = call.args[0].func;
  const cloner = new Cloner();
  callee.parameters.forEach((parameter, i) => {
    const argument = call.args[i + 1];
    if (move) substitute(parameter, argument);
    else cloner.map(parameter, argument);
    if (argument.block !== null) argument.flags |= parameter.flags & Flag.NonUniform;
  });
  const body = move ? takeBody(callee, blocks, caller) : cloner.clone(blocks, caller);
  relocate(body, call, context);

  if (body.length === 1 && body[0].terminator.op === Op.Return) spliceStraight(call, body[0]);
  else spliceBranching(call, body, context);
  call.erase();
  return (value) => cloner.value(value);
}

function takeBody(callee: Func, blocks: readonly Block[], caller: Func): readonly Block[] {
  callee.module.target.debug.forget(callee.value);
  callee.value.erase();
  callee.blocks = [];
  for (const block of blocks) {
    block.func = caller;
    caller.blocks.push(block);
  }
  caller.flowChanged();
  return blocks;
}

/** Moves the body's variables to the caller's entry, and its source locations under the call's. */
function relocate(body: readonly Block[], call: Value, { target, builder }: Context): void {
  const { entry } = call.block!.func;
  const locate = target.debug.inlinedAt(call);
  const initialized: Value[] = [];
  for (const block of body) {
    for (let value = block.first, next: Value | null; value !== null; value = next) {
      next = value.next;
      value.location = locate(value.location);
      if (value.op === Op.DebugNote) value.erase();
      if (value.op !== Op.Variable) continue;
      entry.take(value, entry.first);
      if (value.args.length > 0) initialized.push(value);
    }
  }
  // The call may be in a loop, and each time finds its variables as they were declared.
  for (const variable of initialized) {
    builder.before(body[0].first!).store(variable, variable.args[0]);
    variable.setArgs([]);
  }
}

function spliceStraight(call: Value, body: Block): void {
  const { terminator } = body;
  while (body.first !== terminator) call.block!.take(body.first!, call);
  if (terminator.args.length > 0) substitute(call, terminator.args[0]);
  terminator.erase();
}

function spliceBranching(call: Value, body: readonly Block[], { builder, module }: Context): void {
  if (call.block!.isLoopHeader) splitBlock(call.block!.body);
  const before = call.block!;
  const after = splitBlock(call);
  jump(before, body[0]);

  const returns = body.filter(({ terminator }) => terminator.op === Op.Return);
  const results = returns.map(({ terminator }) => terminator.args[0]);
  for (const block of returns) jump(block, after);
  if (call.type.kind !== Kind.Void) {
    const result = results.length > 1 ? builder.phi(after, call.type, results) : results[0];
    substitute(call, result ?? module.constants.undef(call.type));
  }
}
