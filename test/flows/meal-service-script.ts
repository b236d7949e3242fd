const ANSWERS = {
  recipe: [/^Choose/, () => ({ dish: "Dal", ingredients: ["lentils", "rice"] })],
  buying: [
    /^Write the shopping/,
    ({ ingredients }) => ({
      lines: ingredients.map((ingredient) => ({ ingredient, amount: "2 kg", cents: 1_500 })),
    }),
  ],
  cooking: [/^Write the kitchen/, () => ({ steps: ["Boil it."], minutes: 25 })],
  feedback: [/^Review/, () => ({ score: 3, comment: "It lacks greens." })],
  report: [/^Sum/, () => ({ summary: "Cheap and quick.", advice: "Add greens." })],
};

export const askedOf = ({ instructions }) =>
  Object.keys(ANSWERS).find((name) => ANSWERS[name][0].test(instructions));

/** By agent: what differs in its first replies from a good answer. */
export function kitchenScript(first = {}) {
  return (request) => {
    const name = askedOf(request);
    const good = { json: ANSWERS[name][1](request.input), usage: { input: 100, output: 10 } };
    const own = first[name]?.shift();
    return own === "held" ? { ...good, held: true } : (own ?? good);
  };
}
