// The command against a real server, behind a proxy that misbehaves.
import { once } from "node:events";
import { type IncomingMessage, request, type ServerResponse } from "node:http";
import { zipSync } from "fflate";
import getPort from "get-port";
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { entriesOf } from "../../src/cli/remote/archive.js";
import { startApi, startService } from "../http/service.js";
import { eventually } from "../jobs/fixtures.js";
import { embedded } from "../jobs/forms.js";
import { start } from "./command.js";
import { caseFile, listen, many, workspace } from "./workspace.js";

const input = caseFile("repack.dxil");
const result = optimize(input);
const optimized = Buffer.from(result.module);

type Forward = (relay?: (answer: IncomingMessage) => void) => void;

async function proxy(
  meddle: (incoming: IncomingMessage, response: ServerResponse, forward: Forward) => unknown,
  serve = startService,
) {
  const service = await serve(embedded);
  const seen: string[] = [];
  const address = await listen((incoming, response) => {
    const { method, url, headers } = incoming;
    seen.push(`${method} ${url!.split("?")[0].replace(/[\w-]{36}/, "ID")}`);
    meddle(incoming, response, (relay = (answer) => answer.pipe(response)) => {
      const outgoing = request(`${service.url}${url}`, { method, headers }, (answer) => {
        response.writeHead(answer.statusCode!, answer.headers);
        relay(answer.on("error", () => {}));
      });
      incoming.pipe(outgoing.on("error", () => response.destroy()));
    });
  });
  return { address, seen, http: service.http };
}

it("tries again after 429, 503 and a dropped connection, no sooner than it is asked to", async () => {
  const times: number[] = [];
  const { address } = await proxy((incoming, response, forward) =>
    [
      () => response.writeHead(429, { "retry-after": "1" }).end(),
      () => response.writeHead(503).end(),
      () => incoming.socket.destroy(),
      forward,
    ][times.push(Date.now()) - 1](),
  );
  const { run, read } = workspace({ "a.dxil": input });
  expect(await run(`a.dxil -o b.dxil --server ${address}`)).toMatchObject({ status: 0 });
  expect([read("b.dxil"), times.length]).toEqual([optimized, 4]);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
});

it.each([
  ["stays full", "0", 2],
  ["asks for an hour", new Date(Date.now() + 3_600_000).toUTCString(), 1],
])("gives up on a server that %s", async (_name, retryAfter, expected) => {
  let requests = 0;
  const address = await listen((_request, response) => {
    requests++;
    response.writeHead(503, { "retry-after": retryAfter }).end();
  });
  const { status } = await workspace({ "a.dxil": input }).run(`a.dxil -o b.dxil --server ${address} --retries 1`);
  expect([status, requests]).toEqual([2, expected]);
});

it("tries an address that has never answered only twice more", async () => {
  const { status, stderr } = await workspace(many(input)).run(`in -o out --server 127.0.0.1:${await getPort()}`);
  expect([status, stderr.match(/trying again/g)?.length]).toEqual([2, 2]);
});

it("sends the key, and never prints it", async () => {
  const key = "0123456789abcdef0123456789abcdef";
  const { url } = await startService(embedded, { SHADEROPT_API_KEYS: `games:rw:${key}` });
  const { run } = workspace(many(Buffer.concat([input], 2 ** 21)));
  for (const wrong of [`${key}x`, `${key}\nx`]) {
    const { status, stderr } = await run(`in -o out --server ${url}`, { SHADEROPT_API_KEY: wrong });
    expect([status, stderr.includes("SHADEROPT_API_KEY"), stderr.includes(key)]).toEqual([2, true, false]);
  }
  const accepted = await workspace(many(input)).run(`in -o out --server ${url}`, { SHADEROPT_API_KEY: `${key}\r\n` });
  expect(accepted).toMatchObject({ status: 0 });
});

it("sends many files as one named batch, whatever they are called, and fails bad ones alone", async () => {
  const { address, seen, http } = await proxy((_incoming, _response, forward) => forward());
  const names = ['é "x"%22\r\n.dxil', "c:\\..\\x.dxil", ".../._x.dxil", "a/.../x.dxil", "A.dxil", "a.dxil", "😀.dxil"];
  const odd = Object.fromEntries(names.map((name) => [`in/${name}`, input]));
  const bad = { "in/cut.dxil": input.subarray(0, 200), "in/zip.spv": zipSync({ "../x": input }), "in/empty.spv": "" };
  const { run, read } = workspace({ ...many(input), ...odd, ...bad });
  const { status, stderr } = await run(`in -o out --server ${address} --name nightly --label a=1 --label b:2`);
  expect([status, stderr]).toEqual([1, expect.stringContaining("17 optimized, 3 failed")]);
  for (const name of names) expect(read(`out/${name}`)).toEqual(optimized);
  expect(seen).toEqual(["POST /v1/batches", "GET /v1/batches/ID/archive"]);
  expect((await http.get("/v1/batches")).body.batches).toMatchObject([{ name: "nightly", labels: { a: "1", b: "2" } }]);
});

