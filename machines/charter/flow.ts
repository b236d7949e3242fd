import { defineFlow } from "ringfence";
import { chartering } from "ringfence/agents";
import { assign } from "xstate";
import { z } from "zod";

const REVIEW_MS = 7 * 24 * 60 * 60_000;

const { inputs, effects, actions } = chartering();

export default defineFlow({
  name: "charter",
  title: "Turn a procedure into a flow",
  calls: false,
  inputs,
  effects,
  context: ({ input }) => ({
    procedure: input.procedure ?? "",
    registry: input.registry ?? "",
    askedName: input.name ?? "",
    rounds: input.rounds ?? 1,
    round: 0,
    definition: "",
    remarks: [] as string[],
    findings: "",
    diagram: "",
    notes: [] as string[],
    name: "",
    reach: [] as string[],
    check: "",
    checkedText: "",
    approvedText: "",
    decidedBy: "",
    version: 0,
    error: "",
  }),
  output: {
    schema: z.object({ name: z.string(), version: z.int(), approvedBy: z.string() }),
    from: ({ name, version, decidedBy }) => ({ name, version, approvedBy: decidedBy }),
  },
  actions,
  invariants: [
    { each: "publish", needs: ["examine.done", "reviewing", "operator.approved"] },
    { atMostOnce: "publish" },
    {
      name: "an operator is shown only a text that was found sound",
      in: "reviewing",
      requires: ({ context }) => context.checkedText === context.definition,
    },
    {
      name: "what is published is the very text that was found sound, and that a named operator approved",
      in: "publishing",
      requires: ({ context: { definition, checkedText, approvedText, decidedBy } }) =>
        definition === checkedText && definition === approvedText && decidedBy !== "",
    },
    { never: "drafting", after: "approved" },
    {
      name: "no more drafts than rounds",
      in: "drafting",
      requires: ({ context }) => context.round <= context.rounds,
    },
  ],
  machine: {
    initial: "drafting",
    states: {
      drafting: {
        entry: assign({ round: ({ context }) => context.round + 1 }),
        invoke: {
          src: "draft",
          input: ({ context }) => ({
            procedure: context.procedure,
            registry: context.registry,
            name: context.askedName,
            round: context.round,
            lastDraft: context.definition,
            findings: context.findings,
            diagram: context.diagram,
            notes: context.notes,
          }),
          onDone: { target: "examining", actions: assign(({ event }) => event.output) },
          onError: { target: "failed", actions: assign({ error: ({ event }) => messageOf(event.error) }) },
        },
      },
      examining: {
        invoke: {
          src: "examine",
          input: ({ context: { definition, askedName, procedure, notes } }) => ({
            definition,
            name: askedName,
            procedure,
            notes,
          }),
          onDone: [
            { guard: ({ event }) => event.output === null, target: "drafted" },
            {
              guard: ({ event }) => event.output?.sound === true,
              target: "reviewing",
              actions: assign(({ event }) => {
                const { name, definition, diagram, reach, check } = event.output;
                return { name, definition, diagram, reach, check, checkedText: definition, findings: "" };
              }),
            },
            {
              target: "unsound",
              actions: assign({
                findings: ({ event }) => event.output.findings,
                diagram: ({ event }) => event.output.diagram,
              }),
            },
          ],
          onError: { target: "failed", actions: assign({ error: ({ event }) => messageOf(event.error) }) },
        },
      },
      unsound: {
        always: [
          { guard: ({ context }) => context.round < context.rounds, target: "drafting" },
          { target: "outOfRounds" },
        ],
      },
      reviewing: {
        meta: {
          approval: {
            title: "Let ringfence charter publish the new flow {name}",
            show: ["definition", "diagram", "check", "reach"],
            modelWords: ["remarks"],
            // As `ringfence publish` needs, so that whoever approves refunds cannot put a flow on the phones.
            permission: "administer",
          },
        },
        after: { [REVIEW_MS]: "expired" },
        on: {
          "operator.approved": {
            target: "approved",
            actions: assign({
              approvedText: ({ context }) => context.definition,
              decidedBy: ({ event }) => event.operator,
            }),
          },
          "operator.denied": [
            {
              guard: ({ context, event }) => event.note.trim() !== "" && context.round < context.rounds,
              target: "sentBack",
              actions: assign({ notes: ({ context, event }) => [...context.notes, event.note] }),
            },
            { target: "denied", actions: assign({ decidedBy: ({ event }) => event.operator }) },
          ],
        },
      },
      // A decision may be stored by a process that has neither the registry nor the model, so these three wait.
      drafted: { on: { TAKE_UP: "examining" } },
      sentBack: { on: { TAKE_UP: "drafting" } },
      approved: { on: { TAKE_UP: "publishing" } },
      publishing: {
        invoke: {
          src: "publish",
          input: ({ context }) => ({ definition: context.definition, by: context.decidedBy }),
          onDone: { target: "published", actions: assign({ version: ({ event }) => event.output.version }) },
          onError: { target: "failed", actions: assign({ error: ({ event }) => messageOf(event.error) }) },
        },
      },
      published: { type: "final" },
      outOfRounds: { type: "final", meta: { fails: "The last draft, of round {round}, is not sound." } },
      denied: { type: "final", meta: { fails: "{decidedBy} denied the draft of round {round}." } },
      expired: { type: "final", meta: { fails: "Nobody decided on the draft in 7 days." } },
      failed: { type: "final", meta: { fails: "{error}" } },
    },
  },
});

function messageOf(error: unknown): string {
  return String(Object(error).message);
}
