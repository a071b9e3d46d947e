// The page as a file: the same view, over answers that recording.py has stored in it.

import { SessionView } from "./session-view.js";

const { session, calls } = JSON.parse(document.getElementById("recording").textContent);

function keyOf(method, { tag, by, image_id, page_token }) {
  return JSON.stringify([method, tag, by, image_id, page_token || null]);
}

const recorded = new Map(calls.map((call) => [keyOf(call.method, call.fields), call]));

async function ask(method, fields) {
  const { answer, refusal } = recorded.get(keyOf(method, fields));
  if (refusal) throw refusal;
  return answer;
}

const view = new SessionView(session, { isLive: false, ask });
document.getElementById("connection").textContent = "Report";
document.querySelector("main").replaceChildren(view.node);
view.update(session);
