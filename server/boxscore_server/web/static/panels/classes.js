// A row for each class.

import { count } from "../format.js";
import { Panel, unscored } from "../panel.js";
import { RATE_COLUMNS, Table, barColumn, column, countColumns, textColumn } from "../table.js";

const DETECTION = [
  column("Objects", "objects", count),
  barColumn("AP", "ap"),
  column("AP50", "ap50"),
  column("AP75", "ap75"),
  ...RATE_COLUMNS,
  ...countColumns("tp", "fp", "fn"),
];
const CLASSIFICATION = [
  barColumn("Accuracy", "accuracy"),
  ...RATE_COLUMNS,
  column("Specificity", "specificity"),
  ...countColumns("tp", "fp", "fn", "tn"),
];

export function classes(view) {
  const columns = [textColumn("Class", "name"), ...(view.hasBoxes ? DETECTION : CLASSIFICATION)];
  const table = new Table(columns, { search: "Find a class" });
  return new Panel(view, {
    name: "classes",
    title: "Classes",
    content: [table.node],
    load: (ask) => ask(view.hasBoxes ? "GetMetrics" : "GetClassification"),
    empty: unscored,
    draw: ({ per_class }) => table.show(Object.values(per_class).sort((a, b) => a.label - b.label)),
  });
}
