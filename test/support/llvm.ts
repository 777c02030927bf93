// Runs a DXIL compute shader on LLVM's JIT, with the `dx.op` functions written out as DXIL.rst describes them.
// The threads run in turn. Every binding is the same buffer, and a structured buffer's stride is a thread's share.
import { hash } from "node:crypto";
import { bitcodeOf } from "./dxil.js";
import { ProgramFailed, run, runWithin } from "./tools.js";

const THREADS = 64;
export const BYTES_PER_THREAD = 32;
const BYTES = THREADS * BYTES_PER_THREAD;
const BUFFER = `[${BYTES} x i8]`;
const LANES = [0, 1, 2, 3];
const EDGES = [0, 1, 0xffffffff, 0x80000000, 0x7fffffff, 0xffff, 0x10000, 0x80808080];
const TYPES: Record<string, string> = { i16: "i16", i32: "i32", i64: "i64", f32: "float", f64: "double" };

/** Random words, with one in eight an edge case. */
export function bufferContents(seed = 1) {
  const buffer = Buffer.alloc(BYTES);
  for (let at = 0; at < BYTES; at += 4) {
    const dice = hash("md5", `${seed} ${at}`, "buffer");
    buffer.writeUInt32LE(dice[4] < 32 ? EDGES[dice[4] % 8] : dice.readUInt32LE(), at);
  }
  return buffer;
}

/** A function whose parameters are `%p0`, the opcode, and on. `bits` is the width of its overload `T`. */
interface Declaration {
  result: string;
  T: string;
  bits: number;
}

const lanes = (line: (lane: number) => string) => LANES.map(line).join("\n");

function returning(struct: string, values: readonly string[]) {
  const steps = values.map(
    (value, i) => `%r${i} = insertvalue ${struct} ${i ? `%r${i - 1}` : "zeroinitializer"}, ${value}, ${i}`,
  );
  return [...steps, `ret ${struct} %r${values.length - 1}`].join("\n");
}

/** Returns the value for the opcode, and traps on any other. */
function byOpcode(type: string, values: Record<number, string>) {
  const cases = Object.keys(values).map((opcode) => `i32 ${opcode}, label %is${opcode}`);
  const blocks = Object.entries(values).map(
    ([opcode, value]) => `is${opcode}:\n%v${opcode} = ${value}\nret ${type} %v${opcode}`,
  );
  return [
    `switch i32 %p0, label %other [${cases.join(" ")}]`,
    ...blocks,
    "other:\ncall void @abort()\nunreachable",
  ].join("\n");
}

/** Each lane that is masked off or out of range points at a scratch word. */
function places({ T, bits }: Declaration, mask: string) {
  return `%raw = icmp eq i32 %p3, -1
    %wide = zext i32 %p2 to i64
    %within = zext i32 %p3 to i64
    %element = mul i64 %wide, ${BYTES_PER_THREAD}
    %member = add i64 %element, %within
    %start = select i1 %raw, i64 %wide, i64 %member
    %scratch = alloca ${T}
    store ${T} zeroinitializer, ${T}* %scratch
    ${lanes(
      (i) => `%at${i} = add i64 %start, ${(i * bits) / 8}
        %fits${i} = icmp ule i64 %at${i}, ${BYTES - bits / 8}
        %bit${i} = and i8 ${mask}, ${1 << i}
        %wanted${i} = icmp ne i8 %bit${i}, 0
        %on${i} = and i1 %fits${i}, %wanted${i}
        %byte${i} = getelementptr ${BUFFER}, ${BUFFER}* @buffer, i64 0, i64 %at${i}
        %typed${i} = bitcast i8* %byte${i} to ${T}*
        %place${i} = select i1 %on${i}, ${T}* %typed${i}, ${T}* %scratch`,
    )}`;
}

const load = (mask: string) => (own: Declaration) =>
  `${places(own, mask)}
  ${lanes((i) => `%v${i} = load ${own.T}, ${own.T}* %place${i}, align 1`)}
  ${returning(
    own.result,
    LANES.map((i) => `${own.T} %v${i}`),
  )}`;

const store = (own: Declaration) =>
  `${places(own, "%p8")}\n${lanes((i) => `store ${own.T} %p${4 + i}, ${own.T}* %place${i}, align 1`)}\nret void`;

const FIELD = `%width = and i32 %p1, 31
  %offset = and i32 %p2, 31
  %limit = shl i32 1, %width
  %ones = sub i32 %limit, 1`;

const intrinsic = (name: string, { T, bits }: Declaration, ...args: string[]) =>
  `call ${T} @llvm.${name}.${T[0] === "i" ? "i" : "f"}${bits}(${args.map((arg) => `${T} ${arg}`).join(", ")})`;
