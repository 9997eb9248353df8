import { GRPC_FAILURE, HTTP_FAILURE, wholly } from "../../model/telemetry/failures.ts";
import { keyText, type ServiceKey } from "../../model/topology.ts";
import { CLIENT, SERVER, Spans, type TraceSpan } from "../../readers/topology/traffic/spans.ts";
import { STRANGER } from "../counts.ts";
import type { TelemetryNames } from "../names.ts";
import { versionOf } from "../prometheus/rows.ts";
import type { RequestLog } from "./request-log.ts";

const [HTTP_FAILED, GRPC_FAILED] = [wholly(HTTP_FAILURE), wholly(GRPC_FAILURE)];

/** What is kept of each span, beside its links. The last four are numbers of texts. */
const [START, DURATION, FAILED, ROUTE, ADDRESS, VERSION, ENVIRONMENT, WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7];
/** Paths with ids in them are without number, and no health route has one. */
const hasId = (route: string): boolean => route.length >= 80 || /\d\d/.test(route);

/** The requests in traces: a server's span is a service's own view, and a client's is its caller's. */
export class TracedRequests extends Spans {
  readonly log: RequestLog;
  readonly #names: TelemetryNames;
  readonly #unmatched: Set<string>;
  #cells = new Float64Array(1024 * WIDTH);
  #rows = 0;
  readonly #texts = [""];
  readonly #numberOfText = new Map<string, number>();

  constructor(log: RequestLog, names: TelemetryNames, unmatched: Set<string>) {
    super();
    this.log = log;
    this.#names = names;
    this.#unmatched = unmatched;
  }

  override add(span: TraceSpan): number {
    // Even a span far from every run is kept: it may be the only one to tell who is at an address.
    const row = super.add(span);
    const { name, start_ms, duration_ms, isError } = span.timing();
    if (!(start_ms > 0 && duration_ms >= 0)) return row;
    this.log.saw(start_ms, duration_ms);
    if ((row + 1) * WIDTH > this.#cells.length) {
      const cells = new Float64Array(2 * (row + 1) * WIDTH);
      cells.set(this.#cells);
      this.#cells = cells;
    }
    this.#rows = Math.max(this.#rows, row);
    const { attributes } = span;
    const url = attributes("url.full") ?? attributes("http.url");
    const [, host, path] = (url && /^\w+:\/\/(?:[^/@]*@)?([^/?#]+)([^?#]*)/.exec(url)) || [];
    const route =
      attributes("http.route") ?? attributes("url.path") ?? attributes("http.target")?.split("?")[0] ?? path ?? name;
    const [at, kind] = [row * WIDTH, this.kindAt(row)];
    this.#cells[at + START] = start_ms;
    this.#cells[at + DURATION] = duration_ms;
    this.#cells[at + FAILED] = Number(hasFailed(span, isError));
    this.#cells[at + ROUTE] = hasId(route) ? 0 : this.#numbered(route);
    if (kind !== SERVER) {
      const address = attributes("server.address");
      const port = address && attributes("server.port");
      this.#cells[at + ADDRESS] = this.#numbered(port ? `${address}:${port}` : host);
    }
    if (kind !== CLIENT) {
      const version = attributes("service.version") ?? attributes("istio.canonical_revision");
      const environment = attributes("deployment.environment.name") ?? attributes("deployment.environment");
      this.#cells[at + VERSION] = this.#numbered(version);
      this.#cells[at + ENVIRONMENT] = this.#numbered(environment);
    }
    return row;
  }

  #numbered(text: string | undefined): number {
    if (!text) return 0;
    let number = this.#numberOfText.get(text);
    if (number === undefined) {
      number = this.#texts.push(text) - 1;
      this.#numberOfText.set(text, number);
    }
    return number;
  }

  /** Adds the requests to the log, once every file is read. */
  finish(): void {
    const { serviceAt, peerAt, parentOf } = this.linked();
    const cell = (row: number, column: number): number => this.#cells[row * WIDTH + column] ?? 0;
    const text = (row: number, column: number): string => this.#texts[cell(row, column)] ?? "";
    const addressOf = (row: number): string => {
      const peer = peerAt(row);
      return text(row, ADDRESS) || (peer ? keyText(peer) : "");
    };
    const known = new Map<ServiceKey | undefined, string | undefined>([[undefined, undefined]]);
    const idOf = (party: ServiceKey | undefined): string | undefined => {
      if (party && !known.has(party)) known.set(party, this.#names.find(party.name, party.namespace));
      return known.get(party);
    };
    const count = (row: number, service: string, caller?: string): void => {
      const version = caller === undefined ? versionOf(text(row, VERSION)) : undefined;
      const site = text(row, ENVIRONMENT) || undefined;
      if (cell(row, START) > 0 && caller !== service)
        this.log.add(
          { service, caller, version, site },
          cell(row, START),
          cell(row, DURATION),
          cell(row, FAILED) === 1,
        );
    };
    /** The client spans whose request is accounted for. */
    const isCounted = new Uint8Array(this.#rows + 1);
    /** Who answers at an address; null if several do. A call that reached nobody has only its address. */
    const answerers = new Map<string, string | null>();

    for (let row = 1; row <= this.#rows; row++) {
      const kind = this.kindAt(row);
      if (kind !== SERVER && kind !== CLIENT) continue;
      const party = serviceAt(row);
      const parent = parentOf(row);
      const above = { kind: this.kindAt(parent), service: serviceAt(parent) };
      // One call may be wrapped in several client spans, such as an SDK's and its HTTP library's. The innermost counts.
      if (kind === CLIENT && above.kind === CLIENT && above.service === party) isCounted[parent] = 1;
      if (kind === CLIENT) continue;
      const service = idOf(party);
      if (!service && party) this.#unmatched.add(keyText(party));
      const isWork = service !== undefined && !this.#names.isHealthRoute(service, text(row, ROUTE));
      // A proxy's span and that of the program behind it are one request.
      if (isWork && !(above.kind === SERVER && above.service === party)) count(row, service);
      if (above.kind !== CLIENT || isCounted[parent] || !service) continue;
      isCounted[parent] = 1;
      if (isWork) count(parent, service, idOf(above.service) ?? STRANGER);
      const address = addressOf(parent);
      if (address)
        answerers.set(
          address,
          (answerers.has(address) ? answerers.get(address) : service) === service ? service : null,
        );
    }
    for (let row = 1; row <= this.#rows; row++) {
      if (isCounted[row] || this.kindAt(row) !== CLIENT) continue;
      const peer = peerAt(row);
      const address = addressOf(row);
      const service = answerers.get(address) ?? idOf(peer) ?? (address ? this.#names.find(address) : undefined);
      if (!service && peer) this.#unmatched.add(keyText(peer));
      if (service && !this.#names.isHealthRoute(service, text(row, ROUTE)))
        count(row, service, idOf(serviceAt(row)) ?? STRANGER);
    }
  }
}

/** Tracers mark a client's 4xx as an error too, and some mark no 5xx at all. */
function hasFailed({ attributes }: TraceSpan, isError: boolean): boolean {
  const grpc = attributes("rpc.grpc.status_code") ?? attributes("grpc.status_code");
  if (grpc !== undefined && GRPC_FAILED.test(grpc)) return true;
  const status = attributes("http.response.status_code") ?? attributes("http.status_code") ?? "";
  return HTTP_FAILED.test(status) || (isError && !status.startsWith("4") && (grpc ?? "0") === "0");
}
