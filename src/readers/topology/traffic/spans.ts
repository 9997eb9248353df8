import { indexBy } from "../../../base/collections.ts";
import { plural } from "../../../base/text.ts";
import { keyText, type ServiceKey } from "../../../model/topology.ts";
import type { Field } from "../../../parse/field.ts";
import type { Collector, ImportContext } from "../format.ts";
import { serviceAtAddress } from "../hosts.ts";
import { Calls, reportedService } from "./calls.ts";
import { jsonValues } from "./json-values.ts";
import { COLUMN, SpanTable, serverHalf, spanKey } from "./span-table.ts";

/** In the order of OTLP's numbers. */
const KINDS = ["unspecified", "internal", "server", "client", "producer", "consumer"];
export const [SERVER, CLIENT, PRODUCER, CONSUMER] = [2, 3, 4, 5];

/** An attribute's value as text, or nothing. */
export type Attributes = (key: string) => string | undefined;

/** A span of any tracer, as far as it tells who calls whom. */
export interface TraceSpan {
  readonly trace: string;
  readonly id: string;
  readonly parent?: string;
  /** OTLP's number, or a name such as `SPAN_KIND_CLIENT` or `client`. */
  readonly kind: string;
  readonly service: string;
  /** Of the span, else of its process. */
  readonly attributes: Attributes;
  /** Zipkin's name for the other end, which on a server is the caller. */
  readonly remote?: string;
  /** The server's half of a span whose id is the client's. */
  readonly shared?: boolean;
  /** Only measuring asks for it. */
  readonly timing: () => SpanTiming;
}

export interface SpanTiming {
  readonly name: string;
  /** Since 1970. Not a number, or 0, if the span has no time. */
  readonly start_ms: number;
  readonly duration_ms: number;
  /** Its tracer marked it as an error. */
  readonly isError: boolean;
}

/** Looks spans up by their rows. */
export interface LinkedSpans {
  serviceAt(row: number): ServiceKey | undefined;
  peerAt(row: number): ServiceKey | undefined;
  /** A row, or 0. */
  parentOf(row: number): number;
}

const PEER_NAMES = ["service.peer.name", "peer.service"];
const PEER_ADDRESSES = ["server.address", "net.peer.name", "peer.hostname", "url.full", "http.url", "http.host"];
const PEER_SYSTEMS = ["db.system.name", "db.system", "messaging.system"];
/** These run inside their caller, or say nothing of what they are. */
const NO_PEER = /^(?:sqlite|h2|h2database|hsqldb|derby|other_sql|spring_integration)$/;

interface Party extends ServiceKey {
  /** OpenTelemetry's `service.namespace`, which need not be the cluster's. */
  readonly group?: string;
}

/** The spans of one import, in whatever order and however many files they come. */
export class Spans {
  /** For files that hold calls already counted. */
  readonly calls = new Calls();
  readonly #table = new SpanTable();
  /** Numbered from 1. */
  readonly #parties: (Party | undefined)[] = [undefined];
  readonly #numbers = new Map<string, number>();
  #nameless = 0;

