import { closest, distance } from "fastest-levenshtein";
import { compact } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { shorten } from "../../base/text.ts";
import { CATEGORIES, type Check, type Run, type ServiceRef, STATUSES, type Status, type Step } from "../../model/run.ts";
import type { Field } from "../../parse/field.ts";
import { MAX_STEPS } from "../../parse/limits.ts";
import { redactor } from "../../redact/redactor.ts";
import { millisecondsBetween, type Reader } from "../reader.ts";

// This format is public, and described in docs/run-record.md. What version 1 accepts, it must accept for ever.
const VERSION_KEY = "chaosgraph_run";
const RUN_KEYS = [
  VERSION_KEY,
  ..."id title tool started_at ended_at status reason environment faults checks recovery_s tags".split(" "),
];
const FAULT_KEYS = ["name", "services", "category", "outcome"];
const CHECK_KEYS = ["name", "passed", "phase", "observed", "expected"];

export const runRecord: Reader = {
  mark: /"chaosgraph_run"\s*:/,
  // A record that lacks its version is still ours to refuse.
  recognises: (record) => record.has(VERSION_KEY) || ["title", "started_at", "faults"].every((key) => record.has(key)),
  read: (record, reading) => void reading.runs.push(readRecord(record)),
};

function readRecord(record: Field): Run {
  const version = record.get(VERSION_KEY);
  if (!version.optional) version.refuse(`is missing. Add "${VERSION_KEY}": 1`);
  if (version.text() !== "1") version.refuse("must be 1. A later version of the Run record needs a newer ChaosGraph");
  allowOnly(record, RUN_KEYS);

  const [title, tool] = [textOf(record.get("title")), textOf(record.get("tool").optional) ?? "manual"];
  const start = record.get("started_at").time();
  const end = record.get("ended_at").optional?.time();
  if (end !== undefined && end < start) record.get("ended_at").refuse("is before started_at. Correct one of them");
  const steps = record.get("faults").list(MAX_STEPS).map(readFault);
  const checks = record.get("checks").items(MAX_STEPS).map(readCheck);
  const environment = textOf(record.get("environment").optional);
  const recovery = record.get("recovery_s").optional;
  if (recovery && (recovery.measure() ?? -1) < 0) recovery.expected("a number of seconds, 0 or more");
  const given = record.get("id").optional?.id();
  const identity = given ?? JSON.stringify([tool, title, String(start), environment]);
  return compact<Run>({
    tool,
    // Redacting an id could make two runs one, so one that holds a credential gives way to its digest.
    id: given && redactor.text(given) === given ? given : `record-${sha256(identity).slice(0, 16)}`,
    title,
    status: statusOf(record.get("status").optional?.oneOf(STATUSES), steps, checks),
    reason: redactor.output(record.get("reason").optional?.text()),
    started_at_ns: String(start),
    duration_ms: millisecondsBetween(start, end),
    steps,
    checks,
    rollbacks: [],
    target: environment ? { environment } : undefined,
    tags: record
      .get("tags")
      .optional?.list(MAX_STEPS)
      .map((tag) => textOf(tag)),
    recovery_s: recovery?.measure(),
  });
}

/** A stated status stands, except that a run in which something failed has not completed. */
function statusOf(stated: Status | undefined, steps: readonly Step[], checks: readonly Check[]): Status {
  if (stated && stated !== "completed") return stated;
  const failed = checks.filter(({ passed }) => !passed);
  if (failed.some(({ phase }) => phase === "before")) return "aborted";
  if (steps.some(({ outcome }) => outcome === "failed")) return "failed";
  return failed.length > 0 ? "deviated" : "completed";
}

function readFault(fault: Field): Step {
  allowOnly(fault, FAULT_KEYS);
  const services = fault.get("services").items(MAX_STEPS).map(serviceOf);
  return compact<Step>({
    name: textOf(fault.get("name")),
    outcome: fault.get("outcome").optional?.oneOf(["succeeded", "failed", "stopped", "not_run"]) ?? "succeeded",
    services: services.length > 0 ? services : undefined,
    category: fault.get("category").optional?.oneOf(CATEGORIES),
  });
}

function serviceOf(field: Field): ServiceRef {
  const text = redactor.argument(textOf(field)).replace(/^svc:(?!\d+$)/, "");
  const [, namespace, name = text] = /^([\w-]+)\/([\w.-]+)$/.exec(text) ?? [];
  return compact({ name, via: "record", namespace });
}

function readCheck(check: Field): Check {
  allowOnly(check, CHECK_KEYS);
  return compact<Check>({
    name: textOf(check.get("name")),
    phase: check.get("phase").optional?.oneOf(["before", "during", "after"]) ?? "after",
    passed: check.get("passed").boolean(),
    observed: redactor.output(check.get("observed").value),
    expected: redactor.output(check.get("expected").value),
  });
}

function textOf(field: Field): string;
function textOf(field: Field | undefined): string | undefined;
function textOf(field: Field | undefined): string | undefined {
  // Titles that look alike must be one experiment, whichever editor they were typed in.
  const text = field?.name().normalize("NFC").replaceAll("\u00a0", " ").trim();
  return field && redactor.text(text || field.refuse("is empty. Fill it in"));
}

/** A misspelt `outcome` or `phase` could turn a run into a pass, so no unknown field is let through. */
function allowOnly(entry: Field, keys: readonly string[]): void {
  const unknown = Object.keys(entry.object()).find((key) => !keys.includes(key) && !key.startsWith("x_"));
  if (unknown === undefined) return;
  const shown = shorten(redactor.text(unknown), 40);
  const nearest = closest(shown.toLowerCase(), keys);
  const cure =
    distance(shown.toLowerCase(), nearest) <= 3
      ? `Did you mean "${nearest}"?`
      : `The fields are ${keys.join(", ")}; begin one of your own with x_`;
  entry.refuse(`has the unknown field "${shown}". ${cure}`);
}
