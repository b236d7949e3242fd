import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { DeclinedError, effect, UnknownOutcomeError } from "ringfence";
import { expect } from "vitest";

type Order = { cents: number };

// The provider answers with the status that it is sent as a key.
await using provider = createServer(({ headers }, reply) =>
  reply.writeHead(Number(headers["idempotency-key"])).end("{}"),
);
await once(provider.listen(0, "127.0.0.1"), "listening");
const CHARGES_URL = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;

// EXAMPLE

const answered = (key: string) => charge.run({ cents: 40_00 }, { key } as never);
expect(await answered("200")).toEqual({});
await expect(answered("402")).rejects.toThrow(DeclinedError);
await expect(answered("503")).rejects.toThrow(UnknownOutcomeError);
