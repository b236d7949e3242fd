import type { Exchange } from "../exchange.ts";
import type { Route, WebhookReply } from "../route.ts";
import type { Form } from "./account.ts";
import { readOverrides } from "./overrides.ts";
import { type Dial, parseTwiml, type Verb } from "./twiml.ts";

const REQUEST_LIMIT = 100;

/** What TwiML can do to a call. */
export interface Controls {
  request(url: string, fields: Form): Promise<WebhookReply>;
  /** Posts to a `<Dial>`'s action, and ignores the TwiML in the reply. */
  tell(url: string, fields: Form): Promise<void>;
  connect(url: string, parameters: Record<string, string>): void;
  disconnect(): void;
  say(text: string, language: string): void;
  /** Gives a function that ends the other leg. `done` is called however that leg ends. */
  dial(verb: Dial, done: (outcome: Form) => Promise<void>): () => Promise<void>;
  readonly repeatsAction: boolean;
  end(reason: string): void;
}

/** Runs a call's TwiML. */
export class Interpreter {
  readonly #exchange: Exchange;
  readonly #route: Route;
  readonly #controls: Controls;
  #documentUrl: string | undefined;
  #verbs: Verb[] = [];
  #said = "";
  #requests = 0;
  #streaming = false;
  #stopped = false;
  /** Counts abandoned documents, so that what one of them was waiting for cannot resume it. */
  #epoch = 0;
  #cancelVerb: (() => unknown) | undefined;

  constructor(exchange: Exchange, route: Route, controls: Controls) {
    this.#exchange = exchange;
    this.#route = route;
    this.#controls = controls;
  }

  get started(): boolean {
    return this.#epoch > 0;
  }

  /** Abandons the present document for another. One that was given inline has no URL. */
  run(verbs: Verb[], url?: string): void {
    void this.#abandon();
    this.#documentUrl = url;
    this.#verbs = verbs;
    this.#next();
  }

  load(url: string, reply: WebhookReply): void {
    try {
      if (!reply.ok) throw new Error(`${url} gave HTTP ${reply.status}.`);
      if (!/^(text|application)\/xml$/.test(reply.type)) {
        throw new Error(`TwiML needs the content type text/xml, not "${reply.type}".`);
      }
      this.run(parseTwiml(reply.text), url);
    } catch (error) {
      this.#fail(error);
    }
  }

  async fetch(url: string, fields: Form = {}): Promise<void> {
    if (this.#stopped) return;
    if (++this.#requests > REQUEST_LIMIT) {
      return this.#fail(new Error(`The call was redirected over ${REQUEST_LIMIT} times.`));
    }
    void this.#abandon();
    const epoch = this.#epoch;
    try {
      const reply = await this.#controls.request(url, fields);
      if (epoch === this.#epoch) this.load(url, reply);
    } catch (error) {
      // A server that has been stopped broke no rule.
      if (epoch === this.#epoch) this.#controls.end(`the redirect failed with ${error}`);
    }
  }

  streamLost(): void {
    if (!this.#streaming) return;
    this.#streaming = false;
    this.#next();
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#abandon();
  }

  async #abandon(): Promise<void> {
    const cancel = this.#cancelVerb;
    this.#epoch++;
    this.#cancelVerb = undefined;
    this.#streaming = false;
    this.#controls.disconnect();
    await cancel?.();
  }

  #next(): void {
    if (this.#stopped) return;
    try {
      this.#perform(this.#verbs.shift());
    } catch (error) {
      this.#fail(error);
    }
  }

  #perform(step: Verb | undefined): void {
    const { clock, speed } = this.#exchange;
    switch (step?.verb) {
      case "Connect":
        if (step.action !== undefined) this.#verbs = [{ verb: "Redirect", url: step.action }];
        this.#streaming = true;
        this.#controls.connect(step.url, step.parameters);
        break;
      case "Dial":
        this.#dial(step);
        break;
      case "Say":
        this.#controls.say(step.text, step.language);
        this.#said = `, after <Say> "${step.text}"`;
        this.#next();
        break;
      case "Pause":
        this.#cancelVerb = clock.after((step.seconds * 1000) / speed, () => this.#next());
        break;
      case "Redirect":
        void this.fetch(this.#absolute(step.url));
        break;
      case "Reject":
        this.#controls.end(`the <Reject> verb, reason ${step.reason}`);
        break;
      default:
        this.#controls.end(`${step ? "the <Hangup> verb" : "the TwiML ran out"}${this.#said}`);
    }
  }

  #dial(step: Dial): void {
    const action = step.action && this.#absolute(step.action);
    const statusCallback = step.statusCallback && this.#absolute(step.statusCallback);
    const epoch = this.#epoch;
    this.#cancelVerb = this.#controls.dial({ ...step, statusCallback }, async (outcome) => {
      const current = epoch === this.#epoch;
      if (!action) return current ? this.#next() : undefined;
      await (current ? this.fetch(action, outcome) : this.#controls.tell(action, outcome));
      if (this.#controls.repeatsAction) await this.#controls.tell(action, outcome);
    });
  }

  /** Throws if the address is not the server's. */
  #absolute(url: string): string {
    const href = URL.parse(url, this.#documentUrl)?.href;
    if (!href) throw new Error(`The URL ${url} is malformed, or relative in TwiML that was given inline.`);
    this.#route.local(readOverrides(href).url, "http");
    return href;
  }

  #fail(error: unknown): void {
    const { message } = error as Error;
    this.#exchange.watch.violation(message);
    this.#controls.end(message.replace(/\.$/, ""));
  }
}
