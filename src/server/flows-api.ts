import { type Context, Hono } from "hono";
import { z } from "zod";
import { FlowError } from "../core/errors.ts";
import { type DataDefinition, MAX_DEFINITION_BYTES, readDefinition } from "../data/index.ts";
import type { RunServices } from "../runtime/writer.ts";
import { definitionsIn, noVersion, type StoredVersion } from "../store/definition-source.ts";
import { OvertakenError } from "../store/definition-store.ts";
import { type Authenticated, needs } from "./access.ts";
import { answersOf, noSurvey } from "./definitions/answers.ts";
import { definitionIn } from "./definitions/built-versions.ts";
import { PublisherBusyError, UnsoundError } from "./definitions/checks.ts";
import { FLOW_NAME, NameTakenError } from "./definitions/names.ts";
import type { Publisher } from "./definitions/publisher.ts";
import { limitBody } from "./request-body.ts";
import { parsed, refuse } from "./run-requests.ts";

export interface Publishing {
  publisher: Publisher;
  /** The version that this server now gives to new calls, if it serves the name. */
  serving(name: string): Promise<number | undefined>;
}

const NAME = "must be a flow's name";
const FILE = "must be a file's name of up to 500 characters";
const VERSION = "must be a version's number, or latest";

const name = z.string(NAME).regex(FLOW_NAME, NAME);
export const flowsQuery = z.object({
  name: name.optional(),
  after: z
    .string()
    .regex(/^[a-z][a-z0-9-]*_\d{1,9}$/, "must be the next of an earlier page")
    .optional(),
});
export const overQuery = z.object({
  over: z
    .string()
    .regex(/^\d{1,9}$/, "must be a version's number, or 0 for none")
    .transform(Number)
    .optional(),
});
export const publishQuery = z.object({
  file: z.string().min(1, FILE).max(500, FILE).optional(),
  ...overQuery.shape,
});
const versionPath = z.object({
  name,
  version: z.union([z.literal("latest"), z.coerce.number().pipe(z.int32().min(1, VERSION))], VERSION),
});

function refusal(c: Context, error: unknown): Response {
  if (error instanceof UnsoundError) return c.json({ error: error.message, report: error.report }, 422);
  if (error instanceof NameTakenError || error instanceof OvertakenError)
    return c.json({ error: error.message }, 409);
  if (error instanceof PublisherBusyError) return c.json({ error: error.message }, 503);
  if (error instanceof FlowError) return c.json({ error: error.message }, 400);
  throw error;
}

export function flowRoutes({ db }: RunServices, { publisher, serving }: Publishing): Hono<Authenticated> {
  const source = definitionsIn(db);

  async function versionIn(c: Context): Promise<StoredVersion> {
    const path = parsed(versionPath, c.req.param());
    const stored = await source.version(path.name, path.version);
    return stored ?? refuse(404, noVersion(path.name, path.version));
  }

  async function publish(
    c: Context<Authenticated>,
    over: number | undefined,
    read: () => DataDefinition,
  ): Promise<Response> {
    try {
      const definition = read();
      const { name } = definition;
      const { version, changed } = await publisher.publish(definition, c.get("principal").name, { over });
      return c.json({ name, version, changed, serving: (await serving(name)) ?? null }, changed ? 201 : 200);
    } catch (error) {
      return refusal(c, error);
    }
  }

  return new Hono<Authenticated>()
    .post("/", needs("administer"), limitBody(MAX_DEFINITION_BYTES), async (c) => {
      const json = /\bjson\b/i.test(c.req.header("content-type") ?? "");
      const { file = json ? "body.json" : "body.yaml", over } = parsed(publishQuery, c.req.query());
      const bytes = new Uint8Array(await c.req.arrayBuffer());
      return publish(c, over, () => readDefinition(bytes, file));
    })
    .get("/", needs("view"), async (c) => {
      const query = parsed(flowsQuery, c.req.query());
      return c.json(await source.versions(query.name, query.after));
    })
    .get("/:name/versions/:version", needs("view"), async (c) => c.json<object>(await versionIn(c)))
    .post("/:name/versions/:version/publish", needs("administer"), async (c) => {
      const stored = await versionIn(c);
      return publish(c, parsed(overQuery, c.req.query()).over, () => definitionIn(stored));
    })
    .get("/:name/answers", needs("view"), async (c) => {
      const path = parsed(z.object({ name }), c.req.param());
      const text = (await answersOf(db, path.name)) ?? refuse(404, noSurvey(path.name));
      return c.body(ReadableStream.from(text).pipeThrough(new TextEncoderStream()), 200, {
        "content-type": "text/csv; charset=utf-8",
        "content-disposition": `attachment; filename="${path.name}-answers.csv"`,
      });
    });
}
