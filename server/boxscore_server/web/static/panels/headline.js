// The figures at the top, the settings that produced them, and any notices.

import { element, figures } from "../dom.js";
import { count, plural, share } from "../format.js";
import { Panel } from "../panel.js";

function detectionFigures(metrics) {
  const hasSeveralIous = metrics.by_iou.length > 1;
  return [
    ["mAP", share(metrics.map)],
    ...(hasSeveralIous
      ? [
          ["mAP50", share(metrics.map50)],
          ["mAP75", share(metrics.map75)],
        ]
      : []),
    ["Precision", share(metrics.precision)],
    ["Recall", share(metrics.recall)],
    ["F1", share(metrics.f1)],
    ["Found", count(metrics.tp)],
    ["False alarms", count(metrics.fp)],
    ["Missed", count(metrics.fn)],
  ];
}

function classificationFigures(answer) {
  return [
    ["Top-1 accuracy", share(answer.top1_accuracy)],
    [`Top-${answer.top_k} accuracy`, share(answer.top_k_accuracy)],
    ["Score MAE", share(answer.mae)],
    ["Brier score", share(answer.mse)],
  ];
}

function describe({ settings, images, coco_stats: coco, yolo }, hasBoxes) {
  const { protocol, iou, operating_iou, score_threshold, where, last } = settings;
  const filters = Object.entries(where).map(([tag, value]) => ` with ${tag} = ${value}`);
  const score = score_threshold == null ? "any score" : `score ≥ ${score_threshold}`;
  const ious = [...new Set([iou[0], iou.at(-1)])].map((value) => +value.toFixed(4)).join(" to ");
  return [
    `${last ? "The last " : ""}${plural(images.scored, "image")}${filters.join(",")}`,
    hasBoxes && `${protocol} AP at IoU ${ious}`,
    hasBoxes ? `counts at IoU ${operating_iou}, ${score}` : score,
    coco &&
      `AP small ${share(coco.ap_small)}, medium ${share(coco.ap_medium)}, large ${share(coco.ap_large)}`,
    yolo &&
      `class-mean P ${share(yolo.precision)}, R ${share(yolo.recall)} at ${share(yolo.confidence)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function headline(view) {
  const content = element("div");
  return new Panel(view, {
    name: "headline",
    content: [content],
    load: (ask) =>
      view.hasBoxes ? ask("GetMetrics", { omit_per_class: true }) : ask("GetClassification"),
    draw(answer) {
      content.replaceChildren(
        figures(view.hasBoxes ? detectionFigures(answer) : classificationFigures(answer)),
        element("p.about", describe(answer, view.hasBoxes)),
        ...answer.notices.map((notice) => element("p.notice", notice.message)),
      );
    },
  });
}
