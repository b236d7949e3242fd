name: desk
timeZone: America/Chicago
targets: { person: "+12025550142" }
limits: { reprompts: 1 }
inputs: { member: { type: text, optional: true } }
context: { member: guest, first: null, cents: 0, code: null }
fromCall: { member: input.member }
translations:
  es:
    How much?: ¿Cuánto?
    Which day?: ¿Qué día?
    Please hold.: Espere.
    Goodbye.: Adiós.
    That is too much.: Es demasiado.
    We are shut then.: Estamos cerrados.
    claim: reclamar
    visit: visitar
    spanish: español
    person: persona
    day: día
    cents: importe
    code: código
    visiting: visita
    hours: horario

actions:
  CLAIM: { key: 1, params: { cents: money, code: { type: code, pattern: AA-99, examples: [HX-40] } } }
  VISIT: { key: 2 }
  SPANISH: { key: 3 }
  PERSON: { key: 4 }

forms:
  visiting:
    fields: { day: { type: date, when: future } }
    ask: { day: Which day? }
    check: { day: "value.endsWith('-12-25') ? 'We are shut then.' : null" }

invariants:
  - { effect: charge, needs: [operator.approved] }
  - { never: paying, from: asking }
  - { in: asking, on: CLAIM, leadsTo: [waiting], when: event.cents > 0 }

machine:
  initial: asking
  states:
    asking:
      meta: { prompt: How much?, tools: [getHours] }
      on:
        CLAIM:
          guard: event.cents <= 5000
          meta: { refusal: That is too much. }
          target: waiting
          actions: { assign: { cents: event.cents, code: event.code } }
        VISIT: planning
        SPANISH: { actions: { setLanguage: es } }
        PERSON: { actions: { transferTo: person } }
    planning: { meta: { form: visiting }, onDone: done }
    waiting:
      meta:
        say: Please hold.
        approval: { title: "Pay {cents:money}", show: [code] }
      entry: { raise: { type: late, delay: 60000, id: deadline } }
      exit: { cancel: deadline }
      on:
        late: done
        operator.approved: { target: paying, actions: { assign: { first: event.operator } } }
        operator.denied: { target: done, actions: { hangUp: true } }
    paying:
      meta: { parksOnError: true }
      invoke: { src: charge, input: { member: context.member, cents: context.cents }, onDone: done }
    done: { type: final, meta: { say: Goodbye. } }
