// Checks the checker: each of these wrong rewrites is put in the place of a real pass, and must be caught and named.
import { afterEach, expect, it, vi } from "vitest";
import { optimize, type Options } from "../../src/engine/index.js";
import { Flag } from "../../src/ir/flags.js";
import { Op } from "../../src/ir/op.js";
import type { Value } from "../../src/ir/value.js";
import type { Context } from "../../src/passes/context.js";
import { deadStores } from "../../src/passes/memory/dead-stores.js";
import { simplifyAlgebra } from "../../src/passes/algebra/index.js";
import { Spv } from "../../src/spirv/grammar/generated/enums.js";
import { compute } from "../spirv/modules.js";
import { compileGlsl, describeWith } from "../support/index.js";
import { loadDxilCase } from "./sound-modules.js";

/** `all` gives the function's instructions of one operation, in order. */
type Fault = (all: (op: Op, code?: Spv) => Value[], context: Context) => unknown;

function plant(fault: Fault) {
  vi.spyOn(deadStores, "run").mockImplementation((func, context) => {
    const values: Value[] = [];
    for (const block of func.flow.order) for (let value = block.first; value; value = value.next) values.push(value);
    context.rewrote("planted", []);
    fault((op, code) => values.filter((value) => value.op === op && (code ?? value.code) === value.code), context);
  });
}

const turn =
  (from: Op, to: Op): Fault =>
  (all) =>
    Object.assign(all(from).at(-1)!, { op: to, code: 0 });
const swapOperands =
  (op: Op, a = 0, b = 1): Fault =>
  (all) => {
    const value = all(op).at(-1)!;
    value.setArgs(value.args.with(a, value.args[b]).with(b, value.args[a]));
  };
const bypass =
  (op: Op, operand = 0): Fault =>
  (all) =>
    all(op).at(-1)!.replaceUsesWith(all(op).at(-1)!.args[operand]);
const drop =
  (op: Op, code?: Spv): Fault =>
  (all) =>
    all(op, code)[0].erase();
const moveBefore = (value: Value, place: Value) => place.block!.take(value, place);
const reuseFirstLoad: Fault = (all) => all(Op.Load).at(-1)!.replaceUsesWith(all(Op.Load).at(-2)!);
const changeConstant =
  (op: Op, bits: number | bigint): Fault =>
  (all, { module }) => {
    const value = all(op).at(-1)!;
    value.setArg(1, module.constants.splat(value.args[1].type, bits));
  };

const fragment = (body: string) => () =>
  compileGlsl(
    `#version 460
    layout(binding = 0) uniform sampler2D image;
    layout(binding = 1, row_major) uniform Camera { mat4 view; };
    layout(location = 0) in vec4 at;
    layout(location = 0) out vec4 colour;
    void main() { ${body} }`,
    { stage: "frag" },
  );
const shader = (body: string, declarations?: string) => () =>
  compute(`uint a = words[0], b = words[1]; float x = floats[0]; ${body}`, declarations);
const FAR = `#extension GL_EXT_buffer_reference : require
  layout(buffer_reference) buffer Far { uint words[]; };
  layout(push_constant) uniform Pushed { Far far; };`;
const TILE = "shared uint tile[16];";

