// The experiments' probe: one checkout. Prints its `status`, or how many `ms` it took.
// It goes through the gateway, unless a second argument names another service.
import { get } from "node:http";

const [, , measure, service = "gateway"] = process.argv;
const start = performance.now();
get(`http://${process.env[`DEMO_${service.toUpperCase()}`]}/`, { agent: false }, (response) => {
  console.log(measure === "ms" ? Math.round(performance.now() - start) : response.resume().statusCode);
  response.destroy();
}).on("error", (error) => {
  console.error(error.message);
  process.exitCode = 1;
});
