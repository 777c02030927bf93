// Runs what the docs print, as a reader would paste it.
import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { daemon, main } from "../cli/command.js";
import { workspace } from "../cli/workspace.js";
import type { Environment, Form } from "../jobs/forms.js";

export const root = join(import.meta.dirname, "../..");

/** A page's blocks of code, of one language or of all. */
export function blocksOf(page: string, language = "\\w+") {
  const fenced = new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm");
  return Array.from(readFileSync(join(root, page), "utf8").matchAll(fenced), ([, block]) => block);
}

/** A folder of files and a shell in it, in a project that has installed shaderopt. `flags` go to each of its commands. */
export function project(files: Parameters<typeof workspace>[0], more: Environment = {}, flags = "") {
  const programs = {
    "bin/shaderopt": `#!/bin/sh\nexec "${process.execPath}" "${main}" "$@" ${flags}\n`,
    "bin/npx": `#!/bin/sh\n[ "$1" != --no ] || shift\nexec "$@"\n`,
    "bin/npm": "#!/bin/sh\n",
  };
  const folder = workspace({ ...files, ...programs });
  const { cwd } = folder;
  for (const name of Object.keys(programs)) chmodSync(join(cwd, name), 0o755);
  const PATH = [join(cwd, "bin"), dirname(process.execPath), more.PATH, process.env.PATH]
    .filter(Boolean)
    .join(delimiter);
  const shell = (lines: string[]) =>
    new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
      execFile(
        "bash",
        ["--norc", "-eo", "pipefail", "-c", lines.join("\n")],
        { cwd, env: { ...more, PATH } },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { ...folder, shell };
}

/** Starts a form of the service by its commands, and gives its URL. */
export async function serve(form: Form) {
  const environment = await form();
  const [{ url }] = await Promise.all([
    daemon("serve", environment),
    environment.REDIS_URL && daemon("worker", environment),
  ]);
  return url;
}
