import { compact } from "../../base/collections.ts";
import type { Check } from "../../model/run.ts";
import type { Field } from "../../parse/field.ts";
import { MAX_STEPS } from "../../parse/limits.ts";
import { redactor } from "../../redact/redactor.ts";
import { secondsDown } from "../shared/samples.ts";

/** Tumult samples the hypothesis during the method, and from then until it holds. Both come before any rollback. */
export function sampledChecks(journal: Field): Check[] {
  const during = journal.get("during_result");
  const afterwards = journal.get("post_result").get("probes").items(MAX_STEPS);
  // The first sample is taken as the method starts, when no fault is in place yet.
  const fewest = journal.get("steady_state_after").optional ? 2 : 1;
  return during
    .get("probes")
    .items(MAX_STEPS)
    .flatMap((probe): Check[] => {
      const name = probe.get("name").name();
      const [samples = 0, breaches = 0] = [probe.get("samples").measure(), probe.get("breach_count").measure()];
      const post = afterwards.find((one) => one.get("name").value === name);
      const missedLater = (post?.get("error_rate").measure() ?? 0) > 0;
      const check = { name: redactor.text(name), phase: "during" } as const;
      if (breaches === 0 && !missedLater) return samples < fewest ? [] : [{ ...check, passed: true }];

      const inMethod = breaches * (during.get("sample_interval_s").measure() ?? 1);
      const estimate =
        Math.min(inMethod, during.get("fault_active_s").measure() ?? inMethod) +
        ((missedLater && post?.get("recovery_time_s").measure()) || 0);
      const observed =
        breaches > 0 ? `${breaches} of ${samples} samples missed` : "samples missed just after the method";
      const down_s = measuredDown(journal, name) ?? (Math.round(estimate * 1000) / 1000 || undefined);
      return [compact({ ...check, passed: false, observed, down_s })];
    });
}

/** From Tumult 3 on, a journal lists each sample. */
function measuredDown(journal: Field, probe: string): number | undefined {
  const own = journal
    .get("probe_samples")
    .items()
    .filter((sample) => sample.get("probe").value === probe);
  return secondsDown(
    own.map((sample) => ({ at: sample.get("ts_ns").nanoseconds(), ok: sample.get("ok").value === true })),
  );
}
