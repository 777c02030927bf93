import { expect, it } from "vitest";
import { analyze, optimize } from "../../src/engine/index.js";
import { compileGlsl, describeWith } from "../support/index.js";

function shader(body: string, functions = "") {
  return compileGlsl(`#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Data { uint n; float16_t h; vec4 v; uint w[]; };
    ${functions}
    void main() { ${body} }`);
}

const metricsOf = (module: Uint8Array) => analyze(module).analysis.metrics!;
/** With variables promoted, and nothing else changed. */
const promoted = (body: string) => metricsOf(optimize(shader(body), { passes: "promote-variables" }).module);

describeWith(["glslang"], "metrics", () => {
  it("count instructions by class and width, and accesses by size", () => {
    const { mix, memory, instructions } = metricsOf(shader("v = tan(v) * float(h); atomicAdd(n, 1); barrier();"));
    expect(mix.map((row) => `${row.class} ${row.width}: ${row.count}`)).toEqual([
      "float 32: 1",
      "transcendental 32: 1",
      "conversion 32: 1",
      "address 0: 4",
      "memory 16: 1",
      "memory 32: 2",
      "atomic 32: 1",
      "barrier 0: 1",
      "control 0: 1",
    ]);
    expect(instructions).toBe(13);
    expect(memory.map(({ access, bytes }) => `${access} ${bytes}`)).toEqual([
      "atomic 4",
      "load 2",
      "load 16",
      "store 16",
    ]);
  });

  const loop = (body: string) => `for (uint i = 0; i < n; i++) { ${body} }`;

  it("follow loop nests through calls", () => {
    const metrics = metricsOf(
      shader(loop("fill();") + loop("w[1]++;"), `void fill() { ${loop(loop("w[0]++;").replaceAll(/\bi\b/g, "j"))} }`),
    );
    expect(metrics).toMatchObject({ functions: 2, loops: 4, loopDepth: 3 });
  });

  it("cost a loop's body for each round, and a callee for each call", () => {
    const work = "v = tan(v);";
    const extra = (wrap: (body: string) => string) =>
      metricsOf(shader(wrap(work.repeat(4)))).estimatedCost - metricsOf(shader(wrap(""))).estimatedCost;
    expect(extra(loop)).toBe(8 * extra((body) => body));
    const called = (times: number) => metricsOf(shader("f();".repeat(times), `void f() { ${work} }`)).estimatedCost;
    expect(called(2) - called(1)).toBeGreaterThan(extra((body) => body) / 4);
  });

  it("count the values that are live at once", () => {
    expect(promoted("uint a = w[0]; w[4] = a; uint b = w[1]; w[5] = b; uint c = w[2]; w[6] = c;").peakLiveValues).toBe(
      1,
    );
    expect(promoted("uint a = w[0], b = w[1]; vec4 c = v; w[4] = a; w[5] = b; v = c;")).toMatchObject({
      peakLiveValues: 3,
      peakLiveWords: 6,
    });
  });

  it("keep what a loop uses alive through all of it", () => {
    const body = "w[4] = a; uint x = w[1], y = w[2], z = w[3]; w[5] = x + y + z;";
    const peak = (code: string) => promoted(code).peakLiveValues;
    expect(peak(`uint a = w[0]; ${loop(body)}`)).toBe(peak(loop(`uint a = w[0]; ${body}`)) + 1);
  });

  it("count a local array whole", () => {
    expect(metricsOf(shader("uint table[50]; table[n] = 1; w[0] = table[w[1]];")).peakLiveWords).toBe(51);
  });
});
