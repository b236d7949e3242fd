const JUNK = [
  null,
  "",
  "none",
  "x".repeat(300),
  -1,
  1e99,
  true,
  [],
  { id: 1 },
  "flight-1-1",
  "slot-2-1",
  "{who}",
  "7",
  "415",
];
const TRANSCRIPTS = ["yes, but", "no", null, "¿sí?"];
const TRANSFER_OUTCOMES = ["busy", "no_answer", "failed", "busy", "answered", "caller_gone"];

/**
 * Gives the next input for a run. Most are what a caller and a sound back end would send, so that runs get as far
 * as a write. `roll(n)` gives a number below n.
 */
export function hostileCaller(flow, { answers, outputs }, roll) {
  const pick = (items) => items[roll(items.length)];
  const oneIn = (n) => roll(n) === n - 1;
  const everyAction = [
    ...flow.actions.keys(),
    "call.cancel",
    "call.start_over",
    "call.repeat",
    "call.ask_for_person",
    "offer.expired",
    "form.stuck",
  ];
  const oldIds = ["new"];
  const oldKeys = ["1:none"];

  const valueFor = (name, value) => {
    if (oneIn(8)) return pick(oneIn(2) ? oldIds : JUNK);
    return pick(answers[name] ?? value?.schema.enum ?? (name === "first" ? [true] : oldIds));
  };

  function action(run, name, asking) {
    const { view, snapshot } = run;
    const shown = [...view.actions, ...view.repairs].find((it) => it.name === name);
    const { gathers, consent } = flow.actions.get(name) ?? {};
    const all = Object.keys({ ...gathers?.fields, ...shown?.params });
    const given = all.filter((it) => {
      if (it === asking || !gathers) return true;
      return it in gathers.fields && !asking && it in answers ? !oneIn(3) : oneIn(6);
    });
    const params = Object.fromEntries(given.map((it) => [it, valueFor(it, shown?.params[it])]));
    const yes = view.language.locale === "es" ? "sí" : "yes";
    const evidence = {
      via: "speech",
      transcript: oneIn(8) ? pick(TRANSCRIPTS) : yes,
      beganAt: 900,
      inReplyTo: "question",
    };
    return {
      kind: "action",
      action: name,
      params: oneIn(40) ? pick(JUNK) : params,
      turn: snapshot.turn - (oneIn(12) ? 1 : 0),
      ...(consent && !oneIn(12) && { evidence }),
    };
  }

  function result({ snapshot }, key) {
    const { name, input } = snapshot.effects[key] ?? {};
    const { looksUp } = flow.effects.get(name) ?? {};
    const endings = [
      { status: "failed", error: "Down." },
      { status: "failed", error: "It is full.", cause: "declined" },
    ];
    // The runtime never reports a look-up as unknown.
    if (!looksUp && oneIn(40)) return { kind: "effect", key, outcome: { status: "unknown" } };
    if (oneIn(looksUp ? 10 : 5)) return { kind: "effect", key, outcome: pick(endings) };
    const found = outputs[name?.split("-").at(-1)]?.(input.params ?? input) ?? 4;
    const output = looksUp ? found.filter(() => !oneIn(4)) : found;
    return { kind: "effect", key, outcome: { status: "done", output } };
  }

  function heard({ view, snapshot }) {
    const { text = "", digest = "" } = view.readBack ?? {};
    const played = [{ text: oneIn(10) ? text.slice(0, 9) : text, startedAt: 100, endedAt: 200 }];
    return { kind: "heard", turn: snapshot.turn - (oneIn(12) ? 1 : 0), digest, played };
  }

  function willing(run) {
    const { view, snapshot } = run;
    const [key] = Object.keys(snapshot.effects);
    const names = view.actions.map(({ name }) => name);
    const forms = view.actions.filter(({ form }) => form).map(({ name }) => name);
    if (snapshot.parting?.kind === "transfer" && (!key || oneIn(2)))
      return { kind: "transfer", key: snapshot.parting.key, outcome: pick(TRANSFER_OUTCOMES) };
    if (key) return result(run, key);
    if (view.heard && oneIn(4)) return action(run, pick(forms) ?? "END_CALL");
    if (view.readBack) return view.heard ? action(run, "AGREE_TO_PLAN") : heard(run);
    if (view.guidance?.asking) return action(run, view.guidance.asking.action, view.guidance.asking.field);
    if (names.includes("ANSWER_YES") && !view.state.includes("anythingElse"))
      return action(run, oneIn(4) ? "ANSWER_NO" : "ANSWER_YES");
    return action(run, pick(view.state.includes("changing") ? names : forms) ?? "END_CALL");
  }

  return (run) => {
    const { view, snapshot } = run;
    oldIds.push(
      ...view.actions
        .flatMap(({ params }) =>
          Object.values(params).flatMap(({ schema, kind }) => (kind === "choice" ? [] : (schema.enum ?? []))),
        )
        .filter((id) => !oldIds.includes(id)),
    );
    oldKeys.push(
      ...Object.keys({ ...snapshot.effects, ...snapshot.timers }).filter((key) => !oldKeys.includes(key)),
    );
    const move = roll(100);
    if (move < 66) return willing(run);
    if (move < 76) return action(run, pick(view.actions)?.name ?? "END_CALL");
    if (move < 84) return action(run, pick(everyAction));
    if (move < 90) return { kind: "timer", key: pick(Object.keys(snapshot.timers)) ?? pick(oldKeys) };
    if (move < 93) return action(run, "call.change_language");
    if (move < 95) return action(run, "AGREE_TO_PLAN");
    if (move < 97) return result(run, pick(oldKeys));
    if (move < 99 || !oneIn(2)) return heard(run);
    return { kind: "hangup", cause: "caller_hung_up" };
  };
}
