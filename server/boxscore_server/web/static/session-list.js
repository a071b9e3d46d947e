// The front page: every session, or how to make the first.

import { element } from "./dom.js";
import { count, moment } from "./format.js";
import { linkTo } from "./location.js";
import { Table, column, textColumn } from "./table.js";

const EXAMPLE = `import boxscore
from boxscore import Detections, GroundTruth

with boxscore.connect("localhost:50051") as client:
    session = client.session("my-model", box_format="xyxy", classes=["cat", "dog"])
    with session.stream() as stream:
        stream.add(
            "frame-1",
            Detections([[10, 10, 90, 90]], [0.9], [0]),
            GroundTruth([[12, 10, 90, 88]], [0]),
        )`;

const link = (name) => element("a", { href: linkTo({ session: name }) }, name);

const COLUMNS = [
  textColumn("Session", "name", link),
  textColumn("Task", "settings.task"),
  textColumn("State", "finished", (finished) => (finished ? "finished" : "open")),
  column("Images scored", "images.scored", count),
  column("Waiting for truth", "images.waiting_for_truth", count),
  column("Waiting for detections", "images.waiting_for_detections", count),
  column("Last change", "updated", moment),
];

export function sessionList() {
  const table = new Table(COLUMNS, { pageSize: 25, search: "Find a session" });
  const listing = element("section", element("h1", "Sessions"), element("div.panel", table.node));
  const empty = element(
    "section.empty",
    element("h1", "No sessions yet"),
    element(
      "p",
      "A session appears here as soon as a client opens it. For simulated data, run ",
      element("code", "boxscore demo"),
      ". To send your own, give this script the server's gRPC address:",
    ),
    element("pre", EXAMPLE),
  );
  return {
    node: element("div", listing, empty),
    update(sessions) {
      listing.hidden = !sessions.length;
      empty.hidden = !listing.hidden;
      table.show(sessions);
    },
  };
}
