import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { CORPUS, describeCorpus } from "../support/corpus.ts";
import { everyDraft, filledIn } from "./support.ts";

/** The makers' schemas allow unknown keys, and so would pass a misspelt one. */
function closed(schema, key = "") {
  const { properties, items } = schema;
  if (items) return { ...schema, items: closed(items) };
  if (!properties || key === "metadata") return schema;
  const own = Object.entries(properties).map(([name, one]) => [name, closed(one, name)]);
  return { additionalProperties: false, ...schema, properties: Object.fromEntries(own) };
}

describeCorpus("against the maker's schema", () => {
  it.each([
    ["chaos-mesh", "chaos-mesh-workflow.json"],
    ["litmus", "litmus-chaosengine.json"],
  ])("every draft for %s is valid", async (tool, file) => {
    const schema = closed(JSON.parse(readFileSync(`${CORPUS}/schemas/${file}`, "utf8")));
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
    const drafts = await everyDraft(tool);
    for (const draft of drafts) {
      validate(filledIn(draft));
      expect(validate.errors, draft.file_name).toBeNull();
    }
    expect(validate(filledIn({ ...drafts[0], content: drafts[0].content.replace("url:", "uri:") }))).toBe(false);
  });

  it("so is the DNS fault that Chaos Toolkit creates", async () => {
    const schema = closed(JSON.parse(readFileSync(`${CORPUS}/schemas/chaos-mesh-workflow.json`, "utf8")));
    const { dnsChaos } = schema.properties.spec.properties.templates.items.properties;
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(dnsChaos);
    for (const { content } of await everyDraft("chaostoolkit", ["dns"])) {
      validate(JSON.parse(content).method[0].provider.arguments.resource.spec);
      expect(validate.errors).toBeNull();
    }
  });
});
