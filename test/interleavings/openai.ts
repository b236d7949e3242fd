import { WebSocket } from "ws";
import { Connection } from "../../src/testing/realtime/connection.ts";
import { Rejection } from "../../src/testing/realtime/rejection.ts";
import { Session } from "../../src/testing/realtime/session.ts";
import { Watch } from "../../src/testing/strict/watch.ts";
import { watchEarlyReplies } from "./early-replies.ts";
import { decide } from "./mind.ts";
import { ModelLog } from "./model-log.ts";
import { socketPair } from "./socket-pair.ts";
import { tap } from "./tap.ts";

/** Past every deadline that the client has. */
const HANG_MS = 12_000;
const LIFETIME_MS = 60 * 60_000;
const SHORT_LIFE_MS = 40_000;
const REFUSALS = { refuse: 503, bad_key: 401, hang: 504 };

/** The emulator's own sessions, with no network, misbehaving as the scenario says. */
export class OpenAi {
  #world;
  #sounds;
  #logs;
  #watch = new Watch();
  #unasked = new Set();
  #latest;

  constructor(world, sounds, logs) {
    this.#world = world;
    this.#sounds = sounds;
    this.#logs = logs;
  }

  /** No client can help losing a race to a response that it did not ask for. */
  get violations() {
    const early = this.#logs.flatMap(({ earlyReplies = [] }) => earlyReplies.map(({ id }) => id));
    const unasked = new Set([...this.#unasked, ...early]);
    return this.#watch.violations.filter((text) => !unasked.has(/active response: (\w+)/.exec(text)?.[1]));
  }

  connect = (url) => {
    const world = this.#world;
    const { client, server } = socketPair(world);
    const log = new ModelLog(world, `openai ${this.#logs.length + 1}`);
    const fault = world.faultOf("connect");
    const ear = this.#sounds.ear();
    log.shortLived = fault === "short_lived";
    this.#logs.push(log);
    client.on("sent", (text) => {
      if (text.startsWith('{"type":"response.create"') && world.faultOf("request"))
        this.disturb("start_unasked");
    });
    client.on("closing", () => log.closed());
    client.on("close", (code) => {
      if (log.closedAt === undefined) log.failed(`the socket closed with ${code}`);
      log.closed();
    });
    world.after({ slow: world.between(1_000, 4_500), hang: HANG_MS }[fault] ?? world.between(30, 400), () => {
      if (client.readyState !== WebSocket.OPEN) return;
      if (fault in REFUSALS) {
        log.failed("the connection was refused");
        client.emit("error", new Error(`Unexpected server response: ${REFUSALS[fault]}`));
        return;
      }
      server.emitLater("open");
      this.#accept({ client, server, log, ear }, url.searchParams.get("model"));
    });
    return client;
  };

  disturb(how) {
    const { server, connection, session } = this.#latest ?? {};
    if (server?.readyState !== WebSocket.OPEN) return;
    this.#world.note("fault", `model: ${how}`);
    if (how === "drop") session.drop();
    else if (how === "expire")
      connection.closeWith(1001, new Rejection("session_expired", "It has expired."));
    else if (
      session.config.instructions &&
      session.responses.every(({ status }) => status !== "in_progress")
    ) {
      server.emit("message", '{"type":"response.create"}');
      this.#unasked.add(session.responses.at(-1).id);
    }
  }

  #accept(link, model) {
    const world = this.#world;
    const faults = {};
    const { server, log } = link;
    const turn = tap(link, (words) => session.willHear(words));
    const connection = new Connection(server, this.#watch, faults);
    const skipMs = log.shortLived ? LIFETIME_MS - SHORT_LIFE_MS : 0;
    const updates = world.wire(0, 40);
    const session = new Session(connection, model, {
      clock: {
        now: () => world.clock.now() - skipMs,
        after: (ms, end) => world.clock.after(ms - skipMs, end),
      },
      watch: this.#watch,
      faults,
      script: (asked) => this.#reply(asked, session, log),
      updates: {
        pass(apply) {
          const fault = world.faultOf("update");
          updates(
            () => {
              faults.rejectUpdates = fault === "reject";
              apply();
            },
            { slow: world.between(300, 4_500), hang: HANG_MS }[fault],
          );
        },
      },
      transcripts: {
        pass(send) {
          const fault = world.faultOf("transcript");
          const type = "conversation.item.input_audio_transcription.failed";
          const failure = { type, item_id: turn.itemId, content_index: 0, error: {} };
          const ms = { trail: world.between(800, 2_500), trail_long: world.between(2_500, 9_000) }[fault];
          if (fault === "never") return;
          world.after(ms ?? world.between(50, 600), fault === "fail" ? () => session.send(failure) : send);
        },
      },
    });
    watchEarlyReplies(link, session, world);
    this.#latest = { server, connection, session };
  }

  #reply({ instructions, items }, session, log) {
    const world = this.#world;
    const fault = world.faultOf("reply");
    const last = items.findLast(({ kind }) => kind !== "system");
    const outputs = decide(instructions, last?.kind === "caller" ? last.text : undefined, fault);
    let ms = { slow: world.between(2_000, 8_000), hang: HANG_MS }[fault] ?? world.between(100, 700);
    if (fault === "drop") world.after(ms + world.between(0, 200), () => session.drop());
    const hold = (midItem) => ({ hold: world.pause(ms), midItem });
    return [
      hold(false),
      ...outputs.flatMap((output) => {
        if (output.say) log.note(`will say "${output.say}"`);
        ms += world.between(10, 200);
        return [output, hold(true)];
      }),
    ];
  }
}
