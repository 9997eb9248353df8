import { writeFile } from "node:fs/promises";
import writeFileAtomic from "write-file-atomic";
import { ChaosGraphError, codeOf, messageOf } from "../base/errors.ts";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "its folder does not exist",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
};

/** The file is either as it was or whole. A link is followed, and stays a link. */
export async function writeReportFile(path: string, content: string): Promise<void> {
  try {
    // The library ignores a short write, and on a full disk would keep half a report. `writeFile` throws instead.
    await writeFileAtomic(path, "", { tmpfileCreated: (draft) => writeFile(draft, content) });
  } catch (error) {
    const cause = CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
    throw new ChaosGraphError(`Cannot write ${path}: ${cause}. Choose another place with --out.`);
  }
}
