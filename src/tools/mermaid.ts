export interface Box {
  readonly id: string;
  readonly lines: readonly string[];
  readonly classes: readonly string[];
}

export interface Diagram {
  readonly boxes: readonly Box[];
  readonly arrows: readonly (readonly [from: string, to: string])[];
  /** What a reader must know, such as that this is only a part. */
  readonly notes: readonly string[];
}

const [RED, AMBER, GREY, GREEN] = [
  "fill:#fde2e1,stroke:#b42318,color:#1a1a1a",
  "fill:#fef0c7,stroke:#b54708,color:#1a1a1a",
  "fill:#f2f4f7,stroke:#667085,color:#1a1a1a",
  "fill:#dcfae6,stroke:#067647,color:#1a1a1a",
];

const STYLES: Readonly<Record<string, string>> = {
  broke: RED,
  broken: RED,
  stale: AMBER,
  unchecked: AMBER,
  untested: GREY,
  unknown: GREY,
  passed: GREEN,
  evidenced: GREEN,
  recommended: "stroke-width:4px",
};

/** A flowchart in Mermaid's language. An arrow may end at an id that has no box. */
export function toMermaid({ boxes, arrows, notes }: Diagram): string[] {
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const declare = (id: string, lines: readonly string[]): string => {
    // Tumult's ids, except that `a-b` and `a.b` must not become one node.
    let name = id.replace(/\W/g, "_").slice(0, 40);
    if (taken.has(name)) name += `_${names.size}`;
    while (taken.has(name)) name += "_";
    taken.add(name);
    names.set(id, name);
    return `  ${name}["${lines.map(escaped).join("<br/>")}"]`;
  };
  const nodes = boxes.map(({ id, lines }) => declare(id, lines));
  for (const id of arrows.flat()) if (!names.has(id)) nodes.push(declare(id, [id]));
  const classes = Object.entries(STYLES).flatMap(([name, style]) => {
    const members = boxes.filter(({ classes }) => classes.includes(name)).map(({ id }) => names.get(id));
    return members.length > 0 ? [`  classDef ${name} ${style}`, `  class ${members.join(",")} ${name}`] : [];
  });
  return [
    "graph TD",
    ...nodes,
    ...arrows.map(([from, to]) => `  ${names.get(from)} --> ${names.get(to)}`),
    ...(notes.length > 0 ? [declare("note", notes)] : []),
    ...classes,
  ];
}

/**
 * Quotes do not stop Mermaid from reading markup, directives and even `direction TB` in a label, so all but plain
 * characters are written as its numeric entities.
 */
function escaped(text: string): string {
  return text.replace(
    /[^\p{L}\p{N} .,\-/()]|(?<=direction) |(?<=^\d*)[-.)](?= )/gu,
    (mark) => `#${mark.codePointAt(0)};`,
  );
}
