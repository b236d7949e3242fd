import { z } from "zod";

export interface TraceSettings {
  url: string;
  headers: Record<string, string>;
  service: string;
}

/** Plain http is allowed, as a collector is mostly a neighbour in a cluster and spans hold nothing of a caller's. */
const endpoint = z.string().refine((text) => {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}, "must be an http or https address with no password, such as http://localhost:4318");

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text.trim());
  } catch {
    return undefined;
  }
}

const headers = z.string().transform((text, context) => {
  const found: Record<string, string> = {};
  for (const pair of text.split(",").filter((it) => it.trim())) {
    const [, name, raw = ""] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*=(.*)$/s.exec(pair) ?? [];
    const value = decoded(raw);
    if (!name || !value || !/^[ -~]+$/.test(value)) {
      context.addIssue("must be name=value pairs with commas between them, and values percent-encoded");
      return z.NEVER;
    }
    found[name] = value;
  }
  return found;
});

const fields = z.object({
  OTEL_EXPORTER_OTLP_ENDPOINT: endpoint.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint.optional(),
  OTEL_EXPORTER_OTLP_HEADERS: headers.optional(),
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: headers.optional(),
  OTEL_EXPORTER_OTLP_PROTOCOL: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: z.string().optional(),
  OTEL_SERVICE_NAME: z.string().default("ringfence"),
  OTEL_TRACES_EXPORTER: z.string().optional(),
  OTEL_SDK_DISABLED: z.string().optional(),
});

export const TRACE_SETTING_NAMES: readonly string[] = Object.keys(fields.shape);

/**
 * Platforms set these variables for every process. So, as OpenTelemetry asks, one that cannot be used does
 * not stop the start: what is wrong is given in its place.
 */
export function readTraceSettings(
  given: Record<string, string | undefined>,
): TraceSettings | { problem: string } | undefined {
  const exporters = (given.OTEL_TRACES_EXPORTER ?? "otlp").toLowerCase().split(/\s*,\s*/);
  if (given.OTEL_SDK_DISABLED?.toLowerCase() === "true" || !exporters.includes("otlp")) return undefined;
  if (!given.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT && !given.OTEL_EXPORTER_OTLP_ENDPOINT) return undefined;
  const protocol = given.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? given.OTEL_EXPORTER_OTLP_PROTOCOL;
  if (protocol?.toLowerCase() === "grpc")
    return {
      problem: "The OTLP protocol is set to grpc. Set it to http/protobuf, which is mostly on port 4318.",
    };
  const overruled = given.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT && { OTEL_EXPORTER_OTLP_ENDPOINT: undefined };
  const { data: env, error } = fields.safeParse({ ...given, ...overruled });
  if (!env)
    return { problem: error.issues.map(({ path, message }) => `${path.join()} ${message}.`).join(" ") };

  const url = new URL(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT ?? "");
  if (!env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) url.pathname = url.pathname.replace(/\/*$/, "/v1/traces");
  return {
    url: url.href,
    headers: { ...env.OTEL_EXPORTER_OTLP_HEADERS, ...env.OTEL_EXPORTER_OTLP_TRACES_HEADERS },
    service: env.OTEL_SERVICE_NAME,
  };
}
