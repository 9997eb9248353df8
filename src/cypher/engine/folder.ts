import { rmSync } from "node:fs";

/** Both the child and its parent remove the child's folder, since either may be the one that is killed. */
export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows may keep a file that is open. The parent tries again when the child has ended.
  }
}
