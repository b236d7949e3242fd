import { type Context, Hono } from "hono";
import { z } from "zod";
import { PERMISSION, USUAL_PERMISSION } from "../core/approval.ts";
import type { RunServices } from "../runtime/writer.ts";
import { type Author, type Operator, OperatorStore } from "../store/operator-store.ts";
import { ADMIN, type Authenticated, needs } from "./access.ts";
import { bodyOf, problemsIn } from "./request-body.ts";

const PAGE = 200;
const NAME_RULE = "must be up to 64 lower-case letters, digits and . _ @ -, and start with a letter or digit";
const PERMISSIONS_RULE = "must be a list of 1 to 32 permissions, such as approve and view";

// One case and one alphabet, so that no two names look alike in a journal.
const name = z.string(NAME_RULE).regex(/^[a-z0-9][a-z0-9._@-]{0,63}$/, NAME_RULE);
const permissions = z
  .array(
    z.string(PERMISSIONS_RULE).regex(PERMISSION, "must each be lower-case letters, digits and dashes"),
    PERMISSIONS_RULE,
  )
  .min(1, PERMISSIONS_RULE)
  .max(32, PERMISSIONS_RULE)
  .transform((list) => [...new Set(list)].sort());

export const additionBody = bodyOf('{"name":"duty-manager"}', {
  name: name.refine((it) => it !== ADMIN.name, "cannot be admin, which stands for ADMIN_TOKEN"),
  permissions: permissions.default([USUAL_PERMISSION]),
});
export const permitBody = bodyOf('{"permissions":["approve"]}', { permissions });
export const operatorsQuery = z.object({ after: name.optional() });

function removed({ name, removedAt }: Operator): string {
  return `${name} was removed on ${removedAt?.toISOString().slice(0, 10)}. Journals may hold that name, so it is never used again.`;
}

export function operatorRoutes({ db, clock }: RunServices): Hono<Authenticated> {
  const operators = new OperatorStore(db);
  const author = (c: Context<Authenticated>): Author => ({
    by: c.get("principal").name,
    at: new Date(clock.now()),
  });
  /** Answers with what `work` gives for the operator in the path, or says why there is none. */
  const onOperator = async (
    c: Context<Authenticated>,
    work: (name: string) => Promise<object | undefined>,
  ): Promise<Response> => {
    const valid = name.safeParse(c.req.param("name")).data;
    const result = valid && (await work(valid));
    if (result) return c.json(result);
    const found = valid && (await operators.named(valid));
    return found
      ? c.json({ error: removed(found) }, 409)
      : c.json({ error: "There is no such operator." }, 404);
  };

  return new Hono<Authenticated>()
    .use(needs("administer"))
    .get("/", async (c) => {
      const query = operatorsQuery.safeParse(c.req.query()).data;
      if (!query) return c.json({ error: "after must be the next of an earlier page." }, 400);
      const page = await operators.list(PAGE, query.after);
      return c.json({ operators: page, next: page[PAGE - 1]?.name ?? null });
    })
    .post("/", async (c) => {
      const { data, error } = additionBody.safeParse(await c.req.json().catch(() => undefined));
      if (!data) return c.json(problemsIn(error), 400);
      const added = await operators.add(data.name, data.permissions, author(c));
      if (added) return c.json(added, 201);
      const holder = await operators.named(data.name);
      const taken = `${data.name} is an operator already. If their token is lost, rotate it.`;
      return c.json({ error: holder?.removedAt ? `${removed(holder)} Choose another.` : taken }, 409);
    })
    .get("/:name", (c) =>
      onOperator(c, async (it) => {
        const operator = await operators.named(it);
        return operator && { ...operator, changes: await operators.changes(it, PAGE) };
      }),
    )
    .patch("/:name", async (c) => {
      const { data, error } = permitBody.safeParse(await c.req.json().catch(() => undefined));
      if (!data) return c.json(problemsIn(error), 400);
      return onOperator(c, (it) => operators.permit(it, data.permissions, author(c)));
    })
    .post("/:name/rotate", (c) => onOperator(c, (it) => operators.rotate(it, author(c))))
    .delete("/:name", (c) => onOperator(c, (it) => operators.remove(it, author(c))));
}
