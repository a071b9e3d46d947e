// The confusion matrix, beside a list of its largest mistakes.

import { COLORS, axis, chart, plain } from "../chart.js";
import { element } from "../dom.js";
import { count, shortened } from "../format.js";
import { Panel, unscored } from "../panel.js";
import { Table, column, textColumn } from "../table.js";

const MOST_DRAWN = 20;
const MOST_NUMBERED = 12;
const MOST_LISTED = 1000;

const COLUMNS = [
  textColumn("Truth", "truth"),
  textColumn("Predicted", "predicted"),
  column("Count", "count", count),
  column("Share of truth", "share"),
];

/** Every cell that is not zero, with its share of its row. */
function cellsOf({ truth, predicted, counts, names }) {
  const totals = new Array(names.length + 1).fill(0);
  truth.forEach((row, n) => (totals[row] += counts[n]));
  return truth.map((row, n) => ({
    row,
    column: predicted[n],
    count: counts[n],
    share: counts[n] / totals[row],
  }));
}

/** The classes most often taken for one another, in their own order, and then the background. */
function classesToDraw(mistakes, background) {
  const involvement = new Array(background).fill(0);
  for (const { row, column, count } of mistakes) {
    involvement[row] += count;
    involvement[column] += count;
  }
  const ranked = [...involvement.keys()].sort((a, b) => involvement[b] - involvement[a]);
  return [...ranked.slice(0, MOST_DRAWN).sort((a, b) => a - b), background];
}

function drawMatrix(plot, cells, drawn, names) {
  const grid = drawn.map((row) => {
    const inRow = cells.filter((cell) => cell.row === row);
    return drawn.map((column) => inRow.find((cell) => cell.column === column) ?? { row, column });
  });
  const each = (read) => grid.map((row) => row.map(read));
  const trace = {
    type: "heatmap",
    z: each((cell) => cell.share ?? 0),
    text: each((cell) => (cell.count ? count(cell.count) : "")),
    texttemplate: drawn.length <= MOST_NUMBERED ? "%{text}" : "",
    hovertext: each(({ row, column, count: cases = 0 }) =>
      plain(`${names[row]} called ${names[column]}: ${count(cases)}`),
    ),
    hoverinfo: "text",
    // Steep at the start, because the mistakes worth seeing are a few percent of their row.
    colorscale: [
      [0, "#f7f9fc"],
      [0.08, "#c9dbf6"],
      [1, COLORS.blue],
    ],
    zmin: 0,
    zmax: 1,
    xgap: 1,
    ygap: 1,
    colorbar: { thickness: 10, outlinewidth: 0 },
  };
  const ticks = {
    tickvals: [...drawn.keys()],
    ticktext: drawn.map((index) => plain(shortened(names[index], 18))),
    showgrid: false,
    ticks: "",
    ticklabelstandoff: 4,
  };
  plot.draw([trace], {
    height: Math.min(160 + 30 * drawn.length, 500),
    xaxis: axis("Predicted", ticks),
    yaxis: axis("Truth", { ...ticks, autorange: "reversed" }),
  });
}

export function confusion(view) {
  const [matrixCaption, listCaption] = [element("h3"), element("h3")];
  const [plot, table] = [
    chart(),
    new Table(COLUMNS, { pageSize: 12, search: "Find a true class" }),
  ];
  const halves = [element("div", matrixCaption, plot), element("div", listCaption, table.node)];
  return new Panel(view, {
    name: "confusion",
    title: "Confusion matrix",
    about: "Colour is a cell's share of its row.",
    content: [element("div.pair.wide", ...halves)],
    load: (ask) => ask("GetConfusion"),
    empty: unscored,
    draw(answer) {
      const background = answer.names.length;
      const names = [...answer.names, view.hasBoxes ? "(background)" : "(none)"];
      const cells = cellsOf(answer);
      const mistakes = cells
        .filter(({ row, column }) => row !== column && Math.max(row, column) < background)
        .sort((a, b) => b.count - a.count);
      matrixCaption.textContent =
        background > MOST_DRAWN
          ? `The ${MOST_DRAWN} most confused of ${count(background)} classes`
          : "All classes";
      drawMatrix(plot, cells, classesToDraw(mistakes, background), names);
      const cut = mistakes.length > MOST_LISTED ? ` (of ${count(mistakes.length)})` : "";
      listCaption.textContent = mistakes.length
        ? `Largest confusions between classes${cut}`
        : "No class was taken for another";
      table.node.hidden = !mistakes.length;
      const named = (cell) => ({ ...cell, truth: names[cell.row], predicted: names[cell.column] });
      table.show(mistakes.slice(0, MOST_LISTED).map(named));
    },
  });
}
