// The bootstrap interval, worked out on request.

import { button, element } from "../dom.js";
import { count, plural, range } from "../format.js";
import { Panel, unscored } from "../panel.js";
import { Table, column, textColumn } from "../table.js";

const COLUMNS = [
  textColumn("Figure", "name"),
  column("Value", "value"),
  column("95% interval", "low", (_, row) => range(row)),
  column("Standard error", "standard_error"),
];

export function uncertainty(view) {
  const [table, footnote] = [new Table(COLUMNS, { sortable: false }), element("p.about")];
  const panel = new Panel(view, {
    name: "uncertainty",
    title: "Uncertainty",
    about: "How far mAP could move on other images like these.",
    prompt: "Resampling can take seconds, so it runs when you ask.",
    tools: [button("Estimate", () => panel.refresh())],
    content: [table.node, footnote],
    load: (ask) => ask("GetUncertainty"),
    empty: unscored,
    draw({ map, map50, resamples, images }) {
      table.show([
        { name: "mAP", ...map },
        { name: "mAP50", ...map50 },
      ]);
      footnote.textContent = `${count(resamples)} resamples of ${plural(images.scored, "image")}.`;
    },
  });
  return panel;
}
