import { quote } from "shell-quote";
import { Field } from "../parse/field.ts";
import { Providers } from "../readers/providers.ts";
import type { RunnableActivity } from "./experiment.ts";
import type { RollbackStrategy } from "./lifecycle.ts";
import type { PlannedStep, RunPlan } from "./plan.ts";

/** What a run would do, a line for each step, without its secrets. */
export function describePlan(plan: RunPlan, strategy: RollbackStrategy): string[] {
  const { experiment } = plan;
  const providers = new Providers(plan.secrets.redactor);
  const callOf = (activity: RunnableActivity | undefined): string => {
    const call = providers.read(new Field(activity?.provider));
    if (call?.type === "plugin") return `${call.plugin}::${call.function} ${JSON.stringify(call.arguments)}`;
    const words = call?.type === "process" ? [call.path, ...call.arguments] : [];
    return words.map((word) => (/^[\w@%+=:,./[\]-]+$/.test(word) ? word : quote([word]))).join(" ");
  };
  const section = (
    title: string,
    steps: readonly PlannedStep[],
    activities: readonly RunnableActivity[] = [],
  ): string[] => [
    ...(steps.length > 0 ? [title] : []),
    ...steps.map((step, index) => {
      const inMethod = steps === plan.method;
      const notes = [
        step.withinTolerance && `expects ${step.expected}`,
        inMethod && step.background && "in the background",
        inMethod && step.pause_before_s && `after a pause of ${step.pause_before_s} s`,
        inMethod && step.pause_after_s && `then a pause of ${step.pause_after_s} s`,
      ];
      return [`  ${step.type} ${step.name}: ${callOf(activities[index])}`, ...notes.filter(Boolean)].join("; ");
    }),
  ];
  return [
    `exp:${plan.definition.title}`,
    ...section("hypothesis", plan.hypothesis, experiment.steady_state_hypothesis?.probes),
    ...section(
      "guards",
      plan.guards,
      experiment.guards.map(({ probe }) => probe),
    ),
    ...section("method", plan.method, experiment.method),
    ...section(`rollbacks (${strategy})`, plan.rollbacks, experiment.rollbacks),
  ];
}
