import { expect, it } from "vitest";
import { emptyStore, ids, run, slow } from "../questions/support.ts";

const mapped = slow("db", { articles: ["Art. 25"] });

it("takes frameworks and controls as people spell them, and offers the nearest to a slip", async () => {
  const { add, ask } = emptyStore();
  await add(mapped, [run("a", "06-01")]);
  await add({ title: "Nameless", faults: ["sh stress-ng --cpu 1"], articles: ["Art. 11"] }, [run("b", "06-01")]);
  const articles = async (args) => (await ask("topology lineage", args)).cells.map(({ article_id }) => article_id);
  expect(await articles({ framework: "SOC 2", control: "cc7.5" })).toEqual(["compliance:SOC2/CC7.5"]);
  expect(await articles({ framework: "ISO27001" })).toHaveLength(2);
  expect(await articles({ control: "compliance:DORA/Art.25" })).toEqual(["compliance:DORA/Art.25"]);
  await expect(articles({ framework: "dorra" })).rejects.toThrow('Did you mean "DORA"?');
  await expect(articles({ framework: "dora", control: "Art.27" })).rejects.toThrow("Art.24, Art.25");
  expect((await ask("topology lineage")).notice).toContain("exp:Nameless");
  expect(ids((await ask("coverage-gaps", { framework: "dora" })).unevidenced_articles)).toEqual([
    "compliance:DORA/Art.24",
    "compliance:DORA/Art.26",
  ]);
});
