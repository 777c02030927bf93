// react-dropzone reads a folder through file handles, among which Chromium hides any name with `:`, `"` and the like.
import { type ChosenFile, FILES_PER_TASK } from "./submit.js";

/** The files of a drop or a paste, with those in its folders. `onFound` is told how many there are so far. */
export async function filesOf({ items }: DataTransfer, onFound: (count: number) => void): Promise<ChosenFile[]> {
  // The items are gone once the event has been handled.
  const roots = Array.from(items, (item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []).flat();
  const files: ChosenFile[] = [];

  async function fileOf(entry: FileSystemFileEntry): Promise<ChosenFile> {
    const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
    return Object.assign(file, { relativePath: entry.fullPath.slice(1) });
  }
  async function add(entries: FileSystemEntry[]): Promise<void> {
    // Chromium may list a whole folder at once.
    for (let at = 0; at < entries.length; at += FILES_PER_TASK) {
      const some = entries.slice(at, at + FILES_PER_TASK).filter(isFile);
      files.push(...(await Promise.all(some.map(fileOf))));
      onFound(files.length);
    }
    for (const folder of entries.filter(isFolder)) {
      const reader = folder.createReader();
      const read = (): Promise<FileSystemEntry[]> => new Promise((done, fail) => reader.readEntries(done, fail));
      for (let some = await read(); some.length > 0; some = await read()) await add(some);
    }
  }

  for (const root of roots) {
    if (root instanceof File) files.push(root);
    else await add([root]);
  }
  return files;
}

const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile;
const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;
