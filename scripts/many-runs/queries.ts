import { BUSINESS, nth } from "./fill.ts";

/** Each kind of list, with its title and its query. What is rare is looked for among the oldest runs. */
export function listQueries(runs: number): [title: string, query: Record<string, string>][] {
  const [old, deep] = [nth(42), nth(Math.round(runs / 10))];
  const before = `${deep.id}_${deep.at.getTime()}`;
  return [
    ["The first page", {}],
    ["A page nine tenths of the way down", { before }],
    ["`since` and `until`", { since: old.at.toISOString(), until: deep.at.toISOString() }],
    ["`flow`, common", { flow: "bank" }],
    ["`flow`, rare", { flow: "survey" }],
    ["`flow` and an old `version`", { flow: "bank", version: "2" }],
    ["`status`, common", { status: "done" }],
    ["`status`, rare", { status: "parked" }],
    ["`flow` and `status`, far down", { flow: "refund", status: "abandoned", before }],
    ["`flow` and `status`, with no match", { flow: "refund", status: "parked" }],
    ["`live`", { live: "true" }],
    ["`number`", { number: old.from }],
    ["`identity`", { identity: old.identity }],
    ["`prefix`", { prefix: old.id.slice(0, 8) }],
    ["`q`: one character of an id", { q: "a" }],
    ["`q`: eight", { q: old.id.slice(0, 8) }],
    ["`q`: a caller's number", { q: old.from.slice(2) }],
    ["`q`: the number that every run dialled", { q: BUSINESS }],
    ["`q`: a call's id", { q: old.callId }],
    ["`q`: an identity", { q: old.identity }],
    ["`q`: a common state", { q: "done" }],
    ["`q`: a rare state", { q: "transferring" }],
    ["`q`: a common state, in a rare flow", { q: "done", flow: "survey" }],
    ["`q`: a caller's number, with `flow` and `status`", { q: old.from, flow: "bank", status: "abandoned" }],
    ["`q`, with no match", { q: "nothing" }],
  ];
}
