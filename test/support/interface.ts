// What a host program relies on: the module's interface stays, and it asks nothing new of the device.
import { withoutCode } from "./binary.js";
import {
  describer,
  faultAt,
  firstMissing,
  Listing,
  versionFault,
  type Described,
  type Instruction,
} from "./listing.js";

/** The options that give the optimizer leave to change some of this. */
export interface Leave {
  allow?: readonly string[];
  strip?: string;
  interface?: string;
}

const internalStorage = new Set(["Function", "Private", "Workgroup"]);
const hostDecorations = new Set(["SpecId", "BuiltIn"]);
const modePattern = /^Op(MemoryModel|EntryPoint|ExecutionMode)/;
const sourcePattern = /^Op(Source|ModuleProcessed)/;

function isVariable({ op }: Instruction) {
  return op === "OpVariable" || op === "OpUntypedVariableKHR";
}

function isHostVariable(instruction: Instruction) {
  return isVariable(instruction) && !internalStorage.has(instruction.operands[1]);
}

function isHostVisible(listing: Listing, { result, op, operands }: Instruction) {
  if (!result) return modePattern.test(op);
  if (op === "OpExtInst") return listing.definitionOf(operands[1])?.operands[0].includes("ClspvReflection") ?? false;
  return listing
    .annotationsOf(result)
    .some(({ operands }) => hostDecorations.has(operands[1]) || operands[3] === "Export");
}

/** Plain data, which can be kept as JSON. Variables are described with their types, layouts and names. */
export function interfaceOf(module: Uint8Array, { strip }: Leave = {}) {
  const listing = new Listing(withoutCode(module));
  const describe = describer(listing, { withNames: strip !== "debug" });
  const requirements: Described[] = [];
  const variables: Described[] = [];
  const fixed: Described[] = [];

  for (const instruction of listing.instructions) {
    const { op, operands } = instruction;
    if (op === "OpCapability" || op === "OpExtension") {
      requirements.push([describe(instruction), instruction]);
    } else if (isHostVariable(instruction)) {
      variables.push([describe(instruction), instruction]);
    } else if (op === "OpEntryPoint") {
      // The list may be reordered, and from SPIR-V 1.4 it also names private variables, which may go.
      const entry = describe({ ...instruction, operands: operands.slice(0, 3) });
      fixed.push([entry, instruction]);
      for (const id of new Set(operands.slice(3))) {
        const variable = listing.definitionOf(id);
        if (!variable || !isHostVariable(variable)) continue;
        variables.push([entry + describe(variable), { ...instruction, operands: [...operands.slice(0, 3), id] }]);
      }
    } else if (sourcePattern.test(op) ? strip !== "debug" : isHostVisible(listing, instruction)) {
      fixed.push([describe(instruction), instruction]);
    }
  }
  // A changed variable also changes the lists that name it, and is the better thing to report.
  variables.sort(([, a], [, b]) => Number(isVariable(b)) - Number(isVariable(a)));
  return { version: listing.version, requirements, variables, fixed };
}

type Interface = ReturnType<typeof interfaceOf>;

export function interfaceFault(before: Interface, after: Interface, leave: Leave = {}) {
  const required = after.requirements.filter(([, { operands }]) => !leave.allow?.includes(operands[0]));
  return (
    versionFault(before, after) ??
    faultAt("added", firstMissing(required, before.requirements)) ??
    faultAt("lost or changed", firstMissing(before.fixed, after.fixed)) ??
    faultAt(
      "lost or changed",
      leave.interface === "trim" ? undefined : firstMissing(before.variables, after.variables),
    ) ??
    faultAt(
      "added or changed",
      firstMissing([...after.fixed, ...after.variables], [...before.fixed, ...before.variables]),
    )
  );
}
