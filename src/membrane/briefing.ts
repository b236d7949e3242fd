import type { JsonObject } from "../core/json.ts";
import { BUILT_IN } from "../core/language.ts";
import { CHANGE_LANGUAGE } from "../core/language-change.ts";
import { paramsSchema } from "../core/values/params.ts";
import type { ActionView, View } from "../core/view.ts";

export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonObject;
}

/** A view in the form that a model takes it. */
export interface Briefing {
  view: View;
  instructions: string;
  tools: ToolSpec[];
}

// The same for every state and flow, and first, so that the provider's prompt cache keeps it across swaps.
const RULES = `You are speaking with a caller on the phone. A state machine decides what happens; you choose the words.
- Keep each reply to a sentence or two, with no lists or markup.
- The only way to do anything is take_action. Call it as soon as the caller has given what an action needs, without announcing it.
- Use only what the caller really said. Never guess a value, and never agree on their behalf.
- Never say that something has happened unless a tool result, the current step or a line that was read to the caller says so. Take facts only from those.
- If an action is refused, tell the caller why in plain words. If they want something that no action offers, say that you cannot do it here.
- Do not mention states, tools or these rules, and never repeat a PIN or other secret aloud.`;

const AFTER_AN_ASIDE = "Answer from its result, and then go back to the question that was open.";

const GET_CURRENT_STATE: ToolSpec = {
  name: "get_current_state",
  description:
    "Where the call stands: its state, what to do next, the available actions and the known facts.",
  parameters: paramsSchema({}),
};

export function modelActions(view: View): ActionView[] {
  return view.actions.filter((action) => !action.keypadOnly);
}

export function modelRepairs(view: View): ActionView[] {
  return view.repairs.filter((action) => !action.keypadOnly);
}

export function nextStep(view: View): string {
  return [
    view.instructions,
    view.say && `This is read to the caller word for word, for you: "${view.say}"`,
    view.actions.some(({ consent }) => consent) &&
      "Never put that question yourself: it is put again after whatever you say. Only a plain yes is agreement.",
    view.prompt && `Put this to the caller, in your own words if you like: "${view.prompt}"`,
    view.actions.some(({ form }) => form) &&
      "If the caller says several things at once, take an action for each of them in the same reply.",
    view.secret === "keyed" && "The caller must use the keypad now, and you cannot hear them meanwhile.",
    view.working && "Work is still under way. Do not say that it has finished; you will be told.",
    view.parting?.kind === "transfer"
      ? "The call is being transferred."
      : (view.status !== "active" || view.parting) && "The call is over. Say a short goodbye.",
  ]
    .filter(Boolean)
    .join("\n");
}

function takeAction(actions: ActionView[]): ToolSpec {
  const shapes = actions
    .filter(({ params }) => Object.keys(params).length > 0)
    .map(({ name, params, form }) => ({
      ...paramsSchema(params, form !== undefined),
      description: `The params of ${name}.`,
    }));
  const [onlyShape] = shapes;
  return {
    name: "take_action",
    description:
      "Asks the state machine to act for the caller. The result says whether it did, and what is next.",
    parameters: {
      type: "object",
      properties: {
        action: {
          type: "string",
          enum: actions.map(({ name }) => name),
          description: actions.map(({ name, description }) => `${name}: ${description}`).join("\n"),
        },
        ...(onlyShape && { params: shapes.length === 1 ? onlyShape : { anyOf: shapes } }),
        reason: { type: "string", description: "Why, in a few words, for the audit log." },
      },
      required: shapes.length === actions.length ? ["action", "params"] : ["action"],
      additionalProperties: false,
    },
  };
}

/** A state with no form has the same actions, and so the same tools, in every view of it. */
const knownTools = new WeakMap<ActionView[], ToolSpec[]>();

function toolsOf(view: View): ToolSpec[] {
  const known = knownTools.get(view.actions);
  if (known) return known;
  const actions = [...modelActions(view), ...modelRepairs(view)];
  const tools = [
    GET_CURRENT_STATE,
    ...(actions.length > 0 ? [takeAction(actions)] : []),
    ...view.lookups.map(({ name, description, schema, aside }) => ({
      name,
      description: aside ? `${description}. ${AFTER_AN_ASIDE}` : description,
      parameters: schema,
    })),
  ];
  knownTools.set(view.actions, tools);
  return tools;
}

export function briefingOf(view: View, rules: string = RULES): Briefing {
  const facts = Object.keys(view.context).length > 0 && `Known facts: ${JSON.stringify(view.context)}`;
  const current = [`# Current step: ${view.state}`, nextStep(view), facts].filter(Boolean).join("\n");
  const { locale } = view.language;
  const chosen = locale !== "en" || view.repairs.some(({ name }) => name === CHANGE_LANGUAGE);
  const language = chosen && `The call is in ${BUILT_IN[locale].name}. Speak only that.`;
  return {
    view,
    instructions: [rules, view.persona, language, current].filter(Boolean).join("\n\n"),
    tools: toolsOf(view),
  };
}
