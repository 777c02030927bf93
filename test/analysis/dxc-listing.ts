// Holds our analysis of DXIL against the comments that head DXC's listing.
import type { Analysis } from "../../src/engine/index.js";
import { fact, type Facts } from "./facts.js";

// prettier-ignore
const flags: Record<string, string> = {
  "Double-precision floating point": "Doubles", "UAVs at every shader stage": "UavsAtEveryStage", "64 UAV slots": "64Uavs",
  "Minimum-precision data types": "LowPrecision", "Use native low precision": "LowPrecision",
  "Double-precision extensions for 11.1": "DoubleExtensions", "Shader extensions for 11.1": "Msad",
  "Tiled resources": "TiledResources", "PS Output Stencil Ref": "StencilRef", "PS Inner Coverage": "InnerCoverage",
  "Typed UAV Load Additional Formats": "TypedUavLoadAdditionalFormats", "Raster Ordered UAVs": "RasterizerOrderedViews",
  "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer": "ViewportAndRenderTargetArrayIndex",
  "Wave level operations": "WaveOps", "64-Bit integer": "Int64", "View Instancing": "ViewId", "Shading Rate": "ShadingRate",
  "Raytracing tier 1.1 features": "Raytracing11", "Sampler feedback": "SamplerFeedback",
  "64-bit Atomics on Typed Resources": "AtomicInt64OnTypedResource", "64-bit Atomics on Group Shared": "AtomicInt64OnGroupShared",
  "Derivatives in mesh and amplification shaders": "Derivatives", "64-bit Atomics on Heap Resources": "AtomicInt64OnHeapResource",
  "Resource descriptor heap indexing": "ResourceDescriptorHeapIndexing", "Sampler descriptor heap indexing": "SamplerDescriptorHeapIndexing",
  "Advanced Texture Ops": "AdvancedTextureOps", "Writeable MSAA Textures": "WriteableMsaaTextures",
  "SampleCmp with gradient or bias": "SampleCmpGradientOrBias", "Extended command info": "ExtendedCommandInfo",
};

// prettier-ignore
const stages: Record<string, string> = {
  Pixel: "fragment", Hull: "tessellation-control", Domain: "tessellation-evaluation", Amplification: "task",
};

/** Its `Dim` column, from the name of our type. */
function dimensionOf(type: string) {
  if (/^(RW|RasterizerOrdered)?Buffer/.test(type)) return "buf";
  if (/^\w*(ByteAddress|Structured)Buffer/.test(type)) return type.includes("ByteAddress") ? "byte" : "struct";
  const [, feedback, shape] = /^(Feedback)?\w*?Texture(\w+)/.exec(type) ?? [];
  return shape && `${feedback ? "fbtex" : ""}${shape.replace("MSArray", "ArrayMS")}`.toLowerCase();
}

export function dxcFacts(listing: string, analysis: Analysis): Facts {
  const head = listing.slice(0, listing.indexOf("target datalayout")).replaceAll("\r", "");
  return { ours: ourFacts(analysis, head), theirs: theirFacts(head) };
}

