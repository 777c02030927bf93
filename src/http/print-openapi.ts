// Prints openapi.yaml, for `npm run openapi`.
import { buildApp } from "./app.js";
import type { Context } from "./context.js";

// No handler runs, so the routes need nothing to work with.
const app = await buildApp({} as Context);
await app.ready();
process.stdout.write(app.swagger({ yaml: true }));
