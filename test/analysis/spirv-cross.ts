// Holds our reflection of SPIR-V against `spirv-cross --reflect`.
import type { Analysis } from "../../src/engine/index.js";
import { run } from "../support/tools.js";
import { fact, type Facts } from "./facts.js";

type Reflection = Analysis["reflection"];
type Typed = Pick<Reflection["bindings"][number], "type" | "struct" | "array">;

interface Variable {
  name: string;
  type: string;
  array?: number[];
  array_size_is_literal?: boolean[];
  physical_pointer?: boolean;
  [field: string]: unknown;
}

interface Listing {
  entryPoints: {
    name: string;
    mode: string;
    workgroup_size?: number[];
    workgroup_size_is_spec_constant_id?: boolean[];
  }[];
  types?: Record<string, ({ members?: Variable[] } & Partial<Variable>) | undefined>;
}

// prettier-ignore
const modes: Record<string, string> = {
  vertex: "vert", fragment: "frag", compute: "comp", geometry: "geom", "tessellation-control": "tesc",
  "tessellation-evaluation": "tese", "ray-generation": "rgen", intersection: "rint", "any-hit": "rahit",
  "closest-hit": "rchit", miss: "rmiss", callable: "rcall",
};

/** It files texel buffers with the images that have the same SPIR-V type. */
// prettier-ignore
const lists: Record<string, string> = {
  ubos: "uniform-buffer", ssbos: "storage-buffer", images: "storage-image", textures: "combined-image-sampler",
  separate_images: "sampled-image", separate_samplers: "sampler", subpass_inputs: "input-attachment",
  acceleration_structures: "acceleration-structure", counters: "other",
};

// prettier-ignore
const scalars: Record<string, string> = {
  float: "float32", double: "float64", int: "int32", uint: "uint32", "": "float32", d: "float64", i: "int32", u: "uint32", b: "bool",
};

/** A GLSL type in our spelling. */
function respell(type: string) {
  const scalarOf = (prefix: string) =>
    scalars[prefix] ?? prefix.replace(/^f/, "float").replace(/^i/, "int").replace(/^u/, "uint");
  const [, prefix, shape, first, second = first] = /^(\w*)(vec|mat)(\d)(?:x(\d))?$/.exec(type) ?? [];
  if (shape === undefined) return scalars[type] ?? type.replace(/_t$/, "");
  return shape === "vec" ? `${scalarOf(prefix)}x${first}` : `mat${first}x${second}<${scalarOf(prefix)}>`;
}

/** For a length that is not a literal it gives an id, so such a length is compared only through sizes. */
function theirDimensions({ array = [], array_size_is_literal: isLiteral = [] }: Partial<Variable>) {
  return array.map((length, i) => (isLiteral[i] ? length : "?")).reverse();
}

export function spirvCrossFacts(module: Uint8Array, reflection: Reflection): Facts {
  const listing = JSON.parse(run("spirv-cross", ["-", "--reflect"], { input: module }).toString());
  const theirs = theirFacts(listing);
  return { ours: ourFacts(reflection, theirs), theirs };
}

function theirFacts(listing: Listing & Record<string, Variable[] | undefined>) {
  const facts: string[] = [];
  const members = (path: string, type: string, seen = new Set<string>()) => {
    if (seen.has(type)) return;
    seen.add(type);
    listing.types?.[type]?.members?.forEach((member, i) => {
      const {
        offset,
        array_stride: stride,
        matrix_stride: matrixStride,
        row_major: rowMajor,
        physical_pointer: isPointer,
      } = member;
      const isStruct = member.type.startsWith("_");
      const type = isPointer ? "pointer" : isStruct ? "struct" : respell(member.type);
      const array = isPointer ? [] : theirDimensions(member);
      facts.push(
        fact(`${path}.${i}`, {
          type,
          array: array.join(),
          offset,
          stride: array.length > 0 && stride,
          matrixStride,
          rowMajor,
        }),
      );
      if (isStruct && !isPointer) members(`${path}.${i}`, member.type, seen);
    });
  };

  for (const { name, mode, workgroup_size: size, workgroup_size_is_spec_constant_id: isId } of listing.entryPoints) {
    facts.push(fact(`entry ${name}`, { mode }));
    if (size) facts.push(fact(`entry ${name}`, { size: size.map((each, i) => (isId![i] ? `id${each}` : each)) }));
  }
  for (const [list, kind] of Object.entries(lists)) {
    for (const each of listing[list] ?? []) {
      const subject = fact(kind, { set: each.set, binding: each.binding });
      const access = each.readonly ? "read" : each.writeonly && "write";
      facts.push(
        fact(subject, {
          array: theirDimensions(each).join(),
          size: each.block_size,
          access: list === "ssbos" && access,
          format: each.format !== undefined,
          attachment: each.input_attachment_index,
        }),
      );
      members(subject, each.type);
    }
  }
  for (const { type } of listing.push_constants ?? []) members("push", type);
  for (const side of ["inputs", "outputs"]) {
    for (const each of listing[side] ?? []) {
      const type = each.type.startsWith("_") ? "struct" : respell(each.type);
      facts.push(fact(side, { location: each.location, type, array: theirDimensions(each).join() }));
    }
  }
  for (const { id, type, default_value: value } of listing.specialization_constants ?? [])
    facts.push(constantFact(Number(id), respell(type), value));
  return facts;
}

