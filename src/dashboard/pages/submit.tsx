import { Button, Group, Loader, Progress as Bar, SegmentedControl, Text, TextInput } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useDropzone } from "react-dropzone";
import { useNavigate } from "react-router";
import { filesOf } from "../api/dropped.js";
import { useServer } from "../api/queries.js";
import { type ChosenFile, type Progress, submit, withoutClutter } from "../api/submit.js";
import { counted } from "../format.js";
import { OptionInput } from "../parts/option-input.js";
import { Page, Section } from "../parts/page.js";
import { Failure, Loaded } from "../parts/status.js";

/** Query parameters, as they will be sent. */
type Choices = Record<string, string>;

/** Only a full report has the analysis, and every rewrite. */
const usual: Choices = { kind: "optimize", detail: "full" };

/** Outlives the page, so that the same files can be tried with other options. */
let lastFiles: readonly ChosenFile[] = [];

const describe = (files: readonly File[]): string =>
  files.length === 1 ? files[0].name : counted(files.length, "file");

export function SubmitPage(): ReactNode {
  const server = useServer();
  const [choices, setChoices, reset] = useSessionStorage({
    key: "choices",
    defaultValue: usual,
    getInitialValueInEffect: false,
  });
  const choose = (name: string, value: string): void => setChoices((others) => ({ ...others, [name]: value }));

  return (
    <Page title="Submit">
      <Dropzone choices={choices} />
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

/** Holds the progress, so that each step of it draws only this. */
function Dropzone({ choices }: { choices: Choices }): ReactNode {
  const navigate = useNavigate();
  const [progress, setProgress] = useState<Progress>();
  const [error, setError] = useState<Error>();
  const submission = useMutation({
    mutationFn(files: readonly ChosenFile[]) {
      if (files.length > 0) lastFiles = files;
      return submit(files, choices, setProgress);
    },
    onError: setError,
    onSettled: () => setProgress(undefined),
  });
  function send(files: Iterable<ChosenFile>): void {
    setError(undefined);
    submission.mutate(withoutClutter(files), { onSuccess: (page) => void navigate(page) });
  }
  const [found, setFound] = useState(0);
  // react-dropzone never gets the files: it would ask for every size in one task, and each is a blocking call.
  const zone = useDropzone({
    async getFilesFromEvent(event) {
      const { type, dataTransfer, clipboardData } = event as DragEvent & ClipboardEvent;
      if (type !== "drop" && type !== "paste") return [];
      setFound(0);
      send(await filesOf((dataTransfer ?? clipboardData)!, setFound));
      return [];
    },
    onError: setError,
    disabled: submission.isPending,
    noClick: true,
    noKeyboard: true,
  });
  const isBusy = submission.isPending || zone.isProcessing;
  const idle = zone.isProcessing ? `Found ${counted(found, "file")} so far` : "Drop a shader here";
  const status = submission.isPending ? `${progress?.step ?? "Preparing"} ${describe(submission.variables)}` : idle;

  return (
    <>
      <div {...zone.getRootProps({ className: "dropzone", "data-active": zone.isDragActive })}>
        {isBusy ? <Loader size={40} /> : <FileUp size={40} strokeWidth={1.25} className="dimmed" />}
        <Text size="lg" fw={600} role="status">
          {status}
        </Text>
        {progress ? (
          <Bar
            aria-label={progress.step}
            value={Math.round(100 * progress.share)}
            w="min(100%, 24rem)"
            my={6}
            transitionDuration={0}
          />
        ) : (
          <Text size="sm" c="dimmed">
            A SPIR-V or DXIL binary, or SPIR-V assembly text. Several files, a folder or a zip make a batch.
          </Text>
        )}
        <Group component="fieldset" gap="xs" justify="center" {...{ disabled: isBusy }}>
          <Chooser onChoose={send} />
          <Chooser onChoose={send} isFolder />
          {lastFiles.length > 0 && (
            <Button variant="default" maw="min(100%, 360px)" onClick={() => send(lastFiles)}>
              Send&nbsp;
              <Text span inherit truncate lh="normal">
                {describe(lastFiles)}
              </Text>
              &nbsp;again
            </Button>
          )}
        </Group>
      </div>
      {error && <Failure title="Not submitted" error={error} />}
    </>
  );
}

function Chooser({ isFolder, onChoose }: { isFolder?: boolean; onChoose: (files: FileList) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        aria-label={isFolder ? "Folder" : "Files"}
        {...(isFolder && { webkitdirectory: "" })}
        onChange={({ target }) => {
          onChoose(target.files!);
          // Otherwise choosing the same again would be no change.
          target.value = "";
        }}
      />
      <Button variant={isFolder ? "default" : "filled"} onClick={() => input.current?.click()}>
        {isFolder ? "Choose a folder" : "Choose files"}
      </Button>
    </>
  );
}
