// One image's picture and shapes, to zoom, drag and point at.

import { useSize } from "../parts/observers.js";
import { html, useEffect, useRef, useState } from "../ui.js";
import { rectangle, summaryOf } from "./boxes.js";
import { Labels } from "./labels.js";
import { usePicture } from "./picture.js";
import { Projection, stretchOf, zoomed } from "./projection.js";
import { Picture, Shape, Target } from "./shapes.js";

export const PICTURE_PIXELS = 2048;
const WHEEL_PIXELS_TO_DOUBLE = 300;
const LEAST_DRAG_PIXELS = 4;
const SETTLE_MS = 200;

const areaOf = (box) => {
  const { width, height } = rectangle(box.xyxy);
  return width * height;
};

/** A huge picture arrives reduced. Once a zoom has settled, the part on show comes in full. */
function useDetail(image, picture, projection) {
  const isNeeded = picture?.has_detail && projection.view.zoom > 1;
  const wanted = isNeeded ? projection.visible : null;
  const [region, setRegion] = useState(null);
  useEffect(() => {
    const timer = setTimeout(setRegion, SETTLE_MS, wanted);
    return () => clearTimeout(timer);
  }, [String(wanted)]);
  return usePicture(region && image, { size: PICTURE_PIXELS, region, isUrgent: true }).answer;
}

/** Handlers for the wheel and for dragging. `wasDragged` tells a drag's end from a click. */
function useGestures(projection, onView) {
  const press = useRef(null);
  const zoomAt = (event, factor) => {
    event.preventDefault();
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const towards = projection.fractionsAt(event.clientX - left, event.clientY - top);
    onView(zoomed(projection.view, factor, towards));
  };
  const handlers = {
    onWheel: (event) => zoomAt(event, 2 ** (-event.deltaY / WHEEL_PIXELS_TO_DOUBLE)),
    onDblClick: (event) => zoomAt(event, 2),
    onPointerDown({ clientX, clientY }) {
      press.current = { clientX, clientY, projection, isDrag: false };
    },
    onPointerMove({ clientX, clientY, buttons }) {
      const start = press.current;
      if (!buttons || !start) return;
      const [right, down] = [clientX - start.clientX, clientY - start.clientY];
      start.isDrag ||= Math.hypot(right, down) >= LEAST_DRAG_PIXELS;
      if (start.isDrag) onView(start.projection.dragged(right, down));
    },
  };
  return { handlers, wasDragged: () => press.current?.isDrag };
}

/** `boxes` come most important first. `pointedAt` and `picked` are among them, or undefined. */
export function Frame(properties) {
  const { image, picture, corners, boxes, pointedAt, picked, view, onView, onPoint, onPick } =
    properties;
  const node = useRef(null);
  const screen = useSize(node);
  const projection = new Projection(corners, stretchOf(picture), screen, view);
  const detail = useDetail(image, picture, projection);
  const { handlers, wasDragged } = useGestures(projection, onView);

  const active = pointedAt ?? picked;
  const isActive = (box) => box === active || box.id === active?.partner;
  const shape = (box) => html`<${Shape} key=${box.id} box=${box} isActive=${isActive(box)} />`;
  // Small ones lie on top, so that each can be reached. Pointing takes a move: a pointer left where
  // it opened the viewer also enters a box, and would take the highlight from the one asked for.
  const target = (box) => html`
    <${Target} key=${box.id} box=${box}
      onPointerMove=${() => onPoint(box)} onPointerLeave=${() => onPoint(null)}
      onClick=${() => wasDragged() || onPick(box)}>
      <title>${summaryOf(box)}</title>
    <//>`;
  // A pair that agrees needs one label, and the detection's has the score.
  const isNamed = (box) => box !== picked && box.verdict !== "found";
  const named = [picked, ...boxes.filter(isNamed)].filter(Boolean);
  const drawing = () => html`
    <svg ...${screen} role="img" aria-label="The image and its boxes" ...${handlers}>
      <g transform=${projection.transform}>
        <rect class="blank" ...${rectangle(corners)} />
        <${Picture} picture=${picture} />
        <${Picture} picture=${detail} />
        <g>${boxes.toReversed().map(shape)}</g>
        <g>${boxes.toSorted((a, b) => areaOf(b) - areaOf(a)).map(target)}</g>
      </g>
      <${Labels} boxes=${named} pointedAt=${pointedAt} projection=${projection} />
    </svg>`;
  return html`<div class="frame" ref=${node}>${screen.width > 0 && drawing()}</div>`;
}
