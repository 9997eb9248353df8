/** How far a figure after `~` may be from the one measured: by this share, or by 1 in its last place. */
const SLACK = 0.1;
const FIGURE = /(~?\d+(?:\.\d+)?)/;

/** Whether a document holds this statement, with the same figures, however its lines are wrapped. */
export function states(document: string, statement: string): boolean {
  const parts = statement.split(FIGURE);
  const pattern = parts.map((part, index) =>
    index % 2 === 1 ? FIGURE.source : part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"),
  );
  const measured = parts.filter((_, index) => index % 2 === 1);
  const found = [...document.matchAll(new RegExp(pattern.join(""), "g"))];
  return (
    found.length > 0 && found.every(([, ...written]) => measured.every((one, index) => agree(one, written[index])))
  );
}

function agree(measured: string, written = ""): boolean {
  if (!measured.startsWith("~") || !written.startsWith("~")) return measured === written;
  const [ours, theirs] = [Number(measured.slice(1)), Number(written.slice(1))];
  return Math.abs(ours - theirs) <= Math.max(measured.includes(".") ? 0.1 : 1, SLACK * ours);
}