const faults: Record<string, [input: () => Uint8Array, fault: Fault]> = {
  "swapped halves": [
    shader("uint high, low; umulExtended(a, b, high, low); words[2] = high; words[3] = low;"),
    (all) =>
      all(Op.Extract)
        .filter(({ args }) => args[0].op === Op.UMulWide)
        .forEach((half) => (half.literals = [1 - half.literals[0]])),
  ],
  "a lost sign extension": [shader("words[2] = uint(int(int8_t(a)));"), turn(Op.SExt, Op.ZExt)],
  "a logical shift for an arithmetic one": [shader("words[2] = uint(int(a) >> (b & 31));"), turn(Op.AShr, Op.LShr)],
  "an unsigned comparison for a signed one": [shader("words[2] = uint(int(a) < int(b));"), turn(Op.SLt, Op.ULt)],
  "a bound that is off by one": [shader("words[2] = uint(a < 70001u);"), turn(Op.ULt, Op.ULe)],
  "a remainder with the wrong sign": [shader("words[2] = uint(int(a) % 7);"), turn(Op.SMod, Op.SRem)],
  "swapped operands": [shader("words[2] = a - b;"), swapOperands(Op.Sub)],
  "swapped arms of a choice": [shader("words[2] = a > 9 ? a : b;"), swapOperands(Op.Select, 1, 2)],
  "a mask with one bit too few": [shader("words[2] = a & 0x7ff0ffu;"), changeConstant(Op.And, 0x3ff0ff)],
  "a lost top half": [
    shader("words[2] = uint((pack64(uvec2(a, b)) + 0x300000005ul) % 1000003ul);"),
    changeConstant(Op.Add, 5n),
  ],
  "a promise not to wrap that is not earned": [
    shader("words[2] = a + b;"),
    (all) => (all(Op.Add)[0].flags |= Flag.NoUnsignedWrap),
  ],
  "an undefined value for a defined one": [
    shader("words[2] = a * b;"),
    (all, { module }) => all(Op.Mul)[0].replaceUsesWith(module.constants.undef(all(Op.Mul)[0].type)),
  ],
  "a lost negative zero": [shader("floats[1] = x * -floats[2] + 0.0;"), bypass(Op.FAdd)],
  "a comparison that forgets NaN": [shader("words[2] = uint(!(x < 1.0));"), turn(Op.FUGe, Op.FOGe)],
  "reassociated floats": [
    shader("floats[1] = (x + 1000.0) - 1000.0;"),
    (all) => all(Op.FSub)[0].replaceUsesWith(all(Op.FAdd)[0].args[0]),
  ],
  "the wrong rounding": [shader("floats[1] = floor(x);"), turn(Op.Floor, Op.FTrunc)],
  "a dropped store": [shader("words[2] = a; words[3] = b;"), drop(Op.Store)],
  "a store to the next word": [
    shader("words[2] = a;"),
    (all, { module }) => all(Op.Store)[0].args[0].setArg(2, module.constants.index(3)),
  ],
  "a load moved over a store": [
    shader("uint j = a & 1, k = b & 1; words[k + 4] = 77; words[2] = words[j + 4];"),
    (all) =>
      [all(Op.Add).at(-1)!, all(Op.Load).at(-1)!.args[0], all(Op.Load).at(-1)!].forEach((value) =>
        moveBefore(value, all(Op.Store)[0]),
      ),
  ],
  "two stores in the wrong order": [
    shader("words[a & 1] = 5; words[b & 1] = 6;"),
    (all) => moveBefore(all(Op.Store)[0], all(Op.Store)[1].next!),
  ],
  "a load reused over a store to another binding": [
    () => compute("uint a = words[0]; floats[0] = 2.5; words[1] = words[0] + a;"),
    reuseFirstLoad,
  ],
  "a load reused over a barrier": [
    () => compute("tile[i] = 3; barrier(); uint a = tile[0]; barrier(); words[i] = tile[0] ^ a;", TILE),
    reuseFirstLoad,
  ],
  "a store moved over a barrier": [
    () => compute("tile[i] = 9; barrier(); words[i] = tile[i ^ 1];", TILE),
    (all) => moveBefore(all(Op.Opaque, Spv.OpControlBarrier)[0], all(Op.Store)[0]),
  ],
  "a wrong store in a loop that outlasts every run": [
    () =>
      compute(
        "for (uint n = 0; n < 1000000000; n++) { if (i == 0 && words[0] == 0) break; tile[0] = n - words[1]; barrier(); words[2] = tile[1]; }",
        TILE,
      ),
    swapOperands(Op.Sub),
  ],
  "a dropped barrier": [
    () => compute("tile[i] = 9; barrier(); words[i] = tile[i ^ 1];", TILE),
    drop(Op.Opaque, Spv.OpControlBarrier),
  ],
  "a dropped atomic": [shader("atomicAdd(words[2], a);"), drop(Op.Opaque, Spv.OpAtomicIAdd)],
  "a dropped volatile load": [
    () => compute("uint a = flag; words[0] = flag;", "layout(binding = 2) volatile buffer F { uint flag; };"),
    drop(Op.Load),
  ],
  "a flipped branch": [
    shader("if (a > b) words[2] = 1; else words[3] = 1;"),
    (all) => all(Op.Branch)[0].block!.successors.reverse(),
  ],
  "a rare case of a switch gone astray": [
    shader("switch (a) { case 1: words[2] = 1; break; case 48611: words[3] = 2; }"),
    (all) => (all(Op.Switch)[0].block!.cases = [1, 48612]),
  ],
  "a loop with one turn too many": [
    shader("for (uint n = 0; n < (a & 7); n++) words[n + 2] = b;"),
    turn(Op.ULt, Op.ULe),
  ],
  "a loop that never ends": [shader("for (uint n = 0; n < (a & 7); n++) words[2] ^= b;"), changeConstant(Op.Add, 0)],
  "a specialization constant fixed at its default": [
    shader("words[2] = a + SIZE;", "layout(constant_id = 0) const uint SIZE = 19;"),
    changeConstant(Op.Add, 19),
  ],
  "swapped lanes": [fragment("colour = at.yxwz;"), (all) => (all(Op.Shuffle)[0].literals = [1, 0, 2, 3])],
  "a sample at another place": [
    fragment("colour = texture(image, at.xy);"),
    (all) => (all(Op.Shuffle)[0].literals = [0, 2]),
  ],
  "the wrong column of a matrix": [
    fragment("colour = view[1];"),
    (all, { module }) => all(Op.Access)[0].setArg(2, module.constants.index(2)),
  ],
  "a lost discard": [
    fragment("colour = at; if (at.x < 0.5) discard;"),
    (all) => Object.assign(all(Op.Exit)[0], { op: Op.Return, code: 0 }),
  ],
  "an alignment that is not true": [shader("far.words[a & 3] = b;", FAR), (all) => (all(Op.Store)[0].payload = 16)],
  "a remainder for a quotient, in DXIL": [() => loadDxilCase("divmod"), turn(Op.UDiv, Op.URem)],
  "a dropped store, in DXIL": [() => loadDxilCase("repack"), drop(Op.Store)],
  "a sum for an exclusive or, in DXIL": [() => loadDxilCase("philox-int64"), turn(Op.Xor, Op.Add)],
};

