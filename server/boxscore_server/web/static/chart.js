// Plotly, with one look for every chart.

import { element } from "./dom.js";

export const COLORS = {
  blue: "#2563c9",
  orange: "#d9730d",
  green: "#1a8a6a",
  red: "#c93a4b",
  grey: "#8a94a3",
};
export const SHARE_RANGE = [-0.02, 1.02];

const AXIS = { gridcolor: "#edf0f4", zeroline: false, automargin: true, fixedrange: true };
const CONFIG = { displayModeBar: false };

/** Plotly reads tags in its labels and tooltips, so users' text must pass through here. */
export function plain(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function axis(title, settings = {}) {
  return { ...AXIS, title: { text: title, standoff: 8, font: { size: 12 } }, ...settings };
}

export function line(name, x, y, color, settings = {}) {
  const mode = x.length > 1 ? "lines" : "markers";
  return { name, x, y, mode, line: { color, width: 2 }, marker: { color }, ...settings };
}

export function diagonal() {
  const style = { color: COLORS.grey, width: 1, dash: "dot" };
  return line("", [0, 1], [0, 1], null, { line: style, hoverinfo: "skip", showlegend: false });
}

export function chart(height) {
  const node = element("div.chart");
  node.draw = (traces, layout) => {
    const look = {
      width: node.clientWidth,
      height,
      margin: { l: 8, r: 12, t: 8, b: 8 },
      font: { family: "system-ui, sans-serif", size: 12, color: "#566173" },
      hoverlabel: { bgcolor: "#fff", bordercolor: "#cfd5de", font: { color: "#1b2431" } },
      showlegend: false,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      uirevision: "kept", // lines hidden through the legend stay hidden as data arrives
    };
    Plotly.react(node, traces, { ...look, ...layout }, CONFIG);
  };
  new ResizeObserver(() => {
    const { clientWidth: width, layout } = node;
    if (layout && width && width !== layout.width) Plotly.relayout(node, { width });
  }).observe(node);
  return node;
}
