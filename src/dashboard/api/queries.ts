// What the pages read from the server, and how each thing is kept fresh.
import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useEffect } from "react";
import { batchPath, jobPath, type Query, Refusal, request, requestJson, urlOf } from "./client.js";
import type { AnyReport, Batch, Item, Job, ServerFacts, Stats } from "./types.js";

const LIST_REFRESH_MS = 2000;
const STATS_REFRESH_MS = 15_000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // A server on the same machine is there even when the network is not.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && !(error instanceof Refusal && error.problem.status <= 500),
    },
    mutations: { networkMode: "always" },
  },
});

/** For what never changes, and may be too large to keep for long. */
const settled = { staleTime: Infinity, gcTime: 30_000 };

export function isUnfinished({ state }: Pick<Job | Batch, "state">): boolean {
  return state === "queued" || state === "running";
}

export function useServer(): UseQueryResult<ServerFacts> {
  return useQuery({
    queryKey: ["server"],
    queryFn: () => requestJson<ServerFacts>("dashboard.json"),
    staleTime: Infinity,
  });
}

export interface Listed {
  jobs: Job;
  batches: Batch;
}

export function useList<Kind extends keyof Listed>(kind: Kind, filter: Query): UseInfiniteQueryResult<Listed[Kind][]> {
  type Page = Record<Kind, Listed[Kind][]> & { next?: string };
  return useInfiniteQuery({
    queryKey: [kind, "list", filter],
    queryFn: ({ pageParam, signal }) =>
      requestJson<Page>(`v1/${kind}`, { ...filter, limit: 100, cursor: pageParam }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page[kind]),
    placeholderData: keepPreviousData,
    // A refresh reads every page that is shown.
    refetchInterval: ({ state }) => LIST_REFRESH_MS * (state.data?.pages.length ?? 1),
  });
}

/** While the job is unfinished, each request waits at the server for its end. */
export function useJob(id: string): UseQueryResult<Job> {
  const queryKey = ["jobs", id];
  return useQuery({
    queryKey,
    queryFn({ signal }) {
      const known = queryClient.getQueryData<Job>(queryKey);
      return requestJson<Job>(jobPath(id), { wait: known && isUnfinished(known) ? 2 : undefined }, { signal });
    },
    refetchInterval: ({ state }) => state.status === "success" && isUnfinished(state.data!) && 20,
  });
}

export function useReport(id: string): UseQueryResult<AnyReport> {
  return useQuery({
    queryKey: ["report", id],
    queryFn: ({ signal }) => requestJson<AnyReport>(`${jobPath(id)}/report`, {}, { signal }),
    ...settled,
  });
}

export function useDiff(id: string): UseQueryResult<string> {
  return useQuery({
    queryKey: ["diff", id],
    queryFn: async ({ signal }) => (await request(`${jobPath(id)}/diff`, { context: "all" }, { signal })).text(),
    ...settled,
  });
}

/** The batch without its items, following its events while it runs. */
export function useBatch(id: string): UseQueryResult<Batch> {
  const query = useQuery({
    queryKey: ["batches", id],
    queryFn: ({ signal }) => requestJson<Batch>(batchPath(id), { limit: 0 }, { signal }),
    // In case the events stop: a browser gives up on them after one refusal, and some proxies hold them back.
    refetchInterval: ({ state }) => state.data?.state === "running" && 5000,
  });
  const isRunning = query.data?.state === "running";
  useEffect(() => {
    if (!isRunning) return;
    const events = new EventSource(urlOf(`${batchPath(id)}/events`));
    events.addEventListener("progress", ({ data }: MessageEvent<string>) => {
      queryClient.setQueryData(["batches", id], JSON.parse(data));
    });
    events.addEventListener("done", () => {
      events.close();
      void queryClient.invalidateQueries({ queryKey: ["batches", id] });
    });
    return () => events.close();
  }, [id, isRunning]);
  return query;
}

/** All at once, so that they can be searched and sorted. The more there are, the less often they are read again. */
export function useItems({ id, state, counts }: Batch): UseQueryResult<Item[]> {
  return useQuery({
    queryKey: ["items", id, state],
    queryFn: async ({ signal }) => (await requestJson<{ items: Item[] }>(batchPath(id), {}, { signal })).items,
    placeholderData: keepPreviousData,
    refetchInterval: state === "running" && 1000 + counts.total / 2,
    structuralSharing: false,
    gcTime: settled.gcTime,
  });
}

export function useStats(hours: string): UseQueryResult<Stats> {
  return useQuery({
    queryKey: ["stats", hours],
    queryFn: ({ signal }) => requestJson<Stats>("v1/stats", { hours }, { signal }),
    placeholderData: keepPreviousData,
    refetchInterval: STATS_REFRESH_MS,
  });
}
