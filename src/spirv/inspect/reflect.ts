import {
  emptyReflection,
  wholeNumber,
  type Binding,
  type BindingKind,
  type EntryPoint,
  type Reflection,
  type StageVariable,
} from "../../ir/reflection.js";
import { literalText } from "../describe.js";
import { BuiltIn, Decoration, ExecutionMode, Spv, StorageClass } from "../grammar/generated/enums.js";
import { enumerantName } from "../grammar/index.js";
import type { Constant, Defaults } from "./defaults.js";
import type { Notes, Outline } from "./outline.js";
import { contentsOf, isVariable, reachedIds } from "./references.js";
import { builtInOf, Dim, ImageField, STORAGE_IMAGE, type ReflectedTypes } from "./types.js";

const WORKGROUP_STAGES = ["compute", "kernel", "task", "mesh"];

/** `GLCompute` is `compute`, and `AnyHitKHR` is `any-hit`. */
function stageOf(model: number): string {
  const name = enumerantName("ExecutionModel", model).replace(/^GL|(NV|KHR|EXT)$/, "");
  return name.replace(/\B[A-Z]/g, "-$&").toLowerCase();
}

export class Reflector {
  private readonly result = emptyReflection();
  private readonly reached: Set<number>;
  /** By variable: the indices of the entry points that list it. */
  private readonly listedBy = new Map<number, number[]>();
  /** By struct. Many variables may share one with many members. */
  private readonly blockNotes = new Map<number, Set<Decoration>>();

  constructor(
    private readonly outline: Outline,
    private readonly defaults: Defaults,
    private readonly types: ReflectedTypes,
  ) {
    this.reached = reachedIds(outline);
  }

  run(): Reflection {
    const { outline, result } = this;
    const sizes = this.workgroupSizes();
    for (const at of outline.all(Spv.OpEntryPoint)) this.addEntryPoint(at, sizes);
    for (const at of outline.declarations) if (isVariable(outline, at)) this.addVariable(at);
    for (const at of outline.all(Spv.OpSpecConstantTrue, Spv.OpSpecConstantFalse, Spv.OpSpecConstant))
      this.addConstant(at);
    result.structs = this.types.structs();
    return result;
  }

  /** By function. A constant with the `WorkgroupSize` built-in overrides them all, and is under 0. */
  private workgroupSizes(): Map<number, Constant["parts"]> {
    const { outline, defaults } = this;
    const sizes = new Map<number, Constant["parts"]>();
    for (const at of outline.all(Spv.OpExecutionMode, Spv.OpExecutionModeId)) {
      const mode: ExecutionMode = outline.word(at, 2);
      if (mode !== ExecutionMode.LocalSize && mode !== ExecutionMode.LocalSizeId) continue;
      const words = [3, 4, 5].map((offset) => outline.word(at, offset));
      const parts = words.map((word) =>
        mode === ExecutionMode.LocalSize ? { width: 32, bits: word } : defaults.of(word),
      );
      sizes.set(outline.word(at, 1), parts);
    }
    for (const at of outline.all(Spv.OpConstantComposite, Spv.OpSpecConstantComposite)) {
      const id = outline.word(at, 2);
      if (outline.notesOf(id).get(Decoration.BuiltIn) === BuiltIn.WorkgroupSize)
        sizes.set(0, defaults.of(id)?.parts?.slice(0, 3));
    }
    return sizes;
  }

  private addEntryPoint(at: number, sizes: ReadonlyMap<number, Constant["parts"]>): void {
    const { outline, listedBy } = this;
    const entry: EntryPoint = { name: outline.string(at, 3), stage: stageOf(outline.word(at, 1)) };
    const size = WORKGROUP_STAGES.includes(entry.stage) ? (sizes.get(0) ?? sizes.get(outline.word(at, 2))) : undefined;
    const lengths = size?.flatMap((part) => wholeNumber(Number(part?.bits)) ?? []);
    if (lengths?.length === 3) entry.workgroupSize = lengths;
    if (size?.some((part) => part?.specId !== undefined))
      entry.workgroupSizeSpecIds = size.map((part) => part?.specId ?? null);

    const index = this.result.entryPoints.push(entry) - 1;
    const rest = outline.wordsFrom(at, 3);
    for (const id of new Set(rest.subarray(rest.findIndex((word) => word >>> 24 === 0) + 1))) {
      if (!listedBy.has(id)) listedBy.set(id, []);
      listedBy.get(id)!.push(index);
    }
  }

