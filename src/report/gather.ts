// All that a report says, asked of the same tools as an agent asks.
import type { z } from "zod";
import { firstOfEach } from "../base/collections.ts";
import { ChaosGraphError } from "../base/errors.ts";
import { ARTICLES, type Article, findFramework } from "../model/articles.ts";
import { questions } from "../tools/catalog/index.ts";
import { callTool, type Tool } from "../tools/tool.ts";
import type { Workspace } from "../tools/workspace.ts";

type Answer<Name extends keyof typeof questions> = z.output<(typeof questions)[Name]["output"]>;
export type ReportRun = Answer<"explain">;
type Experiment = Answer<"history">["experiments"][number];
export type ReportCell = Answer<"topology lineage">["cells"][number];

export interface ReportScope {
  /** Without it, each framework toward which some run counts. */
  readonly framework?: string;
  readonly as_of?: string;
  readonly environment?: string;
  readonly max_age_days?: number;
}

export interface Control {
  readonly article: Article;
  /** One for each service, worst first. */
  readonly cells: readonly ReportCell[];
}

export interface Report {
  readonly subject: ReportScope;
  readonly madeAt: Date;
  readonly map: Answer<"topology map">;
  readonly coverage: Answer<"coverage-gaps">["services"];
  readonly history: Answer<"history">;
  /** An entry of `history` for each break that stands. */
  readonly weaknesses: readonly Experiment[];
  readonly controls: readonly Control[];
  /** The explanation of each run that the report cites, by id. */
  readonly runs: ReadonlyMap<string, ReportRun>;
  readonly notices: readonly string[];
}

const ALL = Number.MAX_SAFE_INTEGER;
const ATTEMPTS = 3;

/** A report takes many questions, and its parts must agree: if the store is written meanwhile, it starts again. */
export async function gatherReport(workspace: Workspace, subject: ReportScope): Promise<Report> {
  const { store } = workspace.begin().view();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const stamp = await store.stamp();
    const report = await gather(workspace, subject);
    if (stamp === (await store.stamp())) return report;
  }
  throw new ChaosGraphError(
    `${store.name} kept changing while the report was made. Try again once the ingest is done.`,
  );
}

async function gather(workspace: Workspace, subject: ReportScope): Promise<Report> {
  const { framework, ...scope } = subject;
  const ask = async <Output extends z.ZodObject>(
    tool: Tool<z.ZodObject, Output>,
    args: Record<string, unknown>,
  ): Promise<z.output<Output> & { notice?: string }> =>
    (await callTool(tool, { ...scope, ...args, limit: ALL }, workspace)).result;

  const lineage = await ask(questions["topology lineage"], { framework });
  const map = await ask(questions["topology map"], { recommend: false });
  const coverage = await ask(questions["coverage-gaps"], {});
  const history = await ask(questions.history, {});
  // A pass on one service mends no break on another, which only that service's own history shows.
  const histories = [history];
  for (const { id, run_state } of map.map.services) {
    if (run_state === "broke") histories.push(await ask(questions.history, { service: id }));
  }
  const weaknesses = weaknessesIn(histories);

  const all = ARTICLES.map((article) => ({
    article,
    cells: lineage.cells.filter(({ article_id }) => article_id === article.id),
  }));
  const named = framework === undefined ? undefined : findFramework(framework);
  const frameworks = named
    ? [named]
    : all.flatMap(({ article, cells }) => (cells.some(({ run }) => run) ? article.framework : []));
  const cited = [...lineage.cells.flatMap(({ run }) => run ?? []), ...weaknesses.map(decidingRun)];
  return {
    subject: { ...subject, framework: named },
    madeAt: new Date(),
    map,
    coverage: coverage.services,
    history,
    weaknesses,
    controls: all.filter(({ article }) => frameworks.includes(article.framework)),
    runs: await explainAll(workspace, [...new Set(cited)]),
    notices: [...new Set([lineage, map, history].flatMap(({ notice }) => notice ?? []))],
  };
}

async function explainAll(workspace: Workspace, ids: readonly string[]): Promise<Map<string, ReportRun>> {
  const runs = new Map<string, ReportRun>();
  for (const node_id of ids) {
    const { result } = await callTool(questions.explain, { node_id, limit: ALL }, workspace);
    // A busy store would leave the digest out, which reads as if there were none.
    if (result.notice) throw new ChaosGraphError(`The report would be incomplete. ${result.notice}`);
    runs.set(node_id, result);
  }
  return runs;
}

/** The experiments that broke and have not passed since, once for each run that shows it, regressions first. */
function weaknessesIn(histories: readonly Report["history"][]): Experiment[] {
  const all = firstOfEach(
    histories.flatMap(({ experiments }) => experiments),
    decidingRun,
  );
  return ["regressed", "failing"].flatMap((wanted) => all.filter(({ state }) => state === wanted));
}

/** The id of the run that gave the experiment its state. */
export function decidingRun({ shown_by, last_run }: Experiment): string {
  return shown_by ?? last_run;
}
