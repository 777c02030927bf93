import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createLog } from "../../src/cli/log.js";
import { readSettings } from "../../src/cli/settings.js";
import { requireKeysBeyondLoopback } from "../../src/http/access/index.js";
import { ServiceError } from "../../src/jobs/errors.js";
import { eventually } from "../jobs/fixtures.js";
import { describeForms, embedded, testFolder } from "../jobs/forms.js";
import { loadCase } from "../support/index.js";
import { compilers, expectProblem, startApi, startService } from "./service.js";

const [game, viewer, tools] = ["game-key-0123456789", "viewer-key-0123456789", "dG9vbHM+a2V5/zAxMjM0NQ=="];
const withKeys = { SHADEROPT_API_KEYS: `game:rw:${game},game:ro:${viewer},tools:rw:${tools}` };
const bearer = (key: string) => ({ authorization: `Bearer ${key}` });

describe("the list of keys", () => {
  const keysIn = (text: string | Buffer) => {
    const file = join(testFolder(), "keys");
    writeFileSync(file, text);
    return readSettings({ SHADEROPT_API_KEYS_FILE: file }).keys;
  };

  it("reads alike from a variable and from a file as an editor saves it", () => {
    const { keys } = readSettings(withKeys);
    expect(keys.map(({ project, readOnly }) => `${project} ${readOnly}`)).toEqual([
      "game false",
      "game true",
      "tools false",
    ]);
    const typed = `\ufeff# CI, and more\r\ngame:rw:${game} # ours\r\n\r\n game : RO : ${viewer},\r\ntools:rw:${tools}\r\n`;
    expect(keysIn(typed)).toEqual(keys);
  });

  it.each([
    [game, /entry 1 is not PROJECT:rw:KEY/],
    [`a:rw:${viewer},game:${game}:rw`, /entry 2 is not PROJECT:rw:KEY/],
    [`a/b:rw:${game}`, /entry 1 needs a project/],
    [`"a:rw:${game}"`, /without quotes/],
    [`a:rw:${game}#1`, /character other than/],
    ["a:rw:0123456789", /under 16 characters/],
    [`a:rw:${game},b:ro:${game}`, /entry 2 has the same key as entry 1/],
    ["# none yet", /holds no keys/],
    [Buffer.from(`\ufeffa:rw:${game}`, "utf16le"), /not UTF-8/],
  ])("refuses mistake %#, and quotes none of it", (text, reason) => {
    expect(() => keysIn(text)).toThrow(reason);
    expect(() => keysIn(text)).not.toThrow("0123456789");
  });

  it("does not quote a key that was given as a file's name", () => {
    const read = () => readSettings({ SHADEROPT_API_KEYS_FILE: withKeys.SHADEROPT_API_KEYS });
    expect(read).toThrow(/^SHADEROPT_API_KEYS_FILE: cannot be read \(ENOENT\)$/);
  });

  it("is needed beyond loopback", async () => {
    const check = (env: Record<string, string>) => requireKeysBeyondLoopback(readSettings(env));
    for (const HOST of ["127.0.0.1", "127.8.0.1", "::1", "localhost"]) await check({ HOST });
    for (const HOST of ["0.0.0.0", "::"]) {
      await expect(check({ HOST })).rejects.toThrow("SHADEROPT_API_KEYS");
      await check({ HOST, ...withKeys });
    }
  });
});

describe("a web page", () => {
  const proxied = { SHADEROPT_ALLOWED_ORIGINS: "https://Shaders.example/, http://other.example:81" };

  it("cannot reach a service without keys by a name of its own", async () => {
    const { http } = await startApi(embedded, proxied);
    for (const host of ["localhost:1", "LOCALHOST", "127.0.0.1:1", "[::1]:1", "shaders.example"]) {
      await http.get("/v1/jobs").set({ host }).expect(200);
    }
    for (const host of ["page.example", "127.0.0.1.page.example:1", "localhost.page.example"]) {
      await expectProblem(http.get("/v1/jobs").set({ host }), 403, "forbidden", "Host");
      await http.get("/healthz").set({ host }).expect(200);
    }
  });

  it.each([{}, withKeys])("is served only if it is the service's own (%#)", async (keys) => {
    const { http, url } = await startApi(embedded, { ...keys, ...proxied });
    const list = (headers: object) =>
      http
        .get("/v1/jobs")
        .auth("", game)
        .set({ ...headers });
    const site = (site: string, dest: string) => ({ "sec-fetch-site": site, "sec-fetch-dest": dest });
    for (const headers of [
      { origin: url },
      { origin: "https://shaders.example" },
      { origin: "https://proxy.example", ...site("same-origin", "empty") },
      site("none", "document"),
      site("cross-site", "document"),
    ]) {
      await list(headers).expect(200);
    }
    for (const headers of [
      { origin: "https://page.example" },
      { origin: "null" },
      { origin: "http://127.0.0.1:1" },
      { origin: "http://shaders.example" },
      { origin: "https://page.example", ...site("cross-site", "document") },
      site("cross-site", "image"),
      site("same-site", "iframe"),
    ]) {
      await expectProblem(list(headers), 403, "forbidden", "another origin");
    }
  });
});

