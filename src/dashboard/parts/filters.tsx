// Filters live in the address, so that a filtered page can be reloaded and passed on.
import { Select, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSearchParams } from "react-router";

export function useParameter(name: string): [string, (value: string | null) => void] {
  const [parameters, setParameters] = useSearchParams();
  function set(value: string | null): void {
    const next = new URLSearchParams(parameters);
    if (value) next.set(name, value);
    else next.delete(name);
    setParameters(next, { replace: true });
  }
  return [parameters.get(name) ?? "", set];
}

export function TextFilter({ name, label, hint }: { name: string; label: string; hint?: string }): ReactNode {
  const [value, setValue] = useParameter(name);
  const [draft, setDraft] = useState<string>();
  const commit = useDebouncedCallback(setValue, 200);
  if (draft === value) setDraft(undefined);
  return (
    <TextInput
      type="search"
      size="xs"
      w={220}
      aria-label={label}
      placeholder={hint ?? label}
      leftSection={<Search size={14} />}
      value={draft ?? value}
      onChange={({ target }) => {
        setDraft(target.value);
        commit(target.value);
      }}
    />
  );
}

export function ChoiceFilter({ name, label, values }: { name: string; label: string; values: string[] }): ReactNode {
  const [value, setValue] = useParameter(name);
  const data = [{ value: "", label: `Any ${name}` }, ...values];
  return <Select size="xs" w={130} aria-label={label} data={data} value={value} onChange={setValue} />;
}

/** The filters that jobs and batches share. A label counts once it has been typed as far as its value. */
export function useNameAndLabels(): { name: string; label: string[] } {
  const [[name], [labels]] = [useParameter("name"), useParameter("label")];
  return { name: name.trim(), label: labels.split(",").filter((label) => /\S\s*[:=]\s*\S/.test(label)) };
}

export function NameAndLabelFilters(): ReactNode {
  return (
    <>
      <TextFilter name="name" label="Name" />
      <TextFilter name="label" label="Labels" hint="Labels, as key:value" />
    </>
  );
}
