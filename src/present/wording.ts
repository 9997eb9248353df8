import { concatMap } from "../base/collections.ts";
import { plural, shorten } from "../base/text.ts";
import { kindOf, nameOf, type Triple } from "../model/graph.ts";
import type { Builds } from "../model/run.ts";
import type { ListedNode } from "../view/listed-node.ts";
import { clauses } from "./lists.ts";

/** What a node's id does not already say. */
export function remarkOn({ id, kind, label, verdict, started_at }: ListedNode): string {
  if (started_at) return ` ${label} ${verdict} ${started_at}`;
  if (kindOf(id) !== kind) return ` ${kind}: ${label}`;
  return label === nameOf(id) || kind === "compliance_article" ? "" : ` ${label}`;
}

/** A sub-graph as a list of nodes with their edges indented below. Edges at `centre` come first, whichever way. */
export function drawEdges(centre: string, nodes: readonly ListedNode[], edges: readonly Triple[]): string[] {
  const remarks = new Map(nodes.map((node) => [node.id, remarkOn(node)]));
  const mention = (id: string): string => {
    const remark = remarks.get(id) ?? "";
    remarks.delete(id);
    return `(${id})${remark}`;
  };
  const blocks = new Map<string, Map<string, { other: string; inward: boolean; rels: string[] }>>([
    [centre, new Map()],
  ]);
  for (const { src, rel, dst } of edges) {
    const inward = dst === centre && src !== centre;
    const [head, other] = inward ? [dst, src] : [src, dst];
    const block = blocks.get(head) ?? new Map();
    const line = block.get(`${inward} ${other}`) ?? { other, inward, rels: [] };
    line.rels.push(rel);
    blocks.set(head, block.set(`${inward} ${other}`, line));
  }
  const lines = concatMap(blocks, ([head, block]) => [
    mention(head),
    ...[...block.values()].map(({ other, inward, rels }) =>
      inward ? `  <-[${rels.join(",")}]-${mention(other)}` : `  -[${rels.join(",")}]->${mention(other)}`,
    ),
  ]);
  return [...lines, ...[...remarks.keys()].map(mention)];
}

/** `2 broke, 5 passed`, leaving out what there is none of. */
export function countsInWords(counts: Readonly<Record<string, number>>): string {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  return present.map(([name, count]) => `${count} ${name}`).join(", ") || "none";
}

export function inEnvironment(environment: string | null | undefined): string {
  return environment ? ` in ${environment}` : "";
}

/** The day of a time as answers give it. */
export function dayOf(time: string): string {
  return time.slice(0, time.indexOf("T"));
}

/** `checkout 1.6.0, db 16.2` */
export function buildsInWords(builds: Builds): string {
  return Object.entries(builds)
    .map(([service, version]) => buildInWords(service, version))
    .join(", ");
}

export function buildInWords(service: string, version: string): string {
  return `${shorten(service, 60)} ${shorten(version, 60)}`;
}

interface ChangeDetail {
  readonly reason?: string;
  readonly steps?: readonly string[];
  readonly builds?: Builds;
  readonly times?: number;
  readonly ran_cleanly_since?: boolean | undefined;
  readonly from_s?: number;
  readonly to_s?: number;
  readonly recovery_s?: number;
  readonly open_s?: number;
  readonly last_run_at?: string;
  readonly interval_s?: number;
}

/** What a change consists of: whose check failed, which rollback failed, how slow a recovery is, and so on. */
export function changeInWords(change: ChangeDetail): string {
  const { reason, steps, times, builds, from_s, to_s, recovery_s, open_s, last_run_at, interval_s = 0 } = change;
  const rollback = steps?.map((name) => `'${name}'`).join(", ");
  return clauses(
    reason,
    steps &&
      `rollback ${rollback} failed${times ? ` in ${times} runs` : ""}, ${change.ran_cleanly_since ? "but it has run cleanly since" : "so its fault may still be in place"}`,
    builds && `on ${buildsInWords(builds)}`,
    to_s !== undefined && `median recovery went from ${from_s} s to ${to_s} s, and this run took ${recovery_s} s`,
    open_s !== undefined && `was broken for ${lengthInWords(open_s)}`,
    last_run_at && `last ran on ${dayOf(last_run_at)}, after running every ${lengthInWords(interval_s)}`,
  );
}

/** `35 days`, `30 hours`, `12 minutes` */
function lengthInWords(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return plural(minutes, "minute");
  return minutes < 2880 ? plural(Math.round(minutes / 60), "hour") : plural(Math.round(minutes / 1440), "day");
}

/** Seconds as answers give them. */
export function tenths(seconds: number): number {
  return Number(seconds.toFixed(1));
}
