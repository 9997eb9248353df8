import { expect, it } from "vitest";
import { Aliases } from "../../src/model/aliases.ts";
import { unmatchedServices } from "../../src/questions/unmatched.ts";

const aliases = new Aliases(
  [
    ["svc:reviews", ["reviews-v2", "staging/reviews"], "shop"],
    ["svc:redis", []],
  ],
  [],
);

it.each([
  ["reviews", "shop", "reviews"],
  ["reviews", undefined, "reviews"],
  ["reviews-v2", "shop", "reviews"],
  ["reviews.shop", undefined, "reviews"],
  ["reviews.shop.svc.acme.internal", undefined, "reviews"],
  ["redis-0.redis", undefined, "redis"],
  ["reviews", "staging", "reviews"],
  ["redis", "bank", "redis"],
  ["reviews", "bank", "reviews.bank"],
  ["reviews-v2", "bank", "reviews-v2"],
  ["redis.com", undefined, "redis.com"],
])("takes %s in the namespace %s for %s", (name, namespace, service) => {
  expect(aliases.service({ service: `svc:${name}`, namespace })).toBe(`svc:${service}`);
});

it("names what runs hit or watched and nothing declares, with the alias that would", () => {
  const hits = [
    { service: "svc:reviews", namespace: "bank" },
    { service: "svc:docker-redis-1" },
    { service: "svc:redis" },
  ];
  const watched = [{ service: "svc:reveiws" }, { service: "svc:localhost", endpoint: "localhost:80" }];
  const outline = { experiment: "exp:a", injections: [{ hits }], checks: [{ services: watched }] };
  expect(unmatchedServices([outline], aliases, ["svc:redis", "svc:reviews"])).toEqual([
    { service: "svc:reviews.bank", nearest: "svc:reviews", alias: "bank/reviews" },
    { service: "svc:docker-redis-1", nearest: "svc:redis", alias: "docker-redis-1" },
    { service: "svc:localhost", alias: "localhost:80" },
    { service: "svc:reveiws", nearest: "svc:reviews", alias: "reveiws" },
  ]);
});
