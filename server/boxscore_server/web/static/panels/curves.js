// The PR and ROC curves, of all boxes together or of one class, with the threshold marked.

import { count, plural, score, share } from "../format.js";
import { Chart, SHARE_RANGE, axis, diagonal, line } from "../parts/chart.js";
import { Chooser, namesAsOptions } from "../parts/fields.js";
import { go, usePlace } from "../place.js";
import { useAnswer } from "../session/answer.js";
import { useSession } from "../session/context.js";
import { Panel, unscored } from "../session/panel.js";
import { html } from "../ui.js";
import { loadClasses } from "./classes.js";
import { ExamplesLink } from "./examples.js";

/** The class's curves, with its figures at the threshold. With no `name`, all classes'. */
async function loadCurves(ask, hasBoxes, chosen) {
  const overview = await loadClasses(ask, hasBoxes);
  const names = overview.rows.map(({ name }) => name);
  const name = chosen ?? (hasBoxes ? null : names[0]);
  const about = { name, names, images: overview.images, settings: overview.settings };
  if (name === null) {
    return { ...overview, ...(await ask("GetCurves", { omit_per_class: true })), ...about };
  }
  if (!names.includes(name)) return about;
  const { per_class } = await (hasBoxes
    ? ask("GetCurves", { classes: [name] })
    : ask("GetPresence", { classes: [name], include_curves: true }));
  return { ...overview.per_class[name], ...per_class[name], ...about };
}

/** Why there is no curve to see, if there is none. */
function withoutCurve({ name, curve, pr_auc, tp, fp, fn }, hasBoxes) {
  const subject = name === null ? "" : ` of ${name}`;
  if (!curve) return `These images have nothing${subject}.`;
  const truth = `${hasBoxes ? "object" : "image"}${subject}`;
  const prediction = `${hasBoxes ? "detection" : "prediction"}${subject}`;
  const missed = `${count(fn)} missed`;
  if (!curve.score.length) return `There is no ${prediction} to rank: ${missed}.`;
  if (!tp && !fn) return `There is no ${truth}, so every ${prediction} is false.`;
  if (!pr_auc) return `No ${prediction} is right: ${plural(fp, "false alarm")}, ${missed}.`;
  return null;
}

function CurveChart({ xTitle, yTitle, x, y, scores, mark, hasDiagonal }) {
  const hovertemplate = `score %{text}<br>${xTitle} %{x:.3f}<br>${yTitle} %{y:.3f}<extra></extra>`;
  const figure = (colors) => ({
    traces: [
      line("", x, y, colors.blue, { text: x.map((_, n) => share(scores[n])), hovertemplate }),
      mark &&
        line("threshold", [mark.x], [mark.y], null, {
          marker: { color: colors.orange, size: 10, line: { color: colors.card, width: 1.5 } },
          hoverinfo: "skip",
          cliponaxis: false,
        }),
      hasDiagonal && diagonal(colors),
    ].filter(Boolean),
    xaxis: axis(xTitle, { range: SHARE_RANGE, dtick: 0.25 }),
    yaxis: axis(yTitle, { range: SHARE_RANGE, dtick: 0.25 }),
  });
  return html`<${Chart} figure=${figure} height=${230} />`;
}

function Drawn({ answer }) {
  const { hasBoxes } = useSession();
  const { name, curve, auc, pr_auc, precision, recall, settings } = answer;
  const reason = withoutCurve(answer, hasBoxes);
  if (reason) {
    return html`<p class="message"><${ExamplesLink} of=${{ class: name }}>${reason}<//></p>`;
  }
  const byClass = settings.class_thresholds;
  const ownKey = [name, answer.label].find((key) => key != null && Object.hasOwn(byClass, key));
  const threshold = ownKey == null ? settings.score_threshold : byClass[ownKey];
  // Under thresholds by class, the point of all classes together is not on their curve.
  const isOnCurve = name !== null || !Object.keys(byClass).length;
  const isMarked = threshold != null && precision != null && isOnCurve;
  // Images with no score for the class tie below all the others, which ends the curve at (1, 1).
  const [x, y] = [curve.false_positive_rate, curve.true_positive_rate].map((of) => [...of, 1]);
  const lastKept = curve.score.findLastIndex((value) => value >= threshold);
  const roc = html`
    <${CurveChart} xTitle="False positive rate" yTitle="True positive rate" x=${x} y=${y}
      scores=${curve.score} mark=${isMarked && { x: x[lastKept], y: y[lastKept] }} hasDiagonal />`;
  const rates = `precision ${share(precision)}, recall ${share(recall)}`;
  const marked = `At score ≥ ${score(threshold)}: ${rates}.`;
  return html`
    <div class="pair">
      <div>
        <h3>PR, area ${share(pr_auc)}</h3>
        <${CurveChart} xTitle="Recall" yTitle="Precision" x=${curve.recall} y=${curve.precision}
          scores=${curve.score} mark=${isMarked && { x: recall, y: precision }} />
      </div>
      <div>
        <h3>${hasBoxes ? "Box ROC" : "ROC"}, area ${share(auc)}</h3>
        ${auc == null ? html`<p class="message">ROC needs both right and wrong answers.</p>` : roc}
      </div>
    </div>
    ${isMarked && html`<p class="about"><span class="mark">●</span> ${marked}</p>`}`;
}

export function Curves() {
  const { hasBoxes } = useSession();
  const { curve: chosen } = usePlace();
  const state = useAnswer("curves", (ask) => loadCurves(ask, hasBoxes, chosen), { inputs: chosen });
  const names = state.answer?.names ?? [];
  const options = [...(hasBoxes ? [[null, "all classes"]] : []), ...namesAsOptions(names)];
  const tools = html`
    <${Chooser} label="Class" options=${options} value=${chosen ?? (hasBoxes ? null : names[0])}
      onChange=${(curve) => go({ curve })} />`;
  return html`
    <${Panel} state=${state} title="Curves" isHalf tools=${tools} empty=${unscored}>
      ${(answer) => html`<${Drawn} answer=${answer} />`}
    <//>`;
}
