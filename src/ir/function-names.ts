import type { Func } from "./function.js";

/** What reports call each function. It is asked once, since a target searches for a name. */
export class FunctionNames {
  private readonly known = new Map<Func, string>();

  of(func: Func): string {
    if (!this.known.has(func)) this.known.set(func, func.module.target.nameOf(func.value) ?? `%${func.value.id}`);
    return this.known.get(func)!;
  }
}
