// The experiments' probe: one checkout through the gateway. Prints its `status`, or how many `ms` it took.
import { get } from "node:http";

const start = performance.now();
get(`http://${process.env.DEMO_GATEWAY}/`, { agent: false }, (response) => {
  console.log(process.argv[2] === "ms" ? Math.round(performance.now() - start) : response.resume().statusCode);
  response.destroy();
}).on("error", (error) => {
  console.error(error.message);
  process.exitCode = 1;
});
