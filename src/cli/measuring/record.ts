import { randomUUID } from "node:crypto";
import { z } from "zod";
import { compact } from "../../base/collections.ts";
import { ChaosGraphError, messageOf, UsageError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { inspectProvider } from "../../mapping/steps/inspect-step.ts";
import { namesCleanup } from "../../model/action-names.ts";
import { idOf } from "../../model/graph.ts";
import { CATEGORIES, STATUSES, VERDICTS } from "../../model/run.ts";
import { redactor } from "../../redact/redactor.ts";
import { prometheusArguments } from "../../tools/measuring.ts";
import { build, buildsFrom, storePath } from "../../tools/params.ts";
import { defineTool } from "../../tools/tool.ts";
import type { ToolCall } from "../../tools/workspace.ts";
import { serverArguments } from "../commands/shared-arguments.ts";
import { clientFor } from "../remote/server-client.ts";
import { afterwardsLines, afterwardsOutput, didNotPass, measuringAfterwards } from "./afterwards.ts";
import { type Ran, runFaultCommand } from "./fault-command.ts";

const name = z.string().trim().min(1, "is empty").max(200, "may have 200 characters at most");
const amount = z.number().positive("must be above 0");

const input = z.object({
  command: z.array(z.string()).min(1).describe("After --, the command that applies the fault, and its arguments"),
  title: name.describe("The experiment that this is a run of"),
  hit: z.array(name).min(1).describe("The service that the fault is on"),
  category: z.enum(CATEGORIES).default("other").describe("The kind of fault"),
  latency_ms: amount.optional().describe("The delay that it adds"),
  percent: amount.max(100).optional().describe("The share of the pods, calls or packets that it hits"),
  count: amount.optional().describe("How many pods or machines it hits"),
  duration_s: amount.max(86_400).optional().describe("How long it lasts, even if the command returns sooner"),
  environment: name.optional().describe("The environment that it runs in"),
  build: build.meta({ description: "service=version: what it runs against" }),
  ...prometheusArguments,
  ...serverArguments("Send the run to"),
  store_path: storePath,
});

type Arguments = z.output<typeof input>;

export const recordCommand = defineTool({
  name: "record",
  description:
    "Run any command as a fault, and store a Run record of when it was in place, so that `measure` can judge it. " +
    "If the command fails, the fault failed.",
  access: "run",
  command: {
    name: "record",
    summary: "Run any command as a fault, and add the run to the graph",
    positionals: ["command"],
    flags: { environment: "env" },
  },
  input,
  output: afterwardsOutput.extend({
    run: z.string(),
    status: z.enum(STATUSES),
    verdict: z.enum(VERDICTS),
    reason: z.string().optional(),
    started_at: z.string(),
    ended_at: z.string(),
  }),

  async run(args, call) {
    const id = `record-${randomUUID()}`;
    const measure = await measuringAfterwards(args, call);
    const store = await storerFor(args, call);
    const { readDocument } = await import("../../readers/registry.ts");
    const bytesOf = (record: object): Buffer => Buffer.from(JSON.stringify(record));
    const [refusal] = readDocument(bytesOf(runRecordOf(id, args, { started: new Date(), ended: new Date() }))).refused;
    if (refusal) throw new UsageError(`That would make no Run record: ${refusal}.`);

    const record = runRecordOf(id, args, await runFaultCommand(args.command));
    await store(bytesOf(record)).catch((error: unknown) => {
      const safe = redactor.object(JSON.parse(JSON.stringify(record)));
      throw new ChaosGraphError(
        `The command ran, but its run was not stored: ${messageOf(error)} Save this, and ingest it later: ${JSON.stringify(safe)}`,
      );
    });
    const { status, reason, started_at, ended_at } = record;
    const afterwards = status === "completed" ? await measure({ runs: [id] }) : {};
    const [kept] = afterwards.measurement?.runs ?? [];
    const verdict = kept?.verdict ?? ("inconclusive" as const);
    return {
      run: idOf("journal", id),
      status,
      verdict,
      reason: kept?.reason ?? reason,
      started_at,
      ended_at,
      ...afterwards,
    };
  },

  render: (result) => [
    `${result.run} ${result.status}, ${result.started_at} to ${result.ended_at}`,
    ...(result.measurement
      ? afterwardsLines(result)
      : [`  ${result.reason ?? "It is inconclusive until it is measured: chaosgraph measure --prometheus URL"}`]),
  ],

  failed: (result) => result.status !== "completed" || didNotPass(result),
});

interface Recorded {
  readonly status: "completed" | "failed" | "interrupted";
  readonly reason?: string;
  readonly started_at: string;
  readonly ended_at: string;
  readonly [field: string]: unknown;
}

const ROUND_LENGTHS_S = [5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 300, 450, 600, 900, 1200, 1800, 2700, 3600];

/** A shorter fault must not clear a longer one's break. It is rounded down, so that runs of one command have one size. */
function roundLength(ms: number): number | undefined {
  return ROUND_LENGTHS_S.findLast((seconds) => seconds * 1000 <= ms);
}

function runRecordOf(id: string, args: Arguments, { started, ended, stoppedBy, failure }: Ran): Recorded {
  const { title, hit, category, environment, latency_ms, percent, count, duration_s } = args;
  const [path = "", ...rest] = args.command;
  const command = { type: "process", path, arguments: rest } as const;
  const shown = redactor.process(command);
  const isWhole = !stoppedBy && !failure;
  // Many tools hand the fault to an agent and return. What a platform heals, such as a deleted pod, takes an instant.
  const lastsUntil = Math.max(ended.getTime(), started.getTime() + (isWhole ? (duration_s ?? 0) * 1000 : 0));
  const isOneOff = duration_s === undefined && inspectProvider(command, undefined).heals === "always";
  const [started_at, ended_at] = [started.toISOString(), new Date(lastsUntil).toISOString()];
  const line = shorten([shown.path, ...shown.arguments].join(" "), 200);
  const fault = {
    // A name such as `./stop-chaos.sh` would be read as the step that undoes a fault.
    name: namesCleanup(line) ? `the fault (${line}) as run` : line,
    services: hit,
    category,
    outcome: stoppedBy ? "stopped" : failure ? "failed" : "succeeded",
    size: compact({
      latency_ms,
      percent,
      count,
      duration_s: duration_s ?? (isOneOff ? undefined : roundLength(lastsUntil - started.getTime())),
    }),
    started_at,
    ended_at: isOneOff ? started_at : ended_at,
  };
  return {
    chaosgraph_run: 1,
    id,
    title,
    tool: "record",
    environment,
    builds: args.build && buildsFrom(args.build),
    started_at,
    ended_at,
    status: stoppedBy ? "interrupted" : failure ? "failed" : "completed",
    reason: stoppedBy ? `it was stopped by ${stoppedBy}` : failure && `the command ${failure}`,
    faults: [fault],
  };
}

async function storerFor(args: Arguments, call: ToolCall): Promise<(bytes: Buffer) => Promise<void>> {
  const client =
    args.server === undefined ? undefined : await clientFor({ server: args.server, insecure: args.insecure }, args);
  const { documentOf, Ingestion } = await import("../../ingest/ingestion.ts");
  return async (bytes) => {
    const report = client
      ? await client.send({ files: [{ path: "-", bytes }], corrections: {} })
      : await call.writeStore(async (store) => {
          const ingestion = new Ingestion(store);
          await ingestion.add(documentOf("-", bytes));
          return ingestion.finish();
        });
    const refusal = report === "too large" ? "It is larger than the server takes" : report.refused[0]?.reason;
    if (refusal) throw new ChaosGraphError(`${refusal}.`);
  };
}
