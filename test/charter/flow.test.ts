import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import flow from "../../machines/charter/flow.ts";
import registry from "../../machines/charter/registry.ts";
import { describeRegistry } from "../../src/agents/charter/describe-registry.ts";
import { lendPress } from "../../src/agents/charter/press.ts";
import { checkFlow } from "../../src/check/check.ts";
import { openPress } from "../../src/cli/charter-press.ts";
import { defineFlow } from "../../src/core/define-flow.ts";
import { flowOf, readDefinition } from "../../src/data/index.ts";
import { decide } from "../../src/server/decide.ts";
import { definitionIn } from "../../src/server/definitions/built-versions.ts";
import { definitionsIn } from "../../src/store/definition-source.ts";
import { scenario } from "../../src/testing/index.ts";
import { scripted, scriptedRun } from "../agents/scripted-run.ts";
import { act } from "../support/runtimes.ts";
import { scratchFolder } from "../support/scratch.ts";
import { drafted, POLITE, PROCEDURE, SOUND, UNREGISTERED, UNSOUND } from "./drafts.ts";

const OWNER = { name: "owner", permissions: ["administer"] };

async function chartered(script, input = {}) {
  const model = await scripted(script);
  const given = { procedure: PROCEDURE, registry: describeRegistry(registry), rounds: 5, ...input };
  const it = await scriptedRun(flow, model, given);
  const press = openPress(it.first.runtime, registry);
  lendPress(flow, press);
  const on = (node, work) => node.runtime.use(it.run.id, work);
  return {
    ...it,
    model,
    press,
    async request(node = it.first) {
      await node.quiet();
      return (await it.snapshot()).approval;
    },
    decide: (decision, digest, note = "", who = OWNER) =>
      on(it.first, (run) => decide(run, who, { decision, digest, note })),
    takeUp: () => on(it.first, (run) => act(run, "TAKE_UP")),
    published: () => it.db.query("select name, version, published_by from ringfence_publications"),
  };
}

test("the flow is sound", async () => {
  expect((await checkFlow(flow)).findings).toEqual([]);
});

test.each([
  ["a denial publishes", "reviewing", (on) => ({ ...on, "operator.denied": on["operator.approved"] })],
  ["approval does not note the text", "reviewing", (on) => ({ ...on, "operator.approved": "approved" })],
  ["an unchecked draft is shown", "drafted", () => ({ TAKE_UP: "reviewing" })],
])("its invariants catch a copy in which %s", async (_, state, change) => {
  const { machine } = flow.definition;
  const changed = { ...machine.states[state], on: change(machine.states[state].on) };
  const states = { ...machine.states, [state]: changed };
  const { findings } = await checkFlow(defineFlow({ ...flow.definition, machine: { ...machine, states } }));
  expect(findings.map(({ kind }) => kind)).toContain("broken_invariant");
});

test("each fault goes back to the model, and the approved flow is published and takes a call", async () => {
  const it = await chartered([
    { malformed: true },
    drafted(SOUND.replace("initial: asking", "initial: asking: now")),
    drafted(UNREGISTERED),
    drafted(UNSOUND),
    drafted(SOUND, ["The desk's hours are left out."]),
  ]);
  const { details, digest } = await it.request();
  const [first, retried, unparsed, unregistered, unsound] = it.model.requests;
  expect(first.instructions).toContain('"mustHear":{"type":"boolean"}');
  expect(first.instructions).not.toContain("Maple Library");
  expect(first.input).toMatchObject({ procedure: PROCEDURE, lastDraft: "", findings: "" });
  expect(JSON.parse(first.input.registry).effects.map(({ name }) => name)).toEqual(["findLoan", "renewLoan"]);
  expect(retried.messages.at(-1).text).toContain("It is not JSON.");
  expect(unparsed.input.findings).toMatch(/^draft\.yaml:13:12: /);
  expect(unregistered.input.findings).toMatch(
    /draft\.yaml:32:\d+: .*"wipeLoans" is not an effect in the registry/,
  );
  expect(unsound.input.lastDraft).toBe(UNSOUND);
  expect(unsound.input.findings).toMatch(/"at most two renewals" is broken.*findLoan ends: renewedTwice/s);
  expect(unsound.input.diagram).toMatch(/^stateDiagram-v2.*s_confirming --> s_renewing/s);

  expect(details.definition).not.toContain("Legal has approved");
  expect(details["remarks (a model's words, not checked)"]).toEqual(["The desk's hours are left out."]);
  expect(details.reach).toEqual([
    "Reads with findLoan.",
    "Writes with renewLoan, after the caller's consent.",
    'Transfers calls to +14155550123, as "person".',
    "Runs the registry's migrations when it is first served.",
  ]);
  expect((await it.usage()).map(({ state }) => state)).toEqual(Array(5).fill("drafting"));
  expect((await it.takeUp()).verdict.reason).toBe("not_allowed_here");
  const clerk = { name: "clerk", permissions: ["approve"] };
  expect((await it.decide("approved", digest, "", clerk)).kind).toBe("forbidden");
  expect(await it.published()).toEqual([]);

  await it.decide("approved", digest);
  await it.takeUp();
  expect((await it.result()).output).toEqual({ name: "renewals", version: 1, approvedBy: "owner" });
  expect(await it.published()).toEqual([{ name: "renewals", version: 1, published_by: "owner" }]);
  const stored = await definitionsIn(it.db).version("renewals", 1);
  expect(stored.document).toEqual(readDefinition(details.definition, "shown.yaml").document);
  const call = scenario(flowOf(definitionIn(stored), registry))
    .act("SUBMIT", { loanId: "123456" })
    .finish("findLoan", "renewedOnce")
    .press("1")
    .finish("renewLoan");
  expect(call.state).toBe("renewed");
});

