// One image's boxes and verdicts on a blank frame: the server never sees pixels.

import { COLORS } from "./chart.js";
import { element } from "./dom.js";
import { count, share, shortened, words } from "./format.js";
import { Table, column, textColumn } from "./table.js";

const VERDICT_COLORS = {
  true_positive: COLORS.blue,
  false_positive: COLORS.red,
  found: COLORS.green,
  missed: COLORS.orange,
};
const MOST_LABELS = 12;

const COLUMNS = [
  textColumn("Box", "title"),
  textColumn("Class", "name"),
  column("Score", "score", (score) => (score == null ? "" : share(score))),
  textColumn("Verdict", "verdict", (verdict, box) => swatch(verdict, words(box.error || verdict))),
  textColumn("Paired with", "partner"),
  column("IoU", "iou", (iou) => (iou == null ? "" : share(iou))),
];

const colorOf = (verdict) => VERDICT_COLORS[verdict] ?? COLORS.grey;

function swatch(verdict, text = words(verdict)) {
  const node = element("span.swatch", text);
  node.style.setProperty("--color", colorOf(verdict));
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function boxesOf({ objects, detections }) {
  const named = (kind, partnerKind) => (box, index) => ({
    ...box,
    kind,
    title: `${kind} ${index}`,
    partner: box[partnerKind] == null ? "" : `${partnerKind} ${box[partnerKind]}`,
  });
  const counted = detections
    .map(named("detection", "object"))
    .filter((box) => box.verdict !== "below_threshold")
    .sort((a, b) => b.score - a.score);
  return [...objects.map(named("object", "detection")), ...counted];
}

/** The image's own edges, or where it has no size, edges that hold every box. */
function extent(image) {
  if (image.width) return { x: 0, y: 0, width: image.width, height: image.height };
  const corners = [...image.objects, ...image.detections].map((box) => box.xyxy);
  const edge = (pick, n) => corners.reduce((most, xyxy) => pick(most, xyxy[n], xyxy[n + 2]), 0);
  const [x, y] = [edge(Math.min, 0), edge(Math.min, 1)];
  const [width, height] = [edge(Math.max, 0) - x, edge(Math.max, 1) - y];
  return { x, y, width: width * 1.02 || 1, height: height * 1.02 || 1 };
}

function drawBox(box, { isLabelled, isSingledOut, fontSize }) {
  const [left, top, right, bottom] = box.xyxy;
  const [x, y] = [Math.min(left, right), Math.min(top, bottom)];
  const size = { width: Math.abs(right - left), height: Math.abs(bottom - top) };
  const score = box.score == null ? "" : ` ${box.score.toFixed(2)}`;
  const isObject = box.kind === "object";
  const inset = fontSize / 4;
  // Objects are named at the bottom and detections at the top, so that a matched pair is legible.
  const baseline = isObject ? y + size.height - inset : y + fontSize;
  const label = shape(
    "text",
    { x: x + inset, y: baseline, "font-size": fontSize },
    shortened(box.name, 20) + score,
  );
  return shape(
    "g",
    {
      class: [box.kind, isLabelled && "labelled", isSingledOut && "singled-out"].filter(Boolean).join(" "),
      color: colorOf(box.verdict),
      // Faint boxes for faint scores, or a hundred guesses would bury the few that matter.
      opacity: isObject ? 1 : 0.25 + 0.75 * Math.min(Math.max(box.score, 0), 1),
    },
    shape("title", {}, `${box.title}: ${box.name}${score}, ${words(box.verdict)}`),
    shape("rect", { x, y, ...size }),
    label,
  );
}

function drawFrame(image, boxes, singledOut) {
  const edges = extent(image);
  const fontSize = Math.max(edges.width, edges.height * 1.4) / 52;
  const labelled = new Set(
    ["object", "detection"].flatMap((kind) =>
      boxes.filter((box) => box.kind === kind).slice(0, MOST_LABELS / 2),
    ),
  );
  const drawn = boxes.map((box) =>
    drawBox(box, {
      fontSize,
      isLabelled: labelled.has(box),
      isSingledOut: box.title === `detection ${singledOut}`,
    }),
  );
  return shape(
    "svg",
    { viewBox: Object.values(edges).join(" "), role: "img", "aria-label": "The image's boxes" },
    shape("rect", { ...edges, class: "blank" }),
    ...drawn.reverse(),
  );
}

export function frame() {
  const [caption, picture] = [element("h3"), element("div.frame")];
  const table = new Table(COLUMNS, { pageSize: 6 });
  const legend = element(
    "p.legend",
    element("span", "Objects (dashed):"),
    ...["found", "missed"].map((verdict) => swatch(verdict)),
    element("span", "Detections:"),
    ...["true_positive", "false_positive", "ignored"].map((verdict) => swatch(verdict)),
  );
  return {
    node: element("div", caption, picture, legend, table.node),
    /** `singledOut` is the index of a detection to draw boldly. */
    show(image, singledOut) {
      const boxes = boxesOf(image);
      const hidden = image.objects.length + image.detections.length - boxes.length;
      const facts = Object.entries(image.tags).map(([tag, value]) => `${tag}: ${value}`);
      if (hidden) facts.push(`${count(hidden)} under the score threshold`);
      caption.replaceChildren(image.image_id, element("span.about", facts.join(" · ")));
      picture.replaceChildren(drawFrame(image, boxes, singledOut));
      table.show(boxes);
    },
  };
}
