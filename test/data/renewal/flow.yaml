name: renewal
title: Maple Library
persona: You renew library cards. Be brief.
context: { card: null, member: null, tries: 0, years: 0, cents: 0 }
identity: context.member

actions:
  GIVE_CARD:
    params: { card: { type: digits, length: 6, label: card number } }
  GIVE_PIN:
    params: { pin: { type: digits, length: 4, label: PIN, secret: true } }
  GIVE_YEARS:
    params: { years: { type: integer, min: 1, max: 9 } }
  AGREE: { consent: { effects: [charge] }, key: 1 }
  DECLINE: { phrases: ["no"], key: 2 }

invariants:
  - { each: charge, needs: [GIVE_PIN, AGREE] }
  - { in: choosing, requires: [member] }
  - { in: confirming, requires: context.cents <= 3600 }
  - { atMostOnce: charge }

machine:
  initial: askingCard
  states:
    askingCard:
      meta: { prompt: What is your card number? }
      on:
        GIVE_CARD: { target: askingPin, actions: { assign: { card: event.card } } }
    askingPin:
      meta: { say: Please key in your PIN. }
      on: { GIVE_PIN: verifying }
    verifying:
      invoke:
        src: signIn
        input: { card: context.card, pin: event.pin }
        onDone:
          - guard: event.output.member != null
            target: choosing
            actions: { assign: { member: event.output.member } }
          - { guard: context.tries >= 2, target: failed }
          - target: askingCard
            actions: { assign: { tries: context.tries + 1 }, say: That is not right. }
        onError: failed
    choosing:
      meta: { prompt: For how many years? }
      on:
        GIVE_YEARS:
          guard: event.years <= 3
          meta: { refusal: Three years is the most. }
          target: confirming
          actions: { assign: { years: event.years, cents: event.years * 1200 } }
    confirming:
      meta:
        say: I will charge {cents:money} to renew card {card:digits}. Do you agree?
        mustHear: true
      after: { 120000: failed }
      on: { AGREE: charging, DECLINE: choosing }
    charging:
      invoke:
        src: charge
        input: { member: context.member, cents: context.cents }
        onDone: renewed
        onError: failed
    renewed: { type: final, meta: { say: Your card is renewed. Goodbye. } }
    failed: { type: final, meta: { say: I cannot renew your card. Goodbye. } }
