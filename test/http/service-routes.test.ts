import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { passCatalogue } from "../../src/engine/index.js";
import { embedded } from "../jobs/forms.js";
import { startApi } from "./service.js";

it("lists the passes", async () => {
  const { http } = await startApi(embedded);
  const { body } = await http.get("/v1/passes").expect(200);
  expect(body.passes).toEqual(passCatalogue.map(({ name, summary }) => ({ name, summary })));
});

it("logs a line for each request, but none for probes", async () => {
  const { http, logged } = await startApi(embedded);
  for (const path of ["/healthz", "/readyz"]) await http.get(path).expect(200, { status: "ok" });
  await http.get("/v1/jobs").expect(200);
  const requests = logged.map((line) => JSON.parse(line)).filter((entry) => entry.reqId);
  expect(requests).toMatchObject([{ method: "GET", url: "/v1/jobs", status: 200 }]);
});

it("serves the API browser with its scripts", async () => {
  const { http } = await startApi(embedded);
  const page = await http.get("/docs").expect(200).expect("content-type", /html/);
  const scripts = [...page.text.matchAll(/<script src="\.?([^"]+)"/g)].map((match) => match[1]);
  expect(scripts).not.toEqual([]);
  for (const script of scripts) await http.get(script).expect(200);
});

it("has an openapi.yaml that is up to date", async () => {
  const { url } = await startApi(embedded);
  const committed = readFileSync(new URL("../../openapi.yaml", import.meta.url), "utf8");
  expect(committed, "Run `npm run openapi`").toBe(await (await fetch(`${url}/docs/yaml`)).text());
});
