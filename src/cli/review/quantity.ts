// Limits as people write them: `10_000`, `10,000`, `10k`, `64 KB`.

const countUnits = new Map(Object.entries({ "": 1, k: 1e3, m: 1e6 }));
/** Devices count memory in powers of two, whatever the spelling. */
const byteUnits = new Map([
  ...["", "b", "byte", "bytes"].map((unit) => [unit, 1] as const),
  ...["k", "kb", "kib"].map((unit) => [unit, 2 ** 10] as const),
  ...["m", "mb", "mib"].map((unit) => [unit, 2 ** 20] as const),
]);

const number = /^(0x[\da-f]+|(?:[1-9]\d{0,2}(?:[,'\s]\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e\+?\d+)?)\s*([a-z]*)$/;

/** Throws why the text is no limit. `none` is an infinite one. */
export function parseLimit(text: string, unit?: "bytes"): number {
  const typed = text.trim().toLowerCase();
  if (typed === "none") return Infinity;
  const [, digits = "", suffix = ""] = number.exec(typed) ?? [];
  const scale = (unit === "bytes" ? byteUnits : countUnits).get(suffix);
  if (digits === "" || scale === undefined) {
    const example = unit === "bytes" ? "65536, 64 KB or 1.5 MB" : "2500, 2_500 or 2.5k";
    throw new Error(`${JSON.stringify(text)} is not a limit. Write one as ${example}, or as none.`);
  }
  // Whether a mark parts thousands or decimals depends on where the writer lives.
  if ((scale === 1 ? /^[1-9]\d{0,2}\.\d{3}$/ : /^\d+[.,]\d{3}$/).test(digits)) {
    throw new Error(`${JSON.stringify(text)} can be read in two ways. Write it as a whole number without marks.`);
  }
  return Number((Number(digits.replace(/[_,'\s]/g, "")) * scale).toPrecision(15));
}
