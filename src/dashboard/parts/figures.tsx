import { Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { change, number } from "../format.js";

export function Tile({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Paper role="group" aria-label={label} withBorder px="sm" py={6}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <div className="figure">{children}</div>
    </Paper>
  );
}

interface ChangeProps {
  before: number;
  after: number;
  format?: (value: number) => string;
}

/** A figure of which less is better. */
export function Change({ before, after, format = number }: ChangeProps): ReactNode {
  if (before === after) return format(after);
  return (
    <>
      <span className="dimmed">{format(before)} →</span> {format(after)}{" "}
      {before > 0 && <small className={after < before ? "better" : "worse"}>{change(before, after)}</small>}
    </>
  );
}