const handle = ({ result }: Declaration) => `ret ${result} zeroinitializer`;
const threadId = "%id = load i32, i32* @thread";
const alongX = () => `${threadId}\n%x = icmp eq i32 %p1, 0\n%r = select i1 %x, i32 %id, i32 0\nret i32 %r`;

const BODIES: Record<string, (own: Declaration) => string> = {
  createHandle: handle,
  createHandleFromBinding: handle,
  annotateHandle: handle,
  barrier: () => "ret void",
  threadId: alongX,
  threadIdInGroup: alongX,
  flattenedThreadIdInGroup: () => `${threadId}\nret i32 %id`,
  bufferLoad: load("15"),
  rawBufferLoad: load("%p4"),
  bufferStore: store,
  rawBufferStore: store,
  unary: (own) =>
    byOpcode(
      own.T,
      own.T[0] === "i"
        ? { 30: intrinsic("bitreverse", own, "%p1") }
        : { 6: intrinsic("fabs", own, "%p1"), 27: intrinsic("floor", own, "%p1") },
    ),
  // The searches count from their own end. For the signed one, a bit is set if it differs from the sign.
  unaryBits: ({ T, bits }) => `%sign = ashr ${T} %p1, ${bits - 1}
    %differing = xor ${T} %p1, %sign
    %signed = icmp eq i32 %p0, 34
    %x = select i1 %signed, ${T} %differing, ${T} %p1
    %none = icmp eq ${T} %x, 0
    ${["ctpop", "cttz", "ctlz"]
      .map(
        (name) => `%wide.${name} = call ${T} @llvm.${name}.${T}(${T} %x${name === "ctpop" ? "" : ", i1 false"})
          %${name} = ${bits === 32 ? "bitcast" : bits < 32 ? "zext" : "trunc"} ${T} %wide.${name} to i32`,
      )
      .join("\n")}
    ${byOpcode("i32", {
      31: "add i32 %ctpop, 0",
      32: "select i1 %none, i32 -1, i32 %cttz",
      33: "select i1 %none, i32 -1, i32 %ctlz",
      34: "select i1 %none, i32 -1, i32 %ctlz",
    })}`,
  binary(own) {
    const names =
      own.T[0] === "i" ? { 37: "smax", 38: "smin", 39: "umax", 40: "umin" } : { 35: "maxnum", 36: "minnum" };
    const calls = Object.entries(names).map(([opcode, name]) => [opcode, intrinsic(name, own, "%p1", "%p2")]);
    return byOpcode(own.T, Object.fromEntries(calls));
  },
  // The products give their high word first. A zero divisor gives all ones twice.
  binaryWithTwoOuts: ({ result }) => `%signed = icmp eq i32 %p0, 41
    ${[1, 2].map((i) => `%s${i} = sext i32 %p${i} to i64\n%u${i} = zext i32 %p${i} to i64\n%w${i} = select i1 %signed, i64 %s${i}, i64 %u${i}`).join("\n")}
    %product = mul i64 %w1, %w2
    %top = lshr i64 %product, 32
    %high = trunc i64 %top to i32
    %low = trunc i64 %product to i32
    %zero = icmp eq i32 %p2, 0
    %all = sext i1 %zero to i32
    %divisor = or i32 %p2, %all
    %q = udiv i32 %p1, %divisor
    %r = urem i32 %p1, %divisor
    %quotient = or i32 %q, %all
    %remainder = or i32 %r, %all
    %divides = icmp eq i32 %p0, 43
    %first = select i1 %divides, i32 %quotient, i32 %high
    %second = select i1 %divides, i32 %remainder, i32 %low
    ${returning(result, ["i32 %first", "i32 %second"])}`,
  tertiary: ({ bits }) =>
    bits === 64
      ? "%product = mul i64 %p1, %p2\n%r = add i64 %product, %p3\nret i64 %r"
      : `${FIELD}
    %product = mul i32 %p1, %p2
    %down = lshr i32 %p3, %offset
    %extended = ashr i32 %p3, %offset
    %field = and i32 %extended, %ones
    %sign = lshr i32 %limit, 1
    %flipped = xor i32 %field, %sign
    ${byOpcode("i32", { 48: "add i32 %product, %p3", 49: "add i32 %product, %p3", 51: "sub i32 %flipped, %sign", 52: "and i32 %down, %ones" })}`,
  quaternary: () => `${FIELD}
    %mask = shl i32 %ones, %offset
    %up = shl i32 %p3, %offset
    %change = xor i32 %up, %p4
    %part = and i32 %change, %mask
    ${byOpcode("i32", { 53: "xor i32 %p4, %part" })}`,
  // Mode 0 truncates, and modes 1 and 2 clamp to an unsigned and a signed byte.
  pack4x8: (own) => `%mode = zext i8 %p1 to i32
    %low = extractelement <3 x i32> <i32 -2147483648, i32 0, i32 -128>, i32 %mode
    %high = extractelement <3 x i32> <i32 2147483647, i32 255, i32 127>, i32 %mode
    ${lanes(
      (i) => `%raised${i} = ${intrinsic("smax", own, `%p${2 + i}`, "%low")}
        %clamped${i} = ${intrinsic("smin", own, `%raised${i}`, "%high")}
        %byte${i} = trunc i32 %clamped${i} to i8
        %bytes${i} = insertelement <4 x i8> ${i ? `%bytes${i - 1}` : "undef"}, i8 %byte${i}, i32 ${i}`,
    )}
    %r = bitcast <4 x i8> %bytes3 to i32
    ret i32 %r`,
  unpack4x8: ({ result, T }) => `%signed = icmp eq i8 %p1, 1
    %bytes = bitcast i32 %p2 to <4 x i8>
    ${lanes(
      (i) => `%byte${i} = extractelement <4 x i8> %bytes, i32 ${i}
        %u${i} = zext i8 %byte${i} to ${T}
        %s${i} = sext i8 %byte${i} to ${T}
        %v${i} = select i1 %signed, ${T} %s${i}, ${T} %u${i}`,
    )}
    ${returning(
      result,
      LANES.map((i) => `${T} %v${i}`),
    )}`,
  makeDouble: () => `%low = insertelement <2 x i32> undef, i32 %p1, i32 0
    %both = insertelement <2 x i32> %low, i32 %p2, i32 1
    %r = bitcast <2 x i32> %both to double
    ret double %r`,
  splitDouble: ({ result }) => `%both = bitcast double %p1 to <2 x i32>
    ${[0, 1].map((i) => `%v${i} = extractelement <2 x i32> %both, i32 ${i}`).join("\n")}
    ${returning(result, ["i32 %v0", "i32 %v1"])}`,
};

