// Plotly, with one look for every chart.

import { html, useEffect, useMemo, useRef, useState } from "../ui.js";
import { useSize } from "./observers.js";

export const SHARE_RANGE = [-0.02, 1.02];

const COLOR_NAMES = "ink muted line faint card blue pale-blue orange green red grey".split(" ");
const CONFIG = { displayModeBar: false };
const DARK = "(prefers-color-scheme: dark)";
let plotly = globalThis.Plotly; // a report has it already

/** Fetched for the first chart, so that a page without one does not wait for 5 MB of script. */
function loadPlotly() {
  return (plotly ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js" });
    script.onload = () => resolve(globalThis.Plotly);
    script.onerror = () => resolve((plotly = null));
    document.head.append(script);
  }));
}

/** The style sheet's colours, which Plotly cannot read for itself. */
function useColors() {
  const [isDark, setIsDark] = useState(null);
  useEffect(() => {
    // Never read, since Chromium sends no event for a change that reading has already shown.
    const watched = matchMedia(DARK);
    const follow = () => setIsDark(matchMedia(DARK).matches);
    watched.addEventListener("change", follow);
    follow(); // it may have changed since the first render
    return () => watched.removeEventListener("change", follow);
  }, []);
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    return Object.fromEntries(COLOR_NAMES.map((of) => [of, style.getPropertyValue(`--${of}`)]));
  }, [isDark]);
}

/** Plotly reads tags in its labels and tooltips, so users' text must pass through here. */
export function plain(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function axis(title, settings = {}) {
  const look = { zeroline: false, automargin: true, fixedrange: true };
  return { ...look, title: { text: title, standoff: 8, font: { size: 12 } }, ...settings };
}

export function line(name, x, y, color, settings = {}) {
  const mode = x.length > 1 ? "lines" : "markers";
  return { name, x, y, mode, line: { color, width: 2 }, marker: { color }, ...settings };
}

export function diagonal(colors) {
  const style = { color: colors.grey, width: 1, dash: "dot" };
  return line("", [0, 1], [0, 1], null, { line: style, hoverinfo: "skip", showlegend: false });
}

function look(colors) {
  const grid = { gridcolor: colors.line };
  return {
    template: { layout: { xaxis: grid, yaxis: grid } },
    margin: { l: 8, r: 12, t: 8, b: 8 },
    paper_bgcolor: colors.card,
    plot_bgcolor: colors.card,
    font: { family: "system-ui, sans-serif", size: 12, color: colors.muted },
    hoverlabel: { bgcolor: colors.card, bordercolor: colors.grey, font: { color: colors.ink } },
    showlegend: false,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    uirevision: "kept", // lines hidden through the legend stay hidden as data arrives
  };
}

/** `figure(colors)` gives `{traces, ...layout}`. `onClick` gets the point that was clicked. */
export function Chart({ figure, height, onClick }) {
  const [node, clicked] = [useRef(null), useRef(null)];
  clicked.current = onClick;
  const { width } = useSize(node);
  const colors = useColors();
  const [library, setLibrary] = useState(null);
  useEffect(() => {
    if (!library) Promise.resolve(loadPlotly()).then(setLibrary);
  });

  // As text, which tells when the figure has changed, and gives Plotly a copy to write on.
  const wanted = JSON.stringify({ ...look(colors), width, height, ...figure(colors) });
  useEffect(() => {
    if (!library || !width) return;
    const { traces, ...layout } = JSON.parse(wanted);
    const isNew = !node.current.data;
    library.react(node.current, traces, layout, CONFIG);
    if (isNew) node.current.on("plotly_click", ({ points: [point] }) => clicked.current?.(point));
  }, [library, wanted]);
  useEffect(() => {
    const drawnOn = node.current;
    return () => library?.purge(drawnOn);
  }, [library]);
  return html`
    <div class=${onClick ? "chart clickable" : "chart"} style=${{ height: `${height}px` }}>
      <div ref=${node} />
    </div>`;
}
