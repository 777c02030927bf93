import { Flag } from "../../ir/flags.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import type { Type } from "../../ir/types.js";
import { freshMark, type Annotation, type Location, type Value } from "../../ir/value.js";
import type { ModulePass } from "../pass.js";

export const deadDeclarations: ModulePass = {
  name: "dead-declarations",
  summary: "Removes the types, constants and private or shared variables that nothing uses",
  scope: "module",
  run(context) {
    const { module, target } = context;
    const { live } = new Reachability(module);
    const dead = module.globals.filter(({ mark }) => mark !== live);
    module.globals = module.globals.filter(({ mark }) => mark === live);
    for (const global of dead) {
      context.rewrote(global.op === Op.TypeDeclaration ? "type" : global.op === Op.Global ? "variable" : "constant", [
        global,
      ]);
      if (global.op === Op.Global) target.debug.forget(global);
    }
    for (const entry of module.globals) {
      if (entry.op === Op.EntryPoint)
        entry.setArgs(entry.args.filter((arg) => arg.op !== Op.Global || arg.mark === live));
    }
  },
};

/** Marks each declaration that the functions and the interface refer to. */
class Reachability {
  readonly live = freshMark();
  private readonly pending: Value[] = [];
  private lastLocation: Location | null = null;

  constructor(module: Module) {
    for (const global of module.globals) if (global.has(Flag.Pinned)) this.keep(global);
    for (const func of module.functions) {
      for (const value of [func.value, ...func.parameters]) this.keep(value);
      for (const block of func.blocks) this.visitAnnotations(block.annotations);
      for (const value of func.instructions) this.visit(value);
    }
    for (let value = this.pending.pop(); value !== undefined; value = this.pending.pop()) this.visit(value);
  }

  private keep(value: Value): void {
    if (value.block !== null || value.mark === this.live) return;
    value.mark = this.live;
    this.pending.push(value);
  }

  private keepType(type: Type): void {
    if (type.declaration !== null) return this.keep(type.declaration);
    if (type.element !== null) this.keepType(type.element);
    for (const member of type.members) this.keepType(member);
  }

  private visit(value: Value): void {
    const { args, location } = value;
    if (value.id !== 0) this.keepType(value.type);
    // An entry point's list and debug information speak of a variable only for as long as something else does.
    const holdsVariables = value.op !== Op.EntryPoint && !(value.has(Flag.Debug) && value.block === null);
    for (let i = 0; i < args.length; i++) if (holdsVariables || args[i].op !== Op.Global) this.keep(args[i]);
    if (value.annotations !== null) this.visitAnnotations(value.annotations);
    if (location !== null && location !== this.lastLocation) {
      for (const marker of location.markers) if (marker !== null) this.keep(marker);
      this.lastLocation = location;
    }
  }

  private visitAnnotations(first: Annotation | null): void {
    for (let annotation = first; annotation !== null; annotation = annotation.next)
      for (const arg of annotation.args) this.keep(arg);
  }
}
