// The shape of an analysis. docs/analysis.md explains each field.
import { z } from "zod";
import { INSTRUCTION_CLASSES, MEMORY_SPACES } from "../ir/inspection.js";
import { BINDING_KINDS } from "../ir/reflection.js";
import { FINDING_RULE_IDS } from "./finding-rules.js";
import { optionsSchema } from "./options-schema.js";

export const count = z.int().nonnegative();

export const moduleSummary = z.object({
  sha256: z.string(),
  bytes: count,
  instructions: count.describe("Inside functions, less labels, delimiters, parameters and debug instructions"),
});

/** Where in the module something is. */
export const place = z.object({
  function: z.string().optional().describe("Absent for what concerns the whole module"),
  location: z.object({ file: z.string(), line: count }).optional(),
});

export const instructionText = z
  .string()
  .optional()
  .describe("The instruction concerned, as a rewrite's `before` shows one");

const typed = z.object({
  name: z.string().describe("Empty if the module gives none"),
  type: z.string().describe("As text, such as `float32x4`, `uint8[16]` or `Light[]`"),
  struct: count
    .optional()
    .describe("If the type is a struct, or arrays of one or a pointer to one: its index in `structs`"),
  array: z
    .array(
      z.object({
        length: count.optional().describe("Absent if it is not known before the shader runs"),
        specId: count.optional().describe("The specialization constant of which `length` is the default"),
        stride: count.optional(),
      }),
    )
    .optional()
    .describe("Dimensions, outermost first"),
});

const member = typed.extend({
  offset: count.optional().describe("In bytes from the start of its struct, which has a layout"),
  size: count.optional().describe("In bytes. An array of no fixed length counts as empty."),
  matrixStride: count.optional(),
  rowMajor: z.boolean().optional(),
  builtIn: z.string().optional(),
  location: count.optional(),
});

const entryPoint = z.object({
  name: z.string(),
  stage: z.string().describe("Such as `vertex`, `fragment`, `compute`, `mesh` or `ray-generation`, for both formats"),
  workgroupSize: z.array(count).optional().describe("x, y and z, with specialization constants at their defaults"),
  workgroupSizeSpecIds: z.array(count.nullable()).optional().describe("The constant that sets each, if any does"),
});

const binding = typed.extend({
  kind: z.enum(BINDING_KINDS),
  set: count.optional().describe("The descriptor set, or DXIL's register space"),
  binding: count.optional().describe("The binding, or DXIL's first register"),
  register: z.string().optional().describe("DXIL: such as `t3` or `b0`"),
  count: count.optional().describe("How many descriptors; absent for an unbounded array"),
  access: z.enum(["read", "write", "read-write"]).describe("As declared"),
  size: count.optional().describe("Of a block, in bytes. An array of no fixed length counts as empty."),
  stride: count.optional().describe("DXIL: of a structured buffer's elements"),
  format: z.string().optional().describe("An image's declared texel format"),
  inputAttachmentIndex: count.optional(),
  used: z.boolean().describe("Code that an entry point can reach refers to it"),
});

const stageVariable = typed.extend({
  entryPoints: z.array(count).describe("Indices in `entryPoints` of those that have it"),
  location: count.optional().describe("The location, or DXIL's first row"),
  component: count.optional().describe("The component, or DXIL's first column"),
  builtIn: z.string().optional().describe("The built-in, or DXIL's system value"),
  semantic: z.string().optional().describe("Such as `TEXCOORD1`"),
  patch: z.boolean().optional().describe("One for each patch or primitive, not for each vertex"),
});

const reflection = z.object({
  entryPoints: z.array(entryPoint),
  bindings: z.array(binding),
  pushConstants: z.array(typed.extend({ size: count.optional(), used: z.boolean() })),
  inputs: z.array(stageVariable),
  outputs: z.array(stageVariable),
  specializationConstants: z.array(
    z.object({
      id: count,
      name: z.string(),
      type: z.string(),
      default: z.string().describe("As the `spec` option takes it"),
    }),
  ),
  structs: z
    .array(z.object({ name: z.string(), size: count.optional(), members: z.array(member) }))
    .describe("Each struct once, however often it is used. Through pointers they may form cycles."),
});

const feature = z.object({
  name: z.string().describe("A SPIR-V capability, extension or version, or a D3D feature flag or shader model"),
  kind: z.enum(["version", "capability", "extension", "flag"]),
  requires: z
    .array(z.string())
    .describe(
      "In Vulkan's or Direct3D 12's terms. Any one will do; empty if every device has it, or the API has no name for it.",
    ),
  providedBy: z
    .array(z.string())
    .optional()
    .describe("The Vulkan versions and extensions that define what it requires"),
  used: z.boolean().optional().describe("False if it is declared and nothing needs it; absent if that is not known"),
  demands: count.describe("How many declarations and instructions demand it"),
  demandedBy: z.array(place.extend({ what: z.string() })).describe("The first few of them"),
});

const metrics = z.object({
  functions: count.describe("Those that an entry point can reach. The other figures cover these, each once."),
  blocks: count,
  instructions: count,
  mix: z.array(
    z.object({
      class: z.enum(INSTRUCTION_CLASSES),
      width: count.describe("Bits in each lane; 1 for booleans, 0 where there is no number"),
      count,
    }),
  ),
  memory: z.array(
    z.object({
      space: z.enum(MEMORY_SPACES),
      access: z.enum(["load", "store", "atomic"]),
      bytes: count.describe("The width of each access"),
      count,
    }),
  ),
  loops: count,
  loopDepth: count.describe("The deepest nest, through calls"),
  sharedMemoryBytes: count,
  peakLiveValues: count.describe("The most values that are live at once in any function"),
  peakLiveWords: count.describe("The same, in 32-bit words"),
  estimatedCost: z
    .number()
    .describe("A static estimate without a unit, for comparing versions of a shader. Not a time."),
});

const finding = place.extend({
  rule: z.enum(FINDING_RULE_IDS),
  level: z.enum(["warning", "note"]),
  message: z.string(),
  hint: z.string().optional(),
  instruction: instructionText,
  count: count.describe("How many like it there are at this place"),
  fixable: z.boolean().describe("Optimizing with these options mends it"),
  instructionsSaved: count.optional().describe("By mending it, if that removes any"),
});

export const analysisSchema = z.object({
  reflection,
  features: z.array(feature),
  metrics: metrics.optional().describe("Absent if the module's code could not be read"),
  findings: z.array(finding),
  findingsOmitted: count,
  incomplete: z.string().optional().describe("What is missing from the analysis, and why"),
});

/** What every report begins with. */
export const headingSchema = z.object({
  schemaVersion: z.literal(1),
  engine: z.string(),
  format: z.enum(["spirv", "dxil"]),
  options: optionsSchema,
  input: moduleSummary,
});

export type Heading = z.infer<typeof headingSchema>;

export const analysisReportSchema = headingSchema.extend({
  analysis: analysisSchema,
  optimized: moduleSummary
    .extend({
      rewrites: count,
      featuresRemoved: z.array(z.string()),
      estimatedCost: z.number().optional(),
      verdict: z.enum(["agrees", "differs", "inconclusive"]).optional().describe("With `verify=true`"),
      unchanged: z.string().optional().describe("Why the module cannot be optimized"),
    })
    .describe("What `optimize` gives with the same options"),
});

export type Analysis = z.infer<typeof analysisSchema>;
export type AnalysisReport = z.infer<typeof analysisReportSchema>;
export type Finding = z.infer<typeof finding>;
