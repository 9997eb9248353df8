import { describe, expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import { action, native } from "../readers/documents.ts";
import { map, runOf } from "./mapped.ts";

describe("the target", () => {
  const target = { system: "cart", environment: "staging" };
  const proxy = (upstream) => [action("hit", native("tumult-net", "inject_latency", { upstream }))];
  const configuration = { to: { type: "inline", value: "db:1" } };

  it.each([
    [{ method: proxy("db:1"), target }, {}, { service: "svc:db", via: "upstream" }],
    [
      { method: proxy("127.0.0.1:1"), target },
      {},
      { service: "svc:cart", via: "target.system", endpoint: "127.0.0.1:1" },
    ],
    [{ method: proxy("127.0.0.1:1") }, {}, { service: "svc:127.0.0.1" }],
    [{ method: proxy("${to}"), target }, {}, { service: "svc:cart" }],
    [{ method: proxy("${config.to}"), configuration }, {}, { service: "svc:db" }],
    [
      { method: proxy("${config.to}"), configuration },
      { variables: { "config.to": "queue" } },
      { service: "svc:queue" },
    ],
    [{ method: proxy("db:1"), target }, { service: "ledger" }, { service: "svc:ledger", via: "--service" }],
  ])("case %#", (defined, corrections, hit) => {
    expect(map({}, defined, corrections).outline.injections[0].hits).toMatchObject([hit]);
  });

  it("gives the environment: --env, then the journal's, then the definition's", () => {
    const ran = { target: { system: "cart", environment: "lab" } };
    const mappings = [map(ran, { target }, { environment: "prod" }), map(ran, { target }), map({}, { target })];
    expect(mappings.map(({ outline }) => outline.environment)).toEqual(["prod", "lab", "staging"]);
  });

  it("is kept for a run with no fault", () => {
    expect(mapRun(runOf({ target, method_results: [] })).outline.targets).toEqual([
      { service: "svc:cart", via: "target.system" },
    ]);
  });
});
