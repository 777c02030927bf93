import { batchRoutes } from "./batches.js";
import { dashboardRoutes } from "./dashboard.js";
import { jobRoutes } from "./jobs.js";
import { probeRoutes } from "./probes.js";
import { serviceRoutes } from "./service.js";
import { waitingRoutes } from "./waiting.js";

export const routes = [waitingRoutes, jobRoutes, batchRoutes, serviceRoutes, probeRoutes, dashboardRoutes];
