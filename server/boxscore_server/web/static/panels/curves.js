// The PR and ROC curves, of all boxes together or of one class.

import { COLORS, SHARE_RANGE, axis, chart, diagonal, line } from "../chart.js";
import { chooser, element, labelled, namesAsOptions } from "../dom.js";
import { share } from "../format.js";
import { Panel, unscored } from "../panel.js";

function curveChart(xTitle, yTitle, background) {
  const [caption, plot] = [element("h3"), chart(245)];
  return {
    node: element("div", caption, plot),
    draw(text, x, y, scores) {
      caption.textContent = text;
      const hovertemplate = `score %{text}<br>${xTitle} %{x:.3f}<br>${yTitle} %{y:.3f}<extra></extra>`;
      const settings = { text: x.map((_, n) => share(scores[n])), hovertemplate };
      plot.draw([...background, line("", x, y, COLORS.blue, settings)], {
        xaxis: axis(xTitle, { range: SHARE_RANGE, dtick: 0.25 }),
        yaxis: axis(yTitle, { range: SHARE_RANGE, dtick: 0.25 }),
      });
    },
  };
}

export function curves(view) {
  const precisionRecall = curveChart("Recall", "Precision", []);
  const roc = curveChart("False positive rate", "True positive rate", [diagonal()]);
  const choice = chooser([], () => panel.refresh());

  async function loadBoxes(ask) {
    const { per_class } = await ask("GetMetrics");
    choice.offer([["", "all classes"], ...namesAsOptions(Object.keys(per_class))]);
    const name = choice.value;
    const answer = await ask("GetCurves", name ? { classes: [name] } : { omit_per_class: true });
    return { ...answer, ...answer.per_class[name] };
  }

  async function loadLabels(ask) {
    const overview = await ask("GetClassification");
    choice.offer(namesAsOptions(Object.keys(overview.per_class)));
    const name = choice.value;
    if (!name) return overview;
    const answer = await ask("GetPresence", { classes: [name], include_curves: true });
    return { ...answer, ...answer.per_class[name] };
  }

  const panel = new Panel(view, {
    name: "curves",
    title: "Curves",
    span: 6,
    tools: [labelled("Class", choice)],
    content: [element("div.pair", precisionRecall.node, roc.node)],
    load: view.hasBoxes ? loadBoxes : loadLabels,
    empty: (answer) =>
      unscored(answer) || (!answer.curve?.score.length && "No detections to rank."),
    draw({ curve, auc, pr_auc }) {
      precisionRecall.draw(`PR, area ${share(pr_auc)}`, curve.recall, curve.precision, curve.score);
      // Images with no score for the class tie below all the others, which ends the curve at (1, 1).
      const closed = (rates) => (auc == null ? [] : [...rates, 1]);
      const [x, y] = [curve.false_positive_rate, curve.true_positive_rate].map(closed);
      roc.draw(`${view.hasBoxes ? "Box ROC" : "ROC"}, area ${share(auc)}`, x, y, curve.score);
    },
  });
  return panel;
}