afterEach(() => void vi.restoreAllMocks());

describeWith(["spirv-tools", "glslang"], "verify=true", () => {
  const verification = (input: Uint8Array, options?: Options) =>
    optimize(input, { verify: true, onError: "original", ...options }).report.verification!;

  it.each(Object.entries(faults))("catches %s", (_, [compile, fault]) => {
    const input = compile();
    expect(verification(input).verdict).toBe("agrees");
    plant(fault);
    expect(verification(input)).toMatchObject({
      verdict: "differs",
      pass: "dead-stores",
      reason: expect.not.stringContaining("read back"),
    });
  });

  it("fails the job, with the pass, the difference and the inputs that show it", () => {
    plant(swapOperands(Op.Sub));
    const message =
      /after the dead-stores step: in main.* byte 8 of set 0 binding 0 holds 0x.*Inputs:.*byte 4 of set 0 binding 0 = 0x/;
    expect(() => optimize(shader("words[2] = a - b;")(), { verify: true })).toThrow(
      expect.objectContaining({
        code: "optimizer-failed",
        place: { pass: "dead-stores" },
        message: expect.stringMatching(message),
      }),
    );
  });

  it("returns the input instead under onError=original", () => {
    plant(swapOperands(Op.Sub));
    const input = shader("words[2] = a - b;")();
    expect(Buffer.from(optimize(input, { verify: true, onError: "original" }).module)).toEqual(input);
  });

  it("tells a peephole pass from the others of its sweep", () => {
    vi.spyOn(simplifyAlgebra, "start").mockImplementation((_, context) => ({
      visit: (value) => void (value.op === Op.Xor && context.replace("planted", value, value.args[0])),
    }));
    expect(verification(shader("uint c = 2; words[2] = (a ^ b) + c * 3 + words[0];")()).pass).toBe("simplify-algebra");
  });

  it("does not let math=relaxed excuse a wrong integer", () => {
    plant(swapOperands(Op.Sub));
    expect(verification(shader("words[2] = a - b; floats[1] = x / 3.0;")(), { math: "relaxed" }).verdict).toBe(
      "differs",
    );
  });
});
