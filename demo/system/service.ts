// One process of the demo's shop. Its parent says which, and where the services that it calls are.
import { createServer, get } from "node:http";
import type { AddressInfo } from "node:net";

const [name = ""] = process.argv.slice(2);

/** The status of a call. A caller tries a service's detour first: an experiment's proxy listens there, or nothing. */
async function call(service: string, patienceMs: number): Promise<number> {
  const ask = (address: string | undefined): Promise<number> =>
    new Promise((resolve, reject) => {
      get(`http://${address}/`, { agent: false, signal: AbortSignal.timeout(patienceMs) }, (response) =>
        resolve(response.resume().statusCode ?? 502),
      ).on("error", reject);
    });
  return ask(process.env[`DEMO_${service}_DETOUR`])
    .catch((error: NodeJS.ErrnoException) =>
      error.code === "ECONNREFUSED" ? ask(process.env[`DEMO_${service}`]) : Promise.reject(error),
    )
    .catch((error: Error) => (error.name === "AbortError" ? 504 : 502));
}

async function answer(): Promise<number> {
  if (name === "gateway") return call("APP", 3_000);
  if (name === "checkout") return call("LEDGER", 1_500);
  if (name !== "demo-app") return 200;
  // The app can do without its cache, but not without checkout.
  await call("CACHE", 300);
  return call("CHECKOUT", 2_500);
}

const server = createServer(async (_request, response) => response.writeHead(await answer()).end());
server.listen(0, "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
