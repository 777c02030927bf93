import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import { substitute, type Context } from "../../context.js";
import type { Substitutes } from "./substitutes.js";

/** Gives every variable, signature and value its substitute type. The module must have no obstacle to that. */
export function retype(substitutes: Substitutes, context: Context): void {
  const { module } = context;
  const change = (value: Value): void => {
    value.type = substitutes.of(value.type) ?? value.type;
    value.knownBits = -1;
    value.args.forEach((arg, i) => {
      if (arg.isConstant && arg.block === null && substitutes.affects(arg.type) && substitutes.of(arg.type) !== null)
        value.setArg(i, substitutes.ofConstant(arg));
    });
  };
  const declare = (rule: string, value: Value): void => {
    if (!substitutes.affects(value.type)) return;
    context.rewriting(rule, [value], () => {
      change(value);
      return [value];
    });
  };

  context.func = null;
  for (const global of module.globals) if (global.op === Op.Global) declare("variable", global);
  for (const func of module.functions) {
    context.func = func;
    declare("signature", func.value);
    func.parameters.forEach(change);
    for (const block of func.blocks) {
      for (let value = block.first; value !== null; value = value.next) {
        const { op, type, args } = value;
        const isCast = op === Op.Bitcast && (substitutes.affects(type) || substitutes.affects(args[0].type));
        if (op === Op.Variable) declare("variable", value);
        else change(value);
        if (!isCast) continue;
        substitute(value, value.args[0]);
        value.erase();
      }
    }
  }
}
