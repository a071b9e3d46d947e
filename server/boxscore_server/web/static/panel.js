// A card that loads one answer and draws it, and knows when that answer is out of date.

import { element } from "./dom.js";
import { Pace } from "./pacing.js";

const STALE_NOTE_MS = 5000;

export class Panel {
  isOnScreen = false;
  #view;
  #spec;
  #pace = new Pace();
  #loading = null;
  #revision = null; // of what is drawn; null when it must be loaded again whatever the pace
  #currentAt = 0;
  #note = element("span.note");
  #message = element("p.message.waiting", "Loading…");
  #body;

  /**
   * `load(ask)` resolves to an answer and `draw(answer)` puts it in `content`. `empty(answer)` may
   * give a sentence to show in its place. A panel with a `prompt` shows that until `refresh()`.
   */
  constructor(view, spec) {
    const { name, title, about, tools = [], content, span = 12, prompt } = spec;
    this.#view = view;
    this.#spec = spec;
    this.#body = element("div.content", { hidden: true }, ...content);
    const heading = element("div", element("h2", title), about && element("p.about", about));
    const header = element("header", heading, this.#note, element("div.controls", ...tools));
    this.node = element(
      `section.panel.span-${span}`,
      { id: name },
      title && header,
      this.#message,
      this.#body,
    );
    if (prompt) this.#say(prompt);
  }

  /** Forget what is drawn or on its way, because the query has changed. */
  invalidate() {
    this.#loading?.abort();
    this.#loading = this.#revision = null;
    this.node.ariaBusy = null;
    if (this.#spec.prompt) this.#say(this.#spec.prompt);
    else this.node.classList.add("outdated");
  }

  refreshIfDue(sharers) {
    const { session, changedAt } = this.#view;
    const now = performance.now();
    const isBehind = this.#revision !== null && this.#revision < session.revision;
    if (!isBehind) this.#currentAt = now;
    const isStale = now - this.#currentAt > STALE_NOTE_MS;
    this.#note.textContent = isStale ? "Newer images have arrived" : "";
    if (this.#loading || this.#spec.prompt) return;
    const mayAsk =
      session.finished || this.#pace.isRested(now, sharers) || this.#pace.isQuiet(now, changedAt);
    if (this.#revision === null || (isBehind && mayAsk)) this.refresh();
  }

  async refresh() {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    const { revision } = this.#view.session;
    const startedAt = performance.now();
    this.node.ariaBusy = "true";
    if (this.#spec.prompt) this.#say("Working…");
    let answer, refusal;
    try {
      answer = await this.#spec.load((method, fields) => this.#view.ask(method, fields, signal));
    } catch (error) {
      refusal = error;
    }
    if (signal.aborted) return;
    this.#loading = this.node.ariaBusy = null;
    // The masthead tells of a lost server. What is drawn stays, and the next poll tries again.
    if (refusal?.code === "UNAVAILABLE" && !this.#spec.prompt) {
      this.#revision = null;
      return;
    }
    this.#currentAt = performance.now();
    this.#pace.record(startedAt, this.#currentAt);
    this.#revision = revision;
    this.node.classList.remove("outdated");
    if (refusal) return this.#say(`Cannot answer: ${refusal.message}`, true);
    const nothing = this.#spec.empty?.(answer);
    this.#say(nothing || "");
    if (!nothing) this.#spec.draw(answer);
  }

  #say(text, isRefusal = false) {
    this.#message.textContent = text;
    this.#message.className = isRefusal ? "message refusal" : "message";
    this.#message.hidden = !text;
    this.#body.hidden = Boolean(text);
  }
}

export function unscored({ images }) {
  return !images.scored && "No scored images to show.";
}
