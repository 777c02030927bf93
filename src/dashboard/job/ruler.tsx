import { type ReactNode, useMemo } from "react";

const TONES = ["before", "after", "missed"] as const;
const BANDS = 300;

interface Props {
  /** For each row: removed (`before`), new or edited (`after`), or with a missed chance. */
  tones: ((typeof TONES)[number] | undefined)[];
  onPick: (row: number) => void;
}

/** Where in the whole listing the changes are. One path a tone, so its size does not grow with the listing. */
export function Ruler({ tones, onPick }: Props): ReactNode {
  const bands = Math.min(tones.length, BANDS);
  const paths = useMemo(
    () =>
      TONES.map((tone) => {
        const hit = new Set(
          tones.flatMap((each, row) => (each === tone ? Math.floor((row * bands) / tones.length) : [])),
        );
        const [left, width] = tone === "missed" ? [0, 2] : [tone === "before" ? 0 : 1, 1];
        return (
          <path
            key={tone}
            data-tone={tone}
            d={Array.from(hit, (band) => `M${left} ${band}h${width}v1H${left}z`).join("")}
          />
        );
      }),
    [tones, bands],
  );
  return (
    <svg
      className="ruler"
      aria-hidden
      viewBox={`0 0 2 ${bands}`}
      preserveAspectRatio="none"
      onClick={({ clientY, currentTarget }) => {
        const { top, height } = currentTarget.getBoundingClientRect();
        onPick(Math.floor(((clientY - top) / height) * tones.length));
      }}
    >
      {paths}
    </svg>
  );
}
