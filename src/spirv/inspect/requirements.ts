// The generated tables, parsed when first asked for.
import { GATES, VULKAN } from "./generated/requirements.js";

type Row = readonly [readonly string[], readonly string[]];
const NONE: Row = [[], []];

function table(text: string): (key: string) => Row {
  let rows: Map<string, Row> | undefined;
  const parse = (line: string): [string, Row] => {
    const [key, ...lists] = line.split(" ");
    const [first = [], second = []] = lists.map((list) => list.split(",").filter(Boolean));
    return [key, [first, second]];
  };
  return (key) => (rows ??= new Map(text.split("\n").map(parse))).get(key) ?? NONE;
}

/**
 * The capabilities, and the extensions, of which an `OpName` or a `Kind.Value` needs one. Those of a
 * `Capability.Name` are the ones that it declares along with itself.
 */
export const gatesOf = table(GATES);

const vulkanRow = table(VULKAN);
const spell = (name: string): string => name.replace(/^VK_(?:API_)?VERSION_(\d)_(\d)$/, "Vulkan $1.$2");

/** What Vulkan asks of a device that is to take a capability or an extension. */
export function vulkanTerms(name: string): { requires: string[]; providedBy?: string[] } {
  const [requires, providedBy] = vulkanRow(name).map((names) => names.map(spell));
  if (requires.includes("Vulkan 1.0")) return { requires: [] };
  return providedBy.length === 0 || providedBy.includes("Vulkan 1.0") ? { requires } : { requires, providedBy };
}

/** By SPIR-V's minor version. */
export const VULKAN_FOR_VERSION: readonly (readonly string[] | undefined)[] = [
  [],
  ["Vulkan 1.1"],
  ["Vulkan 1.1"],
  ["Vulkan 1.1"],
  ["Vulkan 1.2", "VK_KHR_spirv_1_4"],
  ["Vulkan 1.2"],
  ["Vulkan 1.3"],
];
