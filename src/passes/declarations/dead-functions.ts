import { analyzeCalls } from "../../analysis/calls.js";
import type { ModulePass } from "../pass.js";

export const deadFunctions: ModulePass = {
  name: "dead-functions",
  summary: "Removes the functions that no entry point or export can reach",
  scope: "module",
  run(context) {
    const { module, target } = context;
    if (module.functions.length === 1) return;
    const reached = new Set(analyzeCalls(module).bottomUp);
    for (const func of module.functions) {
      if (reached.has(func)) continue;
      context.func = func;
      context.rewrote("unreached", [func.value]);
      target.debug.forget(func.value);
      func.value.erase();
      for (const block of func.blocks) while (block.last !== null) block.last.erase();
    }
    module.functions = module.functions.filter((func) => reached.has(func));
  },
};
