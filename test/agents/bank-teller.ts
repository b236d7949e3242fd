export const act = (action, params) => ({ calls: [{ name: "take_action", args: { action, params } }] });

export const stepOf = ({ instructions }) => /# Current step: (\S+)/.exec(instructions)?.[1];

/** A script for the bank's agent. It takes any answer to a read-back for a yes. */
export function teller(request) {
  const { role, text } = request.messages.at(-1);
  const step = stepOf(request);
  if (role !== "user" || text.startsWith("(A note")) return { text: `Now: ${step}.` };
  if (step === "awaitingId") return act("SUBMIT_ID", { id: text });
  if (step === "signedIn.confirming") return act("CONFIRM");
  if (step === "signedIn.terms") return act("ACCEPT_TERMS");
  if (text === "bye") return act("COMPLETE");
  const [amount, account] = text.split(" from ");
  return act("ORDER", { amount, account });
}
