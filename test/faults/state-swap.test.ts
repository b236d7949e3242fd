import { describe, expect, test } from "vitest";
import { act, CARRIERS, rig } from "../support/rig.ts";
import { chosen, itemsOf, shop } from "./shop.ts";

describe.each(CARRIERS)("on %s", (carrier) => {
  test("an action's result is followed by a single reply, under the new view, however late the swap applies", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered();
    const [session] = it.openai.sessions;
    const release = it.openai.holdUpdates();
    await call.turn("item 4711", [act("CHOOSE", { item: "4711" })]);
    expect(session.config.instructions).toContain("step: choosing");
    expect([itemsOf(session, "tool_output").length, session.responses.length]).toEqual([1, 3]);

    release();
    await it.clock.advance(300);
    expect(session.config.instructions).toContain("step: chosen");
    expect(session.responses.slice(2)).toMatchObject([
      { instructions: expect.stringContaining("step: chosen"), tools: ["get_current_state", "take_action"] },
    ]);
    it.expectNoViolations();
  });

  test("an action or a look-up of the state before is refused, and the model is told what it may do", async () => {
    const it = await rig(shop(), carrier);
    const call = await chosen(it);
    await call.turn("item 1234", [act("CHOOSE", { item: "1234" }), { call: "getHours" }]);

    const refused = { success: false, reason: "not_allowed_here", state: "chosen" };
    const allowed = { availableActions: ["ORDER", "FINISH"], availableTools: [], context: { item: "4711" } };
    expect(itemsOf(it.openai.sessions[0], "tool_output").slice(1)).toMatchObject([
      { json: { ...refused, ...allowed, hint: expect.stringContaining("Allowed now: ORDER and FINISH.") } },
      { json: { ...refused, ...allowed } },
    ]);
    expect(call.state).toBe("chosen");
    it.expectNoViolations();
  });
});
