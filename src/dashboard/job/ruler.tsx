import { type ReactNode, useMemo } from "react";

const TONES = ["before", "after", "missed"] as const;
const BANDS = 300;

interface Props {
  /** For each row: removed (`before`), new or edited (`after`), or with a missed chance. */
  tones: ((typeof TONES)[number] | undefined)[];
  onPick: (row: number) => void;
}

/** Where in the whole listing the changes are. One path a lane, so its size does not grow with the listing. */
export function Ruler({ tones, onPick }: Props): ReactNode {
  const bands = Math.min(tones.length, BANDS);
  const paths = useMemo(
    () =>
      TONES.map((tone, lane) => {
        const hit = new Set(
          tones.flatMap((each, row) => (each === tone ? Math.floor((row * bands) / tones.length) : [])),
        );
        return <path key={tone} data-tone={tone} d={Array.from(hit, (band) => `M${lane} ${band}h1v1h-1z`).join("")} />;
      }),
    [tones, bands],
  );
  return (
    <svg
      className="ruler"
      aria-hidden
      viewBox={`0 0 ${TONES.length} ${bands}`}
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
