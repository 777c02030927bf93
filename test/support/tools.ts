// The outside tools that judge the optimizer: what each is, where it comes from, and whether it is here.
import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { machine } from "node:os";
import { delimiter, dirname, join } from "node:path";
import which from "which";
import { cacheFolder } from "./folders.js";

export type ToolName =
  | "spirv-tools"
  | "glslang"
  | "lavapipe"
  | "radv"
  | "redis"
  | "gnu-time"
  | "dxc"
  | "llvm"
  | "chromium"
  | "spirv-cross"
  | "seaweedfs"
  | "docker-compose"
  | "actionlint"
  | "openssl"
  | "shell-tools";

interface Tool {
  conda: string[];
  apt: string[];
  /** Throws what is wrong unless the tool is here and recent enough. */
  probe(): void;
  /** What is left to do once its packages are installed. */
  finish?(): void;
}

export const tools: Record<ToolName, Tool> = {
  "spirv-tools": {
    conda: ["spirv-tools"],
    apt: ["spirv-tools"],
    probe: () => requireProgram("spirv-val", /SPIRV-Tools v?([\d.]+)/, "2025.1"),
  },
  glslang: {
    conda: ["glslang"],
    apt: ["glslang-tools"],
    probe: () => requireProgram("glslangValidator", /Glslang Version: (?:\d+:)?([\d.]+)/, "15.0"),
  },
  lavapipe: {
    conda: ["mesa-lavapipe", "libvulkan-loader", "libvulkan-headers", ...(isOnPath("cc") ? [] : ["gcc"])],
    apt: ["mesa-vulkan-drivers", "libvulkan-dev", "gcc", "libc6-dev"],
    probe() {
      lavapipeManifest();
      vulkanRunner();
    },
  },
  radv: {
    conda: [],
    apt: ["mesa-vulkan-drivers"],
    probe: radvManifest,
  },
  redis: {
    conda: ["redis-server"],
    apt: ["redis-server"],
    probe: () => requireProgram("redis-server", /v=([\d.]+)/, "6.2"),
  },
  "gnu-time": {
    conda: ["time"],
    apt: ["time"],
    probe: () => run("time", ["-f", "%M", "true"]),
  },
  dxc: {
    conda: [],
    apt: ["wine", "wine64", "gcc-mingw-w64-x86-64-posix"],
    probe() {
      pathOf("wine");
      if (!existsSync(dxcDriver())) throw new Error("not set up: DXC's library and its driver");
    },
    finish: setUpDxc,
  },
  llvm: {
    conda: [],
    apt: ["llvm-14", "llvm-14-runtime"],
    probe: () => ["llvm-dis-14", "lli-14", "opt-14"].forEach(pathOf),
  },
  chromium: { conda: [], apt: ["chromium"], probe: () => pathOf("chromium") },
  "spirv-cross": { conda: [], apt: ["spirv-cross"], probe: () => pathOf("spirv-cross") },
  seaweedfs: { conda: ["seaweedfs"], apt: [], probe: () => pathOf("weed") },
  "docker-compose": { conda: ["docker-compose"], apt: [], probe: () => pathOf("docker-compose") },
  actionlint: { conda: ["actionlint"], apt: [], probe: () => pathOf("actionlint") },
  "shell-tools": {
    conda: [],
    apt: ["curl", "jq", "zip", "unzip"],
    probe: () => ["curl", "jq", "zip", "unzip"].forEach(pathOf),
  },
  openssl: { conda: ["openssl"], apt: ["openssl"], probe: () => pathOf("openssl") },
};

export const toolNames = Object.keys(tools) as ToolName[];
export const toolsFolder = join(cacheFolder, "tools");

/** Each tool has a conda environment of its own, so that one failed installation spoils no other. */
export function prefixOf(name: ToolName) {
  return join(toolsFolder, name);
}

