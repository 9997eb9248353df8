import { expect, it } from "vitest";
import { hitsOf, plugin } from "../mapped.ts";

it.each([
  [plugin("a", "b", { upstream: "cart:8080" }), { service: "svc:cart", via: "upstream", endpoint: "cart:8080" }],
  [plugin("a", "b", { host: "[fd00::1]:53" }), { service: "svc:fd00::1", via: "host", endpoint: "[fd00::1]:53" }],
  ["kubectl -n shop delete pod -l app=db", { service: "svc:db", via: "label_selector", namespace: "shop" }],
  ["redis-cli -h cache -p 6380 shutdown", { service: "svc:cache", via: "host", endpoint: "cache:6380" }],
  [
    { type: "http", method: "POST", url: "http://db.shop.svc.cluster.local/x" },
    { service: "svc:db", via: "url", namespace: "shop" },
  ],
])("says how %j was found", (provider, hit) => {
  expect(hitsOf(provider)).toStrictEqual([hit]);
});