function theirFacts(head: string) {
  const facts: string[] = [];
  const rowsUnder = (heading: string) =>
    Array.from(
      head.matchAll(new RegExp(`^; (${heading}):\n;\n; Name.*\n; -.*\n((?:; .*\n)*)`, "gm")),
      ([table, title, rows]) => ({
        title,
        table,
        rows: rows.split("\n").slice(0, -1),
      }),
    );

  for (const [, text] of /additional functionality:\n((?:; {7}.*\n)*)/.exec(head)?.[1].matchAll(/; +(.*)/g) ?? [])
    facts.push(`flag ${flags[text] ?? text}`);
  const stage = /^; (\w+) Shader$/m.exec(head)?.[1];
  if (stage)
    facts.push(
      fact("entry", { stage: stages[stage] ?? stage.toLowerCase(), size: /NumThreads=\((.*)\)/.exec(head)?.[1] }),
    );

  for (const { title, table, rows } of rowsUnder("[\\w ]+ signature")) {
    const side = title.startsWith("Input") || (title.startsWith("Patch") && stage === "Domain") ? "input" : "output";
    for (const row of table.includes("SysValue") ? rows : []) {
      const [, name, index, mask, register] = /^; (?:m\d:)?(\S+) +(\d+) +([xyzw ]+|N\/A) +(\d+|\S+)/.exec(row) ?? [];
      if (name)
        facts.push(
          fact(
            `${side} ${name}${index}`.toLowerCase(),
            /\d/.test(register) ? { register, mask: mask.replaceAll(" ", "") } : {},
          ),
        );
    }
  }

  for (const row of rowsUnder("Resource Bindings").flatMap((table) => table.rows)) {
    const [, name, format, dim, bind, space = 0, count] =
      /^; (\S*?) *(?:cbuffer|sampler|texture|tbuffer|UAV|ROV) *(\S+) +(\S+) +[A-Z]+\d+ *c?([tubs]\d+)(?:,space(\d+))? *(\d+|unbounded)$/.exec(
        row,
      ) ?? [];
    const dimension = /^r\//.test(dim)
      ? format
      : /^(NA|ras|tbuffer)$/.test(dim)
        ? undefined
        : dim.replace(/MS\d+/, "MS").toLowerCase();
    facts.push(
      name === undefined
        ? row
        : fact("binding", {
            name,
            register: bind.endsWith("4294967295") ? undefined : `${bind},${space}`,
            count,
            dimension,
          }),
    );
  }

  // A nested struct's members come before its own line, with offsets from the start of the buffer.
  for (const [, name, body] of head.matchAll(/^; (?:[ct]buffer|Resource bind info for) (.*)\n; \{\n([^]*?)^; \}/gm)) {
    for (const [, member, offset, size] of body.matchAll(
      /([\w$.]+)(?:\[\d*\])*;+ *; Offset: *(\d+)(?: Size: *(\d+))?/g,
    ))
      facts.push(size === undefined ? `member ${name} ${member} at ${offset}` : `size ${name} ${size}`);
  }
  return facts;
}

function ourFacts(
  { reflection: { entryPoints, inputs, outputs, bindings, structs }, features }: Analysis,
  head: string,
) {
  const facts = features.filter(({ kind }) => kind === "flag").map(({ name }) => `flag ${name}`);
  // It shows neither stages nor signatures for a library.
  const isLibrary = !head.includes("Pipeline Runtime Information");
  for (const { stage, workgroupSize } of isLibrary ? [] : entryPoints)
    facts.push(fact("entry", { stage, size: workgroupSize }));

  for (const [side, variables] of Object.entries(isLibrary ? {} : { input: inputs, output: outputs })) {
    for (const { name, semantic, type, array, location, component = 0 } of variables) {
      const mask = "xyzw".slice(component, component + Number(/x(\d)/.exec(type)?.[1] ?? 1));
      for (let row = 0; row < (array?.[0].length ?? 1); row++) {
        const subject = `${side} ${name}${Number(semantic!.slice(name.length)) + row}`.toLowerCase();
        facts.push(fact(subject, location === undefined ? {} : { register: location + row, mask }));
      }
    }
  }

  for (const { name, type, struct, register, set, count = "unbounded", size, stride } of bindings) {
    facts.push(
      fact("binding", { name, register: register && `${register},${set}`, count, dimension: dimensionOf(type) }),
    );
    const members = (index: number | undefined, base: number) => {
      for (const member of index === undefined ? [] : structs[index].members) {
        facts.push(`member ${name} ${member.name} at ${base + member.offset!}`);
        members(member.struct, base + member.offset!);
      }
    };
    members(struct, 0);
    const bytes = size ?? stride ?? (struct === undefined ? undefined : structs[struct].size);
    if (bytes !== undefined && (struct !== undefined || type.includes("Buffer<"))) facts.push(`size ${name} ${bytes}`);
  }
  return facts;
}
