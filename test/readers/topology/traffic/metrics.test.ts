import { expect, it } from "vitest";
import { imported } from "../imported.ts";

it("counts a request once, though both proxies report it and histograms repeat it", () => {
  const labels = 'source_app="web",destination_service_name="cart-svc",destination_app="cart"';
  const text = `# TYPE istio_requests_total counter
istio_requests_total{${labels},reporter="source",response_code="200"} 5
istio_requests_total{${labels},reporter="source",response_code="500"} 2
istio_requests_total{${labels},reporter="destination"} 6
istio_request_bytes_sum{${labels},reporter="source"} 9000
istio_tcp_connections_opened_total{source_app="cart",destination_service_name="db"} 3
istio_requests_total{source_app="web",destination_service_name="PassthroughCluster",destination_service="api.stripe.com:443"} 1
istio_requests_total{source_app="unknown",destination_service_name="web"} 1
`;
  expect(imported({ "mesh.txt": text }).via).toEqual({
    "cart-svc>db": "3 connections",
    "web>api.stripe.com": "1 call",
    "web>cart-svc": "7 calls",
  });
});

const answer = (...metrics) =>
  JSON.stringify({
    data: { resultType: "matrix", result: metrics.map((metric) => ({ metric, values: [[1, "0.25"]] })) },
  });

it("tells the service graph's made-up user from a real one, and takes no rate for a count", () => {
  const text = answer(
    { client: "user", server: "web", connection_type: "virtual_node" },
    { client: "user", server: "user-db" },
    { client: "web", server: "mail", connection_type: "messaging_system" },
  );
  const { services, via } = imported({ "q.json": text });
  expect(via).toEqual({ "user>user-db": "seen in traffic" });
  expect(Object.keys(services)).toEqual(["mail", "user", "user-db", "web"]);
});

it.each([
  [answer({ job: "node" }), /no series names a caller and a callee/],
  ['\nistio_requests_total{source_app="we', /line 2: not a sample/],
])("refuses metrics that tell nothing, or were cut short (%#)", (text, message) => {
  expect(() => imported({ metrics: text })).toThrow(message);
});
