/** The loads and stores of buffers in a disassembly, in order, as in "load 8, store 32": each with its size in bits. */
export function bufferAccesses(text: string) {
  const definitions = new Map([...text.matchAll(/^(%\S+) = (.*)/gm)].map(([, id, rest]) => [id, rest.split(" ")]));
  const bitsOf = (type: string): number => {
    const [op, first, lanes] = definitions.get(type)!;
    return op === "OpTypeVector" ? bitsOf(first) * Number(lanes) : Number(first);
  };
  return [...text.matchAll(/Op(?:Load \S+|(Store)) (\S+)/g)]
    .flatMap(([, isStore, pointer]) => {
      const [, storage, pointee] = definitions.get(definitions.get(pointer)![1])!;
      if (!/StorageBuffer|Uniform|Workgroup/.test(storage)) return [];
      return `${isStore ? "store" : "load"} ${bitsOf(pointee)}`;
    })
    .join(", ");
}
