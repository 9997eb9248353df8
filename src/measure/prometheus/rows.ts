import type { Convention } from "../../model/telemetry/conventions.ts";
import { wholly } from "../../model/telemetry/failures.ts";
import { keyText } from "../../model/topology.ts";
import { STRANGER } from "../counts.ts";
import type { TelemetryNames } from "../names.ts";
import type { SeriesLabels } from "./samples.ts";

type Tests = readonly (readonly [label: string, test: RegExp])[];

/** Whose requests a series counts. */
export interface Parties {
  readonly service: string;
  readonly caller?: string;
  readonly version?: string;
  readonly site?: string;
  /** OpenTelemetry's `service.namespace` of the process that counted, which need not be the cluster's. */
  readonly group?: string;
}

const ENVIRONMENT = ["deployment_environment_name", "deployment_environment", "environment", "env"];
const NO_VERSION = /^(?:unknown|latest|)$/;

/** A row of the table of conventions, ready to read labels by. */
export class Row {
  readonly convention: Convention;
  readonly #where: Tests;
  readonly #unless: Tests;
  readonly #failed: Tests;

  constructor(convention: Convention) {
    const testsOf = (patterns: Readonly<Record<string, string>> = {}): Tests =>
      Object.entries(patterns).map(([label, pattern]) => [label, wholly(pattern)]);
    this.convention = convention;
    this.#where = testsOf(convention.where);
    this.#unless = testsOf(convention.unless);
    this.#failed = testsOf(convention.failed);
  }

  has(labels: SeriesLabels): boolean {
    const matches = ([label, test]: Tests[number]): boolean => test.test(labels[label] ?? "");
    return this.#where.every(matches) && !(this.#unless.length > 0 && this.#unless.every(matches));
  }

  isFailure(labels: SeriesLabels): boolean {
    return this.#failed.some(([label, test]) => test.test(labels[label] ?? ""));
  }

  /** Without a label for the outcome, errors would pass for successes. One that only failures bear may be absent. */
  tellsFailures(labels: SeriesLabels): boolean {
    const { failures, failed = {} } = this.convention;
    return failures !== undefined || this.#failed.some(([label]) => label in labels || failed[label] === ".+");
  }

  /** Nothing for a health route, or for a service that is not known, whose name is then added to `unmatched`. */
  partiesOf(labels: SeriesLabels, names: TelemetryNames, unmatched: Set<string>): Parties | undefined {
    const { convention } = this;
    const namespace = firstOf(labels, convention.namespace);
    const callerNamespace = firstOf(labels, convention.caller_namespace);
    const service = serviceIn(labels, convention.service, namespace, names);
    if (!service) {
      const name = firstOf(labels, convention.service);
      if (name) unmatched.add(keyText({ name, namespace }));
      return undefined;
    }
    if (convention.route?.some((label) => names.isHealthRoute(service, labels[label] ?? ""))) return undefined;
    const caller = convention.caller && (serviceIn(labels, convention.caller, callerNamespace, names) ?? STRANGER);
    if (caller === service) return undefined;
    const group = labels.service_namespace ?? (labels.job?.includes("/") ? labels.job.split("/")[0] : undefined);
    // Where the topology gives a namespace, the names have kept the others out.
    const site = siteOf(firstOf(labels, ENVIRONMENT), names.namespaceOf(service) ? undefined : namespace);
    return { service, caller, version: versionOf(firstOf(labels, convention.version)), site, group };
  }
}

function siteOf(environment: string | undefined, namespace: string | undefined): string | undefined {
  return environment && namespace ? `${environment}/${namespace}` : (environment ?? namespace);
}

export function versionOf(text = ""): string | undefined {
  return NO_VERSION.test(text) || text.length > 128 ? undefined : text;
}

function firstOf(labels: SeriesLabels, wanted: readonly string[] = []): string | undefined {
  for (const label of wanted) if (labels[label] && labels[label] !== "unknown") return labels[label];
  return undefined;
}

function serviceIn(
  labels: SeriesLabels,
  wanted: readonly string[],
  namespace: string | undefined,
  names: TelemetryNames,
): string | undefined {
  for (const label of wanted) {
    const value = labels[label];
    if (!value) continue;
    // OpenTelemetry keeps the port apart, and writes a job as `namespace/name`.
    const port = label === "server_address" ? labels.server_port : undefined;
    const spelling = port ? `${value}:${port}` : label.endsWith("job") ? value.slice(value.indexOf("/") + 1) : value;
    const service = names.find(spelling, namespace);
    if (service) return service;
  }
  return undefined;
}
