#!/usr/bin/env node
import { loadBundle } from "./bundle.js";

// A build may run `optimize` once for each shader, so that start-up is most of its time. The service runs long, and
// loads its files as they are.
const { runCommand } = ["optimize", "analyze"].includes(process.argv[2]) ? loadBundle() : await import("./program.js");
await runCommand();