describe("a service with keys", () => {
  it("wants one on every route but the probes", async () => {
    const { http } = await startApi(embedded, withKeys);
    const { paths } = (await http.get("/docs/json").set(bearer(viewer)).expect(200)).body;
    const described = Object.entries<object>(paths).flatMap(([path, item]) =>
      Object.entries(item).map(([method, { security }]) => [method, path, security?.length === 0] as const),
    );
    const others = ["/", "/docs", "/docs/json", "/queue", "/metrics", "/nothing", "/healthz/x", "/v1/jobs?/healthz"];
    expect(described.filter(([, , open]) => open).map(([, path]) => path)).toEqual(["/healthz", "/readyz"]);
    for (const [method, path, open] of [...described, ...others.map((path) => ["get", path, false] as const)]) {
      const request = () => http[method as "get"](path);
      if (open) await request().expect(200);
      else
        await request()
          .expect(401)
          .expect("www-authenticate", /^Basic /);
      if (method !== "get") await expectProblem(request().set(bearer(viewer)), 403, "forbidden", "read-only");
    }
  });

  it("takes a key as a bearer token or a password, under any host name", async () => {
    const { http } = await startApi(embedded, withKeys);
    await http
      .get("/v1/jobs")
      .set({ authorization: `bearer ${tools}`, host: "farm.example" })
      .expect(200);
    await http.get("/v1/jobs").auth("anyone", tools).expect(200);
    for (const wrong of [game.slice(0, -1), `${game}0`, game.toUpperCase()]) {
      await expectProblem(http.get("/v1/jobs").set(bearer(wrong)), 401, "unauthorized", "not known");
    }
    await http.get("/v1/jobs").auth(game, "").expect(401);
  });

  it("limits each key's requests by itself, and never the probes", async () => {
    const { http } = await startApi(embedded, { ...withKeys, SHADEROPT_REQUESTS_PER_MINUTE: "2" });
    const list = (key: string) => http.get("/v1/jobs").set(bearer(key));
    for (const key of [game, game, viewer]) await list(key).expect(200);
    const { headers } = await expectProblem(list(game), 429, "rate-limited", "SHADEROPT_REQUESTS_PER_MINUTE");
    expect(Number(headers["retry-after"])).toBeGreaterThan(0);
    await list(viewer).expect(200);
    await http.get("/readyz").set(bearer(game)).expect(200);
  });

  it("stops an address from guessing, but serves the keys that have worked from it", async () => {
    const { http } = await startApi(embedded, withKeys);
    const list = (key: string) => http.get("/v1/jobs").set(bearer(key));
    await list(game).expect(200);
    for (let guess = 0; guess < 60; guess++) await list(`guess-${guess}`).expect(401);
    for (const key of ["another-guess", tools]) await expectProblem(list(key), 429, "rate-limited", "wrong API keys");
    await list(game).expect(200);
  });
});

describeForms("projects", compilers, (form) => {
  it("see only their own jobs", async () => {
    const { http, post } = await startService(form, withKeys);
    const { id } = (await post("/v1/optimize", loadCase("byte-slabs")).set(bearer(game)).expect(200)).body;
    for (const part of ["", "/module", "/report", "/diff"]) {
      await http.get(`/v1/jobs/${id}${part}`).set(bearer(viewer)).expect(200);
      await http.get(`/v1/jobs/${id}${part}`).set(bearer(tools)).expect(404);
    }
    await http.delete(`/v1/jobs/${id}`).set(bearer(tools)).expect(404);
    await http.get("/v1/jobs").set(bearer(tools)).expect(200, { jobs: [] });
    expect((await http.get("/v1/jobs").set(bearer(game))).body.jobs).toMatchObject([{ id }]);
  });

  it("leave no key, query or shader in the log", async () => {
    const { http, post, url, logged } = await startService(form, { ...withKeys, LOG_LEVEL: "trace" });
    const input = loadCase("byte-slabs");
    await post("/v1/optimize?name=secret-name", input).auth("", game);
    await post("/v1/optimize", input).set(bearer(game)).expect(200);
    await post("/v1/optimize", input.subarray(0, 202)).set(bearer(game)).expect(422);
    await post(`/v1/optimize?key=${game}`, input)
      .set(bearer(`${game}0`))
      .expect(401);
    await http.get(`/%zz?key=${game}`).expect(400);
    // Node hands the bytes of a request that it cannot parse to the logger.
    connect(Number(new URL(url).port), "127.0.0.1")
      .end(`GET / HTTP/1.1\r\nAuthorization: Bearer ${game}\r\nno colon\r\n\r\n`)
      .resume();
    await eventually(() => expect(logged.join("")).toContain("HPE_"));

    for (const secret of [game, "secret-name", btoa(`:${game}`), "GLSL.std"]) {
      expect(logged.join("")).not.toContain(secret);
      expect(logged.join("")).not.toContain(Buffer.from(secret).join());
    }
  });
});

it("logs which pass failed, but not what it said of the module", () => {
  const logged: string[] = [];
  const err = new ServiceError({ code: "optimizer-failed", pass: "fold", detail: "%secret", instruction: "%secret" });
  createLog("info", { write: (line) => logged.push(line) }).error({ err }, "A job failed");
  expect(JSON.parse(logged[0]).err).toEqual({ code: "optimizer-failed", pass: "fold" });
});

it("echoes a sane request id, and makes one otherwise", async () => {
  const { http, logged } = await startApi(embedded);
  await http.get("/nothing").set("x-request-id", "build-7:a").expect("x-request-id", "build-7:a");
  expect(JSON.parse(logged.at(-1)!)).toMatchObject({ reqId: "build-7:a" });
  for (const id of ["", "<b> x", "x".repeat(129)]) {
    await http
      .get("/healthz")
      .set("x-request-id", id)
      .expect("x-request-id", /^[0-9a-f-]{36}$/);
  }
});
