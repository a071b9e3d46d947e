// Errors by kind, with the AP that fixing each would regain.

import { element } from "../dom.js";
import { count, share, signed } from "../format.js";
import { Panel, unscored } from "../panel.js";
import { Table, column, textColumn } from "../table.js";

const KINDS = {
  classification: "On an object, with the wrong class",
  localization: "The right class, too little overlap",
  both: "The wrong class and too little overlap",
  duplicate: "On an object already found",
  background: "On nothing",
  missed: "An object with no detection near it",
};

function gain(value, { largest }) {
  const bar = element("meter", { value: largest > 0 ? value / largest : 0 });
  return element("span.bar", bar, signed(share)(value));
}

const COLUMNS = [
  textColumn("Kind", "kind"),
  textColumn("Meaning", "meaning"),
  column("Count", "count", count),
  column("AP regained", "delta_ap", gain),
];

export function breakdown(view) {
  const [table, footnote] = [new Table(COLUMNS), element("p.about")];
  return new Panel(view, {
    name: "breakdown",
    title: "Error breakdown",
    about: "What fixing each kind of error alone would regain.",
    span: 6,
    content: [table.node, footnote],
    load: (ask) => ask("GetErrors"),
    empty: unscored,
    draw(answer) {
      const kinds = Object.entries(KINDS);
      const largest = Math.max(...kinds.map(([kind]) => answer[kind].delta_ap));
      table.show(kinds.map(([kind, meaning]) => ({ kind, meaning, largest, ...answer[kind] })));
      footnote.textContent =
        `AP at IoU ${answer.settings.operating_iou} is ${share(answer.ap)} before any fix. ` +
        "Like AP, this ignores the score threshold.";
    },
  });
}
