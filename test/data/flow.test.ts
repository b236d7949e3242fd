import { effect, lookup } from "ringfence";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { checkFlow } from "../../src/check/check.ts";
import { readDefinition } from "../../src/data/index.ts";
import { readFlow } from "../../src/testing/read-flow.ts";
import { pureRun } from "../support/pure-run.ts";
import registry from "./renewal/registry.ts";
import { changed, flowIn, RENEWAL, textAt } from "./written.ts";

const JSON_TWIN = JSON.stringify(parse(RENEWAL), null, "\t");

const timerOf = (run) => ({ kind: "timer", source: "timer", key: Object.keys(run.snapshot.timers)[0] });

function signIn(run, member) {
  run.act("GIVE_CARD", { card: "123456" });
  run.act("GIVE_PIN", { pin: { secret: "handle" } }, { source: "keypad" });
  run.finish({ member });
}

describe.each([
  ["YAML", readFlow(new URL("./renewal/flow.yaml", import.meta.url), registry)],
  ["JSON", flowIn(JSON_TWIN, "flow.json")],
])("as %s", (_, flow) => {
  function confirming() {
    const run = pureRun(flow);
    signIn(run, "ada");
    run.act("GIVE_YEARS", { years: 2 });
    return run;
  }

  test("a charge needs the terms to be heard and agreed, and gets what was read back", () => {
    const run = confirming();
    expect(run.view.readBack.text).toBe("I will charge $24.00 to renew card 1 2 3 4 5 6. Do you agree?");
    expect(run.agree("AGREE").verdict.reason).toBe("needs_consent");
    run.hear();
    expect(run.agree("AGREE").commands).toContainEqual(
      expect.objectContaining({ kind: "start_effect", input: { member: "ada", cents: 2400 } }),
    );
    run.finish(null);
    expect(run.state).toBe("renewed");
  });

  test("a guard refuses with its reason", () => {
    const run = pureRun(flow);
    signIn(run, "ada");
    expect(run.act("GIVE_YEARS", { years: 4 }).verdict).toEqual({
      accepted: false,
      reason: "guard_refused",
      hint: "Three years is the most.",
    });
  });

  test("the model is not offered the secret, and the third wrong one ends the call", () => {
    const run = pureRun(flow);
    signIn(run, null);
    signIn(run, null);
    run.act("GIVE_CARD", { card: "123456" });
    expect(run.act("GIVE_PIN", { pin: "4321" }).verdict.reason).toBe("not_allowed_here");
    signIn(run, null);
    expect(run.state).toBe("failed");
  });

  test("a timer ends the wait for consent", () => {
    const run = confirming();
    run.send(timerOf(run));
    expect(run.state).toBe("failed");
  });

  test("the check proves it", async () => {
    expect(await checkFlow(flow, {})).toMatchObject({ sound: true, search: { transitions: { missed: [] } } });
  });
});

test("both forms, and what is stored of them, are one document", () => {
  const stored = JSON.stringify(readDefinition(RENEWAL, "flow.yaml").document);
  expect(JSON.stringify(readDefinition(JSON_TWIN, "flow.json").document)).toBe(stored);
  expect(JSON.stringify(readDefinition(stored, "flow.json").document)).toBe(stored);
});

test.each([
  ["event.years <= 3", "event.years <= 4", "confirming requires its condition"],
  ["event.output.member != null", "event.output.member == null", "choosing requires member"],
  ["onDone: renewed", "onDone: choosing", "each charge needs GIVE_PIN"],
  ["        onError: failed\n    renewed", "    renewed", "no_failure_path"],
])("the check catches %j changed to %j", async (from, to, finding) => {
  const { sound, findings } = await checkFlow(flowIn(changed(RENEWAL, from, to)), {});
  expect(sound).toBe(false);
  expect(findings.map(({ kind, message }) => `${kind} ${message}`).join("\n")).toContain(finding);
});

