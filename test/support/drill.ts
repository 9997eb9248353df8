/** A small Tumult experiment and its journals, for tests of the shells. */
export const DRILL = "exp:Latency drill";

export const drillDefinition = JSON.stringify({
  title: "Latency drill",
  steady_state_hypothesis: {
    title: "The app answers",
    probes: [{ name: "healthy", activity_type: "probe", provider: { type: "process", path: "true" } }],
  },
  method: [
    {
      name: "add-latency",
      activity_type: "action",
      provider: {
        type: "native",
        plugin: "tumult-net",
        function: "inject_latency",
        arguments: { upstream: "app:8080" },
      },
    },
  ],
});

/** The journal of `run:drill-<n>`. A higher `n` is a later run. */
export function drillJournal(n: number, status: "completed" | "deviated" = "completed") {
  const at = `${1_783_400_000 + n * 60}000000123`;
  const step = (name: string, activity_type: string, ok = true) => ({
    name,
    activity_type,
    status: ok ? "succeeded" : "failed",
    started_at_ns: at,
    duration_ms: 5,
    trace_id: "",
    span_id: "",
  });
  const hypothesis = (met: boolean) => ({
    title: "The app answers",
    met,
    probe_results: [step("healthy", "probe", met)],
  });
  return JSON.stringify({
    experiment_title: "Latency drill",
    experiment_id: `drill-${n}`,
    status,
    started_at_ns: at,
    ended_at_ns: at,
    duration_ms: 15,
    steady_state_before: hypothesis(true),
    steady_state_after: hypothesis(status === "completed"),
    method_results: [step("add-latency", "action")],
    rollback_results: [],
  }).replaceAll(`"${at}"`, at);
}

/** A folder's worth: the definition, a pass, and then a deviation. */
export const drillFiles = {
  "journals/drill.json": drillDefinition,
  "journals/1.journal.json": drillJournal(1),
  "journals/2.journal.json": drillJournal(2, "deviated"),
};
