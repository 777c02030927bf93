// A shader for each stage and each part of the language that has code of its own in the reader, lifter or writer.
import type { Hlsl } from "../support/dxc.js";
import { compute, never } from "./harness.js";

const stage = (flags: string, source: string): Hlsl => ({ source, flags });
/** Something for the passes to do. */
const zero = (id: string) => `min(uint(${id}), 0u)`;

export const samples = {
  loops: compute(`uint sum = ${zero("id")};
    [loop] for (uint i = 0; i < words.Load(at) % 9; i++) {
      if (i == id) continue;
      [branch] if (words.Load(at + 4) & 1 << i) sum += words.Load(at + 8) * words.Load(at + 12);
      switch (sum & 7) { case 0: case 3: sum ^= i; break; case 5: return; default: sum += 2; }
      if (sum > 0xf0000000) break;
    }
    words.Store(at + 16, sum); words.Store(at + 20, ~sum);`),

  groupshared: compute(
    `tile[id] = words.Load(at) + words.Load(at + 4); pairs[id].weight = primes[id & 3]; pairs[id].count = id;
    if (id == 0) total = 0;
    GroupMemoryBarrierWithGroupSync();
    uint old; InterlockedAdd(total, tile[63 - id], old); InterlockedCompareExchange(tile[1], old, id, old);
    words.Store2(at, uint2(old + asuint(pairs[3].weight), pairs[id ^ 1].count));`,
    `struct Pair { float weight; uint count; };
    groupshared uint tile[64], total; groupshared Pair pairs[64]; static const float primes[4] = { 2, 3, 5, 7 };`,
  ),

  "16-bit types": compute(
    `half2 h = words.Load<half2>(at); int16_t a = words.Load<int16_t>(at + 4), b = words.Load<int16_t>(at + 6);
    words.Store<half>(at, max(-h.x, sqrt(h.y)) + steps[id & 1]); words.Store<int16_t>(at + 2, min(a, b) >> 3);
    words.Store(at + 8, uint(asuint16(h.x)) << 16 | f32tof16(a) + ${zero("id")});`,
    "static const half steps[2] = { 0.5, -3 };",
    "-T cs_6_2 -enable-16bit-types",
  ),

  "minimum precision": compute(`min16float x = min16float(words.Load(at)); min16uint n = min16uint(words.Load(at + 4));
    words.Store(at, asuint(float(x * x + 1)) + uint(n + 3));`),

  doubles: compute(
    `double d = asdouble(words.Load(at), words.Load(at + 4)); uint low, high;
    asuint(fma(d, d / 3.0l, double(id)) - abs(d), low, high);
    words.Store(at, low); words.Store(at + 4, high); words.Store<int64_t>(at + 8, int64_t(d) * -0x123456789ll | 1ull << 63);`,
    "",
    "-T cs_6_3",
  ),

  "wave operations": compute(
    `uint x = words.Load(at) + words.Load(at + 4);
    for (;;) if (WaveReadLaneFirst(x) == x) { x = WaveActiveSum(x); break; }
    words.Store4(at, WaveActiveBallot(x > WaveGetLaneIndex()) + WaveMatch(x) + QuadReadAcrossX(x));`,
    "",
    "-T cs_6_6",
  ),

  "Shader Model 6.0 buffers": compute(
    "uint a = words.Load(at + 4), b = words.Load(at); items[id].a = a; items[id].b = b; typed[id] = typed[id + 1]; list.Append(AddUint64(id.xx, at.xx).y);",
    "struct Item { uint a; float b; }; RWStructuredBuffer<Item> items; RWBuffer<float4> typed; AppendStructuredBuffer<uint> list;",
    "-T cs_6_0",
  ),

  "descriptor heaps": compute(
    `RWByteAddressBuffer heap = ResourceDescriptorHeap[NonUniformResourceIndex(id)]; uint64_t old;
    float local[4] = { 1, 2, 3, 4 }; local[id & 3] = 0; heap.InterlockedAdd64(0, id, old);
    heap.Store(8, pack_s8(unpack_s8s32(words.Load(at)).wzyx)); heap.Store(12, asuint(local[old & 3]) + ${zero("id")});`,
    "",
    "-T cs_6_6",
  ),

  "vertex shader with a root signature": stage(
    "-T vs_6_1",
    `cbuffer Scene : register(b0) { float4x4 view[2]; };
    [RootSignature("RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), CBV(b0)")]
    float4 main(float4 p : POSITION, uint id : SV_ViewID) : SV_Position { return mul(view[id + ${zero("id")}], p); }`,
  ),

  "pixel shader": stage(
    "-T ps_6_7",
    `Texture2D image; SamplerState filter; RasterizerOrderedBuffer<uint> order;
    float4 main(float2 uv : TEXCOORD, uint id : SV_PrimitiveID) : SV_Target {
      uint status; float4 color = image.Sample(filter, uv, int2(id & 3, ${zero("id")}), 1, status);
      if (!CheckAccessFullyMapped(status) || isnan(color.a)) discard;
      order[id] += 1; precise float edge = frac(uv.x * uv.y + ddx(uv.x));
      return color * edge;
    }`,
  ),

  "geometry shader": stage(
    "-T gs_6_0",
    `struct V { float4 p : SV_Position; };
    [maxvertexcount(3)] void main(triangle V corners[3], uint id : SV_PrimitiveID, inout TriangleStream<V> stream) {
      for (uint i = ${zero("id")}; i < 3; i++) stream.Append(corners[i]);
    }`,
  ),

  "hull shader": stage(
    "-T hs_6_0",
    `struct V { float4 p : POSITION; }; struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
    Factors factors(OutputPatch<V, 3> patch) { Factors f = { patch[0].p.xyz, 2 }; return f; }
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
    V main(InputPatch<V, 3> patch, uint id : SV_OutputControlPointID) { return patch[id + ${zero("id")}]; }`,
  ),

  "domain shader": stage(
    "-T ds_6_0",
    `struct V { float4 p : POSITION; }; struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
    [domain("tri")] float4 main(Factors f, float3 at : SV_DomainLocation, const OutputPatch<V, 3> patch) : SV_Position {
      return patch[${zero("at.x")}].p * at.y + f.inside;
    }`,
  ),

  "amplification shader": stage(
    "-T as_6_5",
    `struct Payload { uint ids[32]; }; groupshared Payload payload;
    [numthreads(32, 1, 1)] void main(uint id : SV_GroupIndex) { payload.ids[id] = ${zero("id")}; DispatchMesh(2, 1, 1, payload); }`,
  ),

  "mesh shader": stage(
    "-T ms_6_5",
    `struct Payload { uint ids[32]; }; struct V { float4 p : SV_Position; }; groupshared float4 cache[3]; groupshared double unread[5];
    [numthreads(3, 1, 1)] [outputtopology("triangle")]
    void main(uint id : SV_GroupIndex, in payload Payload payload, out vertices V corners[3], out indices uint3 faces[1]) {
      SetMeshOutputCounts(3, 1); cache[id] = payload.ids[id]; unread[id] = id;
      GroupMemoryBarrierWithGroupSync();
      if (${never("id")}) cache[0] = float(unread[id + 1]);
      corners[id].p = cache[2 - id]; faces[0] = uint3(0, 1, 2);
    }`,
  ),

  "ray-tracing library": stage(
    "-T lib_6_5",
    `struct Payload { float4 color; uint depth; };
    RaytracingAccelerationStructure scene; RWByteAddressBuffer words; Texture2D images[]; float4 shade(float3 normal);
    [noinline] export uint fold(uint x) { return ${never("x")} ? uint(x * 0x100000001ull / (x | 1)) : x; }
    export float3 swizzle(float3 v, inout Payload p) { p.color.xyz = v; return v.zxy + ${zero("v.x")}; }
    [shader("raygeneration")] void generate() {
      uint at = 16 * DispatchRaysIndex().x; Payload p = { (float4)0, fold(words.Load(at) + words.Load(at + 4)) };
      RayDesc ray = { float3(0, 0, 0), 0, float3(0, 0, 1), 9 }; TraceRay(scene, 0, 255, 0, 1, 0, ray, p);
      words.Store4(at, asuint(p.color));
    }
    [shader("anyhit")] void test(inout Payload p, BuiltInTriangleIntersectionAttributes hit) { if (hit.barycentrics.x > 0.5) IgnoreHit(); }
    [shader("closesthit")] void hit(inout Payload p, BuiltInTriangleIntersectionAttributes hit) {
      p.color = shade(WorldRayDirection()) * images[NonUniformResourceIndex(InstanceID())].Load(int3(GeometryIndex(), 0, 0));
    }
    [shader("miss")] void miss(inout Payload p) { p.depth += ${zero("p.depth")}; }`,
  ),

  "library with a constructor": stage(
    "-T lib_6_6",
    `cbuffer Constants { uint slot; }; static uint chosen = slot * 4; RWByteAddressBuffer words;
    export uint fetch(uint at) { return words.Load(chosen++ + ${zero("at")}); }`,
  ),

  "work graph": stage(
    "-T lib_6_8",
    `struct Record { uint value; }; RWByteAddressBuffer words;
    [Shader("node")] [NodeLaunch("broadcasting")] [NodeDispatchGrid(1, 1, 1)] [NumThreads(4, 1, 1)]
    void first(DispatchNodeInputRecord<Record> input, [MaxRecords(4)] NodeOutput<Record> second, uint id : SV_GroupIndex) {
      ThreadNodeOutputRecords<Record> records = second.GetThreadNodeOutputRecords(1);
      records.Get().value = input.Get().value + words.Load(8 * id) + words.Load(8 * id + 4); records.OutputComplete();
    }`,
  ),
};
