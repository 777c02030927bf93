import { Button, Group, Popover, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Ban, Download, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { request } from "../api/client.js";
import { isUnfinished, queryClient } from "../api/queries.js";
import type { Batch, Job } from "../api/types.js";
import { Failure } from "./status.js";

interface DownloadProps {
  href: string;
  file: string;
  primary?: boolean;
  children: ReactNode;
}

export function DownloadButton({ href, file, primary, children }: DownloadProps): ReactNode {
  const look = { size: "xs", variant: primary ? "filled" : "default", leftSection: <Download size={14} /> };
  return (
    <Button component="a" href={href} download={file} {...look}>
      {children}
    </Button>
  );
}

interface RemoveProps {
  what: "job" | "batch";
  path: string;
  subject: Job | Batch;
  /** The page to go to once it is deleted. */
  list: string;
}

/** Cancels what is unfinished and deletes what has ended, after asking. */
export function RemoveButton({ what, path, subject, list }: RemoveProps): ReactNode {
  const [asked, setAsked] = useState<string>();
  const close = (): void => setAsked(undefined);
  const navigate = useNavigate();
  const cancels = isUnfinished(subject);
  const verb = cancels ? "Cancel" : "Delete";
  // If it ends meanwhile, a question about cancelling must not turn into one about deleting.
  const isAsking = asked === verb;
  const removal = useMutation({
    mutationFn: () =>
      cancels ? request(`${path}/cancel`, {}, { method: "POST" }) : request(path, {}, { method: "DELETE" }),
    async onSuccess({ status }) {
      close();
      const isAbout = ({ queryKey }: { queryKey: readonly unknown[] }): boolean => queryKey.includes(subject.id);
      if (status !== 204) return queryClient.invalidateQueries({ predicate: isAbout });
      await navigate(list);
      queryClient.removeQueries({ predicate: isAbout });
    },
  });
  return (
    <Popover
      opened={isAsking}
      onDismiss={close}
      onClose={removal.reset}
      position="bottom-end"
      shadow="md"
      // Fading out after a cancellation, it would offer to delete.
      transitionProps={{ duration: 0 }}
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          size="xs"
          variant="default"
          leftSection={cancels ? <Ban size={14} /> : <Trash2 size={14} />}
          onClick={() => setAsked(isAsking ? undefined : verb)}
        >
          {verb}
        </Button>
      </Popover.Target>
      <Popover.Dropdown maw={360}>
        {removal.error ? (
          <Failure title={`Could not ${verb.toLowerCase()} the ${what}`} error={removal.error} />
        ) : (
          <Text size="sm">{cancels ? "Unfinished work is dropped." : "Its results can no longer be opened."}</Text>
        )}
        <Group gap="xs" mt="sm" justify="flex-end">
          <Button size="xs" variant="default" onClick={close}>
            Keep it
          </Button>
          <Button size="xs" color="red" loading={removal.isPending} onClick={() => removal.mutate()}>
            {verb} the {what}
          </Button>
        </Group>
      </Popover.Dropdown>
    </Popover>
  );
}
