// The product as it is delivered. One file, so that the tarball can be packed from the image's build.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { makeTempFolder } from "../support/folders.js";
import { casePath, describeWith, startRedis } from "../support/index.js";
import { pathOf } from "../support/tools.js";
import { composeConfig, KEY, SECRETS } from "./compose.js";
import { replayDockerfile, type Stage } from "./image.js";
import { checkout, execute, launch, type Environment } from "./programs.js";

const INSTALL_MS = 1_200_000;
const HOST = "127.0.0.1";
const SHADER = casePath("fragmented.spvasm");
const optimized = Buffer.from(optimize(readFileSync(SHADER)).module);

const folder = makeTempFolder();
const projects = { "npm pack": join(folder, "from-tarball"), "a git URL": join(folder, "from-git") };
let image: Stage;

async function install(cwd: string, spec: string) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await execute(["npm", "install", spec], { cwd });
}

async function buildImageAndTarball() {
  const stages = await replayDockerfile(join(folder, "stages"));
  image = stages.get("image")!;
  // That stage has just run the build. Installing from git shows that packing runs it too.
  const pack = ["npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", folder];
  const tarball = await execute(pack, { cwd: stages.get("build")!.pathOf(".") });
  await install(projects["npm pack"], join(folder, tarball.trim()));
}

/** From a repository of the working tree, so that what is not yet committed is tested too. */
async function installFromGit() {
  const cwd = join(folder, "repository");
  const files = await execute(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: checkout,
  });
  for (const file of files.split("\0").filter((each) => each && existsSync(join(checkout, each))))
    cpSync(join(checkout, file), join(cwd, file));
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgSign=false"];
  for (const step of ["init", "add --all", "commit --message=all"])
    await execute([...git, ...step.split(" ")], { cwd });
  await install(projects["a git URL"], `git+${pathToFileURL(cwd)}`);
}

beforeAll(async () => {
  // Both are left to end, so that neither writes to a folder that is being removed.
  const installs = [buildImageAndTarball(), installFromGit()];
  await Promise.allSettled(installs);
  await Promise.all(installs);
}, INSTALL_MS);

afterAll(() => rmSync(folder, { recursive: true }), INSTALL_MS);

function patiently<T>(check: () => Promise<T>) {
  return vi.waitFor(check, { timeout: 40_000, interval: 200 });
}

async function expectService(url: string, credentials = {}) {
  // No connection is left for the server's drain to wait on.
  const headers = { ...credentials, connection: "close" };
  const request = {
    method: "POST",
    body: readFileSync(SHADER),
    headers: { ...headers, accept: "application/octet-stream" },
  };
  const answer = await fetch(`${url}/v1/optimize`, request);
  expect(answer.status).toBe(200);
  expect(Buffer.from(await answer.arrayBuffer())).toEqual(optimized);

  const page = await (await fetch(url, { headers })).text();
  const assets = Array.from(page.matchAll(/(?:src|href)="([^"]*assets\/[^"]+)"/g), ([, path]) => path);
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const path of [...assets, "dashboard.json", "docs"]) {
    const file = await fetch(new URL(path, url), { headers });
    expect(file.status, path).toBe(200);
    expect(await file.text(), path).not.toBe("");
  }
}

const CONSUMER = `
  import { analyze, optimize, ShaderoptError, type Options, type Report } from "shaderopt";

  export function use(bytes: Uint8Array) {
    const options: Options = { preset: "speed", skip: [] };
    const { module, report }: { module: Uint8Array; report: Report } = optimize(bytes, options);
    // @ts-expect-error The types are real ones.
    report.output.byts;
    try {
      // @ts-expect-error
      optimize(bytes, { preset: "fastest" });
    } catch (error) {
      return [module.length, analyze(bytes).format, error instanceof ShaderoptError && error.code];
    }
  }`;

