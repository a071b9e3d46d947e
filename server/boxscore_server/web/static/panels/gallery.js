// Examples of errors, each cropped to its object.

import { facts, imageName, overlapName, scoresCounted, share, shortened } from "../format.js";
import { Chooser, namesAsOptions } from "../parts/fields.js";
import { Link, go, usePlace } from "../place.js";
import { useAnswer } from "../session/answer.js";
import { useSession } from "../session/context.js";
import { Panel, unscored } from "../session/panel.js";
import { html } from "../ui.js";
import { describe, rectangle, verdictOf } from "../viewer/boxes.js";
import { keyOf, toImage } from "../viewer/links.js";
import { usePicture } from "../viewer/picture.js";
import { Projection, stretchOf } from "../viewer/projection.js";
import { Picture, Shape } from "../viewer/shapes.js";
import { loadClasses } from "./classes.js";
import { KINDS, requestFor, toExamples, useHasExamples } from "./examples.js";
import { usePagedList } from "./paged-list.js";

const NAME = "gallery";
const PAGE_SIZE = 24;
const TILE = { width: 100, height: 100 };
const TILE_PIXELS = 320;
const LONGEST_NAME = 24; // which fits the narrowest tile

function caption({ detected, labelled }) {
  if (!detected) return labelled.name;
  const said = `${detected.name} ${detected.score.toFixed(2)}`;
  return labelled && labelled.name !== detected.name ? `${said} on ${labelled.name}` : said;
}

function Tile({ row, settings }) {
  const { crop, detected, labelled } = row;
  const iou = detected?.object === row.object ? detected.iou : null;
  const overlap = iou != null && `${overlapName(settings)} ${share(iou)}`;
  const { answer: picture, refusal } = usePicture(row, { size: TILE_PIXELS, region: crop });
  const { transform } = new Projection(crop, stretchOf(picture), TILE);
  const name = imageName(row);
  const boxes = [
    labelled && describe(labelled, "object"),
    detected && describe(detected, "detection"),
  ];
  return html`
    <${Link} class="tile" changes=${{ ...toImage(row), list: NAME }} title=${refusal?.message}>
      <svg viewBox=${`0 0 ${TILE.width} ${TILE.height}`} aria-hidden="true">
        <g transform=${transform}>
          <rect class="blank" ...${rectangle(crop)} />
          <${Picture} picture=${picture} />
          ${boxes.map((box) => box && html`<${Shape} box=${box} />`)}
        </g>
      </svg>
      <strong>${caption(row)}</strong>
      <span>${facts(verdictOf(detected ?? labelled), overlap)}</span>
      <span title=${facts(name, refusal?.message)}>
        ${facts(shortened(name, LONGEST_NAME), refusal && "no picture")}
      </span>
    <//>`;
}

function cellTitle([truth, predicted]) {
  if (!predicted) return `${truth} with no detection on it`;
  return `${truth || "background"} called ${predicted}`;
}

function Choosers() {
  const load = async (ask) => (await loadClasses(ask, true)).rows.map(({ name }) => name);
  const { answer: names = [] } = useAnswer("gallery-classes", load, { isWanted: true });
  const hasExamples = useHasExamples();
  const { kind, class: name } = usePlace();
  // A report holds the examples of each kind and of each class, but not of both at once.
  const choose = (change) => {
    const both = { kind, class: name, ...change };
    go(toExamples(hasExamples(both) ? both : change));
  };
  const offer = (all, key, values) => [
    [null, all],
    ...namesAsOptions(values.filter((value) => hasExamples({ [key]: value }))),
  ];
  return html`
    <${Chooser} label="Kind" options=${offer("all kinds", "kind", Object.keys(KINDS))} value=${kind}
      onChange=${(kind) => choose({ kind })} />
    <${Chooser} label="Class" options=${offer("all classes", "class", names)} value=${name}
      onChange=${(name) => choose({ class: name })} />`;
}

export function Gallery() {
  const { source } = useSession();
  const request = requestFor(usePlace());
  const { state, pager, viewer } = usePagedList(NAME, "ListExamples", request, PAGE_SIZE);
  const { answer } = state;
  const isCell = "cell" in request;
  const tools = isCell
    ? html`<button onClick=${() => go(toExamples({}))}>Show all errors</button>`
    : html`<${Choosers} />`;
  const about = facts(
    isCell ? "One cell of the confusion matrix" : KINDS[request.error],
    answer && scoresCounted(answer.settings),
    "confident detections and large objects first",
    source.isLive && !source.hasPictures && "start the server with --images DIR to see pictures",
  );
  const draw = ({ rows, settings }) => html`
    ${!rows.length && html`<p class="message">There are no such errors.</p>`}
    <div class="tiles">
      ${rows.map((row) => html`<${Tile} key=${keyOf(row)} row=${row} settings=${settings} />`)}
    </div>
    ${pager}`;
  return html`
    <${Panel} state=${state} title=${isCell ? cellTitle(request.cell) : "Gallery of errors"}
      about=${about} tools=${tools} empty=${unscored}>${draw}<//>
    ${viewer}`;
}
