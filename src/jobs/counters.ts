/** Named sums. One that is absent is zero. */
export type Counters<Name extends string = string> = Partial<Record<Name, number>>;

export function increase<Name extends string>(counters: Counters<Name>, by: Counters<Name>): Counters<Name> {
  for (const name in by) counters[name] = (counters[name] ?? 0) + (by[name] ?? 0);
  return counters;
}
