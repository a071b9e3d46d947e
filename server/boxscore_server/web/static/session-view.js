// One session: its headline, and tabs of panels that refresh while they are on screen.

import { controls, currentQuery } from "./controls.js";
import { button, element } from "./dom.js";
import { count, plural } from "./format.js";
import { amendLocation, readLocation } from "./location.js";
import { headline } from "./panels/headline.js";
import { tabsFor } from "./tabs.js";

function progress({ images, finished }) {
  const parts = [`${plural(images.scored, "image")} scored`];
  if (images.waiting_for_truth) {
    parts.push(`${count(images.waiting_for_truth)} waiting for ground truth`);
  }
  if (images.waiting_for_detections) {
    parts.push(`${count(images.waiting_for_detections)} waiting for detections`);
  }
  return [...parts, ...(finished ? ["finished"] : [])].join(" · ");
}

export class SessionView {
  changedAt = performance.now();
  #source;
  #panels;
  #tabs;
  #observer;
  #progress = element("p.about", { id: "progress" });

  /** `source` is a server or a recording: `{isLive, ask(method, fields, signal)}`. */
  constructor(session, source) {
    this.session = session;
    this.#source = source;
    this.isLive = source.isLive;
    this.hasBoxes = session.settings.task === "detection";

    const [settings, figures] = [this.isLive ? controls(this) : null, headline(this)];
    this.#tabs = Object.entries(tabsFor(this)).map(([name, panels]) => ({
      name,
      panels,
      handle: button(name, () => this.#openTab(name)),
      grid: element("div.grid", ...panels.map((panel) => panel.node)),
    }));
    this.#panels = [settings, figures, ...this.#tabs.flatMap((tab) => tab.panels)].filter(Boolean);
    const title = element("div", element("h1", session.name), this.#progress);
    this.node = element(
      "div.session",
      element("header", title, settings?.node),
      figures.node,
      element("nav", { hidden: this.#tabs.length < 2 }, ...this.#tabs.map((tab) => tab.handle)),
      ...this.#tabs.map((tab) => tab.grid),
    );
    this.#showTab(readLocation().tab);

    this.#observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        this.#panels.find((panel) => panel.node === target).isOnScreen = isIntersecting;
      }
      this.#refresh();
    });
    for (const panel of this.#panels) this.#observer.observe(panel.node);
  }

  ask(method, fields, signal) {
    return this.#source.ask(method, { query: currentQuery(), ...fields }, signal);
  }

  update(session) {
    if (session.revision !== this.session.revision) this.changedAt = performance.now();
    this.session = session;
    this.#progress.textContent = progress(session);
    this.#refresh();
  }

  requery() {
    for (const panel of this.#panels) panel.invalidate();
    this.#refresh();
  }

  close() {
    this.#observer.disconnect();
    for (const panel of this.#panels) panel.invalidate();
  }

  #refresh() {
    // A report's answers cost nothing, and it should print whole.
    const isWanted = (panel) => (this.isLive ? panel.isOnScreen : panel.node.offsetParent);
    const wanted = this.#panels.filter(isWanted);
    for (const panel of wanted) panel.refreshIfDue(wanted.length);
  }

  #openTab(name) {
    this.#showTab(name);
    this.#refresh();
    amendLocation({ tab: name });
  }

  #showTab(name) {
    const chosen = this.#tabs.find((tab) => tab.name === name) ?? this.#tabs[0];
    for (const tab of this.#tabs) {
      tab.grid.hidden = tab !== chosen;
      tab.handle.ariaCurrent = String(tab === chosen);
    }
  }
}
