import type { ServerResponse } from "node:http";
import { keep } from "../strict/bounded.ts";
import { randomId } from "../strict/encoding.ts";
import { type HttpRequest, type LoopbackServer, listen, mediaType } from "../strict/loopback-server.ts";
import { Watch } from "../strict/watch.ts";
import { sendError, sendReply } from "./reply.ts";
import { parseBody, requestOf } from "./request.ts";
import type { ChatRequest, ChatScript, ScriptedModelOptions, ScriptedReply } from "./types.ts";

const MODEL = "scripted";

/**
 * OpenAI's chat completions on loopback, with a script in place of the model. A list is used in order.
 *
 * @example
 * await using model = await ScriptedModel.start([{ status: 429, retryAfter: 1 }, { json: { dish: "Soup" } }]);
 * // Run the flow with `model.settings` in its environment, then:
 * expect(model.violations).toEqual([]);
 */
export class ScriptedModel {
  /** Each request that broke the API's rules, or that the script had no reply for. */
  readonly violations: string[];
  /** Those that were put to the script. */
  readonly requests: ChatRequest[] = [];
  readonly #apiKey = randomId("sk-scripted-");
  readonly #script: ChatScript;
  readonly #watch: Watch;
  #held = Promise.withResolvers<void>();
  #count = 0;
  #server!: LoopbackServer;

  private constructor(script: ChatScript, { deadlineMs }: ScriptedModelOptions) {
    this.#script = script;
    this.#watch = new Watch(deadlineMs);
    this.violations = this.#watch.violations;
  }

  static async start(script: ChatScript, options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
    const model = new ScriptedModel(script, options);
    model.#server = await listen(model.#watch, (request, response) => model.#serve(request, response));
    return model;
  }

  /** To spread into an environment. */
  get settings(): { AGENT_MODEL: string; AGENT_BASE_URL: string; AGENT_API_KEY: string } {
    return { AGENT_MODEL: MODEL, AGENT_BASE_URL: `${this.#server.origin}/v1`, AGENT_API_KEY: this.#apiKey };
  }

  /** Waits for the request with this index, counted from 0. */
  async request(index = 0): Promise<ChatRequest> {
    const find = (): ChatRequest | undefined => this.requests.find((it) => it.index === index);
    await this.#watch.until(() => find() !== undefined, `request ${index} to the model`);
    return find() as ChatRequest;
  }

  until(predicate: () => boolean, what = "a condition"): Promise<void> {
    return this.#watch.until(predicate, what);
  }

  /** Sends the replies that are being held now. */
  release(): void {
    this.#held.resolve();
    this.#held = Promise.withResolvers();
  }

  async close(): Promise<void> {
    await this.#server.close();
    this.#watch.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #serve({ method, path, headers, text }: HttpRequest, response: ServerResponse): Promise<void> {
    const refuse = (status: number, why: string): void => {
      this.#watch.violation(why);
      sendError(response, status, why);
    };
    if (method !== "POST" || path !== "/v1/chat/completions")
      return refuse(404, `There is no ${method} ${path}.`);
    if (headers.authorization !== `Bearer ${this.#apiKey}`)
      return refuse(401, "The API key is wrong or missing.");
    if (mediaType(headers) !== "application/json") return refuse(400, "The body must be application/json.");
    const body = parseBody(text);
    if (typeof body === "string") return refuse(400, body);
    if (body.model !== MODEL) return refuse(404, `There is no model ${body.model}.`);

    const request = requestOf(body, this.#count++);
    response.once("close", () => {
      request.aborted = !response.writableEnded;
      this.#watch.changed();
    });
    const released = this.#held.promise;
    keep(this.requests, request);
    this.#watch.changed();
    let reply: ScriptedReply | undefined;
    try {
      reply = typeof this.#script === "function" ? await this.#script(request) : this.#script[request.index];
    } catch (error) {
      return refuse(400, `The script threw at request ${request.index}: ${error}`);
    }
    if (!reply) return refuse(400, `The script has no reply for request ${request.index}.`);
    if (reply.held) await released;
    if (!request.aborted) sendReply(response, body, reply);
  }
}
