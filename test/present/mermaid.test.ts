import fc from "fast-check";
import { Window } from "happy-dom";
import { expect, it, vi } from "vitest";
import { toMermaid } from "../../src/present/mermaid.ts";
import { emptyStore, run, shop, slow } from "../questions/support.ts";

// Mermaid looks for a document as it loads.
const window = new Window();
vi.stubGlobal("window", window);
vi.stubGlobal("document", window.document);
const { default: mermaid } = await import("mermaid");

/** Mermaid wraps long labels, so they are compared without their spaces. */
const packed = (text: string) => text.replace(/\s/g, "");

/** The labels and the number of arrows that Mermaid itself draws for a diagram. */
async function read(text: string) {
  await mermaid.parse(text);
  const holder = document.createElement("div");
  holder.innerHTML = (await mermaid.render("map", text)).svg;
  const labels = [...holder.querySelectorAll(".node")].map((node) => packed(node.textContent));
  return { labels: labels.sort(), arrows: holder.querySelectorAll(".edge").length };
}

it("draws the map", async () => {
  const { answer } = await shop();
  const { text, result } = await answer("topology map", { format: "mermaid" });
  expect(result.mermaid).toBe(text);
  const { labels, arrows } = await read(text);
  expect([labels.length, arrows]).toEqual([6, 6]);
  expect(labels).toContainEqual(packed("ledger broke next, inject_latency"));
  expect((await read((await answer("topology map", { format: "mermaid", offset: 4 })).text)).labels).toContainEqual(
    expect.stringContaining(packed("2 of 6 services")),
  );
  await expect(read(`${text}\nNote: a line too many`)).rejects.toThrow(/line \d+/i);
});

it("says inside the diagram why it is empty", async () => {
  const { add, answer } = emptyStore();
  await add(slow("db"), [run("a", "06-01")]);
  const { text } = await answer("topology map", { format: "mermaid", as_of: "2026-01-01" });
  expect((await read(text)).labels).toEqual([expect.stringContaining(packed("No run had started"))]);
});

it("keeps any name a label, and no two names one node", async () => {
  const awkward = fc.constantFrom(
    ...[
      '"',
      "]",
      "`",
      "#",
      ";",
      "%%{init: {}}%%",
      "<b>",
      "&amp;",
      "-->",
      "\n",
      "\u202e",
      "\\",
      "$$",
      "é",
      "日本",
      "🔥",
    ],
    ...[
      "end",
      "class",
      "style a:#f;",
      "direction TB",
      "direction",
      "click",
      "subgraph",
      "default",
      "a-b",
      "a.b",
      "1. ",
    ],
  );
  const name = fc.array(fc.oneof(awkward, fc.string({ minLength: 1 })), { minLength: 1, maxLength: 4 });
  const names = fc.uniqueArray(name.map((parts) => parts.join("").trim()).filter(Boolean), {
    minLength: 2,
    maxLength: 8,
  });
  const property = fc.asyncProperty(names, async (given) => {
    const boxes = given.map((label) => ({ id: `svc:${label}`, lines: [label], classes: ["broke", "recommended"] }));
    const arrows = boxes.slice(1).map(({ id }, at) => [boxes[at].id, id]);
    expect(await read(toMermaid({ boxes, arrows, notes: [] }).join("\n"))).toEqual({
      labels: given.map(packed).sort(),
      arrows: arrows.length,
    });
  });
  await fc.assert(property, { seed: 3, numRuns: 100 });
});
