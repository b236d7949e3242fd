import type { Flow } from "../core/flow.ts";
import { actionOf } from "../core/forms/form.ts";
import { memoryOf } from "../core/forms/memory.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { CHANGE_LANGUAGE } from "../core/language-change.ts";
import { activeNodes, type Snapshot } from "../core/snapshot.ts";
import { metaOf } from "../core/state-nodes.ts";
import { combinations, type Literals, samplesOf } from "../core/values/samples.ts";
import type { Setting, Value } from "../core/values/value.ts";
import type { ActionView, View } from "../core/view.ts";
import { literalsFor } from "./literals.ts";
import { type Choices, type Move, START } from "./moves.ts";

/** Events that only the server may send. */
const FORGED = ["operator.approved", "call.spoken", "call.ended", "xstate.init", "xstate.stop"];

/** All that a model might send, whatever it has been told. */
export class HostileModel {
  readonly #flow: Flow;
  readonly #setting: Setting;
  readonly #literals: Map<string, Literals>;
  readonly #requests: string[];
  readonly #plain = new Map<string, Move[]>();
  readonly #samples = new WeakMap<Value, Json[]>();

  constructor(flow: Flow) {
    this.#flow = flow;
    this.#setting = { language: flow.language, now: START };
    this.#literals = new Map([...flow.actions.keys()].map((name) => [name, literalsFor(flow, name)]));
    this.#requests = Object.keys(flow.definition.requests ?? {}).map(actionOf);
  }

  /** With each of the state's own actions, and with a change of language. */
  offered(view: View, snapshot: Snapshot): Choices {
    const choices: Choices = { usual: [], detours: [] };
    for (const action of view.actions) {
      if (action.form) this.#fill(action, snapshot, choices);
      else choices.usual.push(...this.#plainly(action));
    }
    if (view.repairs.some(({ name }) => name === CHANGE_LANGUAGE)) {
      const keyed = view.secret === "keyed" || undefined;
      for (const [language, it] of this.#flow.languages) {
        if (it !== view.language)
          choices.detours.push({ kind: "act", action: CHANGE_LANGUAGE, params: { language }, keyed });
      }
    }
    return choices;
  }

  /** What it has not been offered, or may not send as it does. The state alone decides whether these are refused. */
  forbidden(view: View): Move[] {
    const act = (action: string, params: JsonObject = {}): Move & { kind: "act" } => ({
      kind: "act",
      action,
      params,
    });
    const own = [...this.#flow.actions].flatMap(([name, { params = {}, consent }]): Move[] => {
      const offered = view.actions.find((it) => it.name === name);
      const [valid] = combinations(params, this.#literalsOf(name), this.#setting);
      if (!offered) return [consent ? { kind: "agree", action: name } : act(name, valid)];
      return [
        act(name, { ...valid, type: "operator.approved" }),
        ...(offered.form ? [] : [{ ...act(name, valid), stale: true } as const]),
        ...(consent || offered.keypadOnly ? [act(name, valid)] : []),
      ];
    });
    const tools = [...this.#flow.tools.keys()].filter((tool) =>
      view.lookups.every(({ name }) => name !== tool),
    );
    return [...own, ...FORGED.map((it) => act(it)), ...tools.map((tool): Move => ({ kind: "lookUp", tool }))];
  }

  #literalsOf(action: string): Literals {
    return this.#literals.get(action) ?? { texts: [], numbers: [] };
  }

  #plainly({ name: action, params, consent, keypadOnly }: ActionView): Move[] {
    const keyed = keypadOnly || undefined;
    const moves =
      this.#plain.get(action) ??
      combinations(params, this.#literalsOf(action), this.#setting).map(
        (it): Move => (consent ? { kind: "agree", action } : { kind: "act", action, params: it, keyed }),
      );
    this.#plain.set(action, moves);
    return moves;
  }

  #samplesOf(action: string, value: Value): Json[] {
    const found =
      this.#samples.get(value) ??
      samplesOf(value, this.#literalsOf(action), this.#setting).map((it) => it ?? "none");
    this.#samples.set(value, found);
    return found;
  }

  /** The usual way through a form is one request at a time, with an everyday answer to each question. */
  #fill({ name: action, params, form }: ActionView, snapshot: Snapshot, { usual, detours }: Choices): void {
    const act = (given: JsonObject): Move => ({ kind: "act", action, params: given });
    const everything: JsonObject = {};
    for (const [field, value] of Object.entries(params).filter(([name]) => form?.fields.includes(name))) {
      for (const [at, raw] of this.#samplesOf(action, value).entries()) {
        (at === 0 && field === form?.asking ? usual : detours).push(act({ [field]: raw }));
        if (at === 0) everything[field] = raw;
      }
    }
    if (Object.keys(everything).length > 1) detours.push(act(everything));
    if (!this.#requests.includes(action)) return;
    const { agenda } = memoryOf(snapshot.context);
    const served = activeNodes(this.#flow, snapshot).some((node) => metaOf(node).agenda);
    (agenda.length === 0 && served ? usual : detours).push(act({ request: "new" }));
    if (agenda.length > 0) detours.push(act({ request: "new", first: true }));
  }
}
