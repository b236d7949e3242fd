import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Aim } from "./plan.ts";
import { endsRequest, type Message, MessageReader, statementOf, Transactions } from "./postgres-wire.ts";
import { targetsOf } from "./targets.ts";

/** Shared by the taps of all nodes, so that one commit springs it. */
export interface Trap {
  /** Undefined while it is not set. */
  aim: Aim | undefined;
  /** From now on the connection passes nothing more, either way, until its node ends it by dying. */
  spring(): void;
}

export interface DatabaseTap {
  port: number;
  close(): void;
}

function watch(client: Socket, server: Socket, trap: Trap): void {
  const requests = new MessageReader("client");
  const answers = new MessageReader("server");
  const transactions = new Transactions();
  let request: Message[] = [];
  /** An answer that is kept back until it shows whether the commit succeeded. */
  let kept: { aim: Aim; messages: Message[] } | undefined;
  let frozen = false;
  const send = (to: Socket, messages: Message[]): void => {
    if (messages.length > 0) to.write(Buffer.concat(messages.map(({ bytes }) => bytes)));
  };
  const spring = (): void => {
    frozen = true;
    trap.spring();
  };
  const parsed = new Map<string, string>();

  client.on("data", (chunk: Buffer) => {
    for (const message of requests.read(chunk)) {
      if (frozen) return;
      request.push(message);
      if (!endsRequest(message)) continue;
      const statement = statementOf(request, parsed);
      const committed = statement ? transactions.committedBy(statement) : [];
      const { aim } = trap;
      if (aim && targetsOf(committed).includes(aim.target)) {
        if (aim.moment === "before") return spring();
        kept = { aim, messages: [] };
      }
      send(server, request);
      request = [];
    }
  });

  server.on("data", (chunk: Buffer) => {
    const passed: Message[] = [];
    for (const message of answers.read(chunk)) {
      if (frozen) return;
      (kept?.messages ?? passed).push(message);
      if (!transactions.answered(message) || !kept) continue;
      const failed = kept.messages.some(({ type }) => type === "E");
      if (!failed && trap.aim === kept.aim) return spring();
      passed.push(...kept.messages);
      kept = undefined;
    }
    send(client, passed);
  });
}

/** Stands between one node and Postgres, so that a kill can be aimed at a commit with no hook in the node. */
export async function startDatabaseTap(
  postgres: { port: number | undefined },
  trap: Trap,
): Promise<DatabaseTap> {
  const clients = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (client) => {
    client.on("error", () => {});
    if (!postgres.port) return void client.resetAndDestroy();
    const server = connect({ host: "127.0.0.1", port: postgres.port, noDelay: true });
    clients.add(client);
    // What has been passed on is still delivered, as it would be by a network.
    server.on("error", () => {}).on("close", () => client.destroySoon());
    client.on("close", () => {
      clients.delete(client);
      server.destroySoon();
    });
    watch(client, server, trap);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    port: (listener.address() as AddressInfo).port,
    close() {
      listener.close();
      for (const client of clients) client.destroy();
    },
  };
}
