import { Group, UnstyledButton } from "@mantine/core";
import { useSet } from "@mantine/hooks";
import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Analysis, Format } from "../api/types.js";
import { Section } from "../parts/page.js";
import { Tag } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";

type Interface = Analysis["reflection"];
type Member = Interface["structs"][number]["members"][number];
type Variable = Interface["inputs"][number];

const named = (name: string): ReactNode => name || <span className="dimmed">unnamed</span>;

const nameColumn: Column<{ name: string; used?: boolean }> = {
  title: "Name",
  code: true,
  cell: ({ name, used }) => (
    <Group gap="2px 6px">
      {named(name)} {used === false && <Tag color="orange">unused</Tag>}
    </Group>
  ),
};
const typeColumn: Column<{ type: string }> = { title: "Type", code: true, cell: ({ type }) => type };
const sizeColumn: Column<{ size?: number }> = { title: "Bytes", width: 80, numeric: true, cell: ({ size }) => size };

/** The facts that apply, as a list. */
const notes = (...facts: (string | false | undefined)[]): string => facts.filter(Boolean).join(", ");
const fact = (name: string, value: number | string | undefined): string | false =>
  value !== undefined && `${name} ${value}`;

function table<T>(title: string, rows: T[], columns: Column<T>[]): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Section title={title}>
      <DataTable label={title} rows={rows} columns={columns} />
    </Section>
  );
}

export function Reflection({ reflection, format }: { reflection: Interface; format: Format }): ReactNode {
  const { entryPoints, bindings, pushConstants, inputs, outputs, specializationConstants } = reflection;
  const isDxil = format === "dxil";
  const variableColumns: Column<Variable>[] = [
    { title: isDxil ? "Row" : "Location", width: 90, cell: ({ location }) => location },
    { ...nameColumn, cell: ({ name, semantic = "" }) => named(isDxil ? semantic : name) },
    { ...typeColumn, width: 140 },
    {
      title: "Notes",
      width: 170,
      cell: (variable) =>
        notes(
          variable.builtIn,
          !isDxil && variable.semantic,
          fact(isDxil ? "column" : "component", variable.component || undefined),
          variable.patch && "per patch or primitive",
          entryPoints.length > 1 && `in ${variable.entryPoints.map((at) => entryPoints[at].name).join(", ")}`,
        ),
    },
  ];
  return (
    <>
      {table("Entry points", entryPoints, [
        nameColumn,
        { title: "Stage", cell: ({ stage }) => stage },
        {
          title: "Workgroup size",
          cell: ({ workgroupSize, workgroupSizeSpecIds: ids }) =>
            workgroupSize
              ?.map((size, at) => (typeof ids?.[at] === "number" ? `${size} (constant ${ids[at]})` : size))
              .join(" × "),
        },
      ])}
      {table("Bindings", bindings, [
        { title: isDxil ? "Space" : "Set", width: 70, cell: ({ set }) => set },
        { title: isDxil ? "Register" : "Binding", width: 85, cell: ({ register, binding }) => register ?? binding },
        nameColumn,
        { title: "Kind", width: 190, cell: ({ kind }) => kind },
        typeColumn,
        { title: "Access", width: 100, cell: ({ access }) => access },
        { title: "Count", width: 100, numeric: true, cell: ({ count }) => count ?? "unbounded" },
        sizeColumn,
        {
          title: "Notes",
          width: 130,
          cell: (binding) =>
            notes(binding.format, fact("stride", binding.stride), fact("attachment", binding.inputAttachmentIndex)),
        },
      ])}
      {table("Push constants", pushConstants, [nameColumn, typeColumn, sizeColumn])}
      <Layouts reflection={reflection} />
      <div className="cards">
        {table("Inputs", inputs, variableColumns)}
        {table("Outputs", outputs, variableColumns)}
      </div>
      {table("Specialization constants", specializationConstants, [
        { title: "Id", width: 70, cell: ({ id }) => id },
        nameColumn,
        typeColumn,
        { title: "Default", code: true, cell: (constant) => constant.default },
      ])}
    </>
  );
}

interface Branch extends Member {
  path: string;
  depth: number;
  isOpen: boolean;
}

/** Structs may nest without end through pointers, so those within a block open only when asked. */
function Layouts({ reflection }: { reflection: Interface }): ReactNode {
  const { structs, bindings, pushConstants, inputs, outputs } = reflection;
  const toggled = useSet<string>();
  const grow = (members: Member[], parent: string, depth: number): Branch[] =>
    members.flatMap((member, at) => {
      const path = `${parent}/${at}`;
      const isOpen = member.struct !== undefined && (depth === 0) !== toggled.has(path);
      return [
        { ...member, path, depth, isOpen },
        ...(isOpen ? grow(structs[member.struct!].members, path, depth + 1) : []),
      ];
    });
  const blocks = [...bindings, ...pushConstants, ...inputs, ...outputs].filter(({ struct }) => struct !== undefined);

  function nameCell({ name, struct, path, depth, isOpen }: Branch): ReactNode {
    const Chevron = isOpen ? ChevronDown : ChevronRight;
    return (
      <div className="branch" style={{ paddingLeft: 18 * (depth + 1) }}>
        {struct === undefined ? (
          named(name)
        ) : (
          <UnstyledButton aria-expanded={isOpen} onClick={() => toggled.delete(path) || toggled.add(path)}>
            <Chevron size={14} />
            {named(name)}
          </UnstyledButton>
        )}
      </div>
    );
  }
  return table("Block layouts", grow(blocks, "", 0), [
    { ...nameColumn, cell: nameCell },
    typeColumn,
    { title: "Offset in its struct", width: 150, numeric: true, cell: ({ offset }) => offset },
    sizeColumn,
    {
      title: "Notes",
      cell: (member) =>
        notes(
          ...(member.array ?? []).flatMap(({ stride, specId }) => [
            fact("array stride", stride),
            fact("length from constant", specId),
          ]),
          fact("matrix stride", member.matrixStride),
          member.rowMajor && "row-major",
          member.builtIn,
          fact("location", member.location),
        ),
    },
  ]);
}