function define(_: string, result: string, name: string, family: string, overload = "i32", parameters: string) {
  if (!(family in BODIES && overload in TYPES)) throw new ProgramFailed(`${name} cannot be run`);
  const named = parameters.split(", ").map((type, i) => `${type} %p${i}`);
  const body = BODIES[family]({ result, T: TYPES[overload], bits: Number(overload.slice(1)) });
  return `define ${result} @${name}(${named.join(", ")}) {\n${body}\n}`;
}

/** The buffer after a dispatch. Throws `ProgramFailed` if the shader needs an operation that is not written out. */
export function runOnLlvm(container: Uint8Array, contents: Buffer = bufferContents()) {
  const shader = run("llvm-dis-14", ["-"], { input: bitcodeOf(container) })
    .toString()
    .replace(/^(target|attributes) .*|(?<=^d.*\)) #\d+/gm, "")
    .replace(/external (addrspace\(3\) global .*), align/g, "$1 zeroinitializer, align")
    .replaceAll("@main", "@shader")
    // DXIL's fast operations leave a driver some freedom, which LLVM would take differently for input and output.
    .replaceAll(" fast ", " ")
    .replace(/(@dx\.op\.(?:rawB|b)uffer\w+\.\w+\((?:[^,]+, ){3}i32) undef/g, "$1 -1")
    .replace(/^declare (\S+) @(dx\.op\.(\w+)(?:\.([^(]+))?)\((.*)\).*/gm, define);
  const intrinsics = [...shader.matchAll(/call (\w+ @llvm\.(?!lifetime)[\w.]+)\((.*)\)/g)].map(
    ([, name, args]) =>
      `declare ${name}(${args.replace(/ [^,\s]+(?=,|$)/g, (word) => (/^ (i\d+|float|double)$/.test(word) ? word : ""))})`,
  );
  const bytes = Buffer.concat([contents], BYTES).toString("hex").replace(/../g, "\\$&");
  const program = `${shader}
    ${[...new Set(intrinsics)].join("\n")}
    declare void @abort()
    declare i64 @write(i32, i8*, i64)
    @buffer = global ${BUFFER} c"${bytes}"
    @thread = global i32 0
    define i32 @main() {
      ${Array.from({ length: THREADS }, (_, id) => `store i32 ${id}, i32* @thread\ncall void @shader()`).join("\n")}
      call i64 @write(i32 1, i8* getelementptr (${BUFFER}, ${BUFFER}* @buffer, i32 0, i32 0), i64 ${BYTES})
      ret i32 0
    }`;
  return runWithin(20, ["lli-14", "-O0", "-"], { input: program }) as Buffer;
}
