import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { listOf } from "../core/words.ts";

export function limitBody(maxSize: number): MiddlewareHandler {
  const error = `The body is over ${maxSize} bytes.`;
  // The rest of the body is never read, so the client's next request on this connection would be lost.
  return bodyLimit({ maxSize, onError: (c) => c.json({ error }, 413, { connection: "close" }) });
}

/** A JSON body with these fields and no others. Each field's messages follow its name: "must be …". */
export function bodyOf<TShape extends z.ZodRawShape>(
  example: string,
  shape: TShape,
): z.ZodObject<TShape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `takes no ${listOf(issue.keys, "or")}`
        : `must be a JSON object, such as ${example}`,
  });
}

export function problemsIn({ issues }: z.ZodError): { error: string } {
  const problems = issues.map(({ path, message }) => `${String(path[0] ?? "The body")} ${message}.`);
  return { error: [...new Set(problems)].join(" ") };
}
