import { Unzip } from "fflate";
import { foreignAnswer } from "./connection.js";

export interface Entry {
  /** Only ever compared with the names that were sent. It is no path. */
  name: string;
  content: Buffer;
}

/** The entries of a stored zip, each as soon as it is whole. */
export async function* entriesOf(zip: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  const whole: Entry[] = [];
  const reader = new Unzip((file) => {
    const pieces: Uint8Array[] = [];
    file.ondata = (error, piece, isLast) => {
      if (error) throw foreignAnswer();
      pieces.push(piece);
      if (isLast) whole.push({ name: file.name, content: Buffer.concat(pieces) });
    };
    file.start();
  });
  for await (const chunk of zip) {
    reader.push(chunk);
    yield* whole.splice(0);
  }
}