/** It prints the defaults of 32-bit types and booleans alone. */
function constantFact(id: number, type: string, value: unknown) {
  const shown = type === "float32" ? Math.fround(Number(value)) : /32|bool/.test(type) ? String(value) : undefined;
  return fact(`constant ${id}`, { type, value: shown });
}

function ourFacts(
  { entryPoints, bindings, pushConstants, inputs, outputs, specializationConstants, structs }: Reflection,
  theirs: string[],
) {
  const facts: string[] = [];
  const isPointer = ({ type }: Typed) => type.includes("*");
  const typeOf = (typed: Typed) =>
    isPointer(typed) ? "pointer" : typed.struct === undefined ? typed.type.replace(/\[.*/, "") : "struct";
  /** Where it shows an id, ours is masked alike. */
  const push = (subject: string, fields: (array: string) => Record<string, unknown>, typed: Typed) => {
    const lengths = isPointer(typed) ? [] : (typed.array ?? []).map(({ length }) => length ?? 0);
    const spellings = Array.from({ length: 2 ** Math.min(lengths.length, 4) }, (_, mask) =>
      fact(subject, fields(lengths.map((length, i) => ((mask >> i) & 1 ? "?" : length)).join())),
    );
    facts.push(spellings.find((each) => theirs.includes(each)) ?? spellings[0]);
  };
  const members = (path: string, struct: number | undefined, seen = new Set<number>()) => {
    if (struct === undefined || seen.has(struct)) return;
    seen.add(struct);
    structs[struct].members.forEach((member, i) => {
      const { offset, matrixStride, rowMajor } = member;
      const stride = !isPointer(member) && member.array?.[0].stride;
      push(
        `${path}.${i}`,
        (array) => ({ type: typeOf(member), array, offset, stride, matrixStride, rowMajor }),
        member,
      );
      if (!isPointer(member)) members(`${path}.${i}`, member.struct, seen);
    });
  };

  for (const { name, stage, workgroupSize, workgroupSizeSpecIds: ids } of entryPoints) {
    // Older releases know neither of these stages, nor their workgroups.
    const isUnknown = ["mesh", "task"].includes(stage) && theirs.includes(`entry ${name} mode=???`);
    facts.push(fact(`entry ${name}`, { mode: isUnknown ? "???" : (modes[stage] ?? stage) }));
    const size = workgroupSize?.map((each, i) => (typeof ids?.[i] === "number" ? `id${ids[i]}` : each));
    if (size && !isUnknown) facts.push(fact(`entry ${name}`, { size }));
  }
  for (const each of bindings) {
    const sampled = each.type.startsWith("sampledImage") ? "combined-image-sampler" : "sampled-image";
    const kind = each.kind.replace("storage-texel-buffer", "storage-image").replace("uniform-texel-buffer", sampled);
    const subject = fact(kind, { set: each.set, binding: each.binding });
    const access = kind === "storage-buffer" && each.access !== "read-write" && each.access;
    push(
      subject,
      (array) => ({
        array,
        size: each.size,
        access,
        format: kind === "storage-image" && each.format !== undefined,
        attachment: each.inputAttachmentIndex,
      }),
      each,
    );
    members(subject, each.struct);
  }
  for (const { struct } of pushConstants) members("push", struct);
  // It lists no built-ins, and only the first entry point's variables.
  for (const [side, variables] of Object.entries({ inputs, outputs })) {
    for (const each of variables) {
      const isBuiltIn =
        each.builtIn ?? (each.struct !== undefined && structs[each.struct].members.some(({ builtIn }) => builtIn));
      if (!isBuiltIn && each.entryPoints.includes(0))
        push(side, (array) => ({ location: each.location, type: typeOf(each), array }), each);
    }
  }
  for (const { id, type, default: value } of specializationConstants) facts.push(constantFact(id, type, value));
  return facts;
}
