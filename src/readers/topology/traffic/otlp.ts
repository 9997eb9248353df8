import type { Json } from "../../../base/json.ts";
import type { Field } from "../../../parse/field.ts";
import type { TopologyFormat } from "../format.ts";
import { startsAsJson } from "./json-values.ts";
import { type Spans, type SpanTiming, spanCollector } from "./spans.ts";

// The Collector writes metrics and logs to the same file, and may begin with them.
const SIGNATURE = /"(?:resource_?(?:spans|metrics|logs)|(?:scope|instrumentation_?library)_?spans)"\s*:/i;

export const otlp: TopologyFormat = {
  description: "OTLP traces",
  recognises: (text) => startsAsJson(text) && SIGNATURE.test(text),
  streams: true,
  collector: spanCollector(readOtlp),
};

export function readOtlp(document: Field, spans: Spans): void {
  if (Array.isArray(document.value)) for (const part of document.list()) readResources(part, spans);
  // Tempo's second API and Jaeger's third wrap the export.
  else readResources(either(document, "trace", "result").optional ?? document, spans);
}

function readResources(traces: Field, spans: Spans): void {
  for (const resource of either(traces, "resourceSpans", "resource_spans", "batches").items()) {
    const shared = attributesOf(resource.get("resource"));
    const scopes = either(
      resource,
      "scopeSpans",
      "scope_spans",
      "instrumentationLibrarySpans",
      "instrumentation_library_spans",
    );
    for (const span of scopes.items().flatMap((scope) => scope.get("spans").items())) {
      const own = attributesOf(span);
      spans.add({
        trace: either(span, "traceId", "trace_id").text(),
        id: either(span, "spanId", "span_id").text(),
        parent: either(span, "parentSpanId", "parent_span_id").plain,
        kind: span.get("kind").plain,
        service: stringOf(shared.get("service.name")) ?? "",
        attributes: (key) => stringOf(own.get(key) ?? shared.get(key)),
        timing: () => timingOf(span),
      });
    }
  }
}

function timingOf(span: Field): SpanTiming {
  const { name, status, startTimeUnixNano, start_time_unix_nano, endTimeUnixNano, end_time_unix_nano } = span.object();
  const start_ms = millisecondsIn(startTimeUnixNano ?? start_time_unix_nano);
  const end_ms = millisecondsIn(endTimeUnixNano ?? end_time_unix_nano);
  const isError = status !== undefined && /^2$|error$/i.test(span.get("status").get("code").plain);
  return { name: typeof name === "string" ? name : "", start_ms, duration_ms: end_ms - start_ms, isError };
}

function millisecondsIn(nanoseconds: Json | undefined): number {
  return typeof nanoseconds === "object" ? 0 : Number(nanoseconds ?? 0) / 1e6;
}

function either(field: Field, usual: string, ...others: string[]): Field {
  return field.get(field.has(usual) ? usual : (others.find((key) => field.has(key)) ?? usual));
}

function attributesOf(owner: Field): Map<string, Field> {
  const attributes = new Map<string, Field>();
  for (const attribute of owner.get("attributes").items()) attributes.set(attribute.get("key").plain, attribute);
  return attributes;
}

function stringOf(attribute: Field | undefined): string | undefined {
  const value = attribute && either(attribute.get("value"), "stringValue", "intValue", "string_value", "int_value");
  return value?.plain || undefined;
}
