// Figures and times as text, in the reader's locale.
import type { Finding, Format } from "./api/types.js";

const plain = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });
const share = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });
const signedShare = new Intl.NumberFormat(undefined, {
  style: "percent",
  maximumFractionDigits: 1,
  signDisplay: "exceptZero",
});
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const formatNames: Record<Format, string> = { spirv: "SPIR-V", dxil: "DXIL" };
export const sideNames = { before: "Input", after: "Output" };

export const number = (value: number): string => plain.format(value);
export const percent = (part: number, whole: number): string => (whole > 0 ? share.format(part / whole) : "–");
export const change = (before: number, after: number): string => signedShare.format(after / before - 1);
export const time = (iso: string): string => moment.format(new Date(iso));

export function bytes(count: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.max(Math.floor(Math.log2(Math.abs(count)) / 10), 0);
  return `${number(count / 1024 ** power)} ${units[power]}`;
}

export function duration(from: string, to: string): string {
  const ms = Date.parse(to) - Date.parse(from);
  return ms < 1000 ? `${ms} ms` : ms < 120_000 ? `${number(ms / 1000)} s` : `${number(ms / 60_000)} min`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}

export function place({ function: name, location }: Pick<Finding, "function" | "location">): string {
  return [name, location && `${location.file}:${location.line}`].filter(Boolean).join(", ");
}

export function sum<T>(items: readonly T[], of: (item: T) => number): number {
  return items.reduce((total, item) => total + of(item), 0);
}
