import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTempFolder } from "./folders.js";
import { radvManifest, runWithin, vulkanRunner } from "./tools.js";

/** How many RDNA 2 instructions RADV compiles a compute shader to. It needs no GPU. */
export function machineInstructions(module: Uint8Array, cpuSeconds = 20) {
  return withTempFolder((cwd) => {
    writeFileSync(join(cwd, "module"), module);
    const env = {
      ...process.env,
      VK_ICD_FILENAMES: radvManifest(),
      RADV_FORCE_FAMILY: "navi21",
      MESA_SHADER_CACHE_DISABLE: "true",
    };
    const statistics = runWithin(cpuSeconds, [vulkanRunner(), "stats", "module"], { cwd, env }).toString();
    return Number(/^Instructions\t(\d+)/m.exec(statistics)![1]);
  });
}
