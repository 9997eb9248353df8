import { describe, expect, it } from "vitest";
import { ingest, krknLog, krknReport, newStore, outcome, read, storedRuns } from "./samples.ts";

describe("Krkn", () => {
  const lost = { exit_status: 1, affected_pods: { unrecovered: [{ pod_name: "db-0", namespace: "shop" }] } };
  const encoded = { parameters: {}, parameters_base64: btoa("- config:\n    name_pattern: ^etcd-.*$\n") };
  it.each([
    [{}, "completed passed krkn::time_scenarios→db"],
    [{ health_checks: null }, "completed inconclusive"],
    [{ health_checks: [{ url: "http://db", status: false }] }, "deviated broke"],
    [{ scenario: lost }, "deviated broke"],
    [{ scenario: { exit_status: 1 } }, "failed inconclusive"],
    [{ job_status: false }, "failed inconclusive"],
    [{ scenario: encoded }, "→etcd"],
  ])("reads %j", (given, expected) => expect(outcome(krknReport(given))).toContain(expected));

  const stretch = (status, status_code, from, to) => ({
    url: "http://db",
    status,
    status_code,
    start_timestamp: `2026-03-04T${from}`,
    end_timestamp: `2026-03-04T${to}`,
  });
  it.each(["09", "01", "17"])("judges health checks by their code, where the run began at %s:00 local time", (hour) => {
    const judged = (...stretches) => {
      const health_checks = stretches.map(([status, code, from, to]) =>
        stretch(status, code, `${hour}:${from}`, `${hour}:${to}`),
      );
      return outcome(krknReport({ health_checks })).split(" krkn")[0];
    };
    expect(judged([true, 200, "00:00.2", "01:00"])).toBe("completed passed");
    expect(judged([true, 503, "00:00.2", "01:00"])).toBe("aborted inconclusive");
    expect(judged([true, 200, "00:00.2", "00:20"], [true, 503, "00:20", "01:00"])).toBe("deviated broke");
    expect(judged([false, "200", "00:00.2", "00:20"], [true, 200, "00:24", "01:00"])).toBe("deviated broke");
    expect(judged([undefined, "503", "00:20", "00:40"])).toBe("deviated broke");
  });

  it("finds the report in a log, and refuses one that is cut short", () => {
    const log = krknLog(krknReport());
    expect(read(log).runs).toEqual(read(krknReport().telemetry).runs);
    expect(outcome(log.slice(0, 250))).toMatch(/^line \d+: /);
  });

  it("loses no run when the uuid is fixed", async () => {
    const store = newStore();
    const later = krknReport({ scenario: { start_timestamp: 1772614830 } });
    for (const report of [krknReport(), later, later, krknReport()]) await ingest(store, report);
    expect((await storedRuns(store)).map(({ id }) => id)).toEqual(["k1", "k1-1772614830"]);
  });
});
