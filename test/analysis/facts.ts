/** What two reflections say of one module, each as lines in a form that they share. */
export interface Facts {
  ours: string[];
  theirs: string[];
}

/** The lines that only one side has. */
export function disagreements({ ours, theirs }: Facts) {
  const [mine, other] = [new Set(ours), new Set(theirs)];
  return [
    ...[...mine].filter((fact) => !other.has(fact)).map((fact) => `ours:   ${fact}`),
    ...[...other].filter((fact) => !mine.has(fact)).map((fact) => `theirs: ${fact}`),
  ];
}

/** Leaves out the fields that are undefined or false. */
export function fact(subject: string, fields: Record<string, unknown>) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== false && value !== "");
  return [subject, ...given.map(([key, value]) => `${key}=${String(value)}`)].join(" ");
}
