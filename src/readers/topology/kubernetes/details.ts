import { compact } from "../../../base/collections.ts";
import { shorten } from "../../../base/text.ts";
import { RISKS, type Risk, type ServiceDetails } from "../../../model/topology.ts";
import { redactor } from "../../../redact/redactor.ts";
import type { Cluster } from "./cluster.ts";
import { type Group, selectorOver } from "./groups.ts";
import type { TextMap } from "./objects.ts";
import { type Container, isJob, type Workload } from "./workloads.ts";

/** Labels that differ from one pod or release to the next. */
const PASSING_LABEL = /hash$|pod-name$|pod-index$|controller-uid$|job-name$|generation$/;

/** Gives what the manifests say of each service. */
export function detailsIn(cluster: Cluster, groups: readonly Group[]): (group: Group) => ServiceDetails {
  const budgeted = workloadsWithBudget(
    cluster,
    groups.flatMap(({ workloads }) => workloads),
  );
  return (group) => {
    const { workloads, services } = group;
    const labels = [...workloads, ...services].flatMap((object) => [object.labels, object.annotations]);
    labels.push(...workloads.map(({ podLabels }) => podLabels));
    const risks = risksOf(group, cluster, budgeted);
    return compact({
      owner: labelled(labels, "owner") ?? labelled(labels, "team"),
      tier: labelled(labels, "tier"),
      health: healthOf(group),
      namespace: group.namespace,
      selector: selectorOf(group),
      workload: workloads[0]?.kind,
      risks: risks.length > 0 ? risks : undefined,
    });
  };
}

/** The first value of `team`, or of `acme.com/team`. */
function labelled(all: readonly TextMap[], name: string): string | undefined {
  const [, value] =
    all.flatMap((labels) => Object.entries(labels)).find(([key, value]) => value && `/${key}`.endsWith(`/${name}`)) ??
    [];
  return value && shorten(redactor.text(value), 200);
}

function selectorOf({ services: [service], workloads: [workload] }: Group): string | undefined {
  return [service?.selector, workload?.selector, workload?.podLabels]
    .map((labels) => Object.entries(labels ?? {}).filter(([key]) => !PASSING_LABEL.test(key)))
    .map((pairs) =>
      pairs
        .map((pair) => pair.join("="))
        .sort()
        .join(),
    )
    .find(Boolean);
}

/** A port by its number and by its name. */
function spellingsOf(port: string, { ports }: Container): string[] {
  const declared = ports.find(({ name, number }) => name === port || number === port);
  return declared ? [declared.name, declared.number] : [port];
}

/** A container's HTTP probe, where a Service exposes its port. */
function healthOf({ workloads, services, namespace }: Group): string | undefined {
  for (const container of workloads.flatMap(({ containers }) => containers)) {
    const probe = container.httpProbe;
    if (!probe) continue;
    const spellings = spellingsOf(probe.port, container);
    for (const { name, ports, isHeadless } of services) {
      const exposed = ports.find(({ target }) => spellings.includes(target));
      if (!exposed) continue;
      // A headless Service's name leads straight to the pods, and so to their own port.
      const port = isHeadless ? spellings.at(-1) : exposed.port;
      const path = probe.path.replace(/[?#].*/s, "").replace(/^\/?/, "/");
      return `${probe.scheme === "HTTPS" ? "https" : "http"}://${name}${namespace ? `.${namespace}.svc` : ""}:${port}${path}`;
    }
  }
  return undefined;
}

/** Undefined if the export holds no budget at all, since it may simply have left them out. */
function workloadsWithBudget({ budgets }: Cluster, workloads: readonly Workload[]): Set<Workload> | undefined {
  if (budgets.length === 0) return undefined;
  const select = selectorOver(workloads);
  return new Set(
    budgets.flatMap(({ matchLabels, covers, namespace }) => {
      const isNear = (workload: Workload): boolean => !namespace || (workload.namespace ?? namespace) === namespace;
      const candidates =
        Object.keys(matchLabels).length > 0 ? select(matchLabels, namespace) : workloads.filter(isNear);
      return candidates.filter(({ podLabels }) => covers(podLabels));
    }),
  );
}

function risksOf(
  { workloads, services, namespace }: Group,
  cluster: Cluster,
  budgeted?: ReadonlySet<Workload>,
): Risk[] {
  const serving = workloads.filter((workload) => !isJob(workload));
  const scaled = serving.filter(({ kind }) => kind !== "daemonset");
  const replicas = scaled.reduce(
    (sum, { name, replicas }) => sum + Math.max(replicas, cluster.minReplicas.get(name, namespace) ?? 0),
    0,
  );
  const targets = [...services].flatMap(({ ports }) => ports.map(({ target }) => target));
  const servingContainers = ({ containers }: Workload): readonly Container[] => {
    const exposed = containers.filter(({ ports }) =>
      ports.some(({ name, number }) => targets.includes(name) || targets.includes(number)),
    );
    return exposed.length > 0
      ? exposed
      : containers.slice(0, 1).filter(({ ports }) => ports.length + services.size > 0);
  };
  const defaults = cluster.defaultLimits.get(namespace) ?? cluster.defaultLimits.get(undefined) ?? [];
  const isLimited = ({ limits }: Container): boolean =>
    ["cpu", "memory"].every((resource) => limits.includes(resource) || defaults.includes(resource));

  const shown: Record<Risk, boolean> = {
    single_replica: replicas === 1 && scaled.length === serving.length,
    no_readiness_probe: serving.flatMap(servingContainers).some(({ hasReadinessProbe }) => !hasReadinessProbe),
    no_disruption_budget: budgeted !== undefined && scaled.some((workload) => !budgeted.has(workload)),
    no_limits: !(serving.length > 0 ? serving : workloads).flatMap(({ containers }) => containers).every(isLimited),
  };
  return RISKS.filter((risk) => shown[risk]);
}
