import { expect, it, onTestFinished } from "vitest";
import { launch } from "../dashboard/chromium.js";
import { describeRedis } from "../jobs/forms.js";
import { loadCase } from "../support/index.js";
import { compilers, startApi } from "./service.js";
import { zipOf } from "./zips.js";

const keys = { game: "game-key-0123456789", games: "games-key-0123456789" };
type Project = keyof typeof keys;

describeRedis("the queue view", [...compilers, "chromium"], (form) => {
  /** An API whose queue holds these projects' jobs, in this order. */
  async function queueOf(...projects: Project[]) {
    const api = await startApi(form, { SHADEROPT_API_KEYS: `game:rw:${keys.game},games:rw:${keys.games}` });
    const module = loadCase("byte-slabs");
    const ids: string[] = [];
    for (const project of projects) {
      ids.push((await api.post("/v1/jobs?cache=false", module).auth("", keys[project]).expect(202)).body.id);
    }
    return {
      ...api,
      ids,
      get: (project: Project, path: string) => api.http.get(`/queue/api${path}`).auth("", keys[project]),
    };
  }

  it("counts, pages and shows only a project's own computations", async () => {
    const { http, get, ids } = await queueOf("games", "game", "games", "game", "game");
    const page = async (project: Project, page: number) => {
      const query = { activeQueue: "computations", status: "prioritized", jobsPerPage: 2, page };
      const [{ counts, jobs }] = (await get(project, "/queues").query(query).expect(200)).body.queues;
      return [counts.prioritized, ...jobs.map(({ id }: { id: string }) => ids.indexOf(id))];
    };
    expect([await page("game", 1), await page("game", 2), await page("games", 1)]).toEqual([
      [3, 1, 3],
      [3, 4],
      [2, 0, 2],
    ]);

    for (const part of ["", "/flow"]) {
      await get("games", `/queues/computations/${ids[0]}${part}`).expect(200);
      await get("game", `/queues/computations/${ids[0]}${part}`).expect(404);
    }
    for (const shared of ["/redis/stats", "/queues/computations/workers"]) await get("game", shared).expect(403);
    await http.get("/queue/api/queues").expect(401);
  });

  it("shows a batch's convoy to its own project alone", async () => {
    const { post, get } = await queueOf();
    const files = { a: loadCase("byte-slabs"), b: loadCase("repack") };
    await post("/v1/batches", zipOf(files)).auth("", keys.games).expect(202);
    const query = { activeQueue: "computations", status: "prioritized" };
    const jobsOf = async (project: Project) => (await get(project, "/queues").query(query)).body.queues[0].jobs;
    expect(await jobsOf("games")).toMatchObject([{ data: { convoy: [{}, {}] } }]);
    expect((await get("game", "/queues").query(query)).body.queues[0].counts.prioritized).toBe(0);
  });

  it("changes nothing, even for a key that may write", async () => {
    const { http, backend } = await queueOf("game");
    for (const action of ["empty", "pause"]) {
      await http.put(`/queue/api/queues/computations/${action}`).auth("", keys.game).expect(404);
    }
    expect([await backend.dispatcher!.bull.count(), await backend.dispatcher!.bull.isPaused()]).toEqual([1, false]);
  });

  it("works in a browser that is given a key, and asks no other host", async () => {
    const { url, ids } = await queueOf("game");
    const browser = await launch();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ httpCredentials: { username: "me", password: keys.game } });
    const complaints: string[] = [];
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    await page.route(
      (to) => to.origin !== url,
      (route) => (complaints.push(route.request().url()), route.abort()),
    );

    await page.goto(`${url}/queue`);
    await page.getByRole("link", { name: "computations" }).first().click();
    await page.getByText(ids[0]).first().waitFor();
    expect(complaints).toEqual([]);
  });
});
