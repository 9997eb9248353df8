import { idOf } from "./graph.ts";

/** A control of a compliance framework, toward which a passing run is evidence. */
export type Article = {
  readonly id: string;
  /** The framework's report name, one of `FRAMEWORKS`. */
  readonly framework: string;
  readonly control_id: string;
  /** What the control is about, in brief. It need not be the published heading. */
  readonly title: string;
  readonly evidence_type: string;
  readonly strength: "direct" | "supporting" | "indirect";
  readonly source_url: string;
  readonly last_verified: string;
};

type Control = readonly [id: string, title: string, strength: Article["strength"], evidenceType: string];

function published(framework: string, source_url: string, controls: readonly Control[]): Article[] {
  return controls.map(([control_id, title, strength, evidence_type]) => ({
    id: idOf("compliance_article", `${framework}/${control_id.replaceAll(" ", "")}`),
    framework,
    control_id,
    title,
    evidence_type,
    strength,
    source_url,
    last_verified: "2026-07-04",
  }));
}

/** The ids, strengths and dates are those of Tumult's registry 2026.07, so that the two tools' graphs agree. */
export const ARTICLES: readonly Article[] = [
  ...published("DORA", "https://eur-lex.europa.eu/eli/reg/2022/2554/oj", [
    ["Art. 24", "General requirements for digital operational resilience testing", "supporting", "resilience testing"],
    ["Art. 25", "Testing of ICT tools and systems", "direct", "resilience testing"],
    ["Art. 26", "Advanced testing based on threat-led penetration testing", "indirect", "resilience testing"],
    ["Art. 11", "Response and recovery", "direct", "recovery validation"],
  ]),
  ...published("NIS2", "https://eur-lex.europa.eu/eli/dir/2022/2555/oj", [
    ["Art. 21(2)(c)", "Business continuity, backup management and disaster recovery", "direct", "recovery validation"],
    ["Art. 21(2)(b)", "Incident handling", "supporting", "incident-response testing"],
    ["Art. 21(2)(f)", "Assessing the effectiveness of risk measures", "supporting", "effectiveness assessment"],
  ]),
  ...published("PCI-DSS", "https://www.pcisecuritystandards.org/document_library/", [
    ["Req. 12.10.2", "Yearly review and test of the incident response plan", "supporting", "incident-response testing"],
  ]),
  ...published("ISO-22301", "https://www.iso.org/standard/75106.html", [
    ["Clause 8.5", "Exercise programme", "direct", "continuity exercise"],
  ]),
  ...published("ISO-27001", "https://www.iso.org/standard/27001", [
    ["A.5.30", "ICT readiness for business continuity", "direct", "recovery validation"],
    ["A.5.29", "Information security during disruption", "supporting", "resilience testing"],
  ]),
  ...published("SOC2", "https://www.aicpa-cima.com/topic/audit-assurance/audit-and-assurance-greater-than-soc-2", [
    ["CC7.5", "Recovery from security incidents", "direct", "recovery validation"],
    ["CC7.4", "Response to security incidents", "supporting", "incident-response testing"],
    ["CC7.2", "Monitoring for anomalies", "supporting", "monitoring"],
  ]),
  ...published("Basel-III", "https://www.bis.org/bcbs/publ/d516.htm", [
    ["OpRes Principle 3", "Business continuity planning and testing", "direct", "continuity exercise"],
    // Tumult's id for the same principle. Journals and stores hold it, so it stays.
    [
      "OpRes Principle 4",
      "Business continuity planning and testing (Tumult's number for Principle 3)",
      "direct",
      "continuity exercise",
    ],
  ]),
  ...published("Basel-III", "https://www.bis.org/publ/bcbs239.htm", [
    ["BCBS 239 Principle 6", "Adaptability", "indirect", "effectiveness assessment"],
  ]),
];

export const FRAMEWORKS: readonly string[] = [...new Set(ARTICLES.map((article) => article.framework))];

function reduce(spelling: string): string {
  return spelling.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/** Longest first, so that `pcidss` is tried as a prefix before `pci`. */
const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ...FRAMEWORKS.map((framework): [string, string] => [reduce(framework), framework]),
  ["eudora", "DORA"],
  ["isoiec27001", "ISO-27001"],
  ["socii", "SOC2"],
  ["basel3", "Basel-III"],
  ["basel", "Basel-III"],
  ["pci", "PCI-DSS"],
]);

/** The report name of a framework, however it is spelt: `soc 2`, `ISO/IEC 27001:2022`, `PCI`. */
export function findFramework(spelling: string): string | undefined {
  return SPELLINGS.get(reduce(spelling.replace(/:20\d\d$| v?4(?:\.\d){0,2}$/i, "")));
}

/** A control's number, without the word before it: `Article 25` and `art25` both give `25`. */
function numberOf(reduced: string): string {
  return reduced.replace(/^(?:article|art|requirement|req|clause|annexa?|a|(?:opres|bcbs239)?principle)(?=\d)/, "");
}

const BY_NUMBER: ReadonlyMap<string, Article> = new Map(
  ARTICLES.map((article) => [`${article.framework}/${numberOf(reduce(article.control_id))}`, article]),
);

/** The control may repeat its framework, as in `DORA-Art25`. */
export function findArticle(framework: string, control: string): Article | undefined {
  const name = findFramework(framework);
  if (name === undefined) return undefined;
  const reduced = reduce(control);
  const prefix = [...SPELLINGS].find(([spelling, of]) => of === name && reduced.startsWith(spelling))?.[0] ?? "";
  const rest = reduced.slice(prefix.length);
  const article = BY_NUMBER.get(`${name}/${numberOf(rest)}`);
  // `Art. 2(5)` has the digits of `Art. 25`, and is another article.
  if (article && /\(\d/.test(control) && !article.control_id.includes("(")) return undefined;
  // Basel's principles come from different papers, so a paper that is named must be the right one.
  const paper = /^(?:opres|bcbs239)/.exec(rest)?.[0] ?? "";
  return article && reduce(article.control_id).startsWith(paper) ? article : undefined;
}
