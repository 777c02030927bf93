import { Alert, Badge, Button, Center, Code, Loader, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal } from "../api/client.js";
import type { Batch, JobState } from "../api/types.js";

export const stateColors: Record<JobState | Batch["state"], string> = {
  queued: "gray",
  running: "blue",
  succeeded: "teal",
  finished: "teal",
  failed: "red",
  cancelled: "yellow",
};

export const jobStates: JobState[] = ["queued", "running", "succeeded", "failed", "cancelled"];

export function Tag({ color = "gray", children }: { color?: string; children: ReactNode }): ReactNode {
  return (
    <Badge variant="light" color={color} radius="sm" tt="none" fw={600}>
      {children}
    </Badge>
  );
}

export function StateTag({ state }: { state: keyof typeof stateColors }): ReactNode {
  return <Tag color={stateColors[state]}>{state}</Tag>;
}

export function Labels({ labels }: { labels: Record<string, string> }): ReactNode {
  return Object.entries(labels).map(([key, value]) => (
    <Tag key={key} color="violet">
      {key}:{value}
    </Tag>
  ));
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text component="div" c="dimmed" size="sm" ta="center" p="xl">
      {children}
    </Text>
  );
}

export function Waiting({ children }: { children: ReactNode }): ReactNode {
  return (
    <Center role="status" p="xl" c="dimmed" fz="sm">
      <Loader size="sm" mr="sm" />
      {children}
    </Center>
  );
}

export function Failure({ title, error, retry }: { title: string; error: Error; retry?: () => unknown }): ReactNode {
  const problem = error instanceof Refusal ? error.problem : undefined;
  return (
    <Alert color="red" title={title} icon={<CircleAlert />} flex="none">
      <Text size="sm">{error.message}</Text>
      {problem?.instruction !== undefined && (
        <Code block mt="xs">
          {problem.instruction}
        </Code>
      )}
      {problem && (
        <Text size="xs" c="dimmed" mt={4}>
          {problem.code}
          {problem.byteOffset !== undefined && `, at byte ${problem.byteOffset}`}
        </Text>
      )}
      {retry && problem?.code !== "not-found" && (
        <Button size="xs" variant="default" mt="xs" onClick={() => void retry()}>
          Try again
        </Button>
      )}
    </Alert>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T>, "data" | "error"> & { refetch: () => unknown };
  /** Such as "the job". */
  what: string;
  children: (data: T) => ReactNode;
}

/** What was read last stays in view under the news that reading it again has failed. */
export function Loaded<T>({ query: { data, error, refetch }, what, children }: LoadedProps<T>): ReactNode {
  return (
    <>
      {error && <Failure title={`Could not read ${what}`} error={error} retry={refetch} />}
      {data !== undefined ? children(data) : !error && <Waiting>Reading {what}</Waiting>}
    </>
  );
}
