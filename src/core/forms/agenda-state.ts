import { type FlowAction, type Guidance, type Meta, PASSING } from "../guide.ts";
import type { Language } from "../language.ts";
import { Wording } from "../template.ts";
import { END, NO, YES, YES_OR_NO } from "./actions.ts";
import { advanced, changed, formOf, inHand, type Requests, setAside, without } from "./agenda.ts";
import { BLANK } from "./draft.ts";
import { actionOf } from "./form.ts";
import { type Args, type Config, memoryOf, ownContext, remember, revise, tell, update } from "./memory.ts";
import { type Identity, readingBack, writing } from "./plan-states.ts";
import { line } from "./questions.ts";
import { takeRequest } from "./request-action.ts";
import { dropInHand, requestState } from "./request-state.ts";
import { type Site, stuckStates, uniqueStates } from "./site.ts";

/** Keys 8, 9 and 0 are for the language, for more or for goodbye, and for a person. */
const MAX_KINDS = 7;

export const END_ACTION: FlowAction = {
  description: "The caller needs nothing more",
  phrases: ["goodbye"],
  keyless: true,
};

const hasAgenda = ({ context }: Args): boolean => memoryOf(context).agenda.length > 0;

/** What `meta.agenda` stands for. */
export function agendaState(requests: Requests, site: Site, identity: Identity): Config {
  const next = `${site.address}.next`;
  const kinds = [...requests.keys()];
  const labels = (
    of: readonly string[],
    language: Language,
    joiner: "and" | "or",
  ): Record<string, string> => ({
    requests: language.list(
      [...new Set(of)].map((kind) => language.translate(formOf(requests, { kind }).label)),
      joiner,
    ),
  });
  const keys = {
    ...Object.fromEntries(kinds.slice(0, MAX_KINDS).map((kind, at) => [actionOf(kind), `${at + 1}`])),
    [END]: "9",
  };
  const idle: Meta = {
    prompt: new Wording((_, language) => line(language, "menu", labels(kinds, language, "or"))),
    guide: (_, { lines }): Guidance => ({ keys, keyPrompt: lines.howCanIHelp }),
  };
  const anythingElse: Meta = {
    prompt: new Wording((_, { lines }) => lines.anythingElse),
    guide: () => ({ keys }),
  };
  const leaving: Meta = {
    prompt: new Wording((context, language) =>
      line(
        language,
        "unfinished",
        labels(
          memoryOf(context).agenda.map(({ kind }) => kind),
          language,
          "and",
        ),
      ),
    ),
    guide: () => ({ keys: YES_OR_NO }),
  };
  const dropped = tell((_, { lines }) => lines.dropped);
  const leave = { target: "done", actions: [revise((memory) => without(memory, memory.agenda)), dropped] };
  const startOver = revise((memory) =>
    changed(memory, inHand(memory), (it) => ({ ...it, ...BLANK, changing: undefined })),
  );
  const each = [...requests].map(([kind, form]) => ({ kind, ...requestState(kind, form, site) }));
  const always = [
    ...each.flatMap(({ routes }) => routes),
    { guard: hasAgenda, target: "readingBack" },
    { guard: ({ context }: Args) => memoryOf(context).served, target: "anythingElse" },
    { target: "idle" },
  ];
  const advance = update((context) =>
    remember(context, advanced(requests, memoryOf(context), ownContext(context))),
  );
  return {
    initial: "next",
    exit: revise((memory) => setAside(requests, memory)),
    on: {
      ...Object.fromEntries(
        kinds.map((kind) => [actionOf(kind), { target: ".next", actions: takeRequest(requests, kind) }]),
      ),
      [END]: [{ guard: hasAgenda, target: ".leaving" }, { target: ".done" }],
      "call.cancel": [
        { guard: hasAgenda, target: ".next", actions: [dropInHand, dropped] },
        { target: ".done" },
      ],
      "call.start_over": {
        target: ".next",
        actions: [startOver, tell((_, { lines }) => lines.startingOver)],
      },
    },
    states: uniqueStates([
      ["next", { tags: [PASSING], entry: advance, always }],
      ["idle", { meta: idle }],
      ...each.map(({ kind, state }): [string, Config] => [kind, state]),
      ["readingBack", readingBack(requests, next)],
      ["writing", writing(requests, site, identity)],
      ["anythingElse", { meta: anythingElse, on: { [YES]: "idle", [NO]: "done" } }],
      ["leaving", { meta: leaving, on: { [YES]: "next", [NO]: leave, [END]: leave, "call.cancel": leave } }],
      ...stuckStates(site, next),
      ["done", { tags: [PASSING], type: "final" }],
    ]),
  };
}
