import pLimit from "p-limit";
import { ChaosGraphError, codeOf, messageOf, orElse, UsageError } from "../../base/errors.ts";
import { refuseSecretInClear } from "../../base/hosts.ts";
import { isObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { redactor } from "../../redact/redactor.ts";
import { type FetchedSeries, type RawSeries, type SeriesLabels, withSamples } from "./samples.ts";

export interface PrometheusAccess {
  readonly address: string;
  readonly token?: string;
  /** Each as `Name: value`. */
  readonly headers?: readonly string[];
  /** Send a credential even over plain HTTP to another machine. */
  readonly insecure?: boolean;
  readonly signal?: AbortSignal;
  readonly timeout_ms?: number;
  readonly maxBytes?: number;
}

/** The server is well, but one query asks for more than it or we will take. */
export class AnswerTooLargeError extends ChaosGraphError {}

const CREDENTIAL = /auth|token|key|secret|cookie|password/;
const AT_ONCE = 4;
const MOST_REDIRECTS = 3;

/** Asks instant queries of Prometheus, or of anything with its HTTP API. An answer is whole, or it is an error. */
export class PrometheusClient {
  /** Safe to show. */
  readonly name: string;
  readonly #url: URL;
  readonly #headers = new Headers();
  readonly #access: PrometheusAccess;
  readonly #limit = pLimit(AT_ONCE);
  readonly #stop = new AbortController();

  constructor(access: PrometheusAccess) {
    const { address, token, headers = [] } = access;
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
      throw new UsageError("--prometheus must be an http or https address, such as http://localhost:9090.");
    const url = new URL(address);
    if (url.username || url.password) {
      const pair = [url.username, url.password].map((part) => orElse(() => decodeURIComponent(part), part)).join(":");
      this.#headers.set("authorization", `Basic ${Buffer.from(pair).toString("base64")}`);
    }
    for (const header of [...(token ? [`Authorization: Bearer ${token.trim()}`] : []), ...headers]) {
      const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]*)$/.exec(header) ?? [];
      if (name === undefined || value === undefined)
        throw new UsageError('Write --header as "Name: value". It and the token must be one line of ASCII.');
      this.#headers.set(name, value);
    }
    const credential = [...this.#headers.keys()].find((name) => CREDENTIAL.test(name));
    if (credential)
      refuseSecretInClear(url, token ? "CHAOSGRAPH_PROMETHEUS_TOKEN" : `The ${credential} header`, access.insecure);
    const base = url.pathname.replace(/(?:\/api\/v1(?:\/query)?)?\/*$/, "");
    this.name = url.origin + base;
    this.#url = new URL(`${this.name}/api/v1/query${url.search}`);
    this.#access = access;
  }

  query(query: string, time_ms: number): Promise<FetchedSeries[]> {
    return this.#limit(async () => {
      const { signal, timeout_ms = 60_000 } = this.#access;
      const request = new AbortController();
      const abort = (): void => request.abort();
      const timer = setTimeout(abort, timeout_ms);
      const stops = [this.#stop.signal, ...(signal ? [signal] : [])];
      for (const stop of stops) stop.addEventListener("abort", abort);
      try {
        for (const stop of stops) stop.throwIfAborted();
        const response = await this.#send(new URLSearchParams({ query, time: String(time_ms / 1000) }), request.signal);
        return this.#resultOf(response.status, await this.#textOf(response));
      } catch (error) {
        const timedOut = request.signal.aborted;
        // The rest of an answer that was refused may still be on its way.
        abort();
        if (error instanceof ChaosGraphError) throw error;
        if (stops.some(({ aborted }) => aborted)) throw new ChaosGraphError("Stopped before the run was measured.");
        if (timedOut)
          throw this.#failure(`did not answer within ${timeout_ms / 1000} s. Narrow the queries with --selector`);
        const cause = error instanceof Error ? (error.cause ?? error) : error;
        throw this.#failure(`cannot be reached (${codeOf(cause) ?? messageOf(cause)}). Check the address`);
      } finally {
        clearTimeout(timer);
        for (const stop of stops) stop.removeEventListener("abort", abort);
      }
    });
  }

  /** Gives up on the queries that are under way or waiting. */
  close(): void {
    this.#stop.abort();
  }

  async #send(body: URLSearchParams, signal: AbortSignal): Promise<Response> {
    let url = this.#url;
    for (let redirects = 0; ; redirects++) {
      const post = (): Promise<Response> =>
        fetch(url, { method: "POST", body, headers: this.#headers, redirect: "manual", signal });
      const response = await postAnew(post, AT_ONCE);
      const location = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
      if (location === null) return response;
      await response.body?.cancel();
      url = new URL(location, url);
      if (url.origin !== this.#url.origin || redirects === MOST_REDIRECTS)
        throw this.#failure(
          `redirects to ${url.origin}, which is not followed. If that is the server, give its address`,
        );
    }
  }

  async #textOf({ body }: Response): Promise<string> {
    const { maxBytes = 128 * 2 ** 20 } = this.#access;
    const chunks: Uint8Array[] = [];
    let length = 0;
    for await (const chunk of body ?? []) {
      length += chunk.length;
      if (length > maxBytes) throw tooLarge(`an answer is over ${Math.round(maxBytes / 2 ** 20)} MiB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }

  #resultOf(status: number, text: string): FetchedSeries[] {
    if (status === 401 || status === 403)
      throw this.#failure(`refused the query (${status}). Set CHAOSGRAPH_PROMETHEUS_TOKEN, or add a --header`);
    const parsed: unknown = orElse(() => JSON.parse(text), undefined);
    const { data, error, warnings, isPartial, status: outcome } = isObject(parsed) ? parsed : ({} as SeriesLabels);
    if (typeof error === "string") {
      const said = this.#quoted(error);
      if (/too many samples|max(?:imum)? number of/i.test(error)) throw tooLarge(`the server says "${said}"`);
      throw this.#failure(`refused the query (${status}): ${said}${status === 400 ? ". Check --selector" : ""}`);
    }
    if (status >= 429) throw this.#failure(`answered with status ${status}. Try again once it is well`);
    const result = isObject(data) ? data.result : undefined;
    if (status !== 200 || outcome !== "success" || !Array.isArray(result) || !result.every(isSeries)) {
      throw this.#failure(
        `did not answer as Prometheus does (status ${status}). Give the address under which /api/v1/query lies`,
      );
    }
    const [warning] = Array.isArray(warnings) ? warnings : [];
    if (warning !== undefined || isPartial === true) {
      const why = warning === undefined ? "" : ` (${this.#quoted(String(warning))})`;
      throw this.#failure(`answered only in part${why}, which could hide a failure. Try again once it is well`);
    }
    // Done here, before any promise holds the parsed answer: one that has waited long would keep it in memory.
    return withSamples(result);
  }

  /** A server may repeat what it was sent. */
  #quoted(text: string): string {
    const secrets = [...this.#headers.values()].flatMap((value) => value.split(" ").at(-1) || []);
    return shorten(redactor.text(secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text)), 200);
  }

  #failure(what: string): ChaosGraphError {
    return new ChaosGraphError(`Prometheus at ${this.name} ${what}.`);
  }
}

/** A server may have closed each connection that we kept open, while we were busy with an earlier answer. */
function postAnew(post: () => Promise<Response>, times: number): Promise<Response> {
  return post().catch((error: Error) =>
    times > 0 && /^(?:UND_ERR_SOCKET|ECONNRESET|EPIPE)$/.test(codeOf(error.cause) ?? "")
      ? postAnew(post, times - 1)
      : Promise.reject(error),
  );
}

function tooLarge(why: string): AnswerTooLargeError {
  return new AnswerTooLargeError(`its samples are too many: ${why}. Narrow the queries with --selector`);
}

function isSeries(value: unknown): value is RawSeries {
  if (!isObject(value) || !isObject(value.metric)) return false;
  const isSamples = (list: unknown): boolean =>
    list === undefined || (Array.isArray(list) && list.every(Array.isArray));
  return isSamples(value.values) && isSamples(value.histograms);
}
