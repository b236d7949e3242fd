import { Chat } from "../agents/chat/chat.ts";
import { resolveModel } from "../agents/model.ts";
import type { Flow } from "../core/flow.ts";
import type { TransferOutcome } from "../core/input.ts";
import { readSettings } from "../server/settings.ts";
import { costOf, usageByStep } from "../store/usage-totals.ts";
import { eventRows, stepRows } from "./chat-rows.ts";
import { ChatTerminal } from "./chat-terminal.ts";
import { loadEnvironment } from "./environment.ts";
import { listingOf, refuseUnknown } from "./listing.ts";
import { registryAt } from "./load-registry.ts";
import { printable } from "./printable.ts";
import { costWords } from "./progress.ts";
import { stopSignal } from "./serve.ts";
import { startBeside } from "./start-beside.ts";
import { UsageError } from "./usage-error.ts";

export interface ChatOptions {
  from?: string;
  to?: string;
  transfer: TransferOutcome;
  registry?: string;
}

export function requireCaller({ name, calls }: Flow): void {
  if (!calls)
    throw new UsageError(`${name} has calls: false, so there is no caller to play. Use: ringfence run`);
}

async function converse(chat: Chat, terminal: ChatTerminal): Promise<void> {
  const over = Promise.race([chat.finished, terminal.left, stopSignal()])
    .then(() => chat.hangUp())
    .then(() => undefined);
  for (;;) {
    await Promise.race([chat.paused(), over]);
    const line = await Promise.race([over, terminal.read()]);
    if (line === undefined) return;
    if (!terminal.interactive) await Promise.race([chat.callersTurn(), over]);
    const problem = chat.type(line);
    if (problem) terminal.row("", `That was not sent. ${problem}`);
  }
}

export async function chat(flowName: string, { registry, ...line }: ChatOptions): Promise<void> {
  // Real carriers' credentials are left out, so that no command can reach a real call.
  const own = Object.entries(loadEnvironment()).filter(([name]) => !/^(TWILIO|TELNYX)_/.test(name));
  const settings = readSettings({
    LOG_LEVEL: "warn",
    ...Object.fromEntries(own),
    HOST: "127.0.0.1",
    PORT: "0",
  });
  const listing = await listingOf(flowName, await registryAt(registry));
  if ("flow" in listing) requireCaller(listing.flow);
  resolveModel(settings.models);
  refuseUnknown(listing, settings.storage);

  await using parts = new AsyncDisposableStack();
  const { runtime, directory, db } = parts.adopt(await startBeside(listing, settings), (it) => it.close());
  const [flow] = directory.flows;
  requireCaller(flow);
  const terminal = parts.adopt(new ChatTerminal(process.stdin, process.stdout), (it) => it.close());
  let request: string | undefined;
  const session = new Chat({
    ...line,
    flow,
    runtime,
    models: settings.models,
    printed: () => terminal.printed(),
    onEvent(event) {
      if (event.type === "state") terminal.hide(event.secret);
      for (const row of eventRows(event, terminal.interactive)) terminal.row(...row);
    },
    onStep(entry, { snapshot: { approval } }) {
      for (const row of stepRows(entry)) terminal.row(...row);
      if (approval && approval.digest !== request)
        terminal.row("review", `waits for an operator: ${approval.title}. See: ringfence approvals`);
      request = approval?.digest;
    },
  });
  await converse(session, terminal).finally(() => terminal.close());
  await session.hangUp();
  await runtime.close();

  const { run, failure, endCause } = session;
  if (run) terminal.row("cost", costWords(costOf(await usageByStep(db, run.id))));
  if (run) terminal.row("run", run.id);
  if (failure) throw new Error(printable(failure));
  if (!run || endCause === "server_error") throw new Error("The chat failed. The log above has the cause.");
}
