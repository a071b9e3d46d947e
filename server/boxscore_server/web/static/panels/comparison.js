// Another session against this one, worked out on request.

import { listSessions } from "../api.js";
import { button, chooser, element, labelled, namesAsOptions } from "../dom.js";
import { count, milliseconds, plural, range, share, signed } from "../format.js";
import { Panel } from "../panel.js";
import { Table, column, textColumn } from "../table.js";

const FIGURES = { map: "mAP", map50: "mAP50", precision: "Precision", recall: "Recall", f1: "F1" };

function sideBySide(title, path, format = share) {
  return [
    textColumn(title, "name"),
    column("This", `${path}.first`, format),
    column("Other", `${path}.second`, format),
    column("Other − this", `${path}.difference`, signed(format)),
  ];
}

const interval = (difference) => (difference.low == null ? "" : range(difference, signed(share)));

const SECTIONS = [
  {
    title: "Overall",
    columns: [...sideBySide("Figure", "value"), column("95% interval", "value", interval)],
    options: { sortable: false },
    rows: (answer) => Object.entries(FIGURES).map(([key, name]) => ({ name, value: answer[key] })),
  },
  {
    title: "p95 latency in milliseconds",
    columns: sideBySide("Stage", "p95", milliseconds),
    rows: (answer) => Object.values(answer.latency),
  },
  {
    title: "AP by class, largest drop first",
    columns: sideBySide("Class", "ap"),
    options: { search: "Find a class" },
    rows: (answer) =>
      Object.values(answer.per_class).sort(
        (a, b) => (a.ap.difference ?? 2) - (b.ap.difference ?? 2),
      ),
  },
  {
    title: "Images that the other gets most wrong",
    columns: [
      textColumn("Image", "image_id"),
      column("FP, this", "first_fp", count),
      column("FP, other", "second_fp", count),
      column("FN, this", "first_fn", count),
      column("FN, other", "second_fn", count),
    ],
    rows: (answer) => answer.regressions,
  },
];

function verdict({ other, map, images, only_in_first, only_in_second }) {
  const finding =
    map.low > 0 ? "is better" : map.high < 0 ? "is worse" : "is not clearly better or worse";
  const unshared = only_in_first + only_in_second;
  return (
    `By mAP, ${other} ${finding} on the ${plural(images.scored, "image")} that both have scored.` +
    (unshared ? ` Left out: ${plural(unshared, "image")} that only one has.` : "")
  );
}

export function comparison(view) {
  const summary = element("p.verdict");
  const sections = SECTIONS.map(({ title, columns, options, rows }) => {
    const table = new Table(columns, options);
    return { table, rows, node: element("div", element("h3", title), table.node) };
  });
  const other = chooser([], () => panel.invalidate());
  const start = button("Compare", () => panel.refresh());

  async function offerSessions() {
    // The masthead reports a server that is away, and the next look at this menu tries again.
    const sessions = await listSessions().catch(() => null);
    if (!sessions) return;
    const names = sessions
      .filter(({ name, settings }) => name !== view.session.name && settings.task === "detection")
      .map(({ name }) => name);
    other.offer(names.length ? namesAsOptions(names) : [["", "no other session"]]);
    start.disabled = !names.length;
  }
  start.disabled = true;
  other.onfocus = offerSessions;
  new IntersectionObserver(([seen]) => seen.isIntersecting && offerSessions()).observe(other);

  const panel = new Panel(view, {
    name: "comparison",
    title: "Compare with another session",
    about: "On the images that both have scored, with a paired bootstrap interval.",
    prompt: "Choose a session that has the same ground truth.",
    tools: [labelled("Other session", other), start],
    content: [summary, element("div.pair.wide", ...sections.map(({ node }) => node))],
    async load(ask) {
      const name = other.value;
      return { ...(await ask("CompareSessions", { second_session: name })), other: name };
    },
    empty: ({ images }) => !images.scored && "The two sessions have scored no image in common.",
    draw(answer) {
      summary.textContent = verdict(answer);
      for (const { node, table, rows } of sections) {
        const shown = rows(answer);
        node.hidden = !shown.length;
        table.show(shown);
      }
    },
  });
  return panel;
}
