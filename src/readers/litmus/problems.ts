import { isObject, type Json } from "../../base/json.ts";
import { Field } from "../../parse/field.ts";
import { embeddedJson } from "../shared/embedded-json.ts";
import { textAt } from "../shared/kubernetes.ts";

const LONGEST_TEXT = 4_000;

/** One error that a result reports. Its texts are not yet redacted. */
export interface Problem {
  /** Empty before version 3. */
  readonly code: string;
  readonly phase?: "before" | "during" | "after";
  readonly reason: string;
  /** The probe or pod that it concerns. */
  readonly target: string;
}

/** In version 3 the reason is itself JSON: one error, or a list of the probes' errors. */
export function problemsOf(summary: Field): Problem[] {
  const error = summary.get("errorOutput").optional ?? summary.get("failureOutput");
  const code = error.get("errorCode").plain;
  const texts = [error.get("reason"), error.get("failedStep"), summary.get("failStep")];
  const told = texts.find(({ value }) => value && value !== "N/A");
  if (!told) return code ? [{ code, reason: "", target: "" }] : [];
  const inner = [embeddedJson(told).value ?? []].flat().filter(isObject).slice(0, 100);
  if (inner.length === 0) return [{ code, phase: phaseIn(told.plain), reason: wholeWordsOf(told.plain), target: "" }];
  return inner.map((value) => {
    const text = (key: string): string => wholeWordsOf(textAt(new Field(value as Json), key));
    return {
      code: text("errorCode") || code,
      phase: phaseIn(text("phase")),
      reason: text("reason"),
      target: text("target"),
    };
  });
}

/** Cut between words, since half a secret would no longer be recognised as one. */
function wholeWordsOf(text: string): string {
  return text.length > LONGEST_TEXT ? text.slice(0, Math.max(0, text.lastIndexOf(" ", LONGEST_TEXT))) : text;
}

function phaseIn(text: string): Problem["phase"] {
  if (/pre-?chaos/i.test(text)) return "before";
  if (/post-?chaos/i.test(text)) return "after";
  return /ChaosInject|^\[chaos\]/.test(text) ? "during" : undefined;
}

/** Whether Litmus found pods or nodes of the system unwell. Its own helper pods report with the same code. */
export function isIllHealth({ code, phase, reason, target }: Problem, experiment: string): boolean {
  const text = `${reason} ${target}`;
  const isOfHelper = phase === "during" && experiment !== "pod-delete" && /helper/i.test(text);
  if (isOfHelper || /forbidden|unauthorized/i.test(text)) return false;
  if (code) return code.includes("STATUS_CHECKS");
  if (phase === "during") return experiment === "pod-delete" && /(?:running|terminated|ready) state/i.test(reason);
  return !/prob(?:e|ing)/i.test(reason) && /\b[AN]UT\b|under test|status|running state/i.test(reason);
}
