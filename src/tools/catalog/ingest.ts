import { z } from "zod";
import { UsageError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { type FileNote, hasNews, type IngestReport } from "../../ingest/report.ts";
import { tellsOfMovedBreak } from "../../ingest/warnings/moves.ts";
import { eachKindFirst, foldAlike, warningLines } from "../../present/lists.ts";
import { fitsBudget, fitToBudget } from "../budget.ts";
import { storePath } from "../params.ts";
import { defineTool } from "../tool.ts";
import type { ToolCall } from "../workspace.ts";

const fileNote = z.object({ path: z.string(), reason: z.string() });

const output = z.object({
  ingested: z.int().describe("New runs"),
  duplicate: z.int().describe("Runs that were known, and changed nothing"),
  upgraded: z.int().describe("Known runs that gained a definition or a correction"),
  skipped: z.int().describe("Things that were understood but are no finished run"),
  refused: z.array(fileNote),
  definitions: z.int().optional().describe("Experiment files read"),
  ignored: z.int().optional().describe("Files in folders that are of no known format"),
  skips: z.array(fileNote).optional().describe("What was skipped, and why"),
  warnings: z.array(z.string()).optional(),
  left_out: z.int().optional().describe("Refusals, skips and warnings that are not listed"),
});

export const ingest = defineTool({
  name: "tumult_chaosgraph_ingest",
  description: "Add chaos runs to the graph from journal files, folders or a Tumult store. Safe to repeat.",
  access: "write",
  command: {
    name: "ingest",
    summary: "Add runs from files, folders, a Tumult store or standard input (-)",
    positionals: ["paths"],
    flags: { environment: "env", variables: "var" },
    omit: ["path"],
  },
  input: z.object({
    path: z.string().optional().describe("A file or folder"),
    paths: z.array(z.string()).optional().describe("Files and folders"),
    environment: z
      .string()
      .max(200, "may have 200 characters at most")
      .optional()
      .describe("The environment that these runs ran in"),
    variables: z.record(z.string(), z.string()).optional().describe("What a ${variable} stood for in these runs"),
    service: z
      .string()
      .max(1000, "may have 1,000 characters at most")
      .optional()
      .describe("The service that these runs hit"),
    store_path: storePath,
  }),
  output,

  async run({ path, paths = [], environment, variables, service }, call) {
    const given = call.inputPaths(path === undefined ? paths : [path, ...paths]);
    if (given.length === 0) throw new UsageError("Name a journal file or a folder to ingest.");
    const { ingestPaths } = await import("../../ingest/from-paths.ts");
    const permit = (one: string): string => call.workspace.permit(one);
    const corrections = { environment: environment?.trim(), variables, service: service?.trim() };
    const report = await call.writeStore((store) =>
      ingestPaths(store, given, { ...call.options, corrections, permit }),
    );
    return ingestAnswer(report, call);
  },

  render: (result) => renderIngest(result),

  failed: ({ refused }) => refused.length > 0,
});

type IngestResult = z.output<typeof output>;

/** A refused file is one that the user must find, so more of them are named. */
const MOST_REFUSALS_ALIKE = 10;

/** Alike messages are folded into one line, unless `verbose`. */
export function renderIngest(result: IngestResult & { forText?: IngestResult }, verbose = false): string[] {
  const {
    ingested,
    duplicate,
    upgraded,
    skipped,
    refused,
    definitions,
    ignored,
    skips = [],
    warnings = [],
    left_out,
  } = result.forText ?? result;
  const most = verbose ? Number.POSITIVE_INFINITY : undefined;
  const fileLines = (verb: string, notes: readonly FileNote[], alike?: number): string[] =>
    foldAlike(notes, reasonOf, ({ path, reason }) => `  ${verb} ${path}: ${reason}`, most ?? alike);
  return [
    `${ingested} ingested, ${duplicate} duplicate, ${upgraded} upgraded, ${skipped} skipped, ${refused.length} refused`,
    ...(definitions ? [`  read ${plural(definitions, "experiment definition")}`] : []),
    ...(ignored ? [`  passed over ${plural(ignored, "file")} of no known format`] : []),
    ...fileLines("refused", refused, MOST_REFUSALS_ALIKE),
    ...fileLines("skipped", skips),
    // Each of these may have turned a gate green, so none is folded into another.
    ...warningLines(warnings.filter(tellsOfMovedBreak), Number.POSITIVE_INFINITY),
    ...warningLines(
      warnings.filter((warning) => !tellsOfMovedBreak(warning)),
      most,
    ),
    ...(left_out ? [`  and ${left_out} more refusals, skips and warnings`] : []),
  ];
}

function reasonOf({ reason }: FileNote): string {
  return reason;
}

export function ingestAnswer(report: IngestReport, call: ToolCall): IngestResult & { forText?: IngestResult } {
  if (!hasNews(report)) {
    call.notices.push("No journal was found there. Hidden folders and node_modules are searched only when named.");
  }
  const whole = ingestResult(report);
  // An agent's answer must stay small, but a person needs to hear of every file.
  if (!call.confined) return whole;
  const refused = eachKindFirst(report.refused, reasonOf);
  const skips = eachKindFirst(report.skips, reasonOf);
  const warnings = eachKindFirst(report.warnings, String);
  const cut = fitToBudget(undefined, 20, (size) =>
    ingestResult(report, {
      refused: refused.slice(0, size),
      skips: skips.slice(0, size),
      warnings: warnings.slice(0, size),
    }),
  );
  return fitsBudget(renderIngest(whole)) ? { ...cut, forText: whole } : cut;
}

interface Listed {
  readonly refused: FileNote[];
  readonly skips: FileNote[];
  readonly warnings: Iterable<string>;
}

export function ingestResult(report: IngestReport, listed: Listed = report): IngestResult {
  const { ingested, duplicate, upgraded, skipped, definitions, ignored } = report;
  const { refused, skips } = listed;
  const warnings = [...listed.warnings];
  const leftOut =
    report.refused.length + skipped + report.warnings.size - refused.length - skips.length - warnings.length;
  return {
    ingested,
    duplicate,
    upgraded,
    skipped,
    refused,
    ...(definitions > 0 && { definitions }),
    ...(ignored > 0 && { ignored }),
    ...(skips.length > 0 && { skips }),
    ...(warnings.length > 0 && { warnings }),
    ...(leftOut > 0 && { left_out: leftOut }),
  };
}
