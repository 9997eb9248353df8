import { compact } from "../../base/collections.ts";
import { NS_PER_SECOND } from "../../base/time.ts";
import type { Check } from "../../model/run.ts";
import type { Field } from "../../parse/field.ts";
import { secretsIn } from "../../redact/known-secrets.ts";
import { Redactor } from "../../redact/redactor.ts";
import { calling } from "../shared/kubernetes.ts";
import { amountIn, secondsIn } from "../shared/stated-size.ts";
import { conditionOf } from "./export.ts";

/** A step of a Workflow that began. */
export interface Node {
  readonly object: Field;
  /** Its template's. */
  readonly name: string;
  readonly start: bigint;
  /** The latest that it can have ended. */
  readonly end: bigint;
}

/** A status check's node shows a result only if the check could abort the Workflow. */
export function canAbort({ object }: Node): boolean {
  return object.get("spec").get("abortWithStatusCheck").plain === "true";
}

/** Empty if the node shows no result. `faults` are those that began. */
export function statusCheckOf(node: Node, faults: readonly Node[]): Check[] {
  const { object, name } = node;
  const spec = object.get("spec").get("statusCheck");
  const abort = conditionOf(object, "Aborted");
  const failed = abort?.get("reason").plain === "StatusCheckNotExceedSuccessThreshold";
  const isContinuous = spec.get("mode").plain === "Continuous";
  const ranOut = isContinuous && conditionOf(object, "DeadlineExceed");
  if (!failed && (abort || !canAbort(node) || !(ranOut || conditionOf(object, "Accomplished")))) return [];

  // No step begins after an abort, so a check that failed followed them all.
  const { followed, during } = failed
    ? { followed: faults, during: faults.some(({ end }) => node.start < end) }
    : isContinuous
      ? reachOfContinuous(node, spec, faults)
      : reachOfSynchronous(node, faults);
  const url = spec.get("http").get("url").plain;
  return [
    compact<Check>({
      name,
      phase: followed.length === 0 ? "before" : during ? "during" : "after",
      passed: !failed,
      steps_begun: followed.length > 0 && followed.length < faults.length ? followed.length : undefined,
      provider: url ? calling(url, new Redactor(secretsIn(spec.value))) : undefined,
    }),
  ];
}

interface Reach {
  readonly followed: readonly Node[];
  readonly during: boolean;
}

/** It ends at its first success, so one that starts together with a fault says nothing of it. */
function reachOfSynchronous({ start }: Node, faults: readonly Node[]): Reach {
  const followed = faults.filter((fault) => fault.start + NS_PER_SECOND < start || fault.end <= start);
  return { followed, during: followed.some(({ end }) => start < end) };
}

/** It fails only after several misses in a row, so it speaks only for a stretch that is long enough to hold them. */
function reachOfContinuous(node: Node, spec: Field, faults: readonly Node[]): Reach {
  const interval = amountIn(spec.get("intervalSeconds").plain) ?? 10;
  const threshold = amountIn(spec.get("failureThreshold").plain) ?? 3;
  const since = (time: bigint): number => Number(time - node.start) / 1e9;
  const length = Math.min(since(node.end), secondsIn(spec.get("duration").plain) ?? Number.POSITIVE_INFINITY);
  const couldFail = (from: number, to: number): boolean =>
    Math.min(to, length) - Math.max(from, 0) > Math.max(threshold - 1, 0) * interval;
  const followed = faults.filter(({ start }) => couldFail(since(start), length));
  return { followed, during: followed.some(({ start, end }) => couldFail(since(start), since(end))) };
}
