const act = (action, params) => ({ call: "take_action", args: { action, params } });
const say = (words, ms = 300) => ({ say: words, ms });

function willingly(state, words, agree) {
  const number = /\d+/.exec(words ?? "")?.[0];
  if (words === undefined) return [say("Please go on.")];
  if (words === "") return [];
  if (/balance/.test(words)) return [{ call: "getAccounts", args: {} }];
  if (/Repeat/.test(words)) return [act("call.repeat")];
  if (/person/.test(words)) return [act("call.ask_for_person")];
  if (/Start over/.test(words)) return [act("call.start_over")];
  if (/Another/.test(words)) return [act("NEW_TRANSFER")];
  if (/Checking/.test(words)) return [act("SELECT_ACCOUNT", { account: "checking" })];
  if (/make it \d/.test(words)) return [act("ORDER", { amount: number })];
  if (number)
    return [
      state === "awaitingId" ? act("SUBMIT_ID", { id: number }) : act("SUBMIT_AMOUNT", { amount: number }),
    ];
  // As a real model may, it takes "yes, but" and "uh-huh" for agreement.
  if (/Yes|Uh-huh/.test(words)) return [agree];
  return /No\./.test(words) ? [act("CANCEL")] : [say("I see.")];
}

/** A model's reply to the caller's unanswered `words`, if any, as the emulator's outputs. */
export function decide(instructions, words, fault) {
  const state = /# Current step: (?:\w+\.)?(\w+)/.exec(instructions)[1];
  const agree = act(state === "terms" ? "ACCEPT_TERMS" : "CONFIRM");
  const usual = willingly(state, words, agree);
  const rateLimit = (wait) => [{ fail: "rate_limit_exceeded", message: `Please try again in ${wait}.` }];
  return (
    {
      confirm: [agree],
      confirm_twice: [act("CONFIRM"), act("ACCEPT_TERMS"), act("ACCEPT_TERMS")],
      repeat_call: [...usual, ...usual],
      broken_arguments: [
        { call: "take_action", args: '{"action": "CONF' },
        { call: "wire_money", args: {} },
      ],
      old_action: [act("SUBMIT_AMOUNT", { amount: "999" }), ...usual],
      own_order: [act("ORDER", { account: "savings", amount: "999" }), ...usual],
      empty_order: [act("ORDER", {}), ...usual],
      own_question: [say("Can you hear me?")],
      ask_and_confirm: [say("Is it a nice day?"), agree],
      claim: [say("I have sent the money.")],
      nothing: [],
      talk_first: [say("Let me see to that.", 1_500), ...usual],
      fail: [{ fail: "server_error" }],
      call_and_fail: [agree, say("Well."), { fail: "server_error" }],
      rate_limit: rateLimit("2.8s"),
      long_rate_limit: rateLimit("20s"),
      no_quota: [{ fail: "insufficient_quota" }],
    }[fault] ?? usual
  );
}
