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

/** Objects are named at the bottom and detections at the top, so that a matched pair is legible. */
function labelOf(box, edges, fontSize) {
  const text = shortened(box.name, 20) + (box.score == null ? "" : ` ${box.score.toFixed(2)}`);
  const width = text.length * fontSize * 0.6;
  const [left, top, , bottom] = box.xyxy;
  const x = Math.max(edges.x, Math.min(left + fontSize / 4, edges.x + edges.width - width));
  return { text, width, x, y: box.kind === "object" ? bottom - fontSize / 3 : top + fontSize };
}

function drawBox(box, label, marks) {
  const [left, top, right, bottom] = box.xyxy;
  const [x, y] = [Math.min(left, right), Math.min(top, bottom)];
  // Faint boxes for faint scores, or a hundred guesses would bury the few that matter.
  const strength = 0.15 + 0.85 * Math.min(Math.max(box.score ?? 1, 0), 1);
  return shape(
    "g",
    {
      class: [box.kind, ...marks].join(" "),
      color: colorOf(box.verdict),
      "stroke-opacity": strength,
    },
    shape("title", {}, `${box.title}: ${box.name}, ${words(box.verdict)}`),
    shape("rect", { x, y, width: Math.abs(right - left), height: Math.abs(bottom - top) }),
    shape("text", { x: label.x, y: label.y }, label.text),
  );
}

function drawFrame(image, boxes, singledOut) {
  const edges = extent(image);
  const fontSize = Math.max(edges.width, edges.height * 1.25) / 52;
  const isSingledOut = (box) => box.title === `detection ${singledOut}`;
  const collide = (a, b) =>
    Math.abs(a.y - b.y) < fontSize && a.x < b.x + b.width && b.x < a.x + a.width;
  const placed = [];
  const importance = (box) => 2 * isSingledOut(box) + (box.verdict === "missed");
  const byImportance = [...boxes].sort((a, b) => importance(b) - importance(a));
  const drawn = byImportance.map((box) => {
    const label = labelOf(box, edges, fontSize);
    const fits = placed.length < MOST_LABELS && !placed.some((other) => collide(label, other));
    if (fits) placed.push(label);
    return drawBox(box, label, [fits ? "labelled" : "", isSingledOut(box) ? "singled-out" : ""]);
  });
  const viewBox = Object.values(edges).join(" ");
  return shape(
    "svg",
    { viewBox, "font-size": fontSize, role: "img", "aria-label": "The image's boxes" },
    shape("rect", { ...edges, class: "blank" }),
    ...drawn.reverse(),
  );
}

export function frame() {
  const [caption, picture] = [element("h3"), element("div.frame")];
  const table = new Table(COLUMNS, { pageSize: 5 });
  const legend = element(
    "p.legend",
    element("span", "Objects (dashed):"),
    ...["found", "missed"].map((verdict) => swatch(verdict)),
    element("span", "Detections:"),
    ...["true_positive", "false_positive", "ignored"].map((verdict) => swatch(verdict)),
  );
  return {
    node: element("div", caption, picture, legend),
    boxList: element("div.boxes", element("h3", "The boxes of this image"), table.node),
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