describe.each(Object.entries(projects))("installed from %s", (_, cwd) => {
  const command = join(cwd, "node_modules/.bin/shaderopt");

  it("the command optimizes a file and a folder", async () => {
    await execute([command, "optimize", SHADER, "-o", "out.spv"], { cwd });
    expect(readFileSync(join(cwd, "out.spv"))).toEqual(optimized);

    for (const name of ["a", "b", "c"]) cpSync(casePath("repack.dxil"), join(cwd, `in/${name}.dxil`));
    await execute([command, "optimize", "in", "-o", "out"], { cwd });
    const expected = Buffer.from(optimize(readFileSync(casePath("repack.dxil"))).module);
    expect(readFileSync(join(cwd, "out/c.dxil"))).toEqual(expected);
  });

  it("the server optimizes, and serves its dashboard", async () => {
    const port = await getPort({ host: HOST });
    const server = launch([command, "serve"], { cwd, env: { PORT: `${port}`, SHADEROPT_WORKERS: "1" } });
    await patiently(() => fetch(`http://${HOST}:${port}/healthz`));
    await expectService(`http://${HOST}:${port}`);
    expect(await server.stop()).toBe(0);
  });

  it("the library has its types", async () => {
    writeFileSync(join(cwd, "consumer.ts"), CONSUMER);
    const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
    await execute(["node", tsc, "--strict", "--module", "nodenext", "--target", "es2023", "consumer.ts"], { cwd });
    const script = `import { use } from "./consumer.js"; import { readFileSync } from "node:fs";
      console.log(JSON.stringify(use(readFileSync(process.argv[1]))));`;
    const printed = await execute(["node", "--input-type=module", "-e", script, SHADER], { cwd });
    expect(JSON.parse(printed)).toEqual([optimized.length, "spirv", "invalid-option"]);
  });
});

/** Containers here share a network, so each gets ports of its own, on loopback. */
async function startContainer(environment: Environment, command?: string[]) {
  const [PORT, SHADEROPT_WORKER_PORT] = [`${await getPort({ host: HOST })}`, `${await getPort({ host: HOST })}`];
  const env = { ...image.env, ...environment, HOST, PORT, SHADEROPT_WORKER_PORT, SHADEROPT_WORKERS: "1" };
  const place = { cwd: image.pathOf("."), env };
  const { stop } = launch(image.commandLine(command), place);
  const checkHealth = () => execute(image.healthCheck, place);
  await patiently(checkHealth);
  return { url: `http://${HOST}:${PORT}`, checkHealth, stop };
}

const authorized = { authorization: `Bearer ${KEY}` };

describe("the Dockerfile's image", () => {
  it("runs as a user, with no sources or development packages", () => {
    expect(image.user).toMatch(/^[1-9]\d*:/);
    const paths = ["src", "node_modules/vitest", "node_modules/fastify"];
    expect(paths.filter((path) => existsSync(image.pathOf(`/app/${path}`)))).toEqual(["node_modules/fastify"]);
  });

  it("does not start without keys", async () => {
    const place = { cwd: image.pathOf("."), env: { ...image.env, PORT: "0" }, timeout: 30_000 };
    await expect(execute(image.commandLine(), place)).rejects.toThrow("SHADEROPT_API_KEYS");
  });

  it("serves by itself, and is healthy until it is stopped", async () => {
    const { url, checkHealth, stop } = await startContainer({ SHADEROPT_API_KEYS: SECRETS.SHADEROPT_API_KEYS });
    await expectService(url, authorized);
    expect(await stop()).toBe(0);
    await expect(checkHealth()).rejects.toThrow("ECONNREFUSED");
  });
});

describeWith(["docker-compose", "redis"], "the compose file's services", () => {
  it("work together, each with its own command, settings and health check", async () => {
    const { api, worker, redis } = (await composeConfig(SECRETS)).services;
    const server = await startRedis({ flags: redis.command.slice(1) });
    onTestFinished(server.stop);
    const [, client, ...check] = redis.healthcheck.test;
    const ask = (args: string[], env = redis.environment) =>
      execute([pathOf(client), "-h", HOST, "-p", `${server.port}`, ...args], { cwd: folder, env });
    expect(await ask(check)).toContain("PONG");
    await expect(ask(check, {})).rejects.toThrow("NOAUTH");
    expect(await ask(["info"])).toMatch(/maxmemory_policy:noeviction.*aof_enabled:1/s);

    const start = ({ environment, command }: typeof api) => {
      const REDIS_URL = environment.REDIS_URL.replace("@redis:6379", `@${HOST}:${server.port}`);
      return startContainer({ ...environment, REDIS_URL }, command);
    };
    const containers = await Promise.all([api, worker, worker].map(start));
    expect((await fetch(`${containers[0].url}/v1/jobs`)).status).toBe(401);
    await expectService(containers[0].url, authorized);
    expect(await Promise.all(containers.map(({ stop }) => stop()))).toEqual([0, 0, 0]);
  });
});
