import { describe, expect, it } from "vitest";
import { ARTICLES, FRAMEWORKS, findArticle } from "../../src/model/articles.ts";
import { map } from "./mapped.ts";

describe("controls", () => {
  it("are 17 articles of 7 frameworks, each found by its own name", () => {
    expect([ARTICLES.length, FRAMEWORKS.length]).toEqual([17, 7]);
    expect(ARTICLES.map((article) => findArticle(article.framework, article.control_id))).toEqual(ARTICLES);
  });

  it.each([
    ["dora", "Article 25", "DORA/Art.25"],
    ["DORA", "DORA-Art25", "DORA/Art.25"],
    ["SOC 2", "cc7.5", "SOC2/CC7.5"],
    ["ISO27001", "Annex A 5.30", "ISO-27001/A.5.30"],
    ["PCI", "PCI-DSS Requirement 12.10.2", "PCI-DSS/Req.12.10.2"],
    ["NIS 2", "art21(2)(c)", "NIS2/Art.21(2)(c)"],
    ["Basel III", "Principle 4", "Basel-III/OpResPrinciple4"],
    ["Basel III", "BCBS 239 Principle 4", undefined],
    ["DORA", "Art. 2(5)", undefined],
    ["DORA", "rts1774.art26", undefined],
    ["GDPR", "Art. 25", undefined],
  ])("%s %s is %s", (framework, control, id) => {
    expect(findArticle(framework, control)?.id).toBe(id && `compliance:${id}`);
  });

  it("come from the regulatory block and from tags, and those that match nothing are reported", () => {
    const regulatory = { frameworks: ["DORA", "NIS2"], requirements: [{ id: "Art. 25" }, { id: "Art. 99" }] };
    expect(map({ regulatory }, { tags: ["SOC2:CC7.5", "team:cart", "DORA:Art.98"] })).toMatchObject({
      outline: { articles: ["compliance:DORA/Art.25", "compliance:SOC2/CC7.5"] },
      unmatched: ["Art. 99", "DORA:Art.98"],
    });
  });
});
