import fc from "fast-check";
import { expect, it } from "vitest";
import { allDependencies } from "../../src/questions/dependencies.ts";
import { brokeAs, stateOfService } from "../../src/state/service-state.ts";
import { days, fallsShort, graphOfFacts, histories, MAX_AGE, SERVICES, sameTrack, scopeOn } from "./random-history.ts";

const WORST_FIRST = ["broke", "suspected", "recovered", "stale", "survived"];
const missed = (fact, { result }) => result === "failed" || (result === "came back" && fact.verdict === "broke");

function shownBy(fact, check, day) {
  if (missed(fact, check)) return fact.faults.length > 1 ? "suspected" : "broke";
  if (check.result === "came back") return "recovered";
  return day - fact.day > MAX_AGE ? "stale" : "survived";
}

/** Reads every run, for every pair and category. */
function proofsByBruteForce(facts, day) {
  const proofs = {};
  for (const from of SERVICES) {
    for (const to of SERVICES.filter((name) => name !== from)) {
      for (const category of ["latency", "outage"]) {
        const faultOf = (fact) => fact.faults.find((fault) => fault.service === to && fault.category === category);
        const speaking = facts.filter(
          (fact) =>
            fact.day <= day &&
            fact.verdict !== "inconclusive" &&
            faultOf(fact) &&
            fact.checks.some(({ service }) => service === from),
        );
        const states = speaking.flatMap((fact) => {
          const later = speaking.filter((other) => other.day > fact.day && sameTrack(other, fact));
          const own = fact.checks.filter(({ service }) => service === from);
          return own.flatMap((check) => {
            const state = shownBy(fact, check, day);
            const again = later.filter(({ checks }) =>
              checks.some((one) => one.service === from && one.name === check.name),
            );
            const stands =
              state === "stale" || state === "survived"
                ? later.length === 0
                : again.every((other) => faultOf(other).ms < faultOf(fact).ms);
            return stands ? state : [];
          });
        });
        const worst = WORST_FIRST.find((state) => states.includes(state));
        if (worst) proofs[`svc:${from} svc:${to} ${category}`] = worst;
      }
    }
  }
  return proofs;
}

it("agrees with a reading of every run, in any order of ingest and on any day", () => {
  const seen = new Set();
  const property = fc.property(histories, days, (facts, day) => {
    const found = allDependencies(scopeOn(graphOfFacts(facts), day)).flatMap(({ from, to, proofs }) =>
      proofs.map(({ category, state }) => [`${from} ${to} ${category}`, state]),
    );
    for (const [, state] of found) seen.add(state);
    expect(Object.fromEntries(found)).toEqual(proofsByBruteForce(facts, day));
  });
  fc.assert(property, { seed: 13, numRuns: 300 });
  expect([...seen].sort()).toEqual(WORST_FIRST.toSorted());
});

it("keeps a service broke, as hit or as watched, until a pass that is no smaller repeats the run", () => {
  const seen = new Set();
  const property = fc.property(histories, days, fc.constantFrom(...SERVICES), (all, day, name) => {
    const facts = all.filter((fact) => fact.day <= day);
    const hits = (fact, service) => fact.faults.some((fault) => fault.service === service);
    const passesAfter = (broken) =>
      facts.filter(
        (fact) =>
          fact.day > broken.day && fact.verdict === "passed" && sameTrack(fact, broken) && !fallsShort(fact, broken),
      );
    const breaks = facts.filter(({ verdict }) => verdict === "broke");
    const hit = breaks.some((fact) => hits(fact, name) && !passesAfter(fact).some((pass) => hits(pass, name)));
    const watched = breaks.some((fact) =>
      fact.checks
        .filter((check) => check.service === name && missed(fact, check))
        .some(
          (check) =>
            !passesAfter(fact).some(
              (pass) =>
                pass.checks.some((again) => again.service === name && again.name === check.name) &&
                fact.faults.every(({ service }) => hits(pass, service)),
            ),
        ),
    );
    const role = brokeAs(stateOfService(scopeOn(graphOfFacts(all), day), `svc:${name}`));
    seen.add(role);
    expect(role).toBe(hit && watched ? "both" : hit ? "hit" : watched ? "watched" : undefined);
  });
  fc.assert(property, { seed: 14, numRuns: 300 });
  expect(seen.size).toBe(4);
});
