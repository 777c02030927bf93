import { dashboardRoutes } from "./dashboard.js";
import { jobRoutes } from "./jobs.js";
import { optimizeRoutes } from "./optimize.js";
import { serviceRoutes } from "./service.js";

export const routes = [optimizeRoutes, jobRoutes, serviceRoutes, dashboardRoutes];
