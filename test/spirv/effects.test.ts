import { expect, it } from "vitest";
import { BY_NAME } from "../../src/spirv/effects.js";
import { coreTable } from "../../src/spirv/grammar/generated/tables.js";

it("lists no instruction by a name that the grammar has replaced", () => {
  const ruleFor = (name: string) => BY_NAME.find(([pattern]) => pattern.test(name));
  const spellings = Object.values(coreTable.instructions).map((row) => row!.split(" ", 1)[0].split("|"));
  expect(spellings.filter((names) => names.length > 1)).not.toEqual([]);
  expect(spellings.filter(([name, ...older]) => !ruleFor(name) && older.some(ruleFor))).toEqual([]);
});