  /** Gives the span's row, which counts from 1. */
  add(span: TraceSpan): number {
    const table = this.#table;
    const trace = plainId(span.trace);
    const key = spanKey(trace, plainId(span.id));
    const row = table.rowOf(span.shared ? serverHalf(key) : key);
    const kind = kindOf(span);
    const parent = span.shared ? key : span.parent ? spanKey(trace, plainId(span.parent)) : undefined;
    const service = this.#serviceOf(span);
    if (!service) this.#nameless++;
    // A span may be reported twice, or in parts.
    const fill = (column: number, value = 0): void => table.set(row, column, table.get(row, column) || value);
    fill(COLUMN.parentHigh, parent?.[0]);
    fill(COLUMN.parentLow, parent?.[1]);
    fill(COLUMN.service, service);
    fill(COLUMN.peer, this.#peerOf(span, kind));
    fill(COLUMN.kind, kind);
    return row;
  }

  kindAt(row: number): number {
    return this.#table.get(row, COLUMN.kind);
  }

  /** For when all spans are added. */
  linked(): LinkedSpans {
    const [table, parties] = [this.#table, withGroupsApart(this.#parties)];
    return {
      serviceAt: (row) => parties[table.get(row, COLUMN.service)],
      peerAt: (row) => parties[table.get(row, COLUMN.peer)],
      parentOf: (row) => this.#parentOf(row),
    };
  }

  #serviceOf({ service, attributes }: TraceSpan): number {
    const name = attributes("istio.canonical_service") ?? service;
    const namespace = attributes("istio.namespace") ?? attributes("k8s.namespace.name");
    const group = attributes("service.namespace");
    return this.#numberOf(`service\0${name}\0${namespace}\0${group}`, () => {
      const key = reportedService(name, namespace);
      return key && { ...key, group };
    });
  }

  #peerOf({ remote, attributes }: TraceSpan, kind: number): number {
    const named = (name: string | undefined, group?: string): number => {
      if (name === undefined || NO_PEER.test(name)) return 0;
      return this.#numberOf(`peer\0${name}\0${group}`, () => {
        const key = reportedService(name);
        return key && { ...key, group };
      });
    };
    let peer = named(remote);
    if (kind < CLIENT) return peer;
    for (const key of PEER_NAMES) peer ||= named(attributes(key), attributes("service.peer.namespace"));
    for (const key of PEER_ADDRESSES) {
      const address = peer ? "" : (attributes(key) ?? "");
      // Browsers report relative URLs, whose first word is no host.
      const service = key.includes("url") && !address.includes("://") ? undefined : serviceAtAddress(address);
      if (service) peer = this.#numberOf(`host\0${service.name}\0${service.namespace}`, () => service);
    }
    for (const key of PEER_SYSTEMS) peer ||= named(attributes(key));
    return peer;
  }

  #numberOf(spelling: string, partyOf: () => Party | undefined): number {
    let number = this.#numbers.get(spelling);
    if (number === undefined) {
      const party = partyOf();
      number = party ? this.#parties.push(party) - 1 : 0;
      this.#numbers.set(spelling, number);
    }
    return number;
  }

  /** Adds to `calls` what the spans show. */
  count(warnings: string[]): void {
    const table = this.#table;
    const { serviceAt, peerAt } = this.linked();
    const kindAt = (row: number): number => this.kindAt(row);
    const isCounted = new Uint8Array(table.size + 1);
    const traced = new Set<string>();
    /** Who answered calls to a peer of this name; null if several did. */
    const answerers = new Map<string, ServiceKey | null>();

    for (let row = 1; row <= table.size; row++) {
      const service = serviceAt(row);
      if (!service) continue;
      traced.add(this.calls.see(service).service.name);
      // A producer and its consumer both depend on the broker, and neither on the other.
      const parent = kindAt(row) === CONSUMER ? 0 : this.#parentOf(row);
      const caller = serviceAt(parent);
      if (!caller || isSame(caller, service)) continue;
      this.calls.add(caller, service, 1);
      if (kindAt(row) === SERVER) isCounted[row] = 1;
      // One call may be wrapped in several client spans, such as an SDK's and its HTTP library's.
      for (
        let up = parent;
        kindAt(up) === CLIENT && serviceAt(up) === caller && !isCounted[up];
        up = this.#parentOf(up)
      ) {
        isCounted[up] = 1;
        const peer = peerAt(up);
        const name = peer && keyText(peer);
        const known = name === undefined ? null : answerers.get(name);
        if (name) answerers.set(name, known === undefined || (known && isSame(known, service)) ? service : null);
      }
    }
    for (let row = 1; row <= table.size; row++) {
      const [service, named, kind] = [serviceAt(row), peerAt(row), kindAt(row)];
      if (!service || !named || isCounted[row]) continue;
      // Sampling drops the other side of some calls, and the rest tell who is at that address.
      const peer = (!traced.has(named.name) && answerers.get(keyText(named))) || named;
      if (kind === SERVER) this.calls.add(peer, service, 1);
      else this.calls.add(service, peer, 1, kind === PRODUCER || kind === CONSUMER ? "message" : "call");
    }
    if (this.#nameless > 0) {
      warnings.push(
        `Left out ${plural(this.#nameless, "span")} without a service's name. Set service.name in the tracer.`,
      );
    }
  }

  /** The children of a shared id belong to the server's half, unless they are the client's own. */
  #parentOf(row: number): number {
    const table = this.#table;
    const key = [table.get(row, COLUMN.parentHigh), table.get(row, COLUMN.parentLow)] as const;
    const [client, server] = [table.find(key), table.find(serverHalf(key))];
    const isClients = client > 0 && table.get(client, COLUMN.service) === table.get(row, COLUMN.service);
    return server && server !== row && !isClients ? server : client;
  }
}

/** A span that receives a message has the kind client, but calls nothing of the producer that may be its parent. */
function kindOf({ kind, attributes }: TraceSpan): number {
  const operation = attributes("messaging.operation.type") ?? attributes("messaging.operation");
  if (operation !== undefined && /^(?:receive|process|deliver|settle)$/.test(operation)) return CONSUMER;
  return Number(kind) || Math.max(0, KINDS.indexOf(kind.toLowerCase().replace("span_kind_", "")));
}

function isSame(a: ServiceKey, b: ServiceKey): boolean {
  return a.name === b.name && a.namespace === b.namespace;
}

/**
 * A party with a group but no namespace takes that of a namesake in its group, as a peer does that of its own spans.
 * Otherwise the group stands in for a namespace, but only where it alone tells two services apart.
 */
function withGroupsApart(parties: readonly (Party | undefined)[]): (ServiceKey | undefined)[] {
  const grouped = indexBy(parties, (party) => (party?.group ? [party.name] : []));
  return parties.map((party) => {
    if (!party) return undefined;
    const { group, ...key } = party;
    if (!group || key.namespace) return key;
    const namesakes = grouped.get(key.name) ?? [];
    const [namespace, another] = new Set(namesakes.flatMap((one) => (one?.group === group && one.namespace) || []));
    if (namespace && !another) return { ...key, namespace };
    return namesakes.some((other) => other?.group !== group) ? { ...key, namespace: group } : key;
  });
}

/** Ids are hex in either case, with or without leading zeros. Tempo writes base64. */
function plainId(id: string): string {
  return (id.endsWith("=") ? Buffer.from(id, "base64").toString("hex") : id.toLowerCase()).replace(/^0+/, "");
}

/** A collector for a format whose JSON documents `read` turns into spans. */
export function spanCollector(read: (document: Field, spans: Spans) => void): (context: ImportContext) => Collector {
  return ({ warnings }) => {
    const spans = new Spans();
    return {
      add(text, _file, firstLine) {
        for (const document of jsonValues(text, firstLine)) read(document, spans);
      },
      content() {
        spans.count(warnings);
        return { discovered: spans.calls.services() };
      },
    };
  };
}
