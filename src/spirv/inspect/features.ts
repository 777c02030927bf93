// The capabilities and extensions that a module declares, each with what demands it.
import { Places, type Code } from "../../ir/inspection.js";
import { addDemand, type Demand, type Feature } from "../../ir/reflection.js";
import { Spv } from "../grammar/generated/enums.js";
import { enumerantName, Form, type InstructionSpec, type OperandSpec } from "../grammar/index.js";
import type { OperandDecoder } from "../operands.js";
import type { Outline } from "./outline.js";
import { gatesOf, VULKAN_FOR_VERSION, vulkanTerms } from "./requirements.js";
import { UnlistedDemands } from "./unlisted.js";

/** Every use of these is one that the grammar lists, so that without any they are needless. */
const FULLY_LISTED = new Set(
  `GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
  GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad ClipDistance CullDistance MinLod
  InterpolationFunction SparseResidency DrawParameters DemoteToHelperInvocation ShaderClockKHR MultiView DeviceGroup
  StencilExportEXT`.split(/\s+/),
);

export class FeatureSurvey {
  private readonly declared = new Map<string, Feature>();
  /** By capability: the declared one that is it, or else brings it along. */
  private readonly providers = new Map<string, Feature>();
  private readonly places: Places | null;
  /** The features that the current instruction has been counted for. */
  private readonly counted = new Set<Feature>();
  private at = 0;
  private spec!: InstructionSpec;
  private sawUnknown = false;

  constructor(
    private readonly outline: Outline,
    private readonly code: Code | null,
  ) {
    this.places = code && new Places(code);
    for (const at of outline.all(Spv.OpCapability))
      this.declare(enumerantName("Capability", outline.word(at, 1)), "capability");
    for (const [name, feature] of this.declared) this.providers.set(name, feature);
    for (const [name, feature] of this.providers) {
      for (const implied of gatesOf(`Capability.${name}`)[0])
        if (!this.providers.has(implied)) this.providers.set(implied, feature);
    }
    for (const at of outline.all(Spv.OpExtension)) this.declare(outline.string(at, 1), "extension");
  }

  /** `needless` names those that the optimizer's own, stricter, reckoning of number types would drop. */
  run(needless: readonly string[]): Feature[] {
    const unlisted = new UnlistedDemands(this.outline);
    const need = (...capabilities: string[]): void =>
      this.demand(capabilities.map((name) => this.providers.get(name)).find(Boolean));
    this.outline.walk((at, spec, operands) => {
      this.sawUnknown ||= operands === null;
      if (spec === undefined) return;
      [this.at, this.spec] = [at, spec];
      this.counted.clear();
      this.gate(spec.name);
      unlisted.visit(at, spec, need);
      if (operands !== null) this.visitOperands(operands);
    });

    const features = [...this.declared.values()];
    for (const feature of features) {
      if (needless.includes(feature.name)) Object.assign(feature, { used: false, demands: 0, demandedBy: [] });
      else if (FULLY_LISTED.has(feature.name) && !this.sawUnknown) feature.used ??= false;
    }
    return [versionOf(this.outline.binary.version), ...features];
  }

  private declare(name: string, kind: Feature["kind"]): void {
    this.declared.set(name, { name, kind, ...vulkanTerms(name), demands: 0, demandedBy: [] });
  }

  private visitOperands({ count, specs, starts, sets }: OperandDecoder): void {
    const { words } = this.outline;
    for (let i = 0; i < count; i++) {
      const word = words[starts[i]];
      if (specs[i].form === Form.Enum) this.visitValue(specs[i], word);
      else if (specs[i].form === Form.Mask)
        for (let rest = word; rest !== 0; rest &= rest - 1) this.visitValue(specs[i], (rest & -rest) >>> 0);
      else if (specs[i].form === Form.ExtendedOpcode) {
        const { name, grammar, nonSemantic } = sets.get(words[starts[i] - 1])!;
        // An AMD set has the name of its extension.
        this.demand(this.declared.get(nonSemantic ? "SPV_KHR_non_semantic_info" : name));
        this.gate(`${name}.${grammar?.instruction(word)?.name}`);
      }
    }
  }

  private visitValue(operand: OperandSpec, word: number): void {
    const name = operand.enumerant(word)?.name;
    this.gate(`${operand.kind}.${name}`, `${operand.kind} ${name}`);
  }

  private gate(key: string, detail?: string): void {
    const [capabilities, extensions] = gatesOf(key);
    for (const name of extensions) this.demand(this.declared.get(name), detail);
    if (capabilities.length === 0 || key.startsWith("Capability.")) return;
    const direct = capabilities.filter((name) => this.declared.has(name));
    for (const name of direct.length > 0 ? direct : capabilities) this.demand(this.providers.get(name), detail);
  }

  private demand(feature: Feature | undefined, detail?: string): void {
    if (feature === undefined || this.counted.has(feature)) return;
    this.counted.add(feature);
    addDemand(feature, () => this.describe(detail));
  }

  private describe(detail: string | undefined): Demand {
    const { outline, at, spec } = this;
    const value = this.places?.at(at);
    const suffix = detail === undefined ? "" : ` (${detail})`;
    if (value !== undefined)
      return { what: this.code!.module.target.describe(value) + suffix, ...this.places!.of(value) };
    const result = spec.hasResult ? `%${outline.word(at, 1 + Number(spec.hasType))} = ` : "";
    const target = spec.category === "Annotation" ? ` %${outline.word(at, 1)}` : "";
    return { what: result + spec.name + target + suffix };
  }
}

function versionOf(version: number): Feature {
  const requires = [...((version >> 8 === 1 && VULKAN_FOR_VERSION[version & 0xff]) || [])];
  return {
    name: `SPIR-V ${version >> 8}.${version & 0xff}`,
    kind: "version",
    requires,
    demands: 1,
    demandedBy: [{ what: "the module's header" }],
  };
}
