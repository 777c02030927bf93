// Does what a Dockerfile says, with a folder for each stage and this machine's Node for the base image.
import { cpSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { basename, isAbsolute, join, posix, relative } from "node:path";
import picomatch from "picomatch";
import { checkout, execute, type Environment } from "./programs.js";

export class Stage {
  readonly env: Environment = {};
  user = "root";
  workdir = "/";
  entrypoint: string[] = [];
  command: string[] = [];
  healthCheck: string[] = [];

  constructor(private readonly root: string) {}

  /** Where a path of the image is on this machine. */
  pathOf(path: string) {
    return join(this.root, posix.resolve(this.workdir, path));
  }

  /** The command line of a container, whose own command takes the place of the image's. */
  commandLine(command = this.command) {
    return [...this.entrypoint, ...command];
  }

  /** Of the exec form. Absolute paths are the image's. */
  parseCommand(json: string): string[] {
    return JSON.parse(json).map((word: string) => (isAbsolute(word) ? this.pathOf(word) : word));
  }
}

function linesOf(file: string) {
  const lines = readFileSync(join(checkout, file), "utf8").replaceAll("\\\n", "").split("\n");
  return lines.filter((line) => /^[^#\s]/.test(line));
}

function copy(words: string[], stage: Stage, stages: Map<string, Stage>) {
  const from = /^--from=(.*)/.exec(words[0])?.[1];
  const isIgnored = picomatch(linesOf(".dockerignore"), { dot: true });
  const filter = (path: string) => from !== undefined || !isIgnored(relative(checkout, path));
  const target = words.at(-1)!;
  for (const word of words.slice(from === undefined ? 0 : 1, -1)) {
    const source = from === undefined ? join(checkout, word) : stages.get(from)!.pathOf(word);
    if (!filter(source)) throw new Error(`.dockerignore leaves out ${word}`);
    const name = statSync(source).isFile() && target.endsWith("/") ? basename(source) : "";
    // A link out of the build context would let a later step write to the checkout.
    const links = from === undefined ? { dereference: true } : { verbatimSymlinks: true };
    cpSync(source, join(stage.pathOf(target), name), { recursive: true, filter, ...links });
  }
}

/** The stages by name. The last, which has none, is `image`. Whatever cannot be replayed faithfully is an error. */
export async function replayDockerfile(folder: string) {
  const stages = new Map<string, Stage>();
  let stage!: Stage;
  for (const line of linesOf("Dockerfile")) {
    const [instruction, ...words] = line.split(/\s+/);
    const rest = words.join(" ");
    if (instruction === "FROM" && words[0].startsWith("node:")) {
      const name = words[2] ?? "image";
      stages.set(name, (stage = new Stage(join(folder, name))));
    } else if (instruction === "WORKDIR") {
      stage.workdir = posix.resolve(stage.workdir, rest);
      mkdirSync(stage.pathOf("."), { recursive: true });
    } else if (instruction === "RUN" && !/(^|[\s=>"'])[/~]/.test(rest)) {
      await execute(["sh", "-c", rest], { cwd: stage.pathOf("."), env: stage.env });
    } else if (instruction === "COPY") copy(words, stage, stages);
    else if (instruction === "ENV") Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split("="))));
    else if (instruction === "USER") stage.user = rest;
    else if (instruction === "HEALTHCHECK") stage.healthCheck = stage.parseCommand(rest.replace(/^.*?\bCMD /, ""));
    else if (instruction === "ENTRYPOINT") stage.entrypoint = stage.parseCommand(rest);
    else if (instruction === "CMD") stage.command = stage.parseCommand(rest);
    else if (instruction !== "EXPOSE") throw new Error(`Cannot replay: ${line}`);
  }
  return stages;
}
