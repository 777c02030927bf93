// The command and the engine as one script, with V8's bytecode beside it: `npm run build:command` writes both.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { types } from "node:util";
import { Script } from "node:vm";

type Program = typeof import("./program.js");

/** Within the bundle, every file has this folder for its own. */
export const commandFolder = import.meta.dirname;
const bundlePath = join(commandFolder, "command.cjs");
export const bytecodePath = join(commandFolder, "command.v8");

/** Another version of V8 refuses the bytecode, and compiles the text. */
export function compileBundle(cachedData?: Buffer): Script {
  const source = `(function (module, require, __dirname) {${readFileSync(bundlePath, "utf8")}\n})`;
  return new Script(source, { filename: bundlePath, cachedData });
}

/** The bundle takes what `require` returns for a package's default export, which holds only for CommonJS. */
function requirePackage(name: string): unknown {
  const loaded = createRequire(bundlePath)(name) as { default?: object };
  return types.isModuleNamespaceObject(loaded) && loaded.default ? Object.assign(loaded.default, loaded) : loaded;
}

export function loadBundle(): Program {
  const module = { exports: {} as Program };
  const define = compileBundle(readFileSync(bytecodePath)).runInThisContext() as (...scope: unknown[]) => void;
  define(module, requirePackage, commandFolder);
  return module.exports;
}
