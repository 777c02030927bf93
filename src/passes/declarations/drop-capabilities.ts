import type { ModulePass } from "../pass.js";

export const dropCapabilities: ModulePass = {
  name: "drop-capabilities",
  summary: "Stops requiring the number types and storage features that the module no longer uses",
  scope: "module",
  run(context) {
    context.featuresRemoved = context.target.dropUnusedFeatures((declaration) =>
      context.rewrote("unused-feature", [declaration]),
    );
  },
};
