import { ROOT_CONTEXT, type SpanContext, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from "@opentelemetry/sdk-trace";
import { messageOf } from "../../core/errors.ts";
import { systemClock } from "../../host/clock.ts";
import { within } from "../../host/deadline.ts";
import type { Log } from "../../host/log.ts";
import type { SpanSink } from "./span.ts";
import type { TraceSettings } from "./trace-settings.ts";

export const MAX_QUEUED_SPANS = 4_096;
/** A batch is encoded on the thread that carries the calls' audio. */
const BATCH_SPANS = 128;
const SEND_EVERY_MS = 2_000;
const SEND_LIMIT_MS = 5_000;
export const FLUSH_MS = 2_000;

export interface Otlp {
  sink: SpanSink;
  /** Sends what is queued, and gives up after `FLUSH_MS`. */
  close(): Promise<void>;
}

function contextOf(traceId: string, spanId: string): SpanContext {
  return { traceId, spanId, traceFlags: TraceFlags.SAMPLED };
}

/** The SDK reports failures only to its global logger, which belongs to the host application. */
function reporting(exporter: SpanExporter, log: Log): SpanExporter {
  let failing = false;
  return {
    shutdown: () => exporter.shutdown(),
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const { error } = result;
        if (error && !failing)
          log.warn({ error: messageOf(error) }, "The collector does not take traces, so they are dropped.");
        if (!error && failing) log.info({}, "The collector takes traces again.");
        failing = error !== undefined;
        done(result);
      }),
  };
}

/** A provider of the server's own. It registers nothing, and reads no active context. */
export function openOtlp({ url, headers, service }: TraceSettings, node: string, log: Log): Otlp {
  const concurrencyLimit = MAX_QUEUED_SPANS / BATCH_SPANS + 1;
  const exporter = new OTLPTraceExporter({ url, headers, timeoutMillis: SEND_LIMIT_MS, concurrencyLimit });
  const processor = new BatchSpanProcessor({
    exporter: reporting(exporter, log),
    maxQueueSize: MAX_QUEUED_SPANS,
    maxExportBatchSize: BATCH_SPANS,
    scheduledDelayMillis: SEND_EVERY_MS,
    exportTimeoutMillis: 2 * SEND_LIMIT_MS,
  });
  let next = { traceId: "", id: "" };
  const provider = new TracerProvider({
    resource: defaultResource().merge(
      resourceFromAttributes({ "service.name": service, "service.instance.id": node }),
    ),
    // The only way to give a span an id that was chosen beforehand.
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.id },
    spanProcessors: [processor],
  });
  const tracer = provider.getTracer("ringfence");

  const sink: SpanSink = (span) => {
    const { name, traceId, parentId, since, until, failure, link } = span;
    const named = Object.entries(span.attributes).map(([key, value]) => [`ringfence.${key}`, value]);
    next = span;
    const made = tracer.startSpan(
      name,
      {
        startTime: new Date(since),
        attributes: Object.fromEntries(named),
        links: link ? [{ context: contextOf(link.traceId, link.id) }] : [],
      },
      parentId ? trace.setSpanContext(ROOT_CONTEXT, contextOf(traceId, parentId)) : ROOT_CONTEXT,
    );
    if (failure) made.setStatus({ code: SpanStatusCode.ERROR, message: failure });
    made.end(new Date(until));
  };
  return { sink, close: () => within(systemClock, FLUSH_MS, provider.shutdown()) };
}
