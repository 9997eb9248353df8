import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { UsageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { IngestReport } from "../ingest/report.ts";
import { logError } from "../server/log.ts";
import { ingest, ingestResult } from "../tools/catalog/ingest.ts";
import { Workspace } from "../tools/workspace.ts";
import { stopSignal } from "./signals.ts";

interface Flags {
  readonly store?: string;
  readonly env?: string;
  readonly service?: string;
  readonly var?: Record<string, string>;
  readonly format: "text" | "json";
}

/** Gives the derived `ingest` command what only a terminal can do. Each such flag brings its own action. */
export function extendIngestCommand(program: Command): void {
  const command = program.commands.find((one) => one.name() === "ingest");
  command
    ?.addOption(new Option("--watch", "Keep running, and ingest what arrives in these folders").conflicts("server"))
    .on("option:watch", () => command.action(() => watch(command.args, command.opts<Flags>())));
}

async function watch(given: readonly string[], flags: Flags): Promise<void> {
  const workspace = new Workspace({});
  const call = workspace.begin(flags.store);
  if (given.length === 0 || given.includes("-")) throw new UsageError("Name a folder for --watch to look in.");
  const paths = call.inputPaths(given);
  const notFolder = paths.find((path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (notFolder)
    throw new UsageError(`${notFolder} is no folder. Give --watch the folder that results are written to.`);

  const signal = stopSignal();
  const { watchPaths } = await import("../ingest/watch.ts");
  const corrections = { environment: flags.env?.trim(), service: flags.service?.trim(), variables: flags.var };
  const onReport = (report: IngestReport): void => {
    const result = ingestResult(report, Number.POSITIVE_INFINITY);
    const lines = flags.format === "json" ? [JSON.stringify(result)] : ingest.render(result, {});
    process.stdout.write(`${lines.map(oneLine).join("\n")}\n`);
  };
  process.stderr.write(`Watching ${oneLine(paths.join(", "))}. Press Ctrl-C to stop.\n`);
  try {
    const onWriteError = ({ message }: Error): void => logError(`${message} Trying again.`);
    await call.writeStore((store) => watchPaths(store, paths, { signal, corrections, onReport, onWriteError }));
    for (const notice of call.notices) process.stderr.write(`${oneLine(notice)}\n`);
  } finally {
    await workspace.close();
  }
}
