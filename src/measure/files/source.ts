import { createReadStream, statSync } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { ChaosGraphError, codeOf, isExpected, unreadable } from "../../base/errors.ts";
import type { CallOptions } from "../../base/progress.ts";
import { formatTime } from "../../base/time.ts";
import { STDIN } from "../../ingest/definitions.ts";
import type { FoundFile } from "../../ingest/files.ts";
import { filesAt, wholeLines } from "../../ingest/topology/files.ts";
import type { Field } from "../../parse/field.ts";
import { MAX_FILE_BYTES } from "../../parse/limits.ts";
import { lineCounter } from "../../parse/syntax.ts";
import { decodeText } from "../../parse/text.ts";
import { isK6Output, isMetricsText } from "../../readers/near-misses.ts";
import { jaeger, readJaeger } from "../../readers/topology/traffic/jaeger.ts";
import { isJsonLines, jsonValues } from "../../readers/topology/traffic/json-values.ts";
import { otlp, readOtlp } from "../../readers/topology/traffic/otlp.ts";
import { readZipkin, zipkin } from "../../readers/topology/traffic/zipkin.ts";
import type { Silence, Telemetry } from "../counts.ts";
import { hullOf, joined, timeWithin } from "../intervals.ts";
import { reachOf } from "../judge/figures.ts";
import type { TelemetryNames } from "../names.ts";
import type { PlannedRun } from "../plan.ts";
import type { TelemetrySource } from "../source.ts";
import { K6Requests } from "./k6.ts";
import { RequestLog } from "./request-log.ts";
import { TracedRequests } from "./traces.ts";

const MIB = 2 ** 20;
const IN_FOLDER = /\.(?:jsonl?|ndjson)(?:\.gz)?$/i;
const UNKNOWN = "neither traces of OTLP, Jaeger or Zipkin, nor what `k6 run --out json=FILE` writes";
const METRICS = "it holds metrics, which are measured through a server. Give --prometheus and its address";
const TOO_LARGE = `a document is larger than ${MAX_FILE_BYTES / MIB} MiB. Write traces as JSON Lines, one export on each line`;

type ReadDocument = (document: Field) => void;

/** Reads traces and k6's output, in any number of files, each as it is or gzipped, for some runs. Throws for the first error. */
export async function readTelemetryFiles(
  paths: readonly string[],
  names: TelemetryNames,
  runs: readonly Pick<PlannedRun, "faults">[],
  options: CallOptions & { readonly forbidden: readonly string[] },
): Promise<TelemetrySource> {
  const unmatched = new Set<string>();
  const wanted = runs.map(({ faults }) => reachOf(hullOf(faults)));
  const traces = new TracedRequests(new RequestLog("traces", names, wanted), names, unmatched);
  const k6 = new K6Requests(new RequestLog("k6", names, wanted), names, unmatched);
  const readerOf = (head: string): ReadDocument | undefined => {
    if (isK6Output(head)) return (line) => k6.read(line);
    const read = otlp.recognises(head)
      ? readOtlp
      : jaeger.recognises(head)
        ? readJaeger
        : zipkin.recognises(head)
          ? readZipkin
          : undefined;
    return read && ((document) => read(document, traces));
  };
  const files = filesAt(
    paths.filter((path) => path !== STDIN),
    options,
  ).filter(({ path, named }) => named || IN_FOLDER.test(path));
  const size = files.reduce((sum, { path }) => sum + statSync(path).size, 0);
  const isSized = !paths.includes(STDIN) && !files.some(({ path }) => path.endsWith(".gz"));
  let done = 0;
  for (const file of paths.includes(STDIN) ? [...files, { path: STDIN, named: true }] : files) {
    try {
      await readFile(file, readerOf, (bytes) => {
        options.signal?.throwIfAborted();
        done += bytes;
        options.onProgress?.({
          done: Math.ceil(done / MIB),
          total: isSized ? Math.ceil(size / MIB) : undefined,
          message: "MB read",
        });
      });
    } catch (error) {
      if (!isExpected(error)) throw error;
      const why = codeOf(error)?.startsWith("Z_")
        ? "it is not whole gzip. Replace it with a whole copy"
        : unreadable(error);
      throw new ChaosGraphError(`${file.path}: ${why}`);
    }
    traces.log.endFile();
    k6.log.endFile();
  }
  traces.finish();

  const logs = [traces.log, k6.log];
  const covered = joined(logs.flatMap((log) => log.covered()));
  if (covered.length === 0) throw new ChaosGraphError("These files hold no span with a time, and no request of k6's.");
  const origins = logs.flatMap((log) => (log.covered().length > 0 ? log.origin : []));
  const around = ({ faults }: PlannedRun): Telemetry | Silence => {
    const window = hullOf(faults);
    if (timeWithin(window, covered) === 0) {
      const { from, to } = hullOf(covered);
      const [first, last] = [from, to].map((time) => formatTime(BigInt(Math.round(time)) * 1_000_000n));
      return {
        reason: `these files have nothing from the time of its fault. They begin at ${first} and end at ${last}`,
      };
    }
    const counts = logs.flatMap((log) => log.countsWithin(reachOf(window)));
    return { counts, origins, unmatched: [...unmatched] };
  };
  return { isLive: false, around: async (run) => around(run) };
}

/** JSON Lines are read part by part, and any other file whole. */
async function readFile(
  { path, named }: FoundFile,
  readerOf: (head: string) => ReadDocument | undefined,
  onRead: (bytes: number) => void,
): Promise<void> {
  const raw = path === STDIN ? process.stdin : createReadStream(path, { highWaterMark: MIB });
  // The pipeline's errors come out of its last stream.
  const stream: Readable = path.endsWith(".gz") ? pipeline(raw, createGunzip({ chunkSize: MIB }), () => {}) : raw;
  const whole: Buffer[] = [];
  let read: ReadDocument | undefined;
  let [isLines, line, length] = [false, 1, 0];
  for await (const part of wholeLines(stream)) {
    onRead(part.length);
    const text = !read || isLines ? decodeText(part) : "";
    if (!read) {
      read = readerOf(text);
      if (!read && !named) return;
      if (!read) throw new ChaosGraphError(isMetricsText(text) ? METRICS : UNKNOWN);
      // UTF-16 cannot be cut at a byte. The `{` stands for the lines to come.
      isLines = !part.subarray(0, 4).includes(0) && isJsonLines(`${text}{`);
    }
    length = isLines ? part.length : length + part.length;
    if (length > MAX_FILE_BYTES) throw new ChaosGraphError(TOO_LARGE);
    if (isLines) {
      for (const document of jsonValues(text, line)) read(document);
      line += lineCounter(text)(text.length) - 1;
    } else whole.push(part);
  }
  if (!read && named) throw new ChaosGraphError("it is empty. If a command wrote it, see whether that failed");
  if (!isLines) for (const document of jsonValues(decodeText(Buffer.concat(whole)))) read?.(document);
}
