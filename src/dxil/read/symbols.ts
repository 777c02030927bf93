import type { Block } from "../../ir/block.js";
import type { Records } from "../bitstream/records.js";
import { BlockId, SymbolCode } from "../codes.js";
import { addNote } from "../notes.js";
import type { Scope } from "./scope.js";

/** Gives values and blocks the names that a module's or a function's symbol table has for them. */
export function readSymbols(owner: Records, scope: Scope, blocks: readonly Block[]): void {
  for (const records of owner.within(BlockId.Symbols)) {
    while (records.advance()) {
      const named =
        records.code === SymbolCode.Block
          ? records.lookUp(blocks, records.next(), "block")
          : records.lookUp(scope.values, records.next(), "value");
      addNote(named, { kind: "name", name: records.text() });
    }
  }
}
