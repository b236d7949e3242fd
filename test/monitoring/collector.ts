import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import protobuf from "protobufjs";
import { expect, onTestFinished } from "vitest";

/** The fields of OTLP's trace request that the tests read, under the protocol's numbers. */
const REQUEST = protobuf
  .parse(`syntax = "proto3";
    message Request { repeated ResourceSpans resource_spans = 1; }
    message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
    message Resource { repeated KeyValue attributes = 1; }
    message ScopeSpans { repeated Span spans = 2; }
    message Span {
      bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5;
      fixed64 start = 7; fixed64 end = 8;
      repeated KeyValue attributes = 9; repeated Link links = 13; Status status = 15;
    }
    message Link { bytes trace_id = 1; bytes span_id = 2; }
    message Status { string message = 2; int32 code = 3; }
    message KeyValue { string key = 1; Value value = 2; }
    message Value { oneof value { string text = 1; bool flag = 2; int64 whole = 3; double real = 4; } }`)
  .root.lookupType("Request");

const hex = (bytes) => bytes && Buffer.from(bytes).toString("hex");
const named = (pairs = []) =>
  Object.fromEntries(
    pairs.map(({ key, value }) => [key.replace(/^ringfence\./, ""), Object.values(value)[0]]),
  );

function spansIn(body) {
  const { resourceSpans } = REQUEST.toObject(REQUEST.decode(body), { longs: Number });
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({
        ...named(span.attributes),
        name: span.name,
        traceId: hex(span.traceId),
        id: hex(span.spanId),
        parentId: hex(span.parentSpanId),
        ms: Math.round((span.end - span.start) / 1e6),
        failure: span.status?.code === 2 ? span.status.message : undefined,
        links: span.links?.map((link) => [hex(link.traceId), hex(link.spanId)]),
        service: named(resource.attributes)["service.name"],
      })),
  );
}

/** An OTLP/HTTP receiver on loopback. With the status 0 it never answers. */
export async function collector(status = 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await buffer(request) });
    if (status) response.writeHead(status, { "content-type": "application/x-protobuf" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return {
    requests,
    close,
    settings: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` },
    spans: () =>
      requests.flatMap(({ method, url, headers, body }) => {
        expect([method, url, headers["content-type"]]).toEqual([
          "POST",
          "/v1/traces",
          "application/x-protobuf",
        ]);
        return spansIn(body);
      }),
  };
}
