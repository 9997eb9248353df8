import { describe, expect, it } from "vitest";
import { chanceOfRise } from "../../../src/measure/judge/fisher.ts";
import { breaksRun } from "../../../src/model/telemetry/measurement.ts";
import { counts, END, isDuring, judged, START, seeded, under } from "../traffic.ts";

const [db, web] = [counts("db"), counts("web")];
const seconds = (from: number, to: number) => ({ from: from * 1000, to: to * 1000 });

describe("the rule for one service", () => {
  it.each([
    ["steady", counts("api")],
    ["bad_requests", under("api", { bad: 3 })],
    ["rose", counts("api", (second) => ({ bad: isDuring(second) ? 2 : 1 }))],
    ["unwell_before", counts("api", () => ({ bad: 3 }))],
    ["worsened", counts("api", (second) => ({ bad: isDuring(second) ? 45 : 3 }))],
    ["worsened", counts("api", (second) => ({ bad: second < 120 ? 45 : isDuring(second) ? 9 : 0 }))],
    ["worsened", counts("api", (second) => (isDuring(second) ? { requests: 2 } : { bad: 3 }))],
    ["worsened", counts("api", () => ({ bad: 3 }), { restarts: [seconds(630, 645)] })],
    ["worsened", counts("api", (second) => (second < START ? { requests: 0 } : { bad: 20 }))],
    ["no_baseline", counts("api", (second) => (second < START ? { requests: 0 } : {}))],
    ["too_few", counts("api", () => ({ requests: 5 }))],
    ["fell", under("api", { requests: 25 })],
    ["collapsed", under("api", { requests: 2 })],
    ["untimed", counts("api", () => ({ timed: 0, total_ms: 0 }))],
    ["slower", under("api", { mean_ms: 400, rough: 45 })],
    ["steady", under("api", { mean_ms: 400 })],
    ["restarted", counts("api", undefined, { restarts: [seconds(630, 645)] })],
    ["steady", counts("api", undefined, { restarts: [seconds(300, 315)] })],
    ["failed_later", counts("api", (second) => ({ bad: second > END ? 40 : 0 }))],
    ["unseen", counts("other")],
  ])("finds the ground %s", (ground, api) => expect(judged([db, web, api]).api.ground).toBe(ground));

  it("does not hold a service whose samples end before the fault does, and waits for more", () => {
    const { api, awaits } = judged([db, web, counts("api", undefined, { until: 705 })]);
    expect([api.ground, awaits]).toEqual(["cut_short", "outcome"]);
  });

  it("neither fails nor holds a burst like one in the baseline", () => {
    const api = counts("api", (second) => ({ bad: second === 150 || second === 630 ? 40 : 0 }));
    expect(judged([db, web, api]).api.ground).toBe("rose");
    expect(judged([db, web, api], { others: [[150, 160]] }).api.ground).toBe("bad_requests");
  });

  it("does not hold a service that passes on the few errors of the one hit", () => {
    const once = (name: string) => counts(name, (second) => ({ bad: second === 630 ? 2 : 0 }));
    expect(judged([once("db"), once("api"), web]).api.ground).toBe("passes_on");
  });

  it("sees traffic fall from a load that began just before the fault", () => {
    const api = counts("api", (second) => ({ requests: second < 540 ? 0 : isDuring(second) ? 15 : 150 }));
    expect(judged([db, web, api]).api.ground).toBe("fell");
  });

  it("goes by a service's own tolerance", () => {
    expect(judged([db, web, under("api", { bad: 3 })], { tolerance: 0.1 }).api.ground).toBe("steady");
  });
});

describe("a collapse in traffic", () => {
  it("is no failure if it never came back, if a caller broke, or if the service has no path", () => {
    const gone = counts("api", (second) => (second >= START ? { requests: 0 } : {}));
    expect(judged([db, web, gone]).api.ground).toBe("fell");
    expect(judged([db, under("web", { bad: 45 }), under("api", { requests: 0 })]).api.ground).toBe("fell");
    expect(judged([db, web, counts("api"), under("mail", { requests: 0 })]).mail).toBeUndefined();
  });

  it("is no failure where traffic comes in bursts anyway", () => {
    const api = counts("api", (second) => ({ requests: Math.floor(second / 120) % 2 === 0 ? 90 : 2 }));
    expect(judged([db, web, api]).api.ground).toBe("fell");
  });
});

describe("targets that were down", () => {
  const stopped = { restarts: [seconds(600, 735)], up: [seconds(0, 609), seconds(726, 840)], down: [615_000, 630_000] };

  it("fail a service if they all were, and its counters restarted", () => {
    expect(judged([db, web, counts("api", undefined, stopped)]).api.ground).toBe("down");
  });

  it("do not if another was up, if only the scrapes failed, or if a caller saw it answer", () => {
    const api = counts("api", undefined, stopped);
    expect(judged([db, web, api, counts("api", undefined, { up: [seconds(0, 840)] })]).api.ground).toBe("restarted");
    expect(judged([db, web, { ...api, restarts: [] }]).api.ground).toBe("steady");
    expect(judged([db, web, api, counts("api", undefined, { caller: "svc:web" })]).api.ground).toBe("steady");
  });
});

