/** What a person knows of a run, an experiment or a service. Notes are only ever added. Stored as JSON. */
export interface Note {
  /** The id of what it is about. */
  readonly node: string;
  readonly text: string;
  readonly link?: string;
  readonly by: string;
  /** ISO 8601. */
  readonly at: string;
  /** A void run counts as inconclusive, until a later note restores it. */
  readonly action?: "void" | "restore";
}

/** The notes that keep runs void, by the id of the run's node. `notes` are oldest first. */
export function voidingNotes(notes: readonly Note[]): Map<string, Note> {
  const voiding = new Map<string, Note>();
  for (const note of notes) {
    if (note.action === "void") voiding.set(note.node, note);
    else if (note.action === "restore") voiding.delete(note.node);
  }
  return voiding;
}