  private addVariable(at: number): void {
    const { outline, types, result } = this;
    const id = outline.word(at, 2);
    const notes = outline.notesOf(id);
    const type = contentsOf(outline, at);
    const storage: StorageClass = outline.word(at, 3);
    const used = this.reached.has(id);
    switch (storage) {
      case StorageClass.Input:
        return void result.inputs.push(this.stageVariable(id, type, notes));
      case StorageClass.Output:
        return void result.outputs.push(this.stageVariable(id, type, notes));
      case StorageClass.PushConstant:
        return void result.pushConstants.push({
          name: notes.name,
          ...types.describe(type),
          size: wholeNumber(types.sizeOf(type)),
          used,
        });
      case StorageClass.UniformConstant:
      case StorageClass.Uniform:
      case StorageClass.StorageBuffer:
      case StorageClass.AtomicCounter:
        return this.addBinding(storage, type, notes, used);
      default:
    }
  }

  private stageVariable(id: number, type: number, notes: Notes): StageVariable {
    const { element } = this.types.unwrap(type);
    return {
      name: notes.name,
      ...this.types.describe(type),
      entryPoints: this.listedBy.get(id) ?? [],
      location: notes.get(Decoration.Location),
      component: notes.get(Decoration.Component),
      builtIn: builtInOf(notes),
      semantic: notes.semantic,
      patch:
        [Decoration.Patch, Decoration.PerPrimitiveEXT].some((each) => this.isMarked(notes, element, each)) || undefined,
    };
  }

  private addBinding(storage: StorageClass, type: number, notes: Notes, used: boolean): void {
    const { outline, types } = this;
    const { element, array } = types.unwrap(type);
    const kind = this.kindOf(storage, element);
    // Such as a kernel's constants, and OpenGL's loose uniforms.
    if (kind === "other" && !notes.has(Decoration.Binding)) return;
    const isWritable = kind.startsWith("storage") || storage === StorageClass.AtomicCounter;
    const mayWrite = isWritable && !this.isMarked(notes, element, Decoration.NonWritable);
    const format = outline.opcode(element) === Spv.OpTypeImage ? outline.word(element, ImageField.Format) : 0;
    const binding: Binding = {
      name: notes.name,
      ...types.describe(type),
      kind,
      set: notes.get(Decoration.DescriptorSet),
      binding: notes.get(Decoration.Binding),
      count: wholeNumber(array.reduce((product, { length }) => product * (length ?? NaN), 1)),
      access: !mayWrite ? "read" : this.isMarked(notes, element, Decoration.NonReadable) ? "write" : "read-write",
      size: wholeNumber(types.sizeOf(element)),
      format: format === 0 ? undefined : enumerantName("ImageFormat", format),
      inputAttachmentIndex: notes.get(Decoration.InputAttachmentIndex),
      used,
    };
    this.result.bindings.push(binding);
  }

  private kindOf(storage: StorageClass, type: number): BindingKind {
    const { outline } = this;
    if (storage === StorageClass.StorageBuffer) return "storage-buffer";
    if (storage === StorageClass.Uniform)
      return this.types.notesOf(type).has(Decoration.BufferBlock) ? "storage-buffer" : "uniform-buffer";
    switch (outline.opcode(type)) {
      case Spv.OpTypeSampler:
        return "sampler";
      case Spv.OpTypeAccelerationStructureKHR:
        return "acceleration-structure";
      case Spv.OpTypeSampledImage:
        return outline.word(outline.operand(type, 2), ImageField.Dim) === Dim.Buffer
          ? "uniform-texel-buffer"
          : "combined-image-sampler";
      case Spv.OpTypeImage: {
        const dim: Dim = outline.word(type, ImageField.Dim);
        const isStorage = outline.word(type, ImageField.Sampled) === STORAGE_IMAGE;
        if (dim === Dim.Buffer) return isStorage ? "storage-texel-buffer" : "uniform-texel-buffer";
        return dim === Dim.SubpassData ? "input-attachment" : isStorage ? "storage-image" : "sampled-image";
      }
      default:
        return "other";
    }
  }

  /** On the variable, or on every member of its block. */
  private isMarked(variable: Notes, block: number, decoration: Decoration): boolean {
    if (!this.blockNotes.has(block)) {
      const members = this.types.members(block).map(([, notes]) => notes);
      const first = [...(members.at(0)?.decorations.keys() ?? [])];
      this.blockNotes.set(block, new Set(first.filter((each) => members.every((notes) => notes.has(each)))));
    }
    return variable.has(decoration) || this.blockNotes.get(block)!.has(decoration);
  }

  private addConstant(at: number): void {
    const { outline } = this;
    const id = outline.word(at, 2);
    const { specId, bits, width } = this.defaults.of(id) ?? { width: 0 };
    if (specId === undefined || bits === undefined) return;
    const { type } = this.types.describe(outline.typeOf(at));
    const kind = type.startsWith("float") && width > 8 ? "float" : type.startsWith("int") ? "signed" : "unsigned";
    const text = width === 1 ? String(bits !== 0) : literalText(bits, width, kind);
    this.result.specializationConstants.push({ id: specId, name: outline.notesOf(id).name, type, default: text });
  }
}
