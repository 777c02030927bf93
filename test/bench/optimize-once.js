// The fresh process whose memory bench:scale measures. Plain JavaScript, so that no compiler is loaded into it.
import { readFileSync } from "node:fs";
import { argv } from "node:process";
import { optimize } from "shaderopt";

optimize(readFileSync(argv[2]), JSON.parse(argv[3]));
