import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTempFolder } from "./folders.js";
import { radvManifest, runWithin, vulkanRunner } from "./tools.js";

/** How many RDNA 2 instructions RADV compiles each compute shader to; null where it fails or takes over 10 s. It needs no GPU. */
export function machineInstructions(modules: readonly Uint8Array[]) {
  return withTempFolder((cwd) => {
    modules.forEach((module, i) => writeFileSync(join(cwd, String(i)), module));
    const env = {
      ...process.env,
      VK_ICD_FILENAMES: radvManifest(),
      RADV_FORCE_FAMILY: "navi21",
      MESA_SHADER_CACHE_DISABLE: "true",
    };
    const output = runWithin(10, [vulkanRunner(), "stats", ...modules.map((_, i) => String(i))], {
      cwd,
      env,
    }).toString();
    const [, ...reports] = output.split(/^Module\t/m);
    return reports.map((report) => Number(/^Instructions\t(\d+)/m.exec(report)?.[1]) || null);
  });
}
