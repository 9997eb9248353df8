import { z } from "zod";
import { ChaosGraphError, codeOf, messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { checked } from "../experiment.ts";
import type { ProcessResult } from "./processes.ts";
import { type Faults, FaultyProxy, type ProxyAddress } from "./proxy.ts";

const address = z.string().transform((text, context): ProxyAddress => {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^\s:/@]+)):(\d+)$/.exec(text) ?? [];
  const host = bracketed ?? plain;
  if (host && Number(port) >= 1 && Number(port) <= 65_535) return { host, port: Number(port) };
  context.addIssue("must be host:port");
  return z.NEVER;
});

/** A number that came from a variable is text. */
function numeric(schema: z.ZodNumber): z.ZodType<number> {
  return z
    .preprocess((value) => (typeof value === "string" && value.trim() ? Number(value) : value), schema)
    .default(0);
}

const milliseconds = numeric(z.number().min(0).max(86_400_000));
const count = numeric(z.int().min(0));
const fraction = numeric(z.number().min(0).max(1));
const common = { listen: address, upstream: address, seed: z.coerce.string().default("0") };
const delay = { delay_ms: milliseconds, jitter_ms: milliseconds };

type StartArguments = Partial<Faults> & {
  readonly listen: ProxyAddress;
  readonly upstream: ProxyAddress;
  readonly seed: string;
};

// Unknown arguments are refused: with a misspelt `delay_ms`, a run would pass against a fault that never was.
const START_FUNCTIONS: Readonly<Record<string, z.ZodType<StartArguments>>> = {
  inject_latency: z.strictObject({ ...common, ...delay }),
  throttle_bandwidth: z.strictObject({ ...common, rate_bps: count }),
  fragment_stream: z.strictObject({ ...common, slice_bytes: count }),
  corrupt_bytes: z
    .strictObject({ ...common, probability: fraction })
    .transform(({ probability, ...rest }) => ({ ...rest, corrupt_prob: probability })),
  terminate_connections: z
    .strictObject({ ...common, probability: fraction })
    .transform(({ probability, ...rest }) => ({ ...rest, terminate_prob: probability })),
  start_proxy: z.strictObject({
    ...common,
    ...delay,
    rate_bps: count,
    slice_bytes: count,
    corrupt_prob: fraction,
    terminate_prob: fraction,
  }),
};

const NO_FAULTS = { delay_ms: 0, jitter_ms: 0, rate_bps: 0, slice_bytes: 0, corrupt_prob: 0, terminate_prob: 0 };

/** Checks a call of one of the plugin's functions, and gives what carries it out. */
export function bindNet(name: string, input: JsonObject): (proxies: Proxies) => Promise<ProcessResult> {
  if (name === "stop_proxy") {
    const { listen } = checked(z.object({ listen: address }), input);
    return (proxies) => proxies.stop(listen);
  }
  const schema = Object.hasOwn(START_FUNCTIONS, name) ? START_FUNCTIONS[name] : undefined;
  if (!schema) {
    throw new ChaosGraphError(
      `tumult-net has no function ${name}. It has ${Object.keys(START_FUNCTIONS).join(", ")}, stop_proxy`,
    );
  }
  const { listen, upstream, ...faults } = checked(schema, input);
  if (formatAddress(listen) === formatAddress(upstream)) throw new ChaosGraphError("listen and upstream must differ");
  return (proxies) => proxies.start(listen, upstream, { ...NO_FAULTS, ...faults });
}

/** Readers of the journal know a proxy that applied no fault by these words. */
export const NO_PROXY_TRAFFIC = "no connection crossed the proxy";

/** The proxies of one run, by the address that each listens on. */
export class Proxies {
  readonly #running = new Map<string, FaultyProxy>();

  async start(listen: ProxyAddress, upstream: ProxyAddress, faults: Faults): Promise<ProcessResult> {
    const proxy = new FaultyProxy(upstream, faults);
    try {
      await proxy.listen(listen);
    } catch (error) {
      const problem = codeOf(error) === "EADDRINUSE" ? "the address is in use" : messageOf(error);
      return { output: "", failure: `cannot listen on ${formatAddress(listen)}: ${problem}` };
    }
    this.#running.set(formatAddress(listen), proxy);
    const at = formatAddress(listen);
    return {
      output: `proxy on ${at} forwards to ${formatAddress(upstream)}`,
      missed: () => (proxy.connections === 0 ? `${NO_PROXY_TRAFFIC} on ${at}. Point the clients at it` : undefined),
    };
  }

  async stop(listen: ProxyAddress): Promise<ProcessResult> {
    const proxy = this.#running.get(formatAddress(listen));
    this.#running.delete(formatAddress(listen));
    await proxy?.close();
    return { output: `${proxy ? "stopped the" : "no"} proxy on ${formatAddress(listen)}` };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#running.values()].map((proxy) => proxy.close()));
    this.#running.clear();
  }
}

function formatAddress({ host, port }: ProxyAddress): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
