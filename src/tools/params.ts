import { z } from "zod";
import { UsageError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { shorten } from "../base/text.ts";
import { FRAMEWORKS } from "../model/articles.ts";
import { type Builds, VERDICTS } from "../model/run.ts";
import { BREAK_ROLES } from "../model/states.ts";
import { MAX_NAME_LENGTH } from "../parse/limits.ts";
import { MAX_AGE_DAYS } from "../state/scope.ts";

// Arguments that several tools take. Of those marked `shared`, an agent is told only the `hint`, and only once.

export const storePath = z
  .string()
  .optional()
  .meta({ shared: true, description: "The store; by default CHAOSGRAPH_STORE, else ~/.chaosgraph/graph.duckdb" });

export const paging = {
  limit: z
    .int()
    .min(1)
    .optional()
    .meta({ shared: true, description: "The most items to list; by default, as many as keep the answer small" }),
  offset: z.int().min(0).default(0).meta({ shared: true, description: "Items to skip: an answer's next_offset" }),
};

function sharedText(description: string, hint?: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().meta({ shared: true, description, hint });
}

/** What every question about state takes. */
export const scope = {
  as_of: sharedText(
    "Ignore runs that started later; a bare date means its end in UTC",
    "a date; later runs are ignored",
  ),
  environment: sharedText(
    "Only its runs; by default state is worked out per environment, and the worst is shown",
    "by default each, worst first",
  ),
  max_age_days: z
    .int()
    .min(0)
    .default(MAX_AGE_DAYS)
    .meta({ shared: true, description: "Days until a pass is stale", hint: `until a pass is stale (${MAX_AGE_DAYS})` }),
};

/** What every question takes that lists services, experiments or dependencies. */
export const ownership = {
  owner: z.string().optional().meta({
    list: true,
    shared: true,
    description: "Only this owner's services, and the experiments that hit or watch them",
    hint: "a team, from the topology",
  }),
  tier: z.string().optional().meta({ list: true, shared: true, description: "The same for a tier" }),
};

/** Several values, separated by commas. On the command line the flag may be repeated too. */
export function commaList(description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().meta({ list: true, description });
}

export function itemsOf(list: string | undefined): string[] {
  return list?.split(",").filter((name) => name.trim() !== "") ?? [];
}

export const service = sharedText("A service, by id, name or alias");
export const framework = sharedText(
  `A compliance framework: ${FRAMEWORKS.join(", ")}, or one in the policy`,
  "DORA, NIS2, SOC2…",
);
export const control = sharedText("One of a framework's controls, such as Art.25", "such as Art.25");
export const depth = z.int().min(0).meta({ shared: true, description: "How many edges to follow" });

/** Clients also send `{"checkout": "1.6.0"}`, as a Run record has it. */
export const build = z
  .preprocess(
    (given) => (isObject(given) ? Object.entries(given).map((pair) => pair.join("=")) : given),
    z.array(z.string()).min(1),
  )
  .optional()
  .meta({
    shared: true,
    description: "service=version: only passes on that build count",
    hint: "service=version; only its passes count",
  });

/** What `build` gave, by the service's name: as typed, unless `resolve` knows its aliases. */
export function buildsFrom(given: readonly string[] = [], resolve: (typed: string) => string = String): Builds {
  const builds = new Map<string, string>();
  for (const text of given) {
    const [, typed = "", version = ""] = /^\s*(?:svc:)?([^=]*?)\s*=\s*(.*?)\s*$/s.exec(text) ?? [];
    const shown = `The build "${shorten(text, 80)}"`;
    if (typed === "" || version === "")
      throw new UsageError(`${shown} lacks a service or a version. Write it as checkout=1.6.0.`);
    if (text.length > MAX_NAME_LENGTH)
      throw new UsageError(`${shown} is longer than ${MAX_NAME_LENGTH} characters. Shorten it.`);
    const name = resolve(typed);
    if ((builds.get(name) ?? version) !== version) throw new UsageError(`${shown} is that service's second. Give one.`);
    builds.set(name, version);
  }
  return Object.fromEntries(builds);
}

export const policyToml = z
  .string()
  .optional()
  .meta({ unlisted: true, description: "A policy to apply in place of the stored one" });

// Result fields that several tools give.

export const nextOffset = z.int().optional().describe("The offset of the next page, when there is one");

export const faultSize = z
  .object({ latency_ms: z.number(), percent: z.number(), count: z.number(), duration_s: z.number() })
  .partial();

export const place = {
  environment: z.string().optional(),
  cluster: z.string().optional().describe("With namespace, stands in for the environment of a run that has none"),
  namespace: z.string().optional(),
};

export const buildsField = z
  .record(z.string(), z.string())
  .optional()
  .describe("The version of each service that it ran against");

export const acceptedField = z.object({
  service: z.string(),
  dependency: z.string(),
  categories: z.array(z.string()).readonly().optional().describe("By default, all"),
  reason: z.string(),
});

export const brokeAsField = z
  .enum(BREAK_ROLES)
  .optional()
  .describe("Whether it broke as the service hit, as one whose check failed, or as both");

export const brokenInField = z
  .array(z.string())
  .optional()
  .describe("Every environment in which it is broken, when there are several");

export const noteFields = z.object({
  node: z.string(),
  text: z.string(),
  link: z.string().optional(),
  by: z.string(),
  at: z.string(),
  action: z.enum(["void", "restore"]).optional(),
});

/** For the questions that list nodes. Agents narrow with `history`, so their tool list is spared these. */
export const runScope = {
  as_of: z.string().optional().meta({ unlisted: true, description: "Leave out runs that started later" }),
  environment: z.string().optional().meta({ unlisted: true, description: "Leave out other environments' runs" }),
};

export const undatedField = z
  .boolean()
  .optional()
  .describe("Its tool recorded no time, so the time here only orders it");

export const listedNode = z.object({
  id: z.string(),
  kind: z.string(),
  label: z.string(),
  verdict: z.enum(VERDICTS).optional(),
  started_at: z.string().optional(),
  undated: undatedField,
});

export const triple = z.object({ src: z.string(), rel: z.string(), dst: z.string() });