it("reads the same batch again when its download breaks off", async () => {
  let downloads = 0;
  const { address, seen } = await proxy(({ method }, response, forward) =>
    method === "POST" || ++downloads > 1
      ? forward()
      : forward(async (answer) => {
          const archive = Buffer.concat(await answer.toArray());
          response.write(archive.subarray(0, archive.length / 2), () => response.destroy());
        }),
  );
  const { run, read } = workspace(many(input));
  const { status, stderr } = await run(`in -o out --server ${address}`);
  expect([status, stderr.match(/instructions/g)?.length, read("out/9.dxil")]).toEqual([0, 10, optimized]);
  expect(seen).toEqual(["POST /v1/batches", "GET /v1/batches/ID/archive", "GET /v1/batches/ID/archive"]);
});

it("halves a batch that a proxy finds too large", async () => {
  let uploads = 0;
  const { address, http } = await proxy(({ method }, response, forward) =>
    method === "POST" && ++uploads === 1 ? response.writeHead(413).end() : forward(),
  );
  const { run, list } = workspace(many(input));
  expect([(await run(`in -o out --server ${address}`)).status, list("out").length]).toEqual([0, 10]);
  expect((await http.get("/v1/batches")).body.batches).toMatchObject([
    { counts: { total: 5 } },
    { counts: { total: 5 } },
  ]);
});

it("writes nothing that it did not plan, nor a module that differs from its report", async () => {
  const report = Buffer.from(JSON.stringify(result.report));
  const names = ["../escaped.dxil", ...Array.from({ length: 10 }, (_, i) => `${i}.dxil`)];
  const entries = names.flatMap((name) => [
    [`modules/${name}`, name === "3.dxil" ? input : optimized],
    [`reports/${name}.json`, report],
  ]);
  const address = await listen(async (incoming, response) => {
    await once(incoming.resume(), "end");
    response.end(incoming.method === "POST" ? '{"id":"x"}' : zipSync(Object.fromEntries(entries), { level: 0 }));
  });
  const { run, list } = workspace(many(input));
  expect(await run(`in -o out -q --server ${address}`)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^in\/3\.dxil: .*does not match/),
  });
  expect(list(".").filter((name) => !name.includes("in"))).toEqual([
    "out",
    ...[0, 1, 2, 4, 5, 6, 7, 8, 9].map((i) => `out/${i}.dxil`),
  ]);
});

it("reads entries that hold a zip's own marks, however the bytes arrive", async () => {
  const content = Buffer.from("PK\x03\x04 PK\x07\x08 PK\x01\x02".repeat(9));
  const zip = Buffer.from(zipSync({ a: content, é: content }, { level: 0 }));
  for (const size of [1, 7, zip.length]) {
    const found = [];
    const chunks = async function* () {
      for (let at = 0; at < zip.length; at += size) yield zip.subarray(at, at + size);
    };
    for await (const entry of entriesOf(chunks())) found.push(entry);
    expect(found).toEqual(["a", "é"].map((name) => ({ name, content })));
  }
});

it("cancels its batch on Ctrl-C", async () => {
  const { address, seen, http } = await proxy((_incoming, _response, forward) => forward(), startApi);
  const command = start(["optimize", "in", "-o", "out", "--server", address], workspace(many(input)));
  await eventually(() => expect(seen).toContain("GET /v1/batches/ID/archive"));
  expect((await command.stop("SIGINT")).status).toBe(null);
  expect((await http.get("/v1/batches")).body.batches).toMatchObject([{ state: "cancelled" }]);
});

it("leaves a finished batch on the server when its download fails", async () => {
  const { address, http } = await proxy(async ({ url }, response, forward) => {
    if (!url!.includes("/archive")) return forward();
    await http.get(url!.replace(/\/archive.*/, "?wait=30"));
    response.writeHead(502).end();
  });
  expect(await workspace(many(input)).run(`in -o out --server ${address} --retries 0`)).toMatchObject({ status: 2 });
  expect((await http.get("/v1/batches")).body.batches).toMatchObject([{ state: "finished" }]);
});
