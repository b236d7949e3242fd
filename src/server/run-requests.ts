import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { readPhoneNumber } from "../core/phone-number.ts";
import { TRAIL_FORMATS } from "../runtime/audit-trail.ts";
import { ID_START } from "../store/run-matches.ts";
import { MAX_PAGE } from "../store/run-source.ts";

export function refuse(status: 400 | 404 | 409, error: string): never {
  throw new HTTPException(status, { message: error });
}

/** The error never quotes a value, which may be a caller's number. */
export function parsed<T>(schema: z.ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  return refuse(400, error.issues.map(({ path, message }) => `${[...path, message].join(" ")}.`).join(" "));
}

const text = z.string("must be text").min(1, "must not be empty");
const flag = z.boolean("must be true or false").default(false);
const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "must be like 2026-01-31 or 2026-01-31T09:00:00Z")
  .transform((it) => new Date(it).toISOString())
  .refine((it) => /^[1-9]/.test(it), "must be in a year from 1000 to 9999");
const LIMIT = `must be from 1 to ${MAX_PAGE}`;
const STEP = "must be a step's number";
const VERSION = "must be a version's number";
const MAX_SEARCH = 500;

const version = z.coerce.number(VERSION).pipe(z.int32(VERSION).min(1, VERSION)).optional();

const caller = {
  flow: text.optional(),
  number: text
    .transform(readPhoneNumber)
    .pipe(z.string("must have + and its country code. In an address, write + as %2B"))
    .optional(),
  identity: text.optional(),
};

const before = text
  .regex(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(_\d{1,14})?$/i, "must be a run's id, or a page's next")
  .optional();

const filter = z.object({
  ...caller,
  status: z
    .enum(["active", "done", "abandoned", "parked"], "must be active, done, abandoned or parked")
    .optional(),
  since: time.optional(),
  until: time.optional(),
  prefix: text.toLowerCase().regex(ID_START, "must be the start of a run's id").optional(),
});

export const listQuery = filter
  .extend({
    limit: z.coerce.number(LIMIT).int(LIMIT).min(1, LIMIT).max(MAX_PAGE, LIMIT).default(50),
    before,
    live: z.stringbool({ error: "must be true or false" }).optional(),
    version,
    q: z.string().trim().max(MAX_SEARCH, `must have at most ${MAX_SEARCH} characters`).optional(),
    droppedIn: text.optional(),
  })
  .refine((it) => !it.droppedIn || it.flow, "droppedIn needs flow");

export const insightQuery = z.object({ since: time.optional(), version });

/** Strict, as a misspelt filter would hand over every caller's runs. */
export const exportQuery = z.strictObject(
  { ...filter.shape, format: z.enum(TRAIL_FORMATS, "must be jsonl or csv").default("jsonl") },
  `An export takes only format, ${Object.keys(filter.shape).join(", ")}`,
);

export const replayQuery = z.object({ to: z.coerce.number(STEP).int(STEP).min(1, STEP).optional() });

const body = <T extends z.ZodRawShape>(shape: T): z.ZodObject<T, z.core.$strict> =>
  z.strictObject(shape, `The body must be a JSON object with no fields but ${Object.keys(shape).join(", ")}`);

export const forkBody = body({ to: z.int(STEP).min(1, STEP).optional(), effects: flag });

export const settleBody = body({
  effect: text.optional(),
  done: z.json().optional(),
  failed: text.optional(),
}).refine((it) => (it.done === undefined) !== (it.failed === undefined), "Give either done or failed");

export const eraseBody = body({ ...caller, before, confirm: flag, includeParked: flag }).refine(
  (it) => !it.number !== !it.identity,
  "Give either number or identity",
);
