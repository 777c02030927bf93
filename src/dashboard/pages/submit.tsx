import { Button, Group, Loader, SegmentedControl, Text, TextInput } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { type FileWithPath, useDropzone } from "react-dropzone";
import { useNavigate } from "react-router";
import { useServer } from "../api/queries.js";
import { submit } from "../api/submit.js";
import { counted } from "../format.js";
import { OptionInput } from "../parts/option-input.js";
import { Page, Section } from "../parts/page.js";
import { Failure, Loaded } from "../parts/status.js";

/** Query parameters, as they will be sent. */
type Choices = Record<string, string>;

/** Only a full report has the analysis, and every rewrite. */
const usual: Choices = { kind: "optimize", detail: "full" };

/** Outlives the page, so that the same files can be tried with other options. */
let lastFiles: readonly FileWithPath[] = [];

const describe = (files: readonly File[]): string =>
  files.length === 1 ? files[0].name : counted(files.length, "file");

export function SubmitPage(): ReactNode {
  const navigate = useNavigate();
  const server = useServer();
  const [choices, setChoices, reset] = useSessionStorage({
    key: "choices",
    defaultValue: usual,
    getInitialValueInEffect: false,
  });
  const choose = (name: string, value: string): void => setChoices((others) => ({ ...others, [name]: value }));

  const submission = useMutation({
    async mutationFn(files: readonly FileWithPath[]) {
      if (files.length === 0) throw new Error("What was dropped holds no files.");
      lastFiles = files;
      return submit(files, choices);
    },
  });
  const send = (files: readonly FileWithPath[]): void =>
    submission.mutate(files, { onSuccess: (page) => void navigate(page) });

  const onDrop = (dropped: File[]): void => send(dropped as FileWithPath[]);
  const zone = { onDrop, disabled: submission.isPending, noClick: true, noKeyboard: true };
  const files = useDropzone(zone);
  const folder = useDropzone(zone);

  return (
    <Page title="Submit">
      <div {...files.getRootProps({ className: "dropzone", "data-active": files.isDragActive })}>
        <input {...files.getInputProps({ "aria-label": "Files" })} />
        <input {...folder.getInputProps({ "aria-label": "Folder" })} {...{ webkitdirectory: "" }} />
        {submission.isPending ? <Loader size={40} /> : <FileUp size={40} strokeWidth={1.25} className="dimmed" />}
        <Text size="lg" fw={600} role="status">
          {submission.isPending ? `Sending ${describe(submission.variables)}` : "Drop a shader here"}
        </Text>
        <Text size="sm" c="dimmed">
          A SPIR-V or DXIL binary, or SPIR-V assembly text. Several files, a folder or a zip make a batch.
        </Text>
        <Group component="fieldset" gap="xs" justify="center" {...{ disabled: submission.isPending }}>
          <Button onClick={files.open}>Choose files</Button>
          <Button variant="default" onClick={folder.open}>
            Choose a folder
          </Button>
          {lastFiles.length > 0 && (
            <Button variant="default" maw={360} onClick={() => send(lastFiles)}>
              Send {describe(lastFiles)} again
            </Button>
          )}
        </Group>
      </div>
      {submission.error && <Failure title="Not submitted" error={submission.error} />}

      <Group gap="sm" align="flex-end">
        <SegmentedControl
          aria-label="Kind"
          data={[
            { value: "optimize", label: "Optimize" },
            { value: "analyze", label: "Analyze" },
          ]}
          value={choices.kind}
          onChange={(kind) => choose("kind", kind)}
        />
        <TextInput
          label="Name"
          placeholder="The file's or folder's own"
          flex="1 1 12rem"
          value={choices.name ?? ""}
          onChange={({ target }) => choose("name", target.value)}
        />
        <TextInput
          label="Labels"
          placeholder="project:atlas, commit:4f2a9c1"
          flex="1 1 12rem"
          value={choices.label ?? ""}
          onChange={({ target }) => choose("label", target.value)}
        />
        <Button variant="default" onClick={reset}>
          Reset all
        </Button>
      </Group>
      <Section title="Options" note="Set these first: files are sent as soon as they are chosen.">
        <Loaded query={server} what="the options">
          {({ options }) => (
            <div className="options">
              {options.map((option) => (
                <OptionInput
                  key={option.name}
                  option={option}
                  value={choices[option.name] ?? ""}
                  onChange={(value) => choose(option.name, value)}
                />
              ))}
            </div>
          )}
        </Loaded>
      </Section>
    </Page>
  );
}
