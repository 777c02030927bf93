// A container is an API node or a worker, and is alive if whichever it is answers on its port.
import { env } from "node:process";

async function probe(port) {
  const { ok, status } = await globalThis.fetch(`http://127.0.0.1:${port}/healthz`);
  if (!ok) throw new Error(`Port ${port} answered ${status}`);
}

await Promise.any([env.PORT, env.SHADEROPT_WORKER_PORT].map(probe));
