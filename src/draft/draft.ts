import { quote } from "shell-quote";
import { shorten } from "../base/text.ts";
import { nameOf } from "../model/graph.ts";
import type { ScopedRuns } from "../state/scope.ts";
import type { DraftTool } from "../state/stock-faults.ts";
import { chaosMeshDraft } from "./chaos-mesh.ts";
import { chaosToolkitDraft } from "./chaostoolkit.ts";
import type { ReadRecords } from "./known.ts";
import { litmusDraft } from "./litmus.ts";
import type { Written } from "./parts.ts";
import { type DraftPlan, type DraftRequest, planDraft } from "./plan.ts";
import { tumultDraft } from "./tumult.ts";

export interface Draft {
  readonly tool: DraftTool;
  readonly watching: string;
  readonly file_name: string;
  readonly content: string;
  readonly run_with: string;
  readonly todo: string[];
}

const WRITERS: Readonly<Record<DraftTool, (plan: DraftPlan) => Written>> = {
  tumult: tumultDraft,
  chaostoolkit: chaosToolkitDraft,
  "chaos-mesh": chaosMeshDraft,
  litmus: litmusDraft,
};

/** An experiment that would close a gap. `file` is where it will be kept, if that has been decided. */
export async function draftExperiment(
  scoped: ScopedRuns,
  request: DraftRequest,
  read: ReadRecords,
  file?: string,
): Promise<Draft> {
  const plan = await planDraft(scoped, request, read);
  const { extension, content, runWith, todo } = WRITERS[plan.tool](plan);
  const file_name = file ?? `${plan.name}.${extension}`;
  return {
    tool: plan.tool,
    watching: plan.watched,
    file_name,
    content,
    run_with: runWith(quote([file_name.replace(/^-/, "./-")])),
    todo: [...todo.lines, ...breakTasks(plan), ...environmentTasks(plan)],
  };
}

function breakTasks({ breaks, brokeAt, category, fault, title, name }: DraftPlan): string[] {
  const { count = 1, percent } = brokeAt;
  const isIntensity = category === "network" || category === "resource" || fault.plugin === "tumult-net";
  const wasWider = (count > 1 && category !== "resource") || (percent !== undefined && !isIntensity);
  // Taking over another experiment's title would let a different check clear its break.
  const other = breaks
    .map(({ series }) => series.outline.experiment)
    .find((id) => nameOf(id) !== title && !id.split("/").includes(name));
  return [
    Object.keys(brokeAt).length > 0 &&
      "Mind the size: it is that of an open break, so expect harm unless that is fixed.",
    wasWider && "The break hit more than this draft's one instance. Widen the fault, or a pass will be a smaller one.",
    other && `Rerun ${shorten(other, 80)} as well. Only its own pass clears its break.`,
  ].filter((task) => typeof task === "string");
}

function environmentTasks({ environments, fault }: DraftPlan): string[] {
  if (environments.length === 0) return [];
  const how = fault.plugin === "tumult-net" ? "Set target.environment" : "Add --env to the ingest line";
  return [`${how}, to say where it ran. Earlier runs were in: ${shorten(environments.join(", "), 80)}.`];
}
