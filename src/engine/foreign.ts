/** What people send by mistake, tried in order on the first bytes read as Latin-1, with what to do about it. */
const LOOKALIKES: [RegExp, string][] = [
  [/^$/, "it is empty. With curl, send the file as --data-binary @FILE."],
  [/^version https:\/\/git-lfs/, "it is a Git LFS pointer. Run `git lfs pull` to get the file itself."],
  [/^DXBC/, "it is Shader Model 5 bytecode (DXBC), which is not supported. Compile for 6.0 or later with DXC."],
  [/^\x1f\x8b/, "it is compressed with gzip. Unpack it first."],
  [/^PK\x03\x04/, "it is a zip archive. Send the modules in it one at a time."],
  [/^\s*(AwIjBw|ByMCAw|RFhCQ)/, "it is a module in base64. Send the bytes themselves."],
  [/0x07230203|0x03,\s*0x02,\s*0x23,\s*0x07/i, "it is a module written out as source code. Send the binary."],
  [/\bOp(Capability|MemoryModel)\b/, "it is SPIR-V assembly text. Assemble it with `spirv-as`."],
  [/#\s*version\s+\d|\bgl_[A-Z]|\blayout\s*\(/, "it looks like GLSL source. Compile it with `glslangValidator -V`."],
  [
    /\bSV_[A-Za-z]|\bnumthreads\b|\bcbuffer\b|\bregister\s*\(|\bfloat[234]\b/,
    "it looks like HLSL source. Compile it with `dxc`.",
  ],
  [/@(vertex|fragment|compute|group)\b/, "it looks like WGSL source. Compile it to SPIR-V first."],
  [/^[^\n]{1,255}\.(spv|dxil)\s*$/, "it is a file name. With curl, put @ before it: --data-binary @FILE."],
];

const SAMPLE_BYTES = 4096;

export function describeForeign(bytes: Uint8Array): string {
  const sample = Buffer.from(bytes.subarray(0, SAMPLE_BYTES));
  // Without its zeros, text that Windows saved as UTF-16 reads like any other.
  const text = sample.toString("latin1").replaceAll("\0", "");
  const known = LOOKALIKES.find(([pattern]) => pattern.test(text || sample.toString("latin1")));
  return known?.[1] ?? `it begins with the bytes ${sample.toString("hex", 0, 4)}, not with 03022307 or DXBC.`;
}
