// Headline figures and latency over consecutive windows.

import { COLORS, SHARE_RANGE, axis, chart, line } from "../chart.js";
import { chooser, labelled } from "../dom.js";
import { count } from "../format.js";
import { Panel } from "../panel.js";

const SERIES = [
  ["mAP", "map", COLORS.blue],
  ["Precision", "precision", COLORS.orange],
  ["Recall", "recall", COLORS.green],
];
const WINDOWS = [
  ["", "equal images"],
  ["10", "10 seconds"],
  ["60", "1 minute"],
  ["3600", "1 hour"],
  ["86400", "1 day"],
];
const LEAST_SECONDS_FOR_A_CLOCK = 60;
const LEAST_FILL = 0.5;

/** Images that came in one burst have no times worth reading, so those are counted instead. */
function positions(windows, window_images) {
  const span = windows.at(-1).end - windows[0].start;
  if (!window_images || span >= LEAST_SECONDS_FOR_A_CLOCK) {
    const title = window_images ? `Windows of ${count(window_images)} images` : "";
    return [windows.map(({ end }) => new Date(end * 1000)), axis(title, { type: "date" })];
  }
  let images = 0;
  return [
    windows.map(({ scored, waiting }) => (images += scored + waiting)),
    axis(`Images, in windows of ${count(window_images)}`, { type: "linear", rangemode: "tozero" }),
  ];
}

/** The newest window starts from one image, and its first figures are mostly noise. */
function withoutUnripe(windows) {
  const size = (window) => window.scored + window.waiting;
  const [before, newest] = windows.slice(-2);
  const isUnripe = newest && size(newest) < size(before) * LEAST_FILL;
  return isUnripe ? windows.slice(0, -1) : windows;
}

export function trend(view) {
  const plot = chart(270);
  const size = chooser(WINDOWS, () => panel.refresh());
  const panel = new Panel(view, {
    name: "trend",
    title: "Trend",
    span: 6,
    tools: view.isLive ? [labelled("Windows", size)] : [],
    content: [plot],
    load: (ask) => ask("GetTrend", { window_seconds: size.value || undefined }),
    empty: ({ windows }) => !windows.length && "No images to show.",
    draw(answer) {
      const windows = withoutUnripe(answer.windows);
      const [x, xaxis] = positions(windows, answer.window_images);
      const series = (name, read, color, settings) =>
        line(name, x, windows.map(read), color, { mode: "lines+markers", ...settings });
      const traces = SERIES.map(([name, field, color]) => series(name, (w) => w[field], color));
      if (windows.some((window) => window.latency)) {
        const style = { color: COLORS.grey, width: 1.5, dash: "dot" };
        const settings = { yaxis: "y2", line: style, mode: "lines" };
        traces.push(series("p95 latency", (w) => w.latency?.p95, COLORS.grey, settings));
      }
      const slowest = Math.max(...windows.map((window) => window.latency?.p95 ?? 0)) * 1.15 || 1;
      const range = SHARE_RANGE.map((edge) => edge * slowest); // so that the two zeros are level
      const right = { overlaying: "y", side: "right", showgrid: false, range };
      plot.draw(traces, {
        showlegend: true,
        hovermode: "x unified",
        xaxis,
        yaxis: axis("", { range: SHARE_RANGE, hoverformat: ".3f" }),
        yaxis2: axis("", { ...right, tickmode: "auto", ticksuffix: " ms", hoverformat: ".1f" }),
      });
    },
  });
  return panel;
}