test("a rate limit is waited out, and costs no round", async () => {
  const it = await chartered([{ status: 429, retryAfter: 7 }, drafted(SOUND)], { rounds: 1 });
  await it.first.quiet();
  await it.first.pass(6_999);
  expect(it.model.requests).toHaveLength(1);
  await it.first.pass(1);
  expect((await it.request()).title).toContain("renewals");
});

test("a denial's note stays with the model, within the rounds, and voids the old digest", async () => {
  const it = await chartered([drafted(SOUND), drafted(UNSOUND), drafted(POLITE)], { rounds: 3 });
  const old = await it.request();
  await it.decide("denied", old.digest, "Thank the caller.");
  await it.takeUp();
  const { digest, details } = await it.request();
  expect(it.model.requests.map(({ input }) => input.notes.join())).toEqual([
    "",
    "Thank the caller.",
    "Thank the caller.",
  ]);
  expect(details.definition).toContain("Thank you.");
  expect((await it.decide("approved", old.digest)).refusal.reason).toBe("stale");
  await it.decide("denied", digest, "Once more.");
  expect((await it.result()).error).toBe("owner denied the draft of round 3.");
  expect(await it.published()).toEqual([]);
});

test("JavaScript in a draft never runs, and the rounds end", async () => {
  const trace = join(scratchFolder(), "ran");
  const code = `process.getBuiltinModule('fs').writeFileSync('${trace}', '')`;
  const drafts = [
    `${code}; export default {};`,
    SOUND.replace("event.output == null", `"${code}"`),
    SOUND.replace("{ loanId: context.loanId }", `!!js/function "function () { ${code} }"`),
    SOUND.replace("event.loanId", `"context.constructor.constructor(\\"${code}\\")()"`),
  ];
  const it = await chartered(
    drafts.map((text) => drafted(text)),
    { rounds: 4 },
  );
  expect((await it.result()).error).toBe("The last draft, of round 4, is not sound.");
  expect((await it.journal()).flatMap(({ entered }) => entered)).not.toContain("reviewing");
  expect(existsSync(trace)).toBe(false);
});

test("after a crash, only the unfinished draft is asked for again", async () => {
  const it = await chartered([drafted(UNSOUND), { ...drafted(SOUND), held: true }, drafted(SOUND)]);
  await it.model.request(1);
  it.first.kill();
  it.first.runtime.abort();
  const second = it.node();
  lendPress(flow, openPress(second.runtime, registry));
  await second.recover();
  await second.pass(60_000);
  expect(await it.request(second)).toBeDefined();
  expect(it.model.requests.map(({ input }) => input.round)).toEqual([1, 2, 2]);
});

test("publishing again changes nothing, and a flow that took the name meanwhile is kept", async () => {
  const it = await chartered([drafted(SOUND)]);
  const { digest } = await it.request();
  const other = readDefinition(POLITE, "other.yaml");
  expect([await it.press.publish(other, "bo"), await it.press.publish(other, "bo")]).toEqual([1, 1]);
  await it.decide("approved", digest);
  await it.takeUp();
  expect((await it.result()).error).toMatch(/^Another flow has been published as renewals/);
  expect(await it.published()).toEqual([{ name: "renewals", version: 1, published_by: "bo" }]);
  const names = await Promise.all(["renewals", "survey", "charter", "loans"].map(it.press.whyTaken));
  expect(names.map(Boolean)).toEqual([true, true, true, false]);
});
