const entry = (id, stateAfter, consent) => ({
  input: { id },
  verdict: { accepted: true },
  stateAfter,
  commands: consent ? [{ kind: "grant_consent", action: consent }] : [],
});

export const booking = (from, to, cents, description) => [
  { accountId: from, cents: -cents, description },
  { accountId: to, cents, description },
];

/** Three customers: one whose transfer finished, one whose transfer was undone, and one who declined. */
export function soundFacts() {
  const ids = ["sent", "undone", "declined"];
  const endings = {
    sent: "I have sent $1,040.05. Your reference is 1 0 0 1.",
    undone: "Nothing has been sent.",
    declined: "Nothing has been sent.",
  };
  const kill = { kind: "after effect", node: 0, at: 1_000, mendedAt: 3_000 };
  const restart = { kind: "database restart", node: 0, at: 20_000, mendedAt: 23_000 };
  return {
    plan: {
      seed: 1,
      calls: 3,
      faults: [kill, restart],
      customers: ids.map((id) => ({
        id,
        account: "checking",
        openingCents: 500_000,
        amountCents: 104_005,
        feeFails: id === "undone",
      })),
    },
    faults: [kill, restart],
    calls: ids.map((id) => ({
      customerId: id,
      callId: `call-${id}`,
      carrier: id === "sent" ? "twilio" : "telnyx",
      startedAt: 0,
      endedAt: 10_000,
      heard: ["Do you accept?", endings[id]],
      accepted: id !== "declined",
      outcome: "completed",
    })),
    streams: [],
    runs: ids.map((id) => ({
      id: `run-${id}`,
      status: "done",
      state: "done",
      call: { callId: `call-${id}` },
      journal: [
        entry(`model:confirm-${id}`, "signedIn.terms", "CONFIRM"),
        entry("keypad", "signedIn.anythingElse", id !== "declined" && "ACCEPT_TERMS"),
      ],
    })),
    acknowledged: ids.map((id) => `confirm-${id}`),
    transfers: [
      { id: 1001, accountId: "sent-checking", amountCents: 104_005, recalled: false },
      { id: 1002, accountId: "undone-checking", amountCents: 104_005, recalled: true },
    ],
    holds: [{ accountId: "sent-checking", cents: 0 }],
    ledger: [
      ...ids.flatMap((id) =>
        ["checking", "savings"].flatMap((kind) =>
          booking("deposits", `${id}-${kind}`, 500_000, "opening deposit"),
        ),
      ),
      ...booking("sent-checking", "outgoing", 104_005, "transfer"),
      ...booking("sent-checking", "fees", 250, "transfer fee"),
      ...booking("undone-checking", "outgoing", 104_005, "transfer"),
      ...booking("outgoing", "undone-checking", 104_005, "transfer recalled"),
    ],
    violations: [],
    badExits: [],
  };
}
