// A row for each value of a tag.

import { chooser, labelled, namesAsOptions } from "../dom.js";
import { count, milliseconds } from "../format.js";
import { Panel } from "../panel.js";
import { RATE_COLUMNS, Table, barColumn, column, textColumn } from "../table.js";

const COLUMNS = [
  textColumn("Value", "value", (value) => value || "(no tag)"),
  column("Images", "scored", count),
  barColumn("mAP", "map"),
  ...RATE_COLUMNS,
  column("p95 ms", "latency.p95", milliseconds),
];

export function groups(view) {
  const table = new Table(COLUMNS, { search: "Find a value" });
  const tag = chooser([], () => panel.refresh());
  const tool = Object.assign(labelled("Group by", tag), { hidden: true });
  const panel = new Panel(view, {
    name: "groups",
    title: "Slices",
    span: 6,
    tools: [tool],
    content: [table.node],
    async load(ask) {
      // Fewest values first: a tag with a value for every image makes a slow, useless default.
      const tags = Object.values((await ask("GetTags")).tags);
      tags.sort((a, b) => a.value_count - b.value_count);
      tag.offer(namesAsOptions(tags.map(({ name }) => name)));
      tool.hidden = !tags.length;
      return tags.length ? ask("GetGroups", { tag: tag.value }) : null;
    },
    empty: (answer) =>
      !answer && 'No tags. Send images with tags={"camera": "gate"} to slice them.',
    draw: (answer) => table.show(Object.values(answer.groups)),
  });
  return panel;
}
