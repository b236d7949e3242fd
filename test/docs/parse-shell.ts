import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { createProgram } from "../../src/cli/program.ts";
import { isShipped } from "../../src/cli/shipped-flow.ts";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { readSettings } from "../../src/server/settings.ts";
import { PAGES, textAt } from "./manual.ts";

/** Other people's programs, of which only the shell's syntax is checked. */
const FOREIGN = "cd cp docker git jq kubectl mkdir node npm npx openssl printf sed".split(" ");
const VARIABLE = /^([A-Za-z]\w*)=(.*)$/s;
const RUN = "acd4e235-0000-4000-8000-000000000000";
/** Flows that a page publishes or tells its reader to, and then calls by name. */
const PUBLISHED = ["poll", "renewals"];

export const commandsIn = (command) => [command, ...command.commands.flatMap(commandsIn)];

/** The simple commands of a script, each as its words, without redirections. */
function commandsOf(script) {
  const commands = [];
  for (const line of script.replaceAll("\\\n", "").split("\n")) {
    const tokens = parse(line, (name) => ({ RUN, "": "" })[name] ?? "0123456789abcdef");
    commands.push([]);
    for (const [at, token] of tokens.entries()) {
      const word = typeof token === "string" ? token : token.pattern;
      if (/^[|&;()]+$/.test(token.op ?? "")) commands.push([]);
      else if (word !== undefined && !/^[<>]/.test(tokens[at - 1]?.op ?? "")) commands.at(-1).push(word);
    }
  }
  return commands.filter((words) => words.length > 0);
}

export function checkSettings(environment) {
  const known = PAGES.find(({ name }) => name === "settings").spans;
  const unknown = Object.keys(environment).filter((name) => !known.includes(name));
  if (unknown.length > 0)
    throw new Error(
      `docs/settings.md has no ${unknown.join(" or ")}. Name a variable that is no setting in lower case.`,
    );
  readSettings(environment);
}

function parseRingfence(args) {
  const program = createProgram();
  for (const command of commandsIn(program)) {
    command.configureOutput({ writeErr() {}, writeOut() {} });
    if (command.commands.length > 0) continue;
    command.action(() => {
      if (command.registeredArguments[0]?.name() !== "flow") return;
      for (const given of [command.processedArgs[0] ?? []].flat()) {
        const flow = given.split("=").at(-1);
        if (!/[./]/.test(flow) && !isShipped(flow) && !PUBLISHED.includes(flow))
          throw new Error(`No flow is shipped as ${flow}.`);
      }
    });
  }
  program.parse(args, { from: "user" });
}

function parseCurl(args) {
  const path = args.map((it) => /^(?:https?:\/\/)?[\w.-]+(?::\d+)?(\/[^?]*)/.exec(it)?.[1]).find(Boolean);
  if (!path) throw new Error("curl is given no address.");
  const sends = args.some((it) => /^(-d|--data.*|--json)$/.test(it));
  const method = args.includes("-X") ? args[args.indexOf("-X") + 1] : sends ? "POST" : "GET";
  const { paths } = JSON.parse(textAt("schema/openapi.json"));
  const fits = (route) => new RegExp(`^(/api)?${route.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
  const inApi = Object.keys(paths).some((route) => fits(route) && paths[route][method.toLowerCase()]);
  if (!inApi && !/^GET \/(healthz|readyz|metrics)$/.test(`${method} ${path}`))
    throw new Error(`The server has no route ${method} ${path}.`);
}

/** A script's flags are declared in itself, or in a folder beside it whose name starts with its own. */
function parseScript(path, args) {
  if (!existsSync(join(PACKAGE_ROOT, path))) throw new Error(`There is no ${path}.`);
  if (path === "scripts/test") return;
  const source = readdirSync(join(PACKAGE_ROOT, "scripts"), { recursive: true })
    .map((file) => `scripts/${file}`)
    .filter((file) => file.startsWith(path) && statSync(join(PACKAGE_ROOT, file)).isFile())
    .map(textAt)
    .join("\n");
  for (const flag of args.filter((it) => it.startsWith("--")))
    if (!new RegExp(`${flag.split("=")[0]}(?![\\w-])`).test(source))
      throw new Error(`${path} has no ${flag}.`);
}

function parseCommand([name, ...args]) {
  if (name === "ringfence" || name === "scripts/ringfence") parseRingfence(args);
  else if (/^(npx ringfence$|node scripts\/)/.test(`${name} ${args[0]}`)) parseCommand(args);
  else if (name === "scripts/start") parseRingfence(["serve", ...args, "bank"]);
  else if (name.startsWith("scripts/")) parseScript(name, args);
  else if (name === "curl") parseCurl(args);
  else if (!FOREIGN.includes(name))
    throw new Error(
      `${name} is no known command. If it is another's program, add it to FOREIGN in test/docs/parse-shell.ts.`,
    );
}

/** Throws at a command, flag, setting or route that does not exist. Nothing is run. */
export function parseShell(script) {
  execFileSync("bash", ["-n"], { input: script, stdio: "pipe" });
  const environment = {};
  for (const words of commandsOf(script)) {
    if (words[0] === "export") words.shift();
    while (VARIABLE.test(words[0] ?? "")) {
      const [, name, value] = VARIABLE.exec(words.shift());
      if (name === name.toUpperCase()) environment[name] = value;
    }
    if (words.length > 0) parseCommand(words);
  }
  checkSettings(environment);
}
