// The reliability diagram.

import { COLORS, SHARE_RANGE, axis, chart, diagonal, line } from "../chart.js";
import { element } from "../dom.js";
import { plural, share } from "../format.js";
import { Panel } from "../panel.js";

export function calibration(view) {
  const [caption, plot] = [element("h3"), chart(225)];
  return new Panel(view, {
    name: "calibration",
    title: "Calibration",
    about: "On the dotted line, a score of 0.8 is right eight times in ten.",
    span: 6,
    content: [caption, plot],
    load: (ask) => ask("GetCalibration"),
    empty: ({ detections }) => !detections && "No scores to judge.",
    draw(answer) {
      const bins = answer.bins.filter((bin) => bin.count);
      const [x, y] = ["mean_score", "precision"].map((name) => bins.map((bin) => bin[name]));
      const reliability = line("", x, y, COLORS.blue, {
        mode: "lines+markers",
        text: bins.map((bin) => plural(bin.count, "score")),
        hovertemplate: "%{text} averaging %{x:.3f}<br>%{y:.3f} are right<extra></extra>",
      });
      caption.textContent = `ECE ${share(answer.ece)}, MCE ${share(answer.mce)}`;
      plot.draw([diagonal(), reliability], {
        xaxis: axis("Mean score", { range: SHARE_RANGE }),
        yaxis: axis("Share that are right", { range: SHARE_RANGE }),
      });
    },
  });
}
