// The steps that an option asks for by name. They run whatever the preset.
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import type { Annotation, Value } from "../../ir/value.js";
import type { ModulePass } from "../pass.js";

export const specialize: ModulePass = {
  name: "specialize",
  summary: "Fixes the specialization constants that `spec` gives",
  scope: "module",
  run(context) {
    context.target.specialize(context.settings.spec, (old, constant) =>
      context.rewrote("fix-constant", [old], [constant]),
    );
  },
};

export const stripDebug: ModulePass = {
  name: "strip-debug",
  summary: "Removes names, source text, line numbers and debug instructions",
  scope: "module",
  run(context) {
    if (context.target.debug.strip() > 0) context.rewrote("strip", []);
  },
};

export const trimInterface: ModulePass = {
  name: "trim-interface",
  summary: "Removes the bindings and push constants that nothing uses",
  scope: "module",
  run(context) {
    const { module, target } = context;
    // A decoration may tie one resource to another, as a buffer to its counter.
    const tied = new Set(module.globals.flatMap((global) => tiedTo(global.annotations)));
    const isIdle = ({ op, flags }: Value): boolean => op === Op.EntryPoint || (flags & Flag.Debug) !== 0;
    const unused = new Set(
      module.globals.filter((global) => global.has(Flag.Resource) && !tied.has(global) && global.users.every(isIdle)),
    );
    for (const resource of unused) {
      context.rewrote("unused-resource", [resource]);
      target.debug.forget(resource);
      for (const entry of resource.users) entry.setArgs(entry.args.filter((arg) => arg !== resource));
    }
    module.globals = module.globals.filter((global) => !unused.has(global));
  },
};

function tiedTo(annotation: Annotation | null): Value[] {
  const tied: Value[] = [];
  for (; annotation !== null; annotation = annotation.next) tied.push(...annotation.args);
  return tied;
}
