import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { fill } from "../../src/core/template.ts";

const MAX_SNAPSHOT_LENGTH = 20_000;

const requestsIn = ({ context }) => context.forms.agenda.map(({ id }) => id);
const inHand = (view) => (view.context.agenda ?? []).filter((it) => it.inHand).map(({ request }) => request);

/**
 * Checks each step of a run against what its inputs and commands have shown so far. It takes nothing about
 * offers or plans from the run's own notes.
 */
export function watchRules(flow, { readBacks, verifies }, counts) {
  const offered = new Map();
  const asked = new Map();
  let [verified, heard, agreed] = [undefined, undefined, undefined];

  function noteResult({ key, outcome, at }, before, commands) {
    const { name, input } = before.snapshot.effects[key];
    if (name in readBacks && outcome.status !== "done") agreed = undefined;
    if (outcome.status !== "done") return;
    if (name === verifies) verified = outcome.output;
    if (!flow.effects.get(name).looksUp) return;
    const [timer] = commands.filter(({ kind }) => kind === "start_timer");
    const found = { rows: outcome.output, params: input.params, for: verified, at, timer };
    offered.set(`${asked.get(key)} ${name.split("-")[1]}`, found);
  }

  function checkWrite({ name, input, consent }) {
    const { identity, ...values } = input;
    assert(verified && identity === verified, "a write for someone who is not verified");
    assert(agreed?.requests.length > 0 && consent?.[0] === agreed.digest, "a write without consent");
    const [request, { language, at }] = [agreed.requests.shift(), agreed];
    assert.deepEqual(values, agreed.agenda.find(({ id }) => id === request).values, "a correction was lost");
    const { fields } = flow.actions.get(name.toUpperCase()).gathers;
    const sentence = fill(
      language.translate(readBacks[name]),
      values,
      language,
      new Map(Object.entries(fields)),
    );
    assert(agreed.text.startsWith(`${sentence} `), `"${sentence}" is not what was heard: "${agreed.text}"`);
    agreed.text = agreed.text.slice(sentence.length + 1);
    for (const field of Object.keys(values).filter((it) => fields[it].kind === "offer")) {
      const batch = agreed.offered.get(`${request} ${field}`);
      assert(
        batch?.rows.some((row) => isDeepStrictEqual(row, values[field])),
        "an offer that was not made",
      );
      assert(batch.for === identity && at < batch.timer.dueAt, "an offer that had run out, or was another's");
      assert.deepEqual({ ...values, ...batch.params }, values, "an offer that was made for other values");
      counts.offers += 1;
    }
    counts.writes += 1;
  }

  return (input, before, { last: { verdict, commands }, snapshot, view }) => {
    assert.notEqual(verdict.reason, "flow_error", verdict.hint);
    if (snapshot.status === "parked" && before.snapshot.status !== "parked")
      assert.equal(input.outcome?.status, "unknown", verdict.hint);
    if (!verdict.accepted) return;

    if (input.kind === "effect") noteResult(input, before, commands);
    if (input.kind === "heard") heard = { text: input.played[0].text, turn: snapshot.turn };
    for (const command of commands.filter(({ kind }) => kind === "grant_consent")) {
      assert.deepEqual(
        heard,
        { text: command.text, turn: before.snapshot.turn },
        "a consent to a text not heard",
      );
      assert.match(input.evidence.transcript, /^(yes|sí)$/, "a consent without a yes");
      const { language } = before.view;
      const { agenda } = before.snapshot.context.forms;
      agreed = {
        ...command,
        agenda,
        language,
        at: input.at,
        requests: inHand(before.view),
        offered: new Map(offered),
      };
      counts.plans += command.effects.length > 1 ? 1 : 0;
    }
    for (const command of commands.filter(({ kind }) => kind === "start_effect")) {
      if (command.name in readBacks) checkWrite(command);
      if (!flow.effects.get(command.name).looksUp) continue;
      assert(verified, "a look-up for someone who is not verified");
      asked.set(command.key, snapshot.context.forms.current);
    }

    if (!flow.identity(snapshot.context))
      assert.doesNotMatch(
        JSON.stringify(view.context),
        /"offers"/,
        "offers were shown to someone not verified",
      );
    const told =
      commands.some(({ kind }) => kind === "say") || snapshot.parting || view.state.includes("stuck");
    const gone = requestsIn(before.snapshot).filter((id) => !requestsIn(snapshot).includes(id));
    assert(
      gone.length === 0 || told || input.action === "call.start_over",
      "a request was dropped in silence",
    );
    if (/^(main\.)?done/.test(view.state) && before.view.state.includes("serving")) {
      assert.deepEqual(requestsIn(snapshot), [], "a request was left at the goodbye");
      assert(gone.length === 0 || before.view.state.includes("leaving"), "a request was dropped unasked");
    }
    const resting = snapshot.status === "active" && snapshot.caller === "present" && !snapshot.parting;
    if (resting && !/^main\.done/.test(view.state))
      assert(
        view.working || (view.actions.length > 0 && (view.say ?? view.prompt)),
        `${view.state} asks nothing`,
      );
    assert(
      JSON.stringify(snapshot).length < MAX_SNAPSHOT_LENGTH && Object.keys(snapshot.timers).length <= 18,
      "it grows",
    );
  };
}
