// Paged lists of images, each beside a frame that draws the chosen one.

import { button, chooser, element, labelled } from "../dom.js";
import { share } from "../format.js";
import { frame } from "../frame.js";
import { Panel, unscored } from "../panel.js";
import { Pager, Table, column, countColumns, textColumn } from "../table.js";

const PAGE_SIZE = 10; // as in recording.py
const ORDERS = [
  ["errors", "all errors"],
  ["misses", "misses"],
  ["false_alarms", "false alarms"],
];

class ImageList extends Panel {
  #restart;

  /** `list(ask, paging)` asks for one page. `nothing` is said when there are no rows. */
  constructor(view, { columns, list, nothing, ...spec }) {
    let tokens = []; // one for each page after the first, up to the one on show
    let nextToken, chosen;
    const choose = (row) => {
      chosen = row;
      this.refresh();
    };
    const opener = (id, row) =>
      Object.assign(
        button(id, () => choose(row)),
        { ariaPressed: String(row.isDrawn) },
      );
    const table = new Table([textColumn("Image", "image_id", opener), ...columns], {
      pageSize: PAGE_SIZE,
      sortable: false,
    });
    const pager = new Pager((step) => {
      if (step > 0 && tokens.at(-1) === nextToken) return; // that page is still on its way
      tokens = step > 0 ? [...tokens, nextToken] : tokens.slice(0, -1);
      choose(null);
    });
    const picture = frame();
    const tables = element("div", table.node, pager.node, picture.boxList);

    async function load(ask) {
      const page = await list(ask, { page_size: PAGE_SIZE, page_token: tokens.at(-1) });
      if (!page.rows.length && tokens.length) {
        tokens = []; // the list has shrunk
        return load(ask);
      }
      const row = chosen ?? page.rows[0];
      return { ...page, row, image: row && (await ask("GetImage", { image_id: row.image_id })) };
    }

    function draw({ rows, total, next_page_token, row, image }) {
      const isDrawn = (other) =>
        other.image_id === row.image_id && other.detection === row.detection;
      nextToken = next_page_token;
      table.show(rows.map((other) => ({ ...other, isDrawn: isDrawn(other) })));
      const first = tokens.length * PAGE_SIZE;
      pager.show({ first, shown: rows.length, total, hasNext: Boolean(nextToken) });
      picture.show(image, row.detection);
    }

    super(view, {
      ...spec,
      content: [element("div.pair.wide", tables, picture.node)],
      load,
      empty: (page) => unscored(page) || (!page.rows.length && nothing),
      draw,
    });
    this.#restart = () => ([tokens, chosen] = [[], null]);
  }

  invalidate() {
    this.#restart();
    super.invalidate();
  }

  reload() {
    this.invalidate();
    this.refresh();
  }
}

export function worstImages(view) {
  const order = chooser(ORDERS, () => panel.reload());
  const panel = new ImageList(view, {
    name: "worst-images",
    title: "Worst images",
    tools: [labelled("Most", order)],
    columns: countColumns("tp", "fp", "fn"),
    list: (ask, paging) => ask("ListWorstImages", { by: order.value, ...paging }),
    nothing: "No image has such errors.",
  });
  return panel;
}

export function labelErrors(view) {
  const labels = (kind, row) => (kind === "unlabelled" ? "nothing there" : row.object_name);
  const least = element("input", { type: "number", step: "any", placeholder: "0.8" });
  least.onchange = () => panel.reload();
  const panel = new ImageList(view, {
    name: "label-errors",
    title: "Likely label errors",
    about: "Confident detections on nothing, or on an object of another class.",
    tools: view.isLive ? [labelled("Least score", least)] : [],
    columns: [
      textColumn("Model says", "name"),
      column("Score", "score", share),
      textColumn("Labels say", "kind", labels),
    ],
    list: (ask, paging) =>
      ask("ListLabelErrors", { min_score: least.value || undefined, ...paging }),
    nothing: "No confident detection contradicts the labels.",
  });
  return panel;
}
