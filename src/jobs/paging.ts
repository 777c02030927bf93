import type { Tags } from "./job.js";

export interface PageQuery extends Tags {
  limit: number;
  cursor?: string;
}

/** A page may be short, even empty: the list ends only where `next` is absent. */
export interface Page<Entry> {
  entries: Entry[];
  next?: string;
}

/** How many records one request for a list reads, at most. */
const maxScanned = 10_000;
const maxRead = 500;

function hasTags(entry: Tags, { name, labels = {} }: Tags): boolean {
  if (name && !entry.name?.toLowerCase().includes(name.toLowerCase())) return false;
  return Object.entries(labels).every(([key, value]) => entry.labels?.[key] === value);
}

/** A page of the entries that have the query's tags and that `wanted` takes. Items of batches are stepped over. */
export async function readPage<Entry extends Tags & { id: string; batch?: string }>(
  read: (limit: number, before?: string) => Promise<Entry[]>,
  query: PageQuery,
  wanted: (entry: Entry) => boolean,
): Promise<Page<Entry>> {
  const entries: Entry[] = [];
  let { cursor } = query;
  for (let scanned = 0, size = query.limit + 1; scanned < maxScanned; scanned += size) {
    const found = await read(size, cursor);
    for (const entry of found) {
      if (!entry.batch && hasTags(entry, query) && wanted(entry)) {
        if (entries.length === query.limit) return { entries, next: cursor };
        entries.push(entry);
      }
      cursor = entry.batch ?? entry.id;
    }
    if (found.length < size) return { entries };
    // A filter that lets little through is read in ever longer steps. A read that ends in a batch is mostly wasted.
    size = found[size - 1].batch ? Math.min(size, 16) : Math.min(2 * size, maxRead);
  }
  return { entries, next: cursor };
}
