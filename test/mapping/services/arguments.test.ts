import { expect, it } from "vitest";
import { plugin, servicesOf } from "../mapped.ts";

it.each([
  ["tumult-net", { listen: "0.0.0.0:1", upstream: "cart:8080", host: "edge" }, "cart"],
  ["acme", { url: "postgres://u:pw@db:5432/x" }, "db"],
  ["acme", { service: "${unknown}", base_url: "http://cart" }, ""],
  ["acme", { host: "localhost", container: "db" }, "db"],
  ["acme", { name: "my-fault" }, ""],
  ["tumult-ssh", { host: "edge", command: "reboot" }, "edge"],
  ["tumult-db-postgres", { pg_host: "db", pg_password: "x" }, "db"],
  ["tumult-kafka", { kafka_bootstrap: "k1:9092,k2:9092" }, "k1 k2"],
  ["tumult-process", { name: "nginx" }, "nginx"],
  ["tumult-kubernetes", { namespace: "shop", name: "cart-77c77f678f-sjpnv" }, "cart"],
  ["chaosk8s.pod.actions", { label_selector: "app=cart", container_name: "main" }, "cart"],
  ["chaosk8s.pod.actions", { name_pattern: "^cart-.*" }, "cart"],
  ["chaosk8s.pod.actions", { name_pattern: "(cart|db)" }, ""],
  ["chaosaws.ec2.actions", { filters: [{ Name: "tag:Service", Values: ["cart"] }] }, "cart"],
  ["chaosaws.ec2.actions", { instance_id: "i-0a1b2c3d4e5f67890" }, ""],
  ["chaosazure.machine.actions", { filter: "where name=='vm-1'" }, ""],
  ["chaosistio.fault.actions", { virtual_service_name: "edge", routes: [{ destination: { host: "cart" } }] }, "cart"],
  ["chaostoxi.toxic.actions", { url: "http://toxiproxy:8474", for_proxy: "db" }, "db"],
  ["chaosazure.webapp.actions", { filter: "where resourceGroup=='shop' and name=='cart'" }, "cart"],
])("%s with %j hits %j", (module, input, services) => {
  expect(servicesOf(plugin(module, "delete_pod", input))).toBe(services);
});
