import { Hono } from "hono";
import { isRecord } from "../core/json.ts";
import { type Authenticated, lacks } from "./access.ts";
import { refuse } from "./run-requests.ts";
import { type Previewer, PreviewerBusyError } from "./surveys/previewer.ts";

function isSurvey(json: string): boolean {
  try {
    const draft: unknown = JSON.parse(json);
    return isRecord(draft) && "questions" in draft && !("machine" in draft);
  } catch {
    return false;
  }
}

export function surveyRoutes(previewer: Previewer): Hono<Authenticated> {
  return new Hono<Authenticated>().post("/preview", async (c) => {
    const principal = c.get("principal");
    if (!principal.permissions.some((it) => it === "view" || it === "administer"))
      return c.json(lacks(principal, "view"), 403);
    const draft = await c.req.text();
    if (!isSurvey(draft))
      refuse(400, 'The body must be a survey as JSON, with "questions" and no "machine".');
    try {
      return c.json(await previewer.preview(draft));
    } catch (error) {
      if (error instanceof PreviewerBusyError) return c.json({ error: error.message }, 503);
      throw error;
    }
  });
}
