/** What crossed one connection to a model, as the client's end of it could know it. */
export class ModelLog {
  /** Everything that the model was sent, but for audio. */
  sent = [];
  toolCalls = new Map();
  requestsAt = [];
  /** When a reply was asked for while another of the client's own was active. */
  overlapsAt = [];
  /** The caller's turns, from the report of their start to that of their end. */
  turns = [];
  /** Those that voice detection started, each with whether the call let it finish, and what it had not been told. */
  earlyReplies = [];
  failuresAt = [];
  closedAt;
  opened = false;
  /** It expires so soon that the client renews it. */
  shortLived = false;
  #world;
  #active = 0;

  constructor(world, name) {
    this.#world = world;
    this.name = name;
  }

  note(text) {
    this.#world.note(this.name, text);
  }

  requested() {
    this.note("is asked to reply");
    this.requestsAt.push(this.#world.now);
    if (this.#active++ > 0) this.overlapsAt.push(this.#world.now);
  }

  requestEnded() {
    this.#active -= 1;
  }

  called(id, text) {
    this.note(`calls ${text}`);
    this.toolCalls.set(id, { text, at: this.#world.now, outputsAt: [] });
  }

  answered(id) {
    if (!this.toolCalls.has(id))
      this.toolCalls.set(id, { text: "an unknown call", unknown: true, outputsAt: [] });
    this.toolCalls.get(id).outputsAt.push(this.#world.now);
  }

  turnBegan() {
    this.note("hears speech");
    this.turns.push({ start: this.#world.now, end: Infinity });
  }

  turnEnded(words) {
    this.note(`ends the turn "${words}"`);
    Object.assign(this.turns.at(-1), { end: this.#world.now, words });
  }

  failed(why) {
    this.note(`fails: ${why}`);
    this.failuresAt.push(this.#world.now);
  }

  closed() {
    if (this.closedAt !== undefined) return;
    this.note("is closed");
    this.closedAt = this.#world.now;
    for (const turn of this.turns) turn.end = Math.min(turn.end, this.closedAt);
  }
}
