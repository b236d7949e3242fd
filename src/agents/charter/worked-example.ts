/** Shown to the model. A test holds it to the checker. */
export const WORKED_EXAMPLE = `name: donate
title: Maple Shelter
persona: You take pledges for Maple Shelter. Be brief and warm.
targets: { person: "+14155550100" }
context: { member: "", donor: "", cents: 0 }

actions:
  IDENTIFY:
    description: The caller gave their member number
    params: { member: { type: digits, length: 5, label: member number } }
  GIVE: { description: The caller named an amount, params: { cents: money } }
  AGREE: { consent: { effects: [pledge] }, key: 1 }
  DECLINE: { phrases: ["no"], key: 2 }

invariants:
  - { each: pledge, needs: [findMember.done, GIVE, AGREE] }
  - { name: no pledge over $500, in: pledging, requires: context.cents <= 50000 }

machine:
  initial: identifying
  states:
    identifying:
      meta: { prompt: What is your five-digit member number? }
      on:
        IDENTIFY: { target: finding, actions: { assign: { member: event.member } } }
    finding:
      invoke:
        src: findMember
        # Every text in input and assign is a CEL expression, so a plain text is written "'so'".
        input: { member: context.member }
        onDone:
          - guard: event.output != null
            target: asking
            actions: { assign: { donor: event.output.donor } }
          - target: connecting
        onError: failed
    asking:
      meta: { prompt: "How much would you like to give, {donor}?" }
      on:
        GIVE:
          # Money is in cents.
          guard: event.cents <= 50000
          meta: { refusal: The most by phone is $500. }
          target: confirming
          actions: { assign: { cents: event.cents } }
    confirming:
      meta: { say: "You pledge {cents:money}. Do you agree?", mustHear: true }
      on: { AGREE: pledging, DECLINE: asking }
    pledging:
      invoke:
        src: pledge
        input: { member: context.member, cents: context.cents }
        onDone: thanked
        onError: failed
    connecting:
      entry: { transferTo: person }
      meta: { say: "I cannot find that number, so I will put you through." }
      on:
        call.transfer.answered: handedOver
        call.transfer.busy: failed
        call.transfer.no_answer: failed
        call.transfer.failed: failed
        call.transfer.caller_gone: failed
    handedOver: { type: final }
    thanked: { type: final, meta: { say: Thank you. Goodbye. } }
    failed: { type: final, meta: { say: That did not work. Goodbye. } }
`;
