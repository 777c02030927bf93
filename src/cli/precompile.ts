// The last step of `npm run build:command`.
import { writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { bytecodePath, compileBundle } from "./bundle.js";

// Every function, not only the outermost. The flag is put back, as V8 takes bytecode only under the flags that it names.
setFlagsFromString("--no-lazy");
const script = compileBundle();
setFlagsFromString("--lazy");
writeFileSync(bytecodePath, script.createCachedData());
