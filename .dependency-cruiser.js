/** What each folder of `src` may import, besides itself. */
const engineLayers = {
  ir: [],
  analysis: ["ir"],
  passes: ["analysis", "ir"],
  interpreter: ["analysis", "ir"],
  spirv: ["ir"],
  dxil: ["ir"],
  engine: ["passes", "interpreter", "analysis", "spirv", "dxil", "ir"],
};
// The errors that callers meet are defined at the bottom, where the readers throw them.
const engineApi = ["engine", "ir/errors"];
const serviceLayers = {
  jobs: engineApi,
  http: ["jobs", ...engineApi],
  cli: ["http", "jobs", ...engineApi],
  dashboard: ["http", "engine"],
};
const layers = { ...engineLayers, ...serviceLayers };

const within = (names) => `^src/(${names.join("|")})[/.]`;
const engine = within(Object.keys(engineLayers));

const rules = [
  ...Object.entries(layers).map(([layer, below]) => ({
    name: `layer-${layer}`,
    comment: `src/${layer} may import only: ${[layer, ...below].join(", ")}`,
    from: { path: within([layer]) },
    to: { path: "^(src|test)/", pathNot: within([layer, ...below]) },
  })),
  {
    name: "unknown-layer",
    comment: "Give a new folder its place among the layers",
    from: { path: "^src/", pathNot: within(Object.keys(layers)) },
    to: {},
  },
  {
    name: "engine-does-no-io",
    from: { path: engine },
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?(assert|buffer|crypto|perf_hooks|util)(/|$)" },
  },
  {
    name: "library-loads-no-server-code",
    from: { path: engine },
    to: { path: "node_modules/", pathNot: "node_modules/(zod|fastest-levenshtein)/" },
  },
  {
    name: "dashboard-takes-only-types",
    comment: "It runs in a browser, and reaches the server over HTTP",
    from: { path: within(["dashboard"]) },
    to: { path: "^src/", pathNot: within(["dashboard"]), dependencyTypesNot: ["type-only"] },
  },
  {
    name: "no-runtime-cycle",
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
  {
    name: "installed-for-users",
    comment: "What the product imports is listed under dependencies, unless it is bundled",
    from: { pathNot: within(["dashboard"]) },
    to: { dependencyTypes: ["npm-dev", "npm-no-pkg"], dependencyTypesNot: ["type-only"] },
  },
  { name: "resolvable", from: {}, to: { couldNotResolve: true } },
];

export default {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
    },
  },
};
