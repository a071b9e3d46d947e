// The model's speed, stage by stage.

import { count, milliseconds } from "../format.js";
import { Panel } from "../panel.js";
import { Table, column, textColumn } from "../table.js";

const COLUMNS = [
  textColumn("Stage", "name"),
  column("Images", "count", count),
  ...["mean", "p50", "p95", "p99", "max"].map((name) => column(name, name, milliseconds)),
  column("Images/s", "images_per_second", milliseconds),
];

export function latency(view) {
  const table = new Table(COLUMNS);
  return new Panel(view, {
    name: "latency",
    title: "Latency in milliseconds",
    span: view.hasBoxes ? 6 : 12,
    content: [table.node],
    load: (ask) => ask("GetLatency"),
    empty: ({ stages }) =>
      !Object.keys(stages).length && 'No timings. Send images with timings={"inference": 7.9}.',
    draw: ({ stages }) => table.show(Object.values(stages)),
  });
}