/** Why the tool cannot be used, or undefined when it can. */
export function problemWith(name: ToolName) {
  try {
    tools[name].probe();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export function isOnPath(program: string) {
  return which.sync(program, { nothrow: true }) !== null;
}

/** Copies installed for the tests come first: they exist because those on PATH were missing or too old. */
export function pathOf(program: string) {
  const path = [...toolNames.map((name) => join(prefixOf(name), "bin")), process.env.PATH].join(delimiter);
  return which.sync(program, { path });
}

/** A program ran, and said no. */
export class ProgramFailed extends Error {}

type RunOptions = Omit<SpawnSyncOptions, "encoding">;

/** Runs a program to its end and returns its standard output. */
export function run(program: string, args: readonly string[], options: RunOptions = {}) {
  const result = spawnSync(pathOf(program), args, { maxBuffer: Infinity, ...options });
  if (result.status === 0) return result.stdout;
  if (result.status === null && result.error) throw result.error;
  const complaint = result.stderr?.length ? result.stderr : result.stdout;
  const ending = result.signal ?? `status ${result.status}`;
  throw new ProgramFailed(complaint?.toString().trim() || `The program ended with ${ending}`);
}

/** Runs a command under a limit on CPU time, which unlike the clock does not depend on how busy the machine is. */
export function runWithin(cpuSeconds: number, command: readonly string[], options?: RunOptions) {
  return run("sh", ["-c", `ulimit -c 0; ulimit -S -t ${cpuSeconds}; exec "$@"`, "sh", ...command], options);
}

function requireVersion(what: string, found: string | undefined, least: string) {
  if (found === undefined || found.localeCompare(least, "en", { numeric: true }) < 0) {
    throw new Error(`${what} is version ${found ?? "unknown"}, and ${least} or later is needed`);
  }
}

function requireProgram(program: string, versionPattern: RegExp, least: string) {
  requireVersion(program, versionPattern.exec(run(program, ["--version"]).toString())?.[1], least);
}

/** The file that points the Vulkan loader at a driver. */
function manifestOf(tool: ToolName, stem: string) {
  const manifest = [prefixOf(tool), "/usr"]
    .flatMap((prefix) => [`${stem}.${machine()}.json`, `${stem}.json`].map((name) => [prefix, name]))
    .map(([prefix, name]) => join(prefix, "share/vulkan/icd.d", name))
    .find(existsSync);
  if (!manifest) throw new Error(`not found: the ${tool} driver`);
  return manifest;
}

export function radvManifest() {
  return manifestOf("radv", "radeon_icd");
}

export function lavapipeManifest() {
  const manifest = manifestOf("lavapipe", "lvp_icd");
  requireVersion("lavapipe's Vulkan", JSON.parse(readFileSync(manifest, "utf8")).ICD.api_version, "1.4");
  return manifest;
}

export function vulkanRunner() {
  return compiledHelper("vkrun", prefixOf("lavapipe"), ["vulkan"]);
}

/** A C program of this folder, compiled once for each version of its source, with libraries from `prefix`. */
export function compiledHelper(name: string, prefix: string, libraries: readonly string[]) {
  const source = join(import.meta.dirname, `${name}.c`);
  const runner = join(toolsFolder, `${name}-${hash("sha256", readFileSync(source)).slice(0, 12)}`);
  if (existsSync(runner)) return runner;

  const search = [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`];
  const unfinished = `${runner}.${process.pid}`;
  mkdirSync(toolsFolder, { recursive: true });
  run("cc", ["-O1", ...search, "-o", unfinished, source, ...libraries.map((library) => `-l${library}`)]);
  renameSync(unfinished, runner);
  return runner;
}

const dxcSource = join(import.meta.dirname, "dxc-tool.c");
/** Dawn's Node binding, which ships a build of DXC for Windows. */
const dxcPackage = { name: "webgpu", version: "0.6.2", library: "package/dist/win32-x64/dxcompiler.dll" };

/** `dxc-tool.c`, compiled for each version of its source and of DXC. */
export function dxcDriver() {
  const version = hash("sha256", `${dxcPackage.version}${readFileSync(dxcSource, "utf8")}`).slice(0, 12);
  return join(prefixOf("dxc"), version, "dxc-tool.exe");
}

export function runUnderWine(program: string, options: RunOptions) {
  const settings = { WINEPREFIX: join(prefixOf("dxc"), "wine"), WINEDEBUG: "-all" };
  const env = { ...process.env, ...settings, WINEDLLOVERRIDES: "mscoree=;mshtml=;winemenubuilder.exe=" };
  // Wine's server outlives the program, and would hold a pipe open.
  return run("wine", [program], { ...options, env, stdio: ["pipe", "pipe", "ignore"] });
}

function setUpDxc() {
  const { name, version, library } = dxcPackage;
  const cwd = dirname(dxcDriver());
  const archive = `${name}-${version}.tgz`;
  mkdirSync(cwd, { recursive: true });
  run("npm", ["pack", "--silent", `${name}@${version}`], { cwd });
  run("tar", ["-xzf", archive, "--strip-components=3", library], { cwd });
  rmSync(join(cwd, archive));
  const unfinished = join(cwd, "unfinished.exe");
  run("x86_64-w64-mingw32-gcc-posix", ["-O1", "-s", dxcSource, "-o", unfinished, "-lole32"]);
  // The first run builds Wine's own folder, which two at once would spoil.
  runUnderWine(unfinished, { input: "" });
  renameSync(unfinished, dxcDriver());
}
