// The version of a module whose text states none.
import { UnsupportedModule } from "../../ir/errors.js";
import { HEADER_WORDS, readString } from "../binary.js";
import { Capability, Decoration, Spv, StorageClass } from "../grammar/generated/enums.js";
import { arrivals } from "../grammar/generated/header.js";
import { enumerantName, Form } from "../grammar/index.js";
import { instructionSpec, OperandDecoder } from "../operands.js";

/** The grammar leaves out what an extension itself needs. These are the ones that spirv-val checks, and ray tracing. */
const EXTENSION_VERSIONS = new Map([
  ["SPV_KHR_vulkan_memory_model", 3],
  ["SPV_QCOM_cooperative_matrix_conversion", 3],
  ["SPV_EXT_mesh_shader", 4],
  ["SPV_EXT_shader_invocation_reorder", 4],
  ["SPV_KHR_opacity_micromap", 4],
  ["SPV_KHR_ray_tracing", 4],
  ["SPV_KHR_workgroup_memory_explicit_layout", 4],
  ["SPV_NV_cluster_acceleration_structure", 4],
  ["SPV_NV_linear_swept_spheres", 4],
  ["SPV_NV_shader_invocation_reorder", 4],
  ["SPV_QCOM_image_processing", 4],
  ["SPV_QCOM_image_processing2", 4],
]);

/** From 1.6 on, a shader's subgroups may vary in size and are launched full, and HelperInvocation is volatile. */
const CHANGED_IN_1_6 = /^(GroupNonUniform|Subgroup|CooperativeMatrix|DemoteToHelperInvocation)/;
/** The stages that may have a control barrier before 1.3. */
const GROUP_STAGES = /^(TessellationControl|GLCompute|Kernel|Task|Mesh)/;

/** The lowest version that allows all that the module uses, or why the choice cannot be left to that rule. */
export function inferVersion(words: Uint32Array): { version: number } | { doubt: string } {
  const survey = new Survey(words);
  try {
    for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) survey.visit(at);
  } catch (error) {
    if (error instanceof UnsupportedModule) return { doubt: error.message };
    throw error;
  }
  const doubt = survey.doubt();
  return doubt === undefined ? { version: 0x0100 | survey.minor } : { doubt };
}

class Survey {
  private floor = 0;
  private readonly decoder: OperandDecoder;
  private readonly extensions = new Set<string>();
  /** Opcodes and enumerants, as the keys of `arrivals`. */
  private readonly used = new Set<string>();
  private readonly capabilities: Capability[] = [];
  private readonly stages: string[] = [];
  /** Where each id is defined. */
  private readonly definitions: (number | undefined)[] = [];
  /** Ids that are named before they are defined, and so are judged last. */
  private readonly interfaces: number[] = [];
  private readonly nonWritable: number[] = [];

  constructor(private readonly words: Uint32Array) {
    this.decoder = new OperandDecoder(words);
  }

  get minor(): number {
    if (this.interfaces.some((id) => !this.isVariableIn(id, StorageClass.Input, StorageClass.Output))) this.need(4);
    if (this.nonWritable.some((id) => this.isVariableIn(id, StorageClass.Function, StorageClass.Private))) this.need(4);
    for (const key of this.used) {
      const [version, ...extensions] = arrivals[key]?.split(" ") ?? [];
      if (version !== undefined) this.need(Number(version.slice("1.".length)), ...extensions);
    }
    return this.floor;
  }

  doubt(): string | undefined {
    const { minor, capabilities } = this;
    const changed = capabilities
      .map((each) => enumerantName("Capability", each))
      .find((name) => CHANGED_IN_1_6.test(name));
    if (minor < 6 && changed !== undefined && !capabilities.includes(Capability.Kernel))
      return `a shader with the ${changed} capability may run differently before SPIR-V 1.6 and from it on`;
    const stage = this.stages.find((name) => !GROUP_STAGES.test(name));
    if (minor < 3 && stage !== undefined && this.used.has("OpControlBarrier"))
      return `its control barrier needs SPIR-V 1.3 if the ${stage} stage reaches it`;
    return undefined;
  }

