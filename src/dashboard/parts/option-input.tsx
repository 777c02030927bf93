import { MultiSelect, NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import type { OptionFacts } from "../api/types.js";

interface Props {
  option: OptionFacts;
  /** As in a query. Empty for the default. */
  value: string;
  onChange: (value: string) => void;
}

export function OptionInput({ option, value, onChange }: Props): ReactNode {
  const { name, kind, description, values = ["false", "true"] } = option;
  const shared = {
    size: "xs",
    label: name,
    description: description.split("`").map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part)),
    inputWrapperOrder: ["label", "input", "description"] satisfies ("label" | "input" | "description")[],
  };
  switch (kind) {
    case "names":
      return (
        <MultiSelect
          {...shared}
          data={values}
          searchable
          value={value === "" ? [] : value.split(",")}
          onChange={(names) => onChange(names.join())}
        />
      );
    case "assignments":
      return <TextInput {...shared} value={value} onChange={({ target }) => onChange(target.value)} />;
    default:
      return (
        <NativeSelect
          {...shared}
          data={values}
          value={value || values[0]}
          onChange={({ target }) => onChange(target.value)}
        />
      );
  }
}
