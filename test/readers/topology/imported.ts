import { serviceName } from "../../../src/mapping/services/address.ts";
import { readTopology } from "../../../src/readers/topology/registry.ts";
import { bytesOf } from "../samples.ts";

export function imported(files, named = true) {
  const given = Object.entries(files).map(([path, content]) => ({ path, bytes: bytesOf(content), named }));
  const { topology, warnings } = readTopology(given, serviceName);
  const services = Object.fromEntries(topology.services.map(({ name, ...service }) => [name, service]));
  return { services, warnings };
}

export const BASE = `
x-needs: &needs
  depends_on: [db]
services:
  web:
    <<: *needs
    image: web
    links: ["cache:redis"]
    environment: [PASSWORD=opensesame77]
  worker:
    extends: web
  db:
    container_name: shop-postgres
  cache:
`;
