import "@mantine/core/styles.css";
import "@mantine/charts/styles.css";
import "./style.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { createHashRouter, RouterProvider } from "react-router";
import { queryClient } from "./api/queries.js";
import { BatchPage } from "./pages/batch.js";
import { BatchesPage } from "./pages/batches.js";
import { JobPage } from "./pages/job.js";
import { JobsPage } from "./pages/jobs.js";
import { SubmitPage } from "./pages/submit.js";
import { TrendsPage } from "./pages/trends.js";
import { NoSuchPage, PageFailure, Shell } from "./shell.js";

const pages = [
  { index: true, Component: SubmitPage },
  { path: "jobs", Component: JobsPage },
  { path: "jobs/:id", Component: JobPage },
  { path: "batches", Component: BatchesPage },
  { path: "batches/:id", Component: BatchPage },
  { path: "trends", Component: TrendsPage },
  { path: "*", Component: NoSuchPage },
];
const router = createHashRouter([{ Component: Shell, children: [{ ErrorBoundary: PageFailure, children: pages }] }]);

// The page's policy forbids <style> elements. Mantine writes them for a custom theme and for responsive props (and so
// for Grid and SimpleGrid): style.css does that work.
createRoot(document.getElementById("root")!).render(
  <MantineProvider defaultColorScheme="auto" withCssVariables={false} withGlobalClasses={false}>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </MantineProvider>,
);
