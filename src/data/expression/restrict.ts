import type { ASTNode } from "@marcbachmann/cel-js";
import { FlowError } from "../../core/errors.ts";
import { notAmong } from "../../core/unknown-name.ts";

/** By variable: its fields, or "whole" for one that is read as it is. */
export type Scope = Readonly<Record<string, readonly string[] | "whole">>;

export interface Restricted {
  program: string;
  /** The fields that it names, by variable. */
  reads: Map<string, Set<string>>;
}

const FUNCTIONS = ["has", "size", "string", "int", "double"];
const LOOPS = ["all", "exists", "exists_one", "filter", "map"];
// Not matches(), whose regular expressions can take exponential time.
const METHODS = [
  ...LOOPS,
  ..."size contains startsWith endsWith lowerAscii upperAscii trim substring split join".split(" "),
];

function refuse(...causes: string[]): void {
  if (causes[0]) throw new FlowError(causes[0]);
}

function literal(value: unknown): string {
  if (typeof value === "bigint" || typeof value === "number") {
    if (!(Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER)) refuse(`${value} is too large to be exact.`);
    return /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
  }
  if (typeof value === "object" && value !== null) refuse("Bytes and unsigned numbers cannot be used.");
  return JSON.stringify(value);
}

/**
 * Writes an expression out again as the CEL that is run, and refuses what a flow may not use. Every number
 * becomes a double, as in JSON: CEL would not add the int 1 to a number from the context.
 */
export function restrict(root: ASTNode, scope: Scope): Restricted {
  const reads: Restricted["reads"] = new Map();
  const locals: string[] = [];
  let parts = 0;
  const variableOf = (node: ASTNode): string | undefined =>
    node.op === "id" && Object.hasOwn(scope, node.args) && scope[node.args] !== "whole"
      ? node.args
      : undefined;

  /** A variable, or a part of one. It is paid for by whoever asks, so only the part that is taken counts. */
  function access(node: ASTNode): string {
    if (node.op === "[]") return `${access(node.args[0])}[${write(node.args[1])}]`;
    if (node.op === ".") {
      const [holder, field] = node.args;
      const variable = variableOf(holder);
      if (!variable) return `${access(holder)}.${field}`;
      const known = scope[variable];
      if (Array.isArray(known)) refuse(...notAmong(`a field of ${variable} here`, field, known));
      reads.set(variable, (reads.get(variable) ?? new Set<string>()).add(field));
      return `${variable}.${field}`;
    }
    if (node.op !== "id") return write(node);
    const { args: name } = node;
    if (variableOf(node)) refuse(`Name a field of ${name}, as in ${name}.field.`);
    if (Object.hasOwn(scope, name)) reads.set(name, new Set());
    else if (!locals.includes(name))
      refuse(
        `${name} is unknown. Start with ${Object.keys(scope).join(" or ")}, or for a text write "'${name}'".`,
      );
    return name;
  }

  function call(name: string, args: ASTNode[]): string {
    refuse(...notAmong("a function", name, FUNCTIONS));
    const [first] = args;
    if (name !== "has") {
      const written = `${name}(${args.map(write).join(", ")})`;
      return name === "string" ? written : `double(${written})`;
    }
    if (first?.op !== ".") throw new FlowError("has() takes a field, as in has(event.email).");
    // A variable is given every field that is named, with null for one that is missing.
    return variableOf(first.args[0]) ? `(${access(first)} != null)` : `has(${access(first)})`;
  }

  function method(name: string, receiver: ASTNode, args: ASTNode[]): string {
    refuse(...notAmong("a method", name, METHODS));
    const holder = write(receiver);
    const [first, ...rest] = args;
    if (LOOPS.includes(name) && first?.op === "id") {
      if (Object.hasOwn(scope, first.args)) refuse(`${first.args} is taken. Give the item another name.`);
      locals.push(first.args);
      const before = parts;
      const body = rest.map(write).join(", ");
      locals.pop();
      return `repeated(${holder}, ${literal(parts - before)}).${name}(${first.args}, ${body})`;
    }
    const on = `paid(${holder}).${name}`;
    if (name === "join" && first && first.op !== "value")
      refuse('join() takes a plain text, as in join(", ").');
    const given = args.map(write).map((it) => (name === "substring" ? `int(${it})` : it));
    return name === "size" ? `double(${on}(${given.join(", ")}))` : `${on}(${given.join(", ")})`;
  }

  function write(node: ASTNode): string {
    parts += 1;
    switch (node.op) {
      case "value":
        return literal(node.args);
      case "id":
      case ".":
      case "[]":
        return `paid(${access(node)})`;
      case ".?":
      case "[?]":
        throw new FlowError("Use has() for a field that may be missing.");
      case "call":
        return call(...node.args);
      case "rcall":
        return method(...node.args);
      case "list":
        return `dyn([${node.args.map(write).join(", ")}])`;
      case "map":
        return `dyn({${node.args.map((entry) => entry.map(write).join(": ")).join(", ")}})`;
      case "?:":
        return `(${write(node.args[0])} ? dyn(${write(node.args[1])}) : dyn(${write(node.args[2])}))`;
      case "!_":
      case "-_":
        return `(${node.op[0]}${write(node.args)})`;
      case "+":
        return `plus(${node.args.map(write).join(", ")})`;
      default:
        return `(${node.args.map(write).join(` ${node.op} `)})`;
    }
  }

  return { program: write(root), reads };
}
