/** What people send by mistake, tried in order on the first bytes read as Latin-1, with what to do about it. */
type Lookalikes = [RegExp, string][];

const BINARIES: Lookalikes = [
  [/^$/, "it is empty. With curl, send the file as --data-binary @FILE."],
  [/^DXBC/, "it is Shader Model 5 bytecode (DXBC), which is not supported. Compile for 6.0 or later with DXC."],
  [/^\x1f\x8b/, "it is compressed with gzip. Unpack it first or, over HTTP, send it with Content-Encoding: gzip."],
  [/^PK\x03\x04/, "it is a zip archive. Unpack it first or, over HTTP, send it to /v1/batches."],
  [
    /^(\xef\xbb\xbf\x03\x02#\x07|\xff\xfe\x03\0\x02\0#\0\x07\0)/,
    "it is a binary that was saved as text, as PowerShell's > does, and is damaged. Have the compiler write it with -o.",
  ],
];

const TEXTS: Lookalikes = [
  [/^version https:\/\/git-lfs/, "it is a Git LFS pointer. Run `git lfs pull` to get the file itself."],
  [/^\s*(AwIjBw|ByMCAw|RFhCQ)/, "it is a module in base64. Send the bytes themselves."],
  [/0x07230203|0x03,\s*0x02,\s*0x23,\s*0x07/i, "it is a module written out as source code. Send the binary."],
  [/^; SPIR-V; /, "it is assembly text that has lost its line breaks. With curl, send it as --data-binary @FILE."],
  [/^\/\/ Module Version \d/m, "it is glslang's listing of a module. Send the binary, or the text of `spirv-dis`."],
  [
    /\bOp(Capability|MemoryModel)\b/,
    "it holds SPIR-V assembly, but starts with something else. Begin each line above the first instruction with ;, " +
      "and save the file as UTF-8.",
  ],
  [/^; (Input signature|shader hash):|^target (datalayout|triple) =/m, "it is a listing of LLVM IR. Send the binary."],
  [/#\s*version\s+\d|\bgl_[A-Z]|\blayout\s*\(/, "it looks like GLSL source. Compile it with `glslangValidator -V`."],
  [
    /\bSV_[A-Za-z]|\bnumthreads\b|\bcbuffer\b|\bregister\s*\(|\bfloat[234]\b/,
    "it looks like HLSL source. Compile it with `dxc`.",
  ],
  [/@(vertex|fragment|compute|group)\b/, "it looks like WGSL source. Compile it to SPIR-V first."],
  [/^[^\n]{1,255}\.(spv|spvasm|dxil)\s*$/, "it is a file name. With curl, put @ before it: --data-binary @FILE."],
];

/** A damaged binary holds names and whole sources, and is not to be taken for them. */
const NOT_TEXT = /[\x01-\x08\x0e-\x19\x1c-\x1f]/;
const SAMPLE_BYTES = 4096;

export function describeForeign(bytes: Uint8Array): string {
  const sample = Buffer.from(bytes.subarray(0, SAMPLE_BYTES));
  const start = sample.toString("latin1");
  const match = (lookalikes: Lookalikes, text: string): string | undefined =>
    lookalikes.find(([pattern]) => pattern.test(text))?.[1];
  // Without its zeros, text that Windows saved as UTF-16 reads like any other.
  const known = match(BINARIES, start) ?? (NOT_TEXT.test(start) ? undefined : match(TEXTS, start.replaceAll("\0", "")));
  return known ?? `it begins with the bytes ${sample.toString("hex", 0, 4)}, not with 03022307 or DXBC.`;
}
