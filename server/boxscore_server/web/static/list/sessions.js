// The front page: every session with its figures and metadata.

import { count, moment, plural, share } from "../format.js";
import { bar, column, textColumn } from "../parts/columns.js";
import { Search, Table, useFound } from "../parts/table.js";
import { Link } from "../place.js";
import { html, useMemo } from "../ui.js";
import { FirstSession } from "./first-session.js";
import { Progress } from "./progress.js";
import { FIGURES, caveat, keysOf, valueOf } from "./ranking.js";

const NAME = "sessions";
const PAGE_SIZE = 25;
const MOST_KEYS = 12;
const CAVEATS = {
  stale: "The session has changed since this was worked out",
  unfinished: "The session is open, so more images may come",
};

const link = (name) => html`<${Link} to=${{ session: name }}>${name}<//>`;

function marked(value, session) {
  const word = value != null && caveat(session);
  const mark = word && html`<span class="caveat" title=${CAVEATS[word]}>${word}</span>`;
  return [mark, bar(value, share(value))];
}

function metadataColumn(key, sessions) {
  const read = (session) => valueOf(session, key);
  const format = (value, { settings }) => (value === null ? "" : String(settings.metadata[key]));
  const isText = sessions.some((session) => typeof read(session) === "string");
  return { id: `metadata.${key}`, title: key, read, format, isText };
}

const hasBoxes = ({ settings }) => settings.task === "detection";

/** A classification session has these settings too, but they mean nothing there. */
function boxSettingColumn(title, name) {
  const read = (session) => (hasBoxes(session) ? session.settings[name] : null);
  return { ...textColumn(title, `settings.${name}`, (value) => value ?? ""), read };
}

/** Columns that would say the same of every session are left out. */
function columnsFor(sessions, keys) {
  const ifUsed = (of) => sessions.some((session) => of.read(session)) && of;
  const figure = (name, format) => column(FIGURES[name], `figures.${name}`, format);
  const ifKnown = (of) => sessions.some((session) => of.read(session) != null) && of;
  const detectors = sessions.filter(hasBoxes);
  const ifVaried = (of) => new Set(detectors.map(of.read)).size > 1 && of;
  return [
    textColumn("Session", "name", link),
    detectors.length > 0 && figure("map", marked),
    ifKnown(figure("map50")),
    ifKnown(figure("top1_accuracy", marked)),
    ifVaried(boxSettingColumn("Protocol", "protocol")),
    ifVaried(boxSettingColumn("Geometry", "geometry")),
    ...keys.slice(0, MOST_KEYS).map((key) => metadataColumn(key, sessions)),
    column("Images scored", "images.scored", count),
    ifUsed(column("No truth yet", "images.waiting_for_truth", count)),
    ifUsed(column("No detections yet", "images.waiting_for_detections", count)),
    textColumn("State", "finished", (finished) => (finished ? "finished" : "open")),
    column("Last change", "updated", moment),
  ].filter(Boolean);
}

function textsOf({ name, settings }) {
  return [name, ...Object.entries(settings.metadata).map(([key, value]) => `${key}=${value}`)];
}

/** `sessions` come newest first. */
export function SessionList({ sessions, server }) {
  const found = useFound(NAME, sessions, textsOf);
  const keys = useMemo(() => keysOf(found), [found]);
  const columns = useMemo(() => columnsFor(found, keys), [found]);
  if (!sessions.length) return html`<${FirstSession} server=${server} />`;
  const cut =
    keys.length > MOST_KEYS && ` · the ${MOST_KEYS} commonest of ${keys.length} metadata keys`;
  return html`
    <div class="listing">
      <header>
        <div><h1>Sessions</h1><p class="about">${plural(sessions.length, "session")}${cut}</p></div>
        <${Search} name=${NAME} prompt="Find by name or key=value" />
      </header>
      <section class="panel" id=${NAME}>
        <${Table} name=${NAME} columns=${columns} rows=${sessions} pageSize=${PAGE_SIZE}
          textsOf=${textsOf} />
      </section>
      <${Progress} sessions=${found} keys=${keys} />
    </div>`;
}
