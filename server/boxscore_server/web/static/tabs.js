// Which panels a session gets, and where.

import { breakdown } from "./panels/breakdown.js";
import { calibration } from "./panels/calibration.js";
import { classes } from "./panels/classes.js";
import { comparison } from "./panels/comparison.js";
import { confusion } from "./panels/confusion.js";
import { curves } from "./panels/curves.js";
import { groups } from "./panels/groups.js";
import { labelErrors, worstImages } from "./panels/image-lists.js";
import { latency } from "./panels/latency.js";
import { trend } from "./panels/trend.js";
import { uncertainty } from "./panels/uncertainty.js";

const DETECTION = {
  Overview: [trend, curves, classes, groups, latency, confusion],
  Errors: [breakdown, calibration, worstImages, labelErrors],
};
const ON_REQUEST = { Compare: [uncertainty, comparison] };
const CLASSIFICATION = { Overview: [curves, calibration, classes, confusion, latency] };

export function tabsFor(view) {
  const layout = view.hasBoxes ? { ...DETECTION, ...(view.isLive && ON_REQUEST) } : CLASSIFICATION;
  return Object.fromEntries(
    Object.entries(layout).map(([name, panels]) => [name, panels.map((make) => make(view))]),
  );
}
