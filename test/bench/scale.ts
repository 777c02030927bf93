// npm run bench:scale. See docs/testing.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { optimize } from "shaderopt";
import { withTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import { pathOf, ProgramFailed } from "../support/tools.js";
import { listOf, optimizerOptions, userPath, type Query } from "./arguments.js";
import { conditions, warmCpuMs, measureProcess } from "./measure.js";
import { generate, shapeNames, type ShapeName } from "./shapes.js";
import { printTable } from "./table.js";

const sizesInKb = [90, 900];
const limits = { ratio: 15, peakMb: 250 };

const flags = new Command("bench:scale")
  .description("Measures how time and memory grow with a shader ten times the size.")
  .option("--shapes <names>", `any of ${shapeNames.join(", ")}`, listOf(shapeNames), shapeNames)
  .option("--peer", "also measure spirv-opt -O, which takes minutes")
  .option("--keep <folder>", "write the shaders here, laid out as a corpus", userPath)
  .addOption(optimizerOptions)
  .parse()
  .opts<{ shapes: ShapeName[]; peer?: boolean; keep?: string; options: Query }>();

interface Sample {
  file: string;
  module: Uint8Array;
}

function writeSamples(shape: ShapeName, folder: string) {
  mkdirSync(join(folder, shape), { recursive: true });
  return sizesInKb.map((kb): Sample => {
    const sample = { file: join(folder, shape, `${kb}k.spv`), module: generate(shape, kb * 1000) };
    writeFileSync(sample.file, sample.module);
    return sample;
  });
}

function ourColumns(samples: Sample[]) {
  const [small, large] = samples.map(
    ({ module }) =>
      () =>
        optimize(module, flags.options),
  );
  const [smallMs, largeMs] = [warmCpuMs(small), warmCpuMs(large)];
  const script = join(import.meta.dirname, "optimize-once.js");
  const { peakMb } = measureProcess([process.execPath, script, samples[1].file, JSON.stringify(flags.options)]);
  const within = largeMs / smallMs <= limits.ratio && peakMb < limits.peakMb;
  if (!within) process.exitCode = 1;
  return {
    "small ms": smallMs.toFixed(1),
    "large ms": largeMs.toFixed(1),
    ratio: (largeMs / smallMs).toFixed(1),
    "peak MB": Math.round(peakMb),
    limits: within ? "met" : "EXCEEDED",
  };
}

function peerColumns(samples: Sample[]) {
  const [small, large] = samples.map(({ file }) => {
    try {
      return measureProcess([pathOf("spirv-opt"), "-O", file, "-o", devNull]);
    } catch (error) {
      if (error instanceof ProgramFailed) return undefined;
      throw error;
    }
  });
  return {
    "peer small ms": small?.cpuMs.toFixed(0) ?? "failed",
    "peer large ms": large?.cpuMs.toFixed(0) ?? "failed",
    "peer ratio": small && large ? (large.cpuMs / small.cpuMs).toFixed(1) : "-",
    "peer peak MB": large?.peakMb.toFixed(0) ?? "-",
  };
}

await requireTools(["spirv-tools", "glslang", "gnu-time"]);
console.log(`${conditions()}\nLimits: ${limits.ratio} times the CPU time, and ${limits.peakMb} MB\n`);
withTempFolder((temp) => {
  const rows = flags.shapes.map((shape) => {
    const samples = writeSamples(shape, flags.keep ?? temp);
    const sizes = samples.map(({ module }) => Math.round(module.length / 1000)).join(", ");
    return { shape, KB: sizes, ...ourColumns(samples), ...(flags.peer && peerColumns(samples)) };
  });
  printTable(rows);
});