  visit(at: number): void {
    const { words, decoder } = this;
    const opcode: Spv = words[at] & 0xffff;
    const spec = instructionSpec(opcode);
    this.used.add(spec.name);
    // Its operands need a type to be told apart, and none of them is an enumerant.
    if (opcode === Spv.OpSwitch) return;
    decoder.decode(at, spec);
    if (spec.hasResult) this.definitions[words[at + 1 + Number(spec.hasType)]] = at;
    for (let i = 0; i < decoder.count; i++) this.noteEnumerants(i);
    this.applyRules(opcode, at);
  }

  private noteEnumerants(operand: number): void {
    const spec = this.decoder.specs[operand];
    const word = this.words[this.decoder.starts[operand]];
    const note = (value: number): unknown => this.used.add(`${spec.kind} ${spec.enumerant(value)?.name}`);
    if (spec.form === Form.Enum) note(word);
    if (spec.form === Form.Mask) for (let rest = word; rest !== 0; rest &= rest - 1) note((rest & -rest) >>> 0);
  }

  /** What the specification's text asks, beyond its grammar. */
  private applyRules(opcode: Spv, at: number): void {
    const { words, decoder } = this;
    switch (opcode) {
      case Spv.OpCapability:
        this.capabilities.push(words[at + 1]);
        return;
      case Spv.OpExtension:
        this.extensions.add(readString(words, at + 1));
        return this.need(EXTENSION_VERSIONS.get(readString(words, at + 1)) ?? 0);
      case Spv.OpExtInstImport:
        if (decoder.importSet(at).nonSemantic) this.need(6, "SPV_KHR_non_semantic_info");
        return;
      case Spv.OpEntryPoint:
        this.stages.push(enumerantName("ExecutionModel", words[at + 1]));
        for (let i = 3; i < decoder.count; i++) this.interfaces.push(words[decoder.starts[i]]);
        return;
      case Spv.OpDecorate:
        if (words[at + 2] === Decoration.NonWritable) this.nonWritable.push(words[at + 1]);
        return;
      case Spv.OpSelect:
        return this.checkSelect(words[at + 1], words[at + 3]);
      case Spv.OpSpecConstantOp:
        if (words[at + 3] === Spv.OpSelect) this.checkSelect(words[at + 1], words[at + 4]);
        if (words[at + 3] === Spv.OpUConvert && !this.capabilities.includes(Capability.Kernel))
          this.need(4, "SPV_AMD_gpu_shader_int16");
        return;
      case Spv.OpCopyMemory:
      case Spv.OpCopyMemorySized:
        if (decoder.specs.slice(0, decoder.count).filter(({ form }) => form === Form.Mask).length > 1) this.need(4);
        return;
      case Spv.OpGroupNonUniformBroadcast:
      case Spv.OpGroupNonUniformQuadBroadcast:
        if (instructionSpec(this.opcodeOf(words[at + 5])).category !== "Constant-Creation") this.need(5);
        return;
      case Spv.OpBitcast: {
        const kinds = [this.opcodeOf(words[at + 1]), this.opcodeOf(this.typeOf(words[at + 3]))];
        if (kinds.includes(Spv.OpTypePointer) && kinds.includes(Spv.OpTypeVector))
          this.need(5, "SPV_KHR_physical_storage_buffer", "SPV_EXT_physical_storage_buffer");
        return;
      }
      default:
    }
  }

  /** Before 1.4 a select works lane by lane. */
  private checkSelect(type: number, condition: number): void {
    const kind = this.opcodeOf(type);
    const isAggregate = kind === Spv.OpTypeStruct || kind === Spv.OpTypeArray || kind === Spv.OpTypeMatrix;
    if (isAggregate || (kind === Spv.OpTypeVector && this.opcodeOf(this.typeOf(condition)) === Spv.OpTypeBool))
      this.need(4);
  }

  private need(minor: number, ...unless: string[]): void {
    if (!unless.some((name) => this.extensions.has(name))) this.floor = Math.max(this.floor, minor);
  }

  /** A word of the instruction that defines `id`. */
  private wordOf(id: number | undefined, offset: number): number | undefined {
    const at = this.definitions[id ?? 0];
    return at === undefined ? undefined : this.words[at + offset];
  }

  private opcodeOf(id: number | undefined): Spv {
    return (this.wordOf(id, 0) ?? Spv.OpNop) & 0xffff;
  }

  private typeOf(value: number): number | undefined {
    return this.wordOf(value, 1);
  }

  private isVariableIn(id: number, ...classes: StorageClass[]): boolean {
    return this.opcodeOf(id) === Spv.OpVariable && classes.includes(this.wordOf(id, 3)!);
  }
}
