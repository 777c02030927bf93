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
  const differs = before !== after;
  return (
    <>
      {differs && <span className="dimmed">{format(before)} → </span>}
      {format(after)}{" "}
      <small className={`change ${after < before ? "better" : "worse"}`}>
        {differs && before > 0 && change(before, after)}
      </small>
    </>
  );
}
