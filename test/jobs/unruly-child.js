// Takes the engine's place in a pool process. Its input is a command and, after a space, a file for its process id.
import { existsSync, writeFileSync } from "node:fs";
import process from "node:process";

export default (tasks) => tasks.map(answer);

function answer({ inputs }) {
  const [command, file] = String.fromCharCode(...inputs[0]).split(/ (.*)/);
  const firstAttempt = file && !existsSync(file);
  if (file) writeFileSync(file, String(process.pid));

  if (command === "spin") for (;;);
  if (command === "hoard") for (const hoard = []; ;) hoard.push(new Array(1e6).fill(0.5));
  if (command === "die-once" && firstAttempt) process.kill(process.pid, "SIGKILL");
  if (command === "throw") throw new TypeError("a bug");
  return { build: String(process.pid), outputs: {} };
}
