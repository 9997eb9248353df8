import { HTTP_FAILURE, wholly } from "../../model/telemetry/failures.ts";
import type { Field } from "../../parse/field.ts";
import { STRANGER } from "../counts.ts";
import type { TelemetryNames } from "../names.ts";
import type { RequestLog } from "./request-log.ts";

const FAILED = wholly(HTTP_FAILURE);

/** The requests in what `k6 run --out json=FILE` writes. k6 sees them as a caller does. */
export class K6Requests {
  readonly log: RequestLog;
  readonly #names: TelemetryNames;
  readonly #unmatched: Set<string>;

  constructor(log: RequestLog, names: TelemetryNames, unmatched: Set<string>) {
    this.log = log;
    this.#names = names;
    this.#unmatched = unmatched;
  }

  /** A request's duration bears the tags that `http_req_failed` is made from, and those tell a 4xx from a 5xx. */
  read(line: Field): void {
    if (line.get("metric").plain !== "http_req_duration" || line.get("type").plain !== "Point") return;
    const data = line.get("data");
    const tags = data.get("tags");
    const duration_ms = Number(data.get("value").plain);
    if (!(duration_ms >= 0)) data.get("value").expected("a number of milliseconds");
    const start_ms = Number(data.get("time").time() / 1000n) / 1000 - duration_ms;
    this.log.saw(start_ms, duration_ms);

    const [, host, path = "/"] =
      /^\w+:\/\/(?:[^/@]*@)?([^/?#]+)([^?#]*)/.exec(tags.get("url").plain || tags.get("name").plain) ?? [];
    if (host === undefined) return;
    const service = this.#names.find(host);
    if (!service) this.#unmatched.add(host);
    if (!service || this.#names.isHealthRoute(service, path)) return;
    const [status, expected] = [tags.get("status").plain, tags.get("expected_response").plain];
    if (status === "" && expected === "") tags.refuse("has no status. Keep status among k6's systemTags");
    // A request that timed out while its body was read has a status too.
    const failed = FAILED.test(status) || (expected === "false" && !status.startsWith("4"));
    this.log.add({ service, caller: STRANGER }, start_ms, duration_ms, failed);
  }
}
