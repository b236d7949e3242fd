import type { AnyStateNode } from "xstate";
import type { ActionView, LookupView } from "./action-views.ts";
import type { Parting } from "./call-control.ts";
import { type ReadBack, requiredText } from "./consent.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { Guidance, Meta } from "./guide.ts";
import type { JsonObject } from "./json.ts";
import type { Language } from "./language.ts";
import { worksAside } from "./model-words.ts";
import { NO_OPTIONS, type Options, optionsIn } from "./options.ts";
import { activeNodes, languageOf, type RunStatus, type Snapshot, stateName } from "./snapshot.ts";
import { candidates, isLeaf, metaOf, speakerOf } from "./state-nodes.ts";
import { render, type Text, valuesIn } from "./template.ts";

export type { ActionView, LookupView };

/** All that a voice model may know of a run. */
export interface View extends Options {
  title: string;
  persona: string;
  language: Language;
  /** How long a pause ends the caller's turn, where that is not the usual. */
  pauseMs: number | undefined;
  state: string;
  status: RunStatus;
  turn: number;
  instructions: string;
  say: string | undefined;
  /** Set when `say` must be heard. */
  readBack: ReadBack | undefined;
  heard: boolean;
  prompt: string | undefined;
  /** Set when a form or an agenda puts the question. */
  guidance: Guidance | undefined;
  context: JsonObject;
  /** An effect is running, and the state has no question of its own meanwhile. */
  working: boolean;
  awaitsOperator: boolean;
  parting: Parting | undefined;
}

// Snapshots are never changed in place, and one step asks for the same view several times.
const views = new WeakMap<Snapshot, { flow: Flow; view: View }>();

export function viewOf(flow: Flow, snapshot: Snapshot): View {
  const known = views.get(snapshot);
  if (known?.flow === flow) return known.view;
  const view = buildView(flow, snapshot);
  views.set(snapshot, { flow, view });
  return view;
}

/** Spares building the view again for a snapshot that differs from `earlier` in nothing it shows but the turn. */
export function carryView(flow: Flow, earlier: Snapshot, snapshot: Snapshot): void {
  views.set(snapshot, {
    flow,
    view: { ...viewOf(flow, earlier), turn: snapshot.turn, heard: isHeard(snapshot) },
  });
}

function isHeard({ heard, turn }: Snapshot): boolean {
  return heard?.turn === turn;
}

function buildView(flow: Flow, snapshot: Snapshot): View {
  const nodes = snapshot.status === "parked" ? [] : activeNodes(flow, snapshot);
  const leaves = nodes.filter(isLeaf);
  const metas = nodes.map(metaOf);
  const { parting, context } = snapshot;
  const language = languageOf(flow, snapshot);
  const open = snapshot.status === "active" && (snapshot.caller === "present" || !flow.calls) && !parting;
  const present = (texts: (Text | undefined)[]): Text[] => [...new Set(texts)].flatMap((text) => text || []);
  const join = (texts: (Text | undefined)[], between: string): string =>
    present(texts)
      .map((text) => render(text, snapshot, language, flow.fieldTypes))
      .join(between);
  const guidance = open ? metas.findLast((meta) => meta.guide)?.guide?.(context, language) : undefined;
  const options = open ? optionsIn(flow, nodes, { context, language, guidance }) : NO_OPTIONS;
  const { actions } = options;
  const speakers = parting?.aside ? [] : speakersOf(leaves, actions);
  // No reply follows exact words, so another region's prompt is spoken with them.
  const exact = speakers.some((meta) => meta?.say) ? speakers.map((meta) => meta?.say ?? meta?.prompt) : [];
  const say = join(exact, " ") || undefined;
  const readBack =
    say && speakers.some((meta) => meta?.mustHear)
      ? requiredText(say, valuesIn(present(exact), context))
      : undefined;

  const revealed = metas.flatMap((meta) => meta.reveal ?? []);
  const progress = new Set(actions.map(({ name }) => flow.actions.get(name)?.gathers?.facts));
  const asks = (leaf: AnyStateNode): boolean =>
    leaf.invoke.length === 0 &&
    actions.some(({ name }) => leaf.transitions.has(name) || metaOf(leaf).say || metaOf(leaf).prompt);
  return {
    title: flow.title,
    persona: flow.persona,
    language,
    pauseMs: metas.findLast((meta) => meta.pauseMs)?.pauseMs,
    state: stateName(flow, snapshot),
    status: snapshot.status,
    turn: snapshot.turn,
    instructions: join(
      metas.map((meta) => meta.instructions),
      "\n",
    ),
    say,
    readBack,
    heard: isHeard(snapshot),
    prompt:
      join(
        speakers.map((meta) => meta?.prompt),
        " ",
      ) || undefined,
    guidance,
    context: Object.assign(
      Object.fromEntries(revealed.map((field) => [field, context[field] ?? null])),
      ...[...progress].map((facts) => facts?.(context, language)),
    ),
    ...options,
    working:
      Object.values(snapshot.effects).some((it) => !it.detached && !worksAside(flow, snapshot, it)) &&
      !leaves.some(asks),
    awaitsOperator: snapshot.approval !== undefined,
    parting,
  };
}

/** While consent is asked for, its text comes last and no other region asks anything: a yes must have one meaning. */
function speakersOf(leaves: AnyStateNode[], actions: ActionView[]): (Meta | undefined)[] {
  const [consent, second] = actions.filter((action) => action.consent);
  if (!consent) return leaves.map(speakerOf);
  if (second)
    throw new FlowError(`${consent.name} and ${second.name} are both open, so a yes could mean either.`);
  const asks = (leaf: AnyStateNode): boolean => candidates(leaf, consent.name).length > 0;
  return [...leaves.filter((leaf) => !asks(leaf)), ...leaves.filter(asks)]
    .map(speakerOf)
    .filter((meta) => meta?.mustHear);
}
