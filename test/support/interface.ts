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

interface Variable {
  exact: Described;
  /** Leaves out whether it may alias, which a second view of its binding changes. */
  loose: Described;
  binding: string;
  /** The element of its block, if that is nameless and only an array of unknown length. */
  arrayOf?: "bytes" | "wider";
}

function bufferFacts(listing: Listing, { result, operands }: Instruction) {
  const decoration = (name: string) =>
    listing.annotationsOf(result!).find(({ operands }) => operands[1] === name)?.operands[2];
  const binding = `${decoration("DescriptorSet")}.${decoration("Binding")}`;
  const part = (type: Instruction | undefined, index: number) => type && listing.definitionOf(type.operands[index]);
  let block = part(listing.definitionOf(operands[0]), 1);
  if (block?.op.endsWith("Array")) block = part(block, 0);
  const isNamed = [result, block?.result].some((id) =>
    listing.annotationsOf(id ?? "").some(({ op }) => op.endsWith("Name")),
  );
  const array = block?.op === "OpTypeStruct" && block.operands.length === 1 ? part(block, 0) : undefined;
  if (isNamed || array?.op !== "OpTypeRuntimeArray") return { binding };
  return { binding, arrayOf: part(array, 0)?.operands[0] === "8" ? "bytes" : "wider" } as const;
}

/** Plain data, which can be kept as JSON. Variables are described with their types, layouts and names. */
export function interfaceOf(module: Uint8Array, { strip }: Leave = {}) {
  const listing = new Listing(withoutCode(module));
  const describe = describer(listing, { withNames: strip !== "debug" });
  const describeLoosely = describer(listing, { withNames: strip !== "debug", withAliasing: false });
  const requirements: Described[] = [];
  const variables: Variable[] = [];
  const addVariable = (variable: Instruction, prefix: string, shownAs: Instruction) =>
    variables.push({
      exact: [prefix + describe(variable), shownAs],
      loose: [prefix + describeLoosely(variable), shownAs],
      ...bufferFacts(listing, variable),
    });
  const fixed: Described[] = [];

  for (const instruction of listing.instructions) {
    const { op, operands } = instruction;
    if (op === "OpCapability" || op === "OpExtension") {
      requirements.push([describe(instruction), instruction]);
    } else if (isHostVariable(instruction)) {
      addVariable(instruction, "", instruction);
    } else if (op === "OpEntryPoint") {
      // The list may be reordered, and from SPIR-V 1.4 it also names private variables, which may go.
      const entry = describe({ ...instruction, operands: operands.slice(0, 3) });
      fixed.push([entry, instruction]);
      for (const id of new Set(operands.slice(3))) {
        const variable = listing.definitionOf(id);
        if (!variable || !isHostVariable(variable)) continue;
        addVariable(variable, entry, { ...instruction, operands: [...operands.slice(0, 3), id] });
      }
    } else if (sourcePattern.test(op) ? strip !== "debug" : isHostVisible(listing, instruction)) {
      fixed.push([describe(instruction), instruction]);
    }
  }
  // A changed variable also changes the lists that name it, and is the better thing to report.
  variables.sort((a, b) => Number(isVariable(b.exact[1])) - Number(isVariable(a.exact[1])));
  return { version: listing.version, requirements, variables, fixed };
}

type Interface = ReturnType<typeof interfaceOf>;

/** The variables of both sides, less the new views of a binding and the nameless byte buffers that those may replace. */
function withoutViews(before: Variable[], after: Variable[]) {
  const isNew = ({ loose }: Variable) => !before.some((other) => other.loose[0] === loose[0]);
  const views = after.filter(
    (each) => each.arrayOf === "wider" && isNew(each) && before.some(({ binding }) => binding === each.binding),
  );
  const hasView = ({ binding }: Variable) => views.some((view) => view.binding === binding);
  return [before, after].map((variables) =>
    variables
      .filter((each) => !views.includes(each) && !(hasView(each) && each.arrayOf === "bytes"))
      .map((each) => (hasView(each) ? each.loose : each.exact)),
  );
}

export function interfaceFault(before: Interface, after: Interface, leave: Leave = {}) {
  const required = after.requirements.filter(([, { operands }]) => !leave.allow?.includes(operands[0]));
  const [had, has] = withoutViews(before.variables, after.variables);
  return (
    versionFault(before, after) ??
    faultAt("added", firstMissing(required, before.requirements)) ??
    faultAt("lost or changed", firstMissing(before.fixed, after.fixed)) ??
    faultAt("lost or changed", leave.interface === "trim" ? undefined : firstMissing(had, has)) ??
    faultAt("added or changed", firstMissing([...after.fixed, ...has], [...before.fixed, ...had]))
  );
}
