import type { IncomingMessage } from "node:http";
import { ChaosGraphError } from "../../base/errors.ts";
import type { Corrections } from "../../model/run.ts";
import { StoreBusyError } from "../../store/store.ts";
import { ingestResult } from "../../tools/catalog/ingest.ts";
import { Refusal } from "../access.ts";
import { type Route, sendJson } from "../http.ts";
import { BUNDLE_TYPE, correctionsSchema, IMPORT_PATH, MAX_BODY_BYTES, unpackBundle } from "./bundle.ts";
import type { Importer } from "./importer.ts";
import { readPost } from "./post.ts";

type Reply = readonly [status: number, body: object];

export function importRoute(importer: Importer): Route {
  async function takeBundle(request: IncomingMessage): Promise<Reply> {
    const report = await importer.addBundle(unpackBundle(await readBody(request)));
    return [200, ingestResult(report, Number.POSITIVE_INFINITY)];
  }

  /** Replies as Tumult's daemon does: its client reads a boolean `ingested`, and `error` after any status but 2xx. */
  async function takePost(request: IncomingMessage): Promise<Reply> {
    const corrections = correctionsIn(request);
    const post = readPost(await readBody(request));
    const { runs, definitions, refused, skipped } = post.document.reading;
    const { ingested, warnings } =
      runs.length + definitions.length > 0
        ? await importer.addPost(post, corrections)
        : { ingested: false, warnings: [] };
    return [
      refused.length > 0 ? 422 : 200,
      {
        ...(refused.length > 0 && { error: refused.join("; ") }),
        ingested,
        ...(runs.length === 1 && { experiment_id: runs[0]?.id }),
        ...(skipped.length > 0 && { skipped }),
        ...(warnings.length > 0 && { warnings }),
      },
    ];
  }

  return {
    method: "POST",
    path: IMPORT_PATH,
    async handle(request, response, role) {
      if (role !== "operator") throw new Refusal(403, "A viewer's token cannot write. Use an operator's.");
      try {
        sendJson(
          response,
          ...(await (request.headers["content-type"] === BUNDLE_TYPE ? takeBundle : takePost)(request)),
        );
      } catch (error) {
        if (error instanceof StoreBusyError) throw new Refusal(503, error.message, { "retry-after": "1" });
        throw error instanceof ChaosGraphError ? new Refusal(500, error.message) : error;
      }
    },
  };
}

function correctionsIn({ url = "" }: IncomingMessage): Corrections {
  const query = new URLSearchParams(url.replace(/^[^?]*/, ""));
  const pairs = query.getAll("var").map((pair) => /^([^=]+)=(.*)$/s.exec(pair)?.slice(1));
  const { data } = correctionsSchema.safeParse({
    environment: query.get("env") ?? undefined,
    service: query.get("service") ?? undefined,
    variables: Object.fromEntries(pairs.filter((pair) => pair !== undefined)),
  });
  // A misspelt name that was ignored would file the run under the wrong environment.
  const known = [...query.keys()].every((name) => ["env", "service", "var"].includes(name));
  if (data && known && !pairs.includes(undefined)) return data;
  throw new Refusal(400, "The query takes env and service, of up to 200 characters, and var=NAME=VALUE.");
}

/** The rest of a body that is too large is thrown away as it comes, so that the sender gets to read the refusal. */
function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const refuse = (): void => {
      request.off("data", keep).resume();
      chunks.length = 0;
      reject(new Refusal(413, `The body is larger than ${MAX_BODY_BYTES >> 20} MiB. Split it.`));
    };
    const keep = (chunk: Buffer): void => {
      length += chunk.length;
      if (length > MAX_BODY_BYTES) refuse();
      else chunks.push(chunk);
    };
    request
      .on("data", keep)
      .on("end", () => resolve(Buffer.concat(chunks.splice(0))))
      .on("error", () => reject(new Refusal(400, "The body was cut short. Send it again.")));
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) refuse();
  });
}
