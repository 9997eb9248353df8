import { serviceAt } from "../mapping/services/address.ts";
import { Aliases } from "../model/aliases.ts";
import { idOf } from "../model/graph.ts";
import { DEFAULT_SLOW_MS, DEFAULT_TOLERATED_PERCENT } from "../model/telemetry/measurement.ts";
import { reportedService } from "../readers/topology/traffic/calls.ts";
import { isShallowAsk } from "../view/shallow.ts";
import type { MeasuringPlan, PlannedService } from "./plan.ts";

export interface Limits {
  readonly slow_ms: number;
  /** A share, such as 0.01. */
  readonly tolerance: number;
}

/** Routes that a framework serves for operators, and the gRPC health service. */
const OPERATIONS = /^\/(?:actuator|debug\/pprof)(?:\/|$)|grpc\.health\.v\d|^probe$/;

/** `/users/{id}/health` is about a user, and is the service's real work. */
const OF_ONE_ITEM = /\w\/[{:<*][^/]*\/\w/;

/** Tells which of a store's services the names in telemetry stand for. */
export class TelemetryNames {
  /** Those of the topology, if it gives one to every service. Otherwise none. */
  readonly namespaces: readonly string[];
  readonly #services: ReadonlyMap<string, PlannedService>;
  readonly #aliases: Aliases;
  readonly #hasTopology: boolean;
  readonly #found = new Map<string, string | undefined>();
  /** By service: whether each route is for health. */
  readonly #routes = new Map<string, Map<string, boolean>>();
  /** Where the runs aimed. Without a topology, that alone keeps other teams' services out. */
  readonly #aimedAt: ReadonlySet<string>;

  constructor({ services, runs }: Pick<MeasuringPlan, "services" | "runs">) {
    const declared = services.filter((service) => service.declared);
    const namespaces = declared.flatMap(({ namespace }) => namespace ?? []);
    this.#services = new Map(services.map((service) => [service.id, service]));
    this.#aliases = new Aliases(
      declared.map(({ id, aliases, namespace }) => [id, aliases, namespace]),
      [],
    );
    this.#hasTopology = declared.length > 0;
    this.#aimedAt = new Set(runs.flatMap(({ faults }) => faults.flatMap(({ namespace }) => namespace ?? [])));
    this.namespaces =
      this.#hasTopology && namespaces.length === declared.length ? [...new Set([...namespaces, ...this.#aimedAt])] : [];
  }

  /** The id of the service that goes by a name, a host or a `host:port`. Without a topology, every name is a service. */
  find(spelling: string, namespace?: string): string | undefined {
    const key = `${spelling}\0${namespace}`;
    if (!this.#found.has(key)) this.#found.set(key, this.#resolve(spelling, namespace));
    return this.#found.get(key);
  }

  #resolve(spelling: string, given: string | undefined): string | undefined {
    const [address] = serviceAt(spelling, "", given);
    const reported = reportedService(spelling, given);
    const namespace = address?.namespace ?? reported?.namespace;
    const name = reported?.name ?? address?.name;
    if (name === undefined) return undefined;
    const hit = { service: idOf("service", name), namespace, endpoint: address?.endpoint };
    const declared = this.#aliases.declaredService(hit);
    if (declared || !reported) return declared;
    const id = this.#aliases.service(hit);
    if (this.#hasTopology) return this.#services.has(id) ? id : undefined;
    return !namespace || this.#aimedAt.size === 0 || this.#aimedAt.has(namespace) ? id : undefined;
  }

  namespaceOf(service: string): string | undefined {
    return this.#services.get(service)?.namespace;
  }

  limitsOf(service: string): Limits {
    const { slow_ms = DEFAULT_SLOW_MS, tolerated_percent = DEFAULT_TOLERATED_PERCENT } =
      this.#services.get(service) ?? {};
    return { slow_ms, tolerance: tolerated_percent / 100 };
  }

  /** Every limit on a request's time that some service has. */
  slowLimits(): number[] {
    return [...new Set([DEFAULT_SLOW_MS, ...[...this.#services.keys()].map((id) => this.limitsOf(id).slow_ms)])];
  }

  /** Whether a route, or a span's name such as `GET /healthz`, is one that only probes and scrapers ask for. */
  isHealthRoute(service: string, route: string): boolean {
    if (route === "") return false;
    const known = this.#routes.get(service) ?? new Map<string, boolean>();
    let isHealth = known.get(route);
    if (isHealth === undefined) {
      const path = route.replace(/^[A-Z]+ /, "").replace(/\?.*/, "");
      const { health, check } = this.#services.get(service) ?? {};
      // A service whose health page is its front page would otherwise have no requests left.
      const isPage = path.startsWith("/") && path !== "/" && !OF_ONE_ITEM.test(path);
      isHealth = OPERATIONS.test(path) || (isPage && isShallowAsk({ host: "", path }, { health, check }));
      // Paths with ids in them are without number.
      if (known.size < 1000) this.#routes.set(service, known.set(route, isHealth));
    }
    return isHealth;
  }
}
