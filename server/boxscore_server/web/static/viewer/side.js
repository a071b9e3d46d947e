// What one session made of an image: the frame, and a table of the same boxes.

import { overlapName, share } from "../format.js";
import { column, textColumn } from "../parts/columns.js";
import { Table } from "../parts/table.js";
import { html, useState } from "../ui.js";
import { verdictOf } from "./boxes.js";
import { Frame } from "./frame.js";

const PAGE_SIZE = 100;

const ifAny = (value) => (value == null ? "" : share(value));
const swatch = (verdict, box) => html`<span class=${`swatch ${verdict}`}>${verdictOf(box)}</span>`;

const COLUMNS = [
  textColumn("Box", "id", (id) => html`<button>${id}</button>`),
  textColumn("Class", "name"),
  column("Score", "score", ifAny),
  textColumn("Verdict", "verdict", swatch),
];

/** The box that is `picked`, and its partner, are drawn whatever layers are `hidden`. */
export function Side({ name, heading, boxes, hidden, picked: pickedId, onPick, ...frame }) {
  const [pointedId, setPointedId] = useState(null);
  const picked = boxes.find((box) => box.id === pickedId);
  const shown = boxes.filter(
    (box) => !hidden.includes(box.layer) || box === picked || box.id === picked?.partner,
  );
  const pointedAt = shown.find((box) => box.id === pointedId);
  const point = (box) => setPointedId(box?.id);
  const columns = [...COLUMNS, column(overlapName(frame.image.settings), "iou", ifAny)];
  const describe = (box) => ({
    key: box.id,
    class: box === (pointedAt ?? picked) ? "active" : null,
    onPointerMove: () => point(box), // not on entering, as in Frame
    onPointerLeave: () => point(null),
    onClick: () => onPick(box),
  });
  return html`
    <div class="side">
      ${heading && html`<h3>${heading}</h3>`}
      <${Frame} ...${{ ...frame, pointedAt, picked, onPick }} boxes=${shown} onPoint=${point} />
      <${Table} name=${name} columns=${columns} rows=${shown} pageSize=${PAGE_SIZE}
        describe=${describe} />
    </div>`;
}
