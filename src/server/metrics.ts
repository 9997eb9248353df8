import { indexBy } from "../base/collections.ts";
import { ChaosGraphError } from "../base/errors.ts";
import { compareText, shorten } from "../base/text.ts";
import { NS_PER_SECOND } from "../base/time.ts";
import { startOf } from "../model/run-key.ts";
import { PROOF_STATES, SERVICE_STATES } from "../model/states.ts";
import { allDependencies } from "../questions/dependencies.ts";
import { Gate, outcomeOfFinding } from "../state/gate/gate.ts";
import { runsInScope, type ScopedRuns } from "../state/scope.ts";
import { servicesInScope, stateOfService } from "../state/service-state.ts";
import type { Workspace } from "../tools/workspace.ts";
import type { Graph } from "../view/graph.ts";
import type { Route } from "./http/route.ts";

const MOST_OWNERS = 200;
const MAX_OWNER_LENGTH = 100;
const OTHER_OWNERS = "(other)";

export function metricsRoute(workspace: Workspace): Route {
  return {
    method: "GET",
    path: "/metrics",
    async handle(c) {
      try {
        const text = await metricsOf(runsInScope(await workspace.begin().graph()));
        return c.body(text, 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" });
      } catch (error) {
        // A failed scrape can be alerted on. Zeros would read as good news.
        if (error instanceof ChaosGraphError) return c.json({ error: error.message }, 503);
        throw error;
      }
    },
  };
}

async function metricsOf(scoped: ScopedRuns): Promise<string> {
  const { Gauge, Registry } = await import("prom-client");
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []) =>
    new Gauge({ name: `chaosgraph_${name}`, help, labelNames, registers: [registry] });
  const ownerOf = ownerLabels(scoped.graph);
  const services = servicesInScope(scoped);
  const owners = new Set(["", ...services.map(ownerOf)]);
  const count = (name: string, help: string, states: readonly string[], items: readonly Counted[]): void => {
    const counts = gauge(name, help, ["owner", "state"]);
    // A series that is absent while all is well cannot be told from one that is lost.
    for (const owner of owners) for (const state of states) counts.set({ owner, state }, 0);
    for (const { service, state } of items) counts.inc({ owner: ownerOf(service), state });
  };

  const findings = new Gate(scoped, scoped.graph.policy).findings(services, false);
  count(
    "services",
    "Services by owner and state.",
    SERVICE_STATES,
    services.map((service) => ({ service, state: stateOfService(scoped, service).state })),
  );
  count(
    "dependencies",
    "Dependencies by state, and by the owner of the service that depends.",
    PROOF_STATES,
    allDependencies(scoped).map(({ from, state }) => ({ service: from, state })),
  );
  count(
    "findings",
    "Findings of check under the stored policy, by owner and whether they fail it.",
    ["failing", "waived", "accepted"],
    findings.map((finding) => ({ service: finding.service, state: outcomeOfFinding(finding) })),
  );
  const [newest] = scoped.latest;
  gauge("newest_run_timestamp_seconds", "When the newest run started, or 0 if there is none.").set(
    newest ? Number(startOf(newest.key) / NS_PER_SECOND) : 0,
  );
  return registry.metrics();
}

interface Counted {
  readonly service: string | undefined;
  readonly state: string;
}

/** A service's `owner` label, empty if it has none. Only the owners with the most services get one of their own. */
function ownerLabels(graph: Graph): (service: string | undefined) => string {
  const byOwner = indexBy(graph.ofKind("service"), ({ attrs: { owner } }) =>
    typeof owner === "string" ? [shorten(owner, MAX_OWNER_LENGTH)] : [],
  );
  const labels = new Map<string | undefined, string>(
    [...byOwner]
      .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b))
      .flatMap(([owner, owned], rank) => owned.map(({ id }) => [id, rank < MOST_OWNERS ? owner : OTHER_OWNERS])),
  );
  return (service) => labels.get(service) ?? "";
}
