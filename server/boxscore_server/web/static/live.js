// The page that a server serves: show what the URL names, and keep polling it.

import { call, listSessions } from "./api.js";
import { element } from "./dom.js";
import { readLocation } from "./location.js";
import { Pace } from "./pacing.js";
import { sessionList } from "./session-list.js";
import { SessionView } from "./session-view.js";
import { signIn } from "./sign-in.js";

const POLL_MS = 500;
const main = document.querySelector("main");
let showing = new AbortController();

function showConnection(state, text) {
  Object.assign(document.getElementById("connection"), { className: state, textContent: text });
}

function show(node) {
  if (main.firstChild !== node) main.replaceChildren(node);
}

function listPoller(signal) {
  const list = sessionList();
  return async () => {
    list.update(await listSessions(signal));
    show(list.node);
  };
}

function sessionPoller(name, signal) {
  const ask = (method, fields, aborted) => call(method, { session: name, ...fields }, aborted);
  let view;
  signal.addEventListener("abort", () => view?.close());
  return async () => {
    const session = await ask("GetSession", {}, signal);
    // Another uid is another session, created since under the same name.
    if (view?.session.uid !== session.uid) {
      view?.close();
      view = new SessionView(session, { isLive: true, ask });
    }
    show(view.node);
    view.update(session);
  };
}

function showRefusal({ code, message }) {
  const heading = code === "NOT_FOUND" ? "No such session" : "The server refused this page";
  if (main.querySelector(".empty > p")?.textContent === message) return;
  const back = element("a", { href: "#" }, "All sessions");
  show(element("section.empty", element("h1", heading), element("p", message), back));
}

async function open() {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  const { session } = readLocation();
  document.title = session ? `${session} · Boxscore` : "Boxscore";
  const poll = session ? sessionPoller(session, signal) : listPoller(signal);
  const pace = new Pace();
  while (!signal.aborted) {
    const startedAt = performance.now();
    try {
      if (!document.hidden && pace.isRested(startedAt)) {
        await poll();
        pace.record(startedAt, performance.now());
        showConnection("live", "Live");
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Error) throw error;
      if (error.code === "UNAUTHENTICATED") {
        showConnection("", "");
        return show(signIn(open));
      }
      if (error.code === "UNAVAILABLE") {
        showConnection("lost", `Reconnecting: ${error.message}`);
      } else {
        showConnection("live", "Live");
        showRefusal(error);
      }
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

addEventListener("hashchange", open);
open();