describe("whose view counts", () => {
  it("is the callers', unless they are only some of them, and is never the sum", () => {
    const own = under("api", { bad: 20 });
    const seen = (requests: number) => counts("api", () => ({ requests }), { caller: "svc:web" });
    expect(judged([db, web, own, seen(45)]).api).toMatchObject({ ground: "steady", requests: 405 });
    expect(judged([db, web, own, seen(10)]).api.ground).toBe("bad_requests");
    expect(judged([db, web, own, { ...own, origin: "another" }]).api).toMatchObject({ bad: 160, requests: 405 });
  });

  it("is not that of the service hit, whose own fault may spoil its calls", () => {
    const all = [db, web, counts("api"), counts("disk"), under("disk", { bad: 45 }, { caller: "svc:db" })];
    expect(judged(all).disk).toBeUndefined();
  });
});

describe("a pair", () => {
  it("is proven only along calls that were counted", () => {
    const all = [web, counts("api"), counts("mail"), counts("db", undefined, { caller: "svc:mail" })];
    expect(judged(all)).toMatchObject({ mail: { under: [0] }, api: { under: [] }, web: { under: [] } });
    expect(judged([web, counts("api")]).api.under).toEqual([]);
  });

  it("is proven under each fault that enough of its requests met", () => {
    const fault = [seconds(600, 700), seconds(710, 720)];
    expect(judged([db, web, counts("api")], { fault }).api.under).toEqual([0]);
  });

  it("is hidden only if the service failed with the fault and recovered with it", () => {
    const roleOf = (isBad: (second: number) => boolean, more = {}) =>
      judged([db, counts("mail", (second) => ({ bad: isBad(second) ? 45 : 0 }))], more).mail?.role;
    expect(roleOf(isDuring)).toBe("hidden");
    expect(roleOf((second) => second >= START)).toBe("bystander");
    expect(roleOf((second) => second === START)).toBe("bystander");
    expect(roleOf(isDuring, { others: [[650, 660]] })).toBe("bystander");
  });

  it("is not blamed for what another run did within the same scrape", () => {
    const api = counts("api", (second) => ({ bad: second === 720 ? 60 : 0 }), { every: 60 });
    expect(judged([db, web, api], { others: [[740, 760]] }).api.ground).toBe("crowded");
  });
});

it("gives the time until the bad requests stopped, and leaves out a later failure", () => {
  const api = counts("api", (second) => ({ bad: (second >= START && second < 750) || second === 810 ? 45 : 0 }));
  expect(judged([db, web, api]).recovery_s).toBe(30);
});

it("gives no recovery time while a dependent that failed just after the fault is still failing", () => {
  const recovery = (until: number) =>
    judged([
      under("db", { bad: 45 }),
      web,
      counts("api", (second) => ({ bad: second > END && second < until ? 45 : 0 })),
    ]).recovery_s;
  expect([recovery(0), recovery(780), recovery(Infinity)]).toEqual([0, 60, undefined]);
});

it("tells a delay that missed from one that hit", () => {
  const fault = { category: "latency", size: { latency_ms: 300 } };
  const seen = (mean_ms: number) => judged([under("db", { mean_ms }, { caller: "svc:api" })], { fault });
  expect(seen(21)).toMatchObject({ missed: [0], confirmed: [] });
  expect(seen(320)).toMatchObject({ missed: [], confirmed: [0] });
  expect(judged([db], { fault }).missed).toEqual([]);
});

it("names a version only if it served nearly all requests", () => {
  const served = (version: string, requests: number) => counts("api", () => ({ requests }), { version });
  expect(judged([db, served("2", 100), served("1", 2)]).api.version).toBe("2");
  expect(judged([db, served("2", 100), served("1", 20)]).api.version).toBeUndefined();
});

it("agrees with Fisher's own figures for the lady tasting tea", () => {
  expect(chanceOfRise({ requests: 4, bad: 4 }, { requests: 4, bad: 0 })).toBeCloseTo(1 / 70, 9);
  expect(chanceOfRise({ requests: 4, bad: 3 }, { requests: 4, bad: 1 })).toBeCloseTo(17 / 70, 9);
  expect(chanceOfRise({ requests: 100, bad: 2 }, { requests: 900, bad: 0 })).toBeCloseTo((100 * 99) / (1000 * 999), 9);
});

describe("over noisy traffic", () => {
  /** Each service has its own load, background of errors and scrape interval. Its load swings by half. */
  function noisy(random: () => number, name: string, extra = 0) {
    const rate = 0.5 * 40 ** random();
    const share = [0, 0.002, 0.01, 0.03][Math.floor(4 * random())];
    const every = [5, 15, 30, 60][Math.floor(4 * random())];
    const at = (second: number) => {
      const requests = Math.round(rate * every * (0.5 + random()));
      let bad = 0;
      for (let n = 0; n < requests; n++) bad += Number(random() < share + (isDuring(second) ? extra : 0));
      return { requests, bad };
    };
    return counts(name, at, { every });
  }

  it("breaks under 1% of the runs in which the fault does nothing, and still proves most pairs", () => {
    const random = seeded(1);
    const runs = Array.from({ length: 500 }, () =>
      judged(["db", "api", "web", "mail", "batch"].map((name) => noisy(random, name))),
    );
    expect(runs.filter(({ services }) => services.some(breaksRun)).length).toBeLessThan(5);
    expect(runs.filter(({ api }) => api.ground === "steady").length).toBeGreaterThan(250);
  });

  it("never holds a service that fails one request in eight", () => {
    const random = seeded(2);
    const grounds = Array.from({ length: 300 }, () => judged([db, web, noisy(random, "api", 0.125)]).api.ground);
    expect(grounds).not.toContain("steady");
    expect(grounds.filter((ground) => ground === "bad_requests").length).toBeGreaterThan(240);
  });
});