describe("the other parts of a flow", () => {
  const desk = flowIn(textAt("test/data/desk.yaml"), "desk.yaml", {
    effects: { charge: effect(() => null), unused: effect(() => null) },
    tools: { getHours: lookup({ description: "Opening hours", run: () => "9 to 5" }) },
  });

  function waiting(opening) {
    const run = pureRun(desk, opening);
    run.act("CLAIM", { cents: "40", code: "HX-40" });
    return run;
  }

  test("the check proves them, with a code that only its examples supply", async () => {
    expect(await checkFlow(desk, {})).toMatchObject({ findings: [], sound: true });
  });

  test("a flow is lent only what it names", () => {
    expect([[...desk.effects.keys()], [...desk.tools.keys()]]).toEqual([["charge"], ["getHours"]]);
  });

  test("context comes from the call, and otherwise from the document", () => {
    const placed = { call: { direction: "outbound" }, input: { member: "ada" } };
    expect([waiting(placed), waiting()].map((run) => run.snapshot.context.member)).toEqual(["ada", "guest"]);
  });

  test("an operator approves, and the effect's failure then parks the run", () => {
    const run = waiting();
    const { digest, title } = run.snapshot.approval;
    expect(title).toBe("Pay $40.00");
    const decision = { decision: "approved", operator: "kim", note: "", permissions: ["approve"], digest };
    run.send({ kind: "decision", source: "operator", ...decision });
    expect([run.state, run.snapshot.context.first, run.snapshot.timers]).toEqual(["paying", "kim", {}]);
    const [key] = Object.keys(run.snapshot.effects);
    run.send({ kind: "effect", source: "effect", key, outcome: { status: "failed", error: "Down." } });
    expect(run.snapshot.status).toBe("parked");
  });

  test("a delayed event of its own is a timer", () => {
    const run = waiting();
    run.send(timerOf(run));
    expect(run.state).toBe("done");
  });

  test("its texts are translated", () => {
    const run = pureRun(desk);
    run.act("SPANISH");
    expect(run.act("CLAIM", { cents: "60", code: "HX-40" }).verdict.hint).toBe("Es demasiado.");
  });

  test("a form's check is an expression", () => {
    const run = pureRun(desk);
    run.act("VISIT");
    expect(JSON.stringify(run.act("VISITING", { day: "December 25" }))).toContain("We are shut then.");
    run.act("VISITING", { day: "December 26" });
    expect(run.state).toBe("done");
  });
});

test("a request is written by an effect in the registry", async () => {
  const source = `
name: tables
context: { who: ada }
identity: context.who
requests:
  book:
    label: book a table
    fields: { guests: { type: integer, min: 1, max: 2 } }
    readBack: I will book for {guests}.
    write: book
    done: It is booked.
machine:
  initial: serving
  states:
    serving: { meta: { agenda: true }, onDone: done }
    done: { type: final }
`;
  const book = effect(() => null);
  const run = pureRun(flowIn(source, "flow.yaml", { effects: { book } }));
  run.act("BOOK", { guests: 2 });
  run.hear();
  const consent = run.view.actions.find((it) => it.consent).name;
  expect(run.agree(consent).commands).toContainEqual(
    expect.objectContaining({ kind: "start_effect", input: { guests: 2, identity: "ada" } }),
  );
});

test("an assign can set parts of a field, from the context as it was", () => {
  const source = `
name: parts
context: { order: { id: 1, count: 1 }, extra: null }
machine:
  entry: { assign: { order.count: context.order.count + 1, order.was: context.order.count, extra.a: true } }
  initial: done
  states: { done: { type: final } }
`;
  expect(pureRun(flowIn(source)).snapshot.context).toEqual({
    order: { id: 1, count: 2, was: 1 },
    extra: { a: true },
  });
  expect(() => flowIn(changed(source, "extra.a", "order"))).toThrow("All of order is set here too");
  expect(() => flowIn(changed(source, "extra.a", "extra.__proto__"))).toThrow(
    "must be a field, or field.part",
  );
});

test("readFlow names a file that is missing", () => {
  expect(() => readFlow("missing.yaml")).toThrow("missing.yaml cannot be read");
});
