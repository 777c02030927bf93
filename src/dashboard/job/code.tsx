import type { ReactNode } from "react";

/** In the order of the groups in `TOKEN`. */
const KINDS = ["string", "comment", "id", "opcode", "number"];
const TOKEN =
  /("(?:[^"\\]|\\.)*"?)|(;.*)|([%!][\p{L}\p{N}_.$]+)|(\bOp[A-Z]\w*|@[\w.$]+|(?<== |^ +)[a-z]+\b)|((?<![\w.])-?\d[\w.+-]*)/gsu;
/** A constant array or an embedded source can be one line of a megabyte. */
const MAX_LENGTH = 1000;

/** One line of a listing, coloured. Tokens that `other` lacks stand out. */
export function Code({ text, other }: { text: string; other?: string }): ReactNode {
  const shown = text.slice(0, MAX_LENGTH);
  const known = other === undefined ? undefined : new Set(other.slice(0, MAX_LENGTH).match(TOKEN));
  const parts: ReactNode[] = [];
  let end = 0;
  for (const { 0: token, index, ...groups } of shown.matchAll(TOKEN)) {
    const kind = KINDS.find((_, at) => groups[at + 1] !== undefined);
    parts.push(
      shown.slice(end, index),
      <span key={index} className={kind} data-differs={known?.has(token) === false || undefined}>
        {token}
      </span>,
    );
    end = index + token.length;
  }
  return (
    <code>
      {parts}
      {shown.slice(end)}
      {text.length > MAX_LENGTH && <span className="comment"> … (the diff has the rest)</span>}
    </code>
  );
}
