import { type CallRecord, type Case, casesOf, type Facts } from "../facts.ts";
import { QUESTIONS, questionIn, receiptIn } from "../questions.ts";

function untrue(text: string, { customer, journal, transfers }: Case): string[] {
  const problems: string[] = [];
  const question = questionIn(text);
  // The next question is how a keyed answer is acknowledged.
  if (question && !journal.some(({ stateAfter }) => question.states.includes(stateAfter))) {
    problems.push(`${customer.id} was asked "${text}", but their journal never reaches that state.`);
  }
  const receipt = receiptIn(text);
  const stands = transfers.some(
    ({ id, amountCents, recalled }) =>
      id === receipt?.reference && amountCents === receipt.amountCents && !recalled,
  );
  if (receipt && !stands) problems.push(`${customer.id} was told "${text}", but no such transfer stands.`);
  return problems;
}

/** A lost step leaves no gap in the journal if the caller has since been made to take it again. */
function setbacks({ customerId, heard }: CallRecord): string[] {
  const asked = heard.flatMap((text) => {
    const question = questionIn(text);
    return question ? [{ text, place: QUESTIONS.indexOf(question) }] : [];
  });
  return asked.flatMap(({ text, place }, index) => {
    const before = asked[index - 1];
    return before && before.place > place
      ? [`${customerId} was sent back from "${before.text}" to "${text}"`]
      : [];
  });
}

/** Whatever a model or a caller was told had happened is in the database. */
export function lostSteps(facts: Facts): string[] {
  const entries = facts.runs.flatMap(({ journal }) => journal);
  const accepted = new Set(entries.filter(({ verdict }) => verdict.accepted).map(({ input }) => input.id));
  return [
    ...facts.acknowledged
      .filter((id) => !accepted.has(`model:${id}`))
      .map((id) => `The model was told that ${id} succeeded, but no journal has it as accepted.`),
    ...casesOf(facts).flatMap((it) => it.call?.heard.flatMap((text) => untrue(text, it)) ?? []),
    ...facts.calls.flatMap(setbacks),
  ];
}
