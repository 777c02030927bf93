// What each project has done over time, for the dashboard.
import type { Counters } from "./counters.js";

export interface Bucket {
  key: string;
  expiresAt: number;
}

export interface HistoryStore {
  /** Adds to each bucket's counters, and raises its `queueDepth` to `depth`. */
  add(buckets: Bucket[], counters: Counters, depth: number): Promise<void>;
  read(buckets: Bucket[]): Promise<Counters[]>;
  sweep(now: number): Promise<void>;
}

export const maxHistoryHours = 168;
const hourMs = 3_600_000;

/** Everything is counted at each of these, so that no span takes more than 200 reads. */
const resolutions = [
  { seconds: 60, hours: 3 },
  { seconds: 900, hours: 48 },
  { seconds: 3600, hours: maxHistoryHours },
];
type Resolution = (typeof resolutions)[number];

function bucketAt(project: string, time: number, { seconds, hours }: Resolution): Bucket & { start: number } {
  const start = time - (time % (seconds * 1000));
  return { key: `${project}/${seconds}/${start}`, start, expiresAt: start + (hours + 1) * hourMs };
}

export function bucketsAt(project: string, time: number): Bucket[] {
  return resolutions.map((resolution) => bucketAt(project, time, resolution));
}

export interface PassSavings {
  rewrites: number;
  instructionsSaved: number;
}

export interface Period {
  time: string;
  submitted: number;
  succeeded: number;
  failed: number;
  cacheHits: number;
  queueDepth: number;
  bytesSaved: number;
  instructionsSaved: number;
  passes: Record<string, PassSavings>;
}

export type PeriodCounters = Counters<Exclude<keyof Period, "time" | "passes"> | `${keyof PassSavings}:${string}`>;

function periodOf(start: number, counters: Counters): Period {
  const totals = { submitted: 0, succeeded: 0, failed: 0, cacheHits: 0, queueDepth: 0, bytesSaved: 0 };
  const period: Period = { time: new Date(start).toISOString(), ...totals, instructionsSaved: 0, passes: {} };
  for (const [name, value] of Object.entries(counters)) {
    const [figure, pass] = name.split(":");
    const owner = pass ? (period.passes[pass] ??= { rewrites: 0, instructionsSaved: 0 }) : period;
    Object.assign(owner, { [figure]: value });
  }
  return period;
}

export interface History {
  bucketSeconds: number;
  series: Period[];
}

export async function readHistory(store: HistoryStore, project: string, hours: number): Promise<History> {
  const resolution = resolutions.find((candidate) => hours <= candidate.hours) as Resolution;
  const [now, length] = [Date.now(), Math.ceil((hours * 3600) / resolution.seconds)];
  const buckets = Array.from({ length }, (_, i) =>
    bucketAt(project, now - (length - 1 - i) * resolution.seconds * 1000, resolution),
  );
  const counters = await store.read(buckets);
  return { bucketSeconds: resolution.seconds, series: buckets.map(({ start }, i) => periodOf(start, counters[i])) };
}
