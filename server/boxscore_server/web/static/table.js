// A table that sorts, searches and pages, and keeps its place when its rows change.

import { button, element } from "./dom.js";
import { count, share } from "./format.js";

/** `path` may reach inside a row, as in "latency.p95". `format` gets the value and the row. */
export function column(title, path, format = share) {
  const read = (row) => path.split(".").reduce((value, name) => value?.[name], row);
  return { title, read, format };
}

export function textColumn(title, path, format = String) {
  return { ...column(title, path, format), isText: true };
}

export function countColumns(...names) {
  return names.map((name) => column(name.toUpperCase(), name, count));
}

export const RATE_COLUMNS = [
  column("Precision", "precision"),
  column("Recall", "recall"),
  column("F1", "f1"),
];

/** A share with a bar beside it, to be scanned down a column. */
export function barColumn(title, path) {
  const format = (value) =>
    element("span.bar", value != null && element("meter", { value }), share(value));
  return column(title, path, format);
}

const collator = new Intl.Collator(undefined, { numeric: true });

function ordering({ read, isText }, direction) {
  return (first, second) => {
    const [a, b] = [read(first), read(second)];
    if (a == null || b == null) return (a == null) - (b == null); // n/a is last either way
    return direction * (isText ? collator.compare(a, b) : a - b);
  };
}

export class Pager {
  #back = button("Previous", () => this.#turn(-1));
  #next = button("Next", () => this.#turn(1));
  #place = element("span");
  #turn;
  node = element("div.pager", this.#place, this.#back, this.#next);

  constructor(turn) {
    this.#turn = turn;
  }

  show({ first, shown, total, hasNext }) {
    this.#place.textContent = `${count(first + 1)} to ${count(first + shown)} of ${count(total)}`;
    this.#back.disabled = !first;
    this.#next.disabled = !hasNext;
    this.node.hidden = !first && shown === total;
  }
}

export class Table {
  #columns;
  #pageSize;
  #search;
  #headings;
  #rows = [];
  #rowsAsText;
  #sort = { column: null, direction: 1 };
  #page = 0;
  #body = element("tbody");
  #pager = new Pager((step) => this.#draw(this.#page + step));

  /** `search` is the prompt of a box that filters on the first column. */
  constructor(columns, { pageSize = 10, search = "", sortable = true } = {}) {
    this.#columns = columns;
    this.#pageSize = pageSize;
    this.#search = element("input", {
      type: "search",
      placeholder: search,
      ariaLabel: search,
      oninput: () => this.#draw(0),
    });
    this.#headings = columns.map((column) =>
      element(
        column.isText ? "th.text" : "th",
        sortable ? button(column.title, () => this.#sortBy(column)) : column.title,
      ),
    );
    const table = element("table", element("thead", element("tr", ...this.#headings)), this.#body);
    const footer = element("footer", search ? this.#search : null, this.#pager.node);
    this.node = element("div.table", element("div.scroller", table), footer);
  }

  show(rows) {
    // Rebuilding the same rows would take the focus and the selection from under the reader.
    const text = JSON.stringify(rows);
    if (text === this.#rowsAsText) return;
    [this.#rows, this.#rowsAsText] = [rows, text];
    this.#search.hidden = rows.length <= this.#pageSize && !this.#search.value;
    this.#draw(this.#page);
  }

  #sortBy(column) {
    const again = this.#sort.column === column;
    this.#sort = { column, direction: again ? -this.#sort.direction : column.isText ? 1 : -1 };
    const order = this.#sort.direction > 0 ? "ascending" : "descending";
    this.#headings.forEach((th, n) => (th.ariaSort = this.#columns[n] === column ? order : null));
    this.#draw(0);
  }

  #draw(page) {
    const wanted = this.#search.value.toLowerCase();
    const nameOf = (row) => String(this.#columns[0].read(row)).toLowerCase();
    const rows = this.#rows.filter((row) => nameOf(row).includes(wanted));
    if (this.#sort.column) rows.sort(ordering(this.#sort.column, this.#sort.direction));
    this.#page = Math.max(0, Math.min(page, Math.ceil(rows.length / this.#pageSize) - 1));
    const first = this.#page * this.#pageSize;
    const shown = rows.slice(first, first + this.#pageSize);
    this.#body.replaceChildren(...shown.map((row) => this.#line(row)));
    const hasNext = first + shown.length < rows.length;
    this.#pager.show({ first, shown: shown.length, total: rows.length, hasNext });
  }

  #line(row) {
    const cells = this.#columns.map(({ read, format, isText }) =>
      element(isText ? "td.text" : "td", format(read(row), row)),
    );
    return element("tr", ...cells);
  }
}
