import { createHash, randomBytes } from "node:crypto";

/** A finished span. Its attributes are ids, numbers and names that a flow declares, and nothing of a caller's. */
export interface Span {
  name: string;
  traceId: string;
  id: string;
  parentId: string | undefined;
  since: number;
  until: number;
  attributes: Record<string, string | number | boolean | undefined>;
  /** A fixed word, as an error's text may quote the caller. */
  failure?: string | undefined;
  link?: Pick<Span, "traceId" | "id"> | undefined;
}

export type SpanSink = (span: Span) => void;

export function newSpanId(): string {
  return randomBytes(8).toString("hex");
}

/** Made from the run's id alone, so that every node adds to one trace with nothing passed between them. */
export function rootOf(runId: string): Pick<Span, "traceId" | "id"> {
  return {
    traceId: runId.replaceAll("-", ""),
    id: createHash("sha256").update(runId).digest("hex").slice(0, 16),
  };
}
