import { type Context, Hono } from "hono";
import { z } from "zod";
import type { ApprovalPage, ApprovalRequest, DecisionAnswer, DecisionRefusal } from "../api/approvals.ts";
import type { Approval } from "../core/approval.ts";
import type { Decision } from "../core/input.ts";
import { leavesOf } from "../core/snapshot.ts";
import { RunGoneError } from "../runtime/errors.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type Waiting, waitingRuns } from "../store/approval-store.ts";
import { ADMIN, type Authenticated, lacks, type Principal } from "./access.ts";
import { decide } from "./decide.ts";
import { bodyOf, problemsIn } from "./request-body.ts";

const DIGEST = "must be the request's digest, or at least its first 12 characters";
const NOTE = "must be text of up to 1,000 characters";
const NEEDS_A_NAME =
  "ADMIN_TOKEN cannot decide, because a decision needs a name. Add an operator with `ringfence operators add <name>`, and use their token.";

export const approvalsQuery = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  after: z
    .string()
    .transform((text) => text.split("_"))
    .pipe(z.tuple([z.string().regex(/^\d{1,14}$/), z.guid()]))
    .transform(([since, id]) => ({ since: Number(since), id }))
    .optional(),
});

export const decisionBody = bodyOf('{"digest":"3f9a1c0b7d2e"}', {
  digest: z
    .string(DIGEST)
    .toLowerCase()
    .regex(/^[0-9a-f]{12,64}$/, DIGEST),
  note: z.string(NOTE).max(1_000, NOTE).default(""),
});

function mayView({ permissions }: Principal, { permission }: Approval): boolean {
  return permissions.includes("view") || permissions.includes(permission);
}

/** Null if the run waits for nobody, or for something that this principal may not see. */
function requestOf(
  { id, flow, forkedFrom, snapshot }: Waiting,
  principal: Principal,
): ApprovalRequest | null {
  const { approval, caller } = snapshot;
  if (!approval || !mayView(principal, approval)) return null;
  const { nonce: _, since, deadline, ...shown } = approval;
  return {
    runId: id,
    flow,
    forkedFrom,
    effects: snapshot.recorded ? "off" : "on",
    ...shown,
    since: new Date(since).toJSON(),
    // Null too for one that is too far off to be a date.
    deadline: deadline === undefined ? null : new Date(deadline).toJSON(),
    onHold: caller === "present",
  };
}

export function approvalRoutes(runtime: Runtime): Hono<Authenticated> {
  const load = async (c: Context): Promise<Waiting> => {
    const id = z.guid().safeParse(c.req.param("runId")).data;
    const run = id && (await runtime.store.load(id));
    if (!run) throw new RunGoneError("There is no such run.");
    return run;
  };

  const decisionRoute = (decision: Decision) => async (c: Context<Authenticated>) => {
    const principal = c.get("principal");
    if (principal === ADMIN) return c.json({ error: NEEDS_A_NAME }, 403);
    const { data, error } = decisionBody.safeParse(await c.req.json().catch(() => undefined));
    if (!data) return c.json(problemsIn(error), 400);
    const stored = await load(c);
    return runtime.use(stored.id, async (run) => {
      const outcome = await decide(run, principal, { decision, ...data });
      if (outcome.kind === "forbidden") return c.json(lacks(principal, outcome.permission), 403);
      const { snapshot } = run;
      const state = leavesOf(snapshot.value).join(",");
      const now = { state, status: snapshot.status, request: requestOf({ ...stored, snapshot }, principal) };
      if (outcome.kind === "decided") {
        const { digest, operator, note } = outcome.decided;
        return c.json<object>({
          runId: run.id,
          decision,
          operator,
          note,
          digest,
          repeated: outcome.repeated,
          ...now,
        } satisfies DecisionAnswer);
      }
      const { refusal, settled } = outcome;
      const why = settled
        ? `${settled.operator} has ${settled.decision} this request already.`
        : refusal.hint;
      const answer: DecisionRefusal = { error: why, reason: refusal.reason, ...now };
      return c.json<object>(answer, refusal.reason === "stale" ? 409 : 422);
    });
  };

  return new Hono<Authenticated>()
    .get("/", async (c) => {
      const principal = c.get("principal");
      const query = approvalsQuery.safeParse(c.req.query()).data;
      if (!query)
        return c.json({ error: "limit must be from 1 to 200, and after the next of an earlier page." }, 400);
      const wanted = (approval: Approval): boolean => mayView(principal, approval);
      const { runs, next } = await waitingRuns(runtime.services.db, wanted, query.limit, query.after);
      const approvals = runs.flatMap((run) => requestOf(run, principal) ?? []);
      return c.json<object>({
        approvals,
        next: next ? `${next.since}_${next.id}` : null,
      } satisfies ApprovalPage);
    })
    .get("/:runId", async (c) => {
      const run = await load(c);
      const { approval } = run.snapshot;
      if (!approval)
        return c.json({ error: "This run is not waiting for an operator.", flow: run.flow }, 404);
      const request = requestOf(run, c.get("principal"));
      if (request) return c.json<object>(request);
      return c.json({ ...lacks(c.get("principal"), approval.permission), flow: run.flow }, 403);
    })
    .post("/:runId/approve", decisionRoute("approved"))
    .post("/:runId/deny", decisionRoute("denied"));
}
