import { Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface PageProps {
  title: string;
  /** Beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  /** Under the title. */
  facts?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badges, actions, facts, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · shaderopt`}</title>
      <Group justify="space-between" align="flex-start" gap="xs">
        <Stack gap={2} flex="1 1 20rem" miw={0}>
          <Group gap="xs">
            <Title order={1} size="h3">
              {title}
            </Title>
            {badges}
          </Group>
          {facts && <div className="facts">{facts}</div>}
        </Stack>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </div>
  );
}

export function Section({ title, note, children }: { title: string; note?: string; children: ReactNode }): ReactNode {
  return (
    <Paper component="section" aria-label={title} withBorder p="sm" miw={0}>
      <Group gap="xs" align="baseline" mb="xs">
        <Title order={2} size="h5">
          {title}
        </Title>
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      </Group>
      {children}
    </Paper>
  );
}
