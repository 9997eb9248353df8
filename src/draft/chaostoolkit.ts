import type { JsonObject } from "../base/json.ts";
import {
  amountsOf,
  CHECKING,
  checkOf,
  descriptionOf,
  journalAssignment,
  namespaceFor,
  selectorFor,
  selectorNamesHit,
  serviceFlag,
  type Written,
} from "./parts.ts";
import type { DraftPlan } from "./plan.ts";
import { Todo } from "./todo.ts";
import { plainName } from "./values.ts";

export function chaosToolkitDraft(plan: DraftPlan): Written {
  const { category, fault, name, target } = plan;
  const todo = new Todo((variable) => `\${${variable}}`);
  const [ns, selector] = [namespaceFor(plan, todo), selectorFor(plan, todo)];
  const { url, status } = checkOf(plan, todo, "here");
  const service = target.selector === undefined || selectorNamesHit(plan, selector) ? "" : serviceFlag(plan, todo);
  const usesMesh = category !== "outage";
  todo.add(
    usesMesh
      ? "Install chaostoolkit-kubernetes, and Chaos Mesh in the cluster. The journal shows only that the fault was " +
          "created, so look at its events during the first run."
      : "Install chaostoolkit-kubernetes.",
  );

  const answers = {
    type: "probe",
    name: "answers",
    tolerance: status,
    provider: { type: "http", url, timeout: CHECKING.timeoutSeconds },
  };
  // Chaos Mesh accepts a fault whose selector matches nothing, and the run would pass.
  const hasPods = {
    type: "probe",
    name: "selector-matches",
    tolerance: { type: "range", range: [1, 100_000] },
    provider: python("chaosk8s.pod.probes", "count_pods", { ns, label_selector: selector }),
  };
  const undo = python(fault.plugin, category === "resource" ? "delete_stressor" : "delete_network_fault", { name, ns });
  const experiment = {
    title: plan.title,
    description: descriptionOf(plan),
    configuration: todo.configuration,
    runtime: { hypothesis: { strategy: "continuously" }, rollbacks: { strategy: "always" } },
    "steady-state-hypothesis": {
      title: `${plainName(plan.watched)} answers`,
      probes: usesMesh ? [answers, hasPods] : [answers],
    },
    method: [
      {
        type: "action",
        name: category,
        provider: python(fault.plugin, fault.action, argumentsOf(plan, ns, selector)),
        pauses: { after: amountsOf(plan).seconds },
      },
    ],
    rollbacks: usesMesh ? [{ type: "action", name: "remove-fault", provider: undo }] : [],
  };
  const runWith = (file: string): string =>
    [
      journalAssignment(plan, "json"),
      `${todo.guard}chaos run ${file} --fail-fast --hypothesis-frequency ${CHECKING.everySeconds} --journal-path "$journal"`,
      `chaosgraph ingest "$journal"${service}${todo.ingestFlags}`,
    ].join("\n");
  return { extension: "json", content: `${JSON.stringify(experiment, null, 2)}\n`, runWith, todo };
}

function python(module: string, func: string, input: JsonObject): JsonObject {
  return { type: "python", module, func, arguments: input };
}

function argumentsOf(plan: DraftPlan, ns: string, selector: string): JsonObject {
  if (plan.category === "outage") return { ns, label_selector: selector, qty: 1, rand: true };
  const { milliseconds, percent, workers, seconds } = amountsOf(plan);
  const aim = { name: plan.name, ns, namespaces_selectors: ns, label_selectors: selector, mode: "one" };
  if (plan.category === "resource") return { ...aim, workers, load: percent, duration: `${seconds}s` };
  const size = plan.category === "latency" ? { latency: `${milliseconds}ms` } : { loss: String(percent) };
  // By default only the traffic to one arbitrary pod would suffer.
  return { ...aim, ...size, target_mode: null };
}
