import { approvalsQuery, decisionBody } from "../../src/server/approvals-api.ts";
import { additionBody, operatorsQuery, permitBody } from "../../src/server/operators-api.ts";
import { json, type Operation } from "./operation.ts";

const RUN = { runId: "A run's whole id." };
const AFTER = { after: "The last page's `next`." };
const NAME = { name: "The operator's name." };
const PERMISSIONS = { permissions: "Any of `view`, `approve` and `administer`, and those that flows name." };
const NOBODY = "There is no such operator.";
const REMOVED = "The operator has been removed.";

function decision(verb: "approve" | "deny", summary: string): Operation {
  return {
    id: `${verb}Request`,
    route: `POST /approvals/{runId}/${verb}`,
    summary,
    description: "A decision needs a name, so `ADMIN_TOKEN` cannot make one. Repeating a decision is safe.",
    rights: ["approve"],
    body: decisionBody,
    fields: {
      ...RUN,
      digest: "That of the request which was shown, or at least its first 12 characters.",
      note: "For the journal, and for the flow.",
    },
    answers: {
      200: json("It is stored. Its effects may still be running.", "DecisionAnswer"),
      404: "There is no such run.",
      409: json(
        "The request has changed, timed out or been decided. With no `reason`, this node does not serve the run's flow.",
        "DecisionRefusal",
        "Problem",
      ),
      422: json("A guard refused it, it is not on offer, or the flow threw.", "DecisionRefusal"),
    },
  };
}

export const APPROVAL_OPERATIONS: Operation[] = [
  {
    id: "listApprovals",
    route: "GET /approvals",
    summary: "List the requests that wait for an operator",
    description:
      "A token with `view` sees all of them, and any other those that it may decide. Forks are left out. Go on until `next` is null, even after a short page.",
    rights: [],
    query: approvalsQuery,
    fields: AFTER,
    answers: { 200: json("A page of requests.", "ApprovalPage") },
  },
  {
    id: "getApproval",
    route: "GET /approvals/{runId}",
    summary: "Get what a run waits for",
    rights: ["view", "approve"],
    fields: RUN,
    answers: {
      200: json("The request.", "ApprovalRequest"),
      403: json("The token lacks the permission.", "ApprovalProblem"),
      404: json("There is no such run, or it waits for nobody.", "ApprovalProblem"),
    },
  },
  decision("approve", "Approve a request"),
  decision("deny", "Deny a request"),
];

export const OPERATOR_OPERATIONS: Operation[] = [
  {
    id: "getMe",
    route: "GET /me",
    summary: "Say whose token this is",
    rights: [],
    answers: { 200: json("Their name and permissions.", "Me") },
  },
  {
    id: "listOperators",
    route: "GET /operators",
    summary: "List operators",
    rights: ["administer"],
    query: operatorsQuery,
    fields: AFTER,
    answers: { 200: json("Up to 200 operators.", "OperatorPage") },
  },
  {
    id: "addOperator",
    route: "POST /operators",
    summary: "Add an operator",
    rights: ["administer"],
    body: additionBody,
    fields: { name: "What journals will call them. It cannot be `admin`.", ...PERMISSIONS },
    answers: {
      201: json("The operator, with their token.", "OperatorWithToken"),
      409: "An operator has the name, or once had it.",
    },
  },
  {
    id: "getOperator",
    route: "GET /operators/{name}",
    summary: "Get an operator, with each change to them",
    rights: ["administer"],
    fields: NAME,
    answers: { 200: json("The operator.", "OperatorHistory"), 404: NOBODY },
  },
  {
    id: "permitOperator",
    route: "PATCH /operators/{name}",
    summary: "Replace an operator's permissions",
    rights: ["administer"],
    body: permitBody,
    fields: { ...NAME, ...PERMISSIONS },
    answers: { 200: json("The operator.", "Operator"), 404: NOBODY, 409: REMOVED },
  },
  {
    id: "rotateOperatorToken",
    route: "POST /operators/{name}/rotate",
    summary: "Give an operator a new token, and revoke the old one",
    rights: ["administer"],
    fields: NAME,
    answers: { 200: json("The operator, with their token.", "OperatorWithToken"), 404: NOBODY, 409: REMOVED },
  },
  {
    id: "removeOperator",
    route: "DELETE /operators/{name}",
    summary: "Remove an operator",
    description: "Their token stops working at once, and their name is never used again.",
    rights: ["administer"],
    fields: NAME,
    answers: { 200: json("The operator.", "Operator"), 404: NOBODY, 409: REMOVED },
  },
];
